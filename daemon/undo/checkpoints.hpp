#pragma once

#include <memory>

#include "protocol/types/home.hpp"
#include "tools/tool.hpp"

namespace tenon::config {
struct Config;
}

namespace tenon::session {
class Session;
class Sessions;
}  // namespace tenon::session

namespace tenon::undo {

class History;
struct Subject;

// Which call makes a change.
struct Source {
  std::string session;
  Seq turn = 0;  // The entry of the message that began it.
  std::string call;
};

// What every session's turns have changed in the files, kept so that it can be taken back.
class Checkpoints {
 public:
  Checkpoints(const Home& home, session::Sessions& sessions);

  // On the loop, where none blocks.
  void open_turn(session::Session& session, const config::Config& config);  // Once its message is in the log.
  // Returns work, if there is any, that must be done on a worker before the session's news are taken.
  std::function<void()> before_request(session::Session& session);
  void close_turn(session::Session& session);
  void release(const std::string& session);  // No other turn is likely to follow. Its changes can still be undone.
  void forget(const std::string& session);   // It has been deleted.
  void user_saved(const fs::path& file);     // In an editor. Its links are resolved.

  // On a worker.
  ToolResult record(const Source& source, const tools::Call& call, tools::Context& context);
  // For a move to another branch: takes back the first turns and brings back the others, all or nothing. Throws Error.
  void restore(const std::string& session, const std::vector<Seq>& left, const std::vector<Seq>& entered);
  // Returns when nothing of a forgotten session is left in the files. Gives the bytes that it freed, or would.
  std::int64_t collect(bool dry_run);

  void with_history(const Subject& subject, const std::function<void(History&)>& work);
  // When each last made a change that can be undone, or last undid one. 0 for never.
  std::vector<std::int64_t> latest(const fs::path& root, const std::vector<std::string>& sessions, bool undone);
  // The model has been told that a file which it saw with one fingerprint has another.
  void told(const std::string& session, const SeenFile& seen, const std::string& now);

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;  // Workers hold it too.
};

}  // namespace tenon::undo
