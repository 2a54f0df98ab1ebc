// A program on a pseudo-terminal, with libvterm as the terminal.
#pragma once

#include <vterm.h>

#include "../e2e/e2e.hpp"

namespace tenon::test {

class Window {
 public:
  // `tenon` is the one that was built. Other programs are named by their whole path.
  explicit Window(const Sandbox& box, std::vector<std::string> command = {"tenon"}, const Environment& more = {});
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window() { vterm_free(terminal_); }

  void type(std::string_view keys) const { process_->type(keys); }
  void paste(std::string_view text) const { type(fmt::format("\x1b[200~{}\x1b[201~", text)); }
  void resize(int columns, int rows);

  // These throw, with the screen, if it does not come.
  void wait_until(std::string_view what, const std::function<bool()>& holds);
  void wait_for(std::string_view text);  // On the screen or in its history.
  void wait_until_gone(std::string_view text);
  void wait_until_ready() { wait_for("Ask anything"); }
  void wait_until_idle();
  int wait_for_exit();

  std::string screen() const;
  std::string everything() const { return history_ + screen(); }
  VTermPos cursor() const;
  bool is_raw() const;
  pid_t pid() const { return process_->pid(); }

  std::string bytes;  // All that the program has written.

 private:
  bool read(std::string_view what);

  std::unique_ptr<Process> process_;
  Fd output_;
  VTerm* terminal_;
  std::string history_;
};

inline constexpr std::string_view escape = "\x1b[27u", up = "\x1b[A", down = "\x1b[B";

int occurrences(std::string_view text, std::string_view part);

std::vector<std::string> asking_for_help(const std::string& command);  // Its words, and --help.

}  // namespace tenon::test
