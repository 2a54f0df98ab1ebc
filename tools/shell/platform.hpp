// The process control that differs between systems. platform.cpp has Linux's.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include <sys/types.h>

#include "protocol/types/fd.hpp"

namespace tenon::tools::platform {

// Starts arguments[0] in a new process session, with default signal handling and no descriptors but these, from 0 on.
// -1 stands for `device`, which becomes its controlling terminal if it is one. Throws Error.
pid_t spawn(std::span<const std::string> arguments, std::span<const std::string> variables,
            std::initializer_list<int> descriptors, const char* device = "/dev/null");

struct Terminal {
  Terminal();
  Fd master;
  std::array<char, 64> device{};
};

// Makes this process the parent of all orphans below it, and gives it `name` in process lists.
void adopt_orphans(const char* name);

// Asks for SIGTERM when `parent` dies. False if it has died already.
bool follow_parent(pid_t parent);

// Turns a child's change of state, and the signals that ask this process to end, into input. It survives a fork.
class Signals {
 public:
  Signals();
  int descriptor() const { return descriptor_.get(); }
  // Consumes what has arrived. True once this process has been asked to end.
  bool asked_to_end();

 private:
  Fd descriptor_;
  bool asked_ = false;
};

struct Descendant {
  pid_t pid = 0;
  pid_t group = 0;
  std::string name;
};

// Every process below this one, parents first, but for the `spared` ones and those below them.
std::vector<Descendant> descendants(const std::function<bool(pid_t)>& spared = {});

}  // namespace tenon::tools::platform
