// The terminal's modes, size and signals. The modes are put back on every way out that a process can see coming.
#pragma once

#include <functional>

#include "clients/tui/layout/text.hpp"
#include "protocol/types/fd.hpp"

namespace tenon::tui {

// Writes to the terminal. One that has gone is noticed by reading.
void send(std::string_view bytes);

class Terminal {
 public:
  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  static Size size();
  static void use_second_screen(bool on);
  static void set_title(std::string_view title);
  static void notify(std::string_view text);
  static void copy(std::string_view text);

  // Readable when a signal has come: a new size, or a request to stop or end.
  int signals() const { return signals_.get(); }
  int take_signal() const;

  // Gives the terminal back as it was, while `work` runs.
  static void lend(const std::function<void()>& work);
  static void suspend();

 private:
  Fd signals_;
};

}  // namespace tenon::tui
