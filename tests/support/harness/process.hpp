#pragma once

#include <vector>

#include <sys/types.h>

#include "protocol/types/environment.hpp"
#include "protocol/types/fd.hpp"

namespace tenon::test {

// Where, and with what, a user starts a program.
struct Shell {
  fs::path cwd;
  Environment env;
  mode_t umask = 022;
  bool terminal = false;  // Its three standard streams are one terminal, and all it prints counts as `out`.
};

struct Outcome {
  int status = 0;  // 128 + N for signal N.
  std::string out;
  std::string err;
};

// Waits until one of these can be read. Throws Error, naming `what`, if none can in good time.
void wait_readable(const std::vector<int>& fds, std::string_view what);

// A descriptor that becomes readable when the process has ended. Empty if it is gone already.
Fd watch_process(pid_t pid);

// A child with no controlling terminal of ours. It is killed if it outlives this object.
class Process {
 public:
  Process(const std::vector<std::string>& command, const Shell& shell);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }

  void type(std::string_view text) const;
  void close_input() { in_.close(); }

  // For a caller that speaks to it directly.
  Fd take_input() { return std::move(in_); }
  Fd take_output() { return std::move(out_); }

  // Waits until it has printed `text` as output, after what the last wait found.
  void wait_for(std::string_view text);

  // Waits until it has ended and nothing holds its output open. Its input is left as it is.
  Outcome finish();

 private:
  bool read_some(std::string_view what);

  pid_t pid_ = 0;
  Fd in_, out_, err_;
  Outcome outcome_;
  std::size_t awaited_ = 0;
};

}  // namespace tenon::test
