#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace tenon {

// A failure whose message is written for whoever will read it, user or model: the cause, then the remedy.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The sender's mistake: wrong parameters, tool arguments or settings.
struct BadInput : Error {
  using Error::Error;
};

// There is no such session or job.
struct NotFound : Error {
  using Error::Error;
};

// The work was given up because its stop token fired.
struct Cancelled : Error {
  Cancelled() : Error("cancelled") {}
};

// Throws Error{"<what>: <the text of errno>"}.
[[noreturn]] void throw_errno(std::string_view what);

}  // namespace tenon
