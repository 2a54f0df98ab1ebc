#pragma once

#include "tests/support/basics/scratch.hpp"

namespace tenon::test {

// Tells whether a command, or anything that it started, still runs: they all hold one pipe open.
class Witness {
 public:
  Witness();

  // `command`, as it must be run. It may run `echo >&9` to say that it is ready.
  std::string watch(std::string_view command) const;

  // A command that says it is ready, then runs until it is stopped.
  std::string endless() const { return watch("echo >&9; sleep 300"); }

  void wait_until_ready() const;
  void wait_until_gone() const;
  bool sees_any() const;

 private:
  Scratch folder_;
  Fd pipe_;
};

}  // namespace tenon::test
