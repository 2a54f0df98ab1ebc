#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "protocol/types/context_methods.hpp"
#include "protocol/types/fd.hpp"
#include "tools/workspace/stamp.hpp"

namespace tenon::context {

// What one editor shows. Its paths have their links resolved.
struct EditorState {
  method::EditorView view;
  std::map<std::string, std::vector<method::Diagnostic>> diagnostics;  // Errors and warnings.
  std::vector<fs::path> unsaved;
};

// The clients that have reported as editors. They are forgotten when they leave.
class Editors {
 public:
  struct Client {
    std::weak_ptr<const void> life;
    std::function<bool(const std::string& session)> attends;     // Called on the loop.
    std::function<void(std::vector<std::string>)> tell_changed;  // Called on any thread.
  };

  // On the loop. They throw BadInput.
  void show(Client client, method::EditorView view);
  void diagnose(Client client, method::EditorDiagnostics report);
  void saved(const void* client, const fs::path& file);

  // Of the editor that last showed something, among those attached to this session. On the loop.
  std::optional<EditorState> state_for(const std::string& session);

  bool empty();
  // The one attached to this session that has the file open, or null. On the loop.
  const void* showing(const std::string& session, const fs::path& file);

  struct Findings {
    std::vector<method::Diagnostic> diagnostics;
    std::uint64_t report = 0;        // The number of the last one on this file. They count up, over all editors.
    bool checks_such_files = false;  // It has found an error in one, so it has more than a spelling checker.
  };
  Findings findings(const void* client, const fs::path& file);
  // Blocks until there is a report with a higher number than `last`, or the deadline. Returns the highest.
  std::uint64_t await_report(std::uint64_t last, std::chrono::steady_clock::time_point deadline,
                             const std::stop_token& stop);

  // Tells each which of its open files have changed. Blocks.
  void look_at_files();

 private:
  struct OpenFile {
    std::string as_named;
    tools::Stamp stamp;
    std::uint64_t report = 0;
  };
  struct Editor {
    Client client;
    EditorState state;
    std::map<fs::path, OpenFile> open;
    std::set<fs::path> checked;  // Extensions.
    std::uint64_t shown = 0;
  };

  Editor& editor_of(Client client);
  void forget_those_gone();

  std::mutex mutex_;
  std::map<const void*, Editor> editors_;
  std::uint64_t last_shown_ = 0;
  std::uint64_t last_report_ = 0;
  std::condition_variable_any reported_;
};

// With its links resolved. Throws BadInput unless it is absolute.
fs::path real_file(const std::string& path);

}  // namespace tenon::context
