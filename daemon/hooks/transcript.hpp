#pragma once

#include <mutex>

#include "daemon/session/session.hpp"
#include "protocol/types/fd.hpp"

namespace tenon::hooks {

// A session's messages and calls, in a file of JSON lines like Claude Code's.
class Transcript {
 public:
  explicit Transcript(fs::path file) : file_(std::move(file)) {}

  // On any worker. It adds only what is new. Throws Error.
  void catch_up(const session::Session& session);

  const fs::path& file() const { return file_; }

 private:
  fs::path file_;
  std::mutex mutex_;
  Seq written_ = 0;
  Seq branch_ = 0;  // The one whose line is written.
};

}  // namespace tenon::hooks
