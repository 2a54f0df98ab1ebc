// Finds the errors that a session's edits have brought. Those that come soon go into the call's result, and the others
// follow as a note.
#pragma once

#include <deque>

#include "daemon/lsp/server.hpp"

namespace tenon::session {
class Session;
}

namespace tenon::lsp {

using Known = std::map<fs::path, Problems>;

// Who looks at one edit: a language server or an editor. All but `problems` block.
class Examiner {
 public:
  virtual ~Examiner() = default;

  // Adds the problems from before the edit, for each file that `known` lacks, and then shows the edit.
  virtual void begin(Known& known) = 0;
  // These throw Cancelled. The second is false when no more can be expected.
  virtual void await(const fs::path& file, bool is_edited, const std::stop_token& stop) = 0;
  virtual bool await_more(Clock::time_point deadline, const std::stop_token& stop) = 0;
  virtual Problems problems(const fs::path& file) = 0;

  std::string name;
  fs::path project;
  Files edited;
};

// `before` has nothing for a new file. `others` are open files that the edit may have broken.
std::unique_ptr<Examiner> examiner_of(std::shared_ptr<Server> server,
                                      std::map<fs::path, std::optional<std::string>> before, Files others);

struct Showing {
  const void* editor = nullptr;  // The session's that has the file open.
  bool checks_it = false;        // So that no server need.
};
Showing editor_showing(session::Session& session, const fs::path& file);

// To be made before the edit.
std::unique_ptr<Examiner> examiner_of(const void* editor, const tools::Workspace& workspace, const Files& files);

// One session's, with one examiner. Any worker may use it.
class Inspection : public std::enable_shared_from_this<Inspection> {
 public:
  static std::shared_ptr<Inspection> of(const std::string& session, const std::string& examiner);
  explicit Inspection(std::string session) : session_(std::move(session)) {}

  // Each `submit` must be followed by a `collect`, which waits for at most `patience` from then.
  // It does not wait at all for an examiner that took longer the last time.
  void submit(std::unique_ptr<Examiner> examiner, std::chrono::milliseconds patience);
  std::string collect(const std::stop_token& stop);

 private:
  void work();
  void examine(Examiner& examiner, const std::stop_token& superseded);
  void tell(Examiner& examiner);
  void finish_round();
  void reach_session(std::string note, std::string notice) const;

  const std::string session_;

  // Only its worker uses these. They last until all of a round has been told, so that no error is lost between edits.
  Known known_;
  Files edited_;
  std::set<std::pair<fs::path, std::int64_t>> told_;  // Lines, of which a compiler may say the same in other words.
  std::string last_failure_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::unique_ptr<Examiner>> queue_;
  std::stop_source round_;
  std::chrono::milliseconds patience_{};
  Clock::time_point deadline_;
  std::optional<std::string> for_call_;  // Present while a call would take it.
  bool is_working_ = false, is_done_ = false, is_slow_ = false;
};

}  // namespace tenon::lsp
