#pragma once

#include "../support/tripwire/wire.hpp"
#include "soak.hpp"

namespace tenon::test {

// A sandbox's daemon, with the tripwire preloaded. Whatever it leaves behind becomes a child of the test.
class WiredDaemon {
 public:
  explicit WiredDaemon(const Sandbox& box);
  WiredDaemon(const WiredDaemon&) = delete;
  WiredDaemon& operator=(const WiredDaemon&) = delete;
  ~WiredDaemon();

  void start();
  Client connect() const;  // Unlike the sandbox's, it starts no daemon.
  void shift_clock(std::chrono::seconds shift) const { wire_->clock_shift = shift.count(); }

  // Has the daemon killed at the `step`th system call from now, if `work` lasts that long, and waits until all that it
  // started has ended. Returns nothing after a kill, and otherwise the number of steps that were taken.
  std::optional<std::int64_t> kill_at(std::int64_t step, const std::function<void()>& work);

 private:
  const Sandbox& box_;
  Scratch folder_;
  Wire* wire_ = nullptr;
  std::unique_ptr<Process> process_;
};

}  // namespace tenon::test
