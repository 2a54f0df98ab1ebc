#pragma once

#include <set>

#include "daemon/lsp/connection.hpp"
#include "daemon/lsp/kinds.hpp"
#include "daemon/lsp/problems.hpp"
#include "daemon/lsp/secrets.hpp"
#include "tools/workspace/stamp.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::lsp {

using Files = std::set<fs::path>;

inline constexpr std::chrono::seconds time_to_answer{60};
inline constexpr std::size_t max_served_size = std::size_t{2} << 20;

// Sessions share a server only if all of this is the same.
struct Launch {
  Kind kind;
  tools::Service service;
  tools::Workspace::Options files;
  int idle_seconds = 0;
  fs::path consent;  // The file that lets it run, which a project shares with its worktrees.
};

// As the user sees it, unsaved changes included. Nothing if it is missing, a link, binary or too large.
std::optional<std::string> text_to_serve(const tools::Workspace& workspace, const fs::path& file);

// One run of a language server, and what it has been told of the project. Any worker may use it.
// What takes a stop token blocks, and throws Cancelled, Gone or Error.
class Server {
 public:
  static std::shared_ptr<Server> start(Launch launch);
  explicit Server(Launch launch);
  ~Server();

  // Waits until it has started, and nobody else has a turn. Only who has one may change what it sees.
  std::shared_ptr<void> take_turn(const std::stop_token& stop);

  void show(const fs::path& file, std::string_view text);
  bool show_current(const fs::path& file);  // False if there is no text to show.
  void check_again(const fs::path& file);   // If it is open, and would not do so by itself after a change to a header.
  // Tells it of all that has changed, but for these files. Returns the open ones that had.
  Files catch_up(const Files& except = {});

  std::vector<fs::path> open_files() const;  // The last used first.
  bool has_open(const fs::path& file) const;
  bool has_seen(const fs::path& file, std::string_view text) const;
  std::uint64_t changes() const;  // Counts those of its files.

  json::value request(std::string_view method, const json::value& params, const std::stop_token& stop);

  // Waits for the problems of an open file as it is now. False if they did not come in time.
  bool diagnose(const fs::path& file, const std::stop_token& stop);
  bool is_diagnosed(const fs::path& file) const;
  bool answers_for_problems() const;  // Otherwise it sends them when it likes.
  Problems problems(const fs::path& file) const;
  // Waits until it has sent problems more often than `heard`, which is updated. False if it has not.
  bool await_problems(std::uint64_t& heard, Clock::time_point deadline, const std::stop_token& stop);

  bool keeps_index() const;  // Of files that are not open, too.
  bool remembers_closed_files() const;
  bool is_outdated(const fs::path& file) const;  // Its index has an older text, until it is shown the file.
  // False if it is not whole by then. For a server that can answer nothing yet it waits longer.
  bool await_index(Clock::time_point deadline, const std::stop_token& stop);

  bool could_read_a_secret();  // Which its sandbox would hide if it started now. Blocks.

  const Launch launch;
  const tools::Workspace workspace;
  const std::shared_ptr<Connection> connection;

 private:
  struct Document {
    std::string text;
    std::int64_t version = 0;
    std::uint64_t used = 0;
    Problems sent, asked;
    bool has_sent = false;                  // For this version.
    std::optional<std::uint64_t> asked_at;  // The count of changes.
    bool has_old_headers = false;
  };
  enum class Reports : char { sent, asked, asked_of_tsserver };

  // In dialogue.cpp.
  void initialize();
  std::optional<json::object> first_options() const;
  std::optional<json::value> hear(const rpc::Message& message);
  json::value ask_for_problems(const fs::path& file, Reports reports, const std::stop_token& stop);

  // These need the lock.
  void put(const fs::path& file, std::string text, bool insists = false);
  void close_document(const fs::path& file);
  bool has_problems_of(const fs::path& file) const;
  bool wait(std::unique_lock<std::mutex>& lock, Clock::time_point deadline, const std::stop_token& stop,
            const std::function<bool()>& is_so);

  json::array changes_on_disk(const Files& except);

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  bool is_ready_ = false;
  bool is_taken_ = false;
  bool is_loading_ = false;
  bool keeps_index_ = false;
  bool is_clangd_ = false;          // Which checks a file against its old headers first, unless it is opened anew.
  std::set<std::string> indexing_;  // The tokens of that work.
  Reports reports_ = Reports::sent;
  std::map<fs::path, Document> documents_;
  Files outdated_;
  std::int64_t last_version_ = 0;
  std::uint64_t uses_ = 0, changes_ = 0, sendings_ = 0;

  Secrets secrets_;

  std::optional<std::map<std::string, tools::Stamp>> on_disk_;  // For who has the turn.
  std::optional<std::uint64_t> revision_;                       //
};

}  // namespace tenon::lsp
