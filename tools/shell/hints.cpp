#include "tools/shell/hints.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocol/types/text.hpp"

namespace tenon::tools {

std::string sandbox_hint(std::string_view command, std::string_view output, bool failed,
                         const Confinement& confinement) {
  const std::string text = lowercase(output);
  const auto says = [&](std::initializer_list<std::string_view> signs) {
    return std::ranges::any_of(signs, [&](std::string_view sign) { return text.find(sign) != std::string::npos; });
  };
  std::string_view cause;
  // Some of git's commands fail without a word.
  const bool git_gave_up =
      failed && output.empty() && !confinement.read_only && command.find("git ") != std::string::npos;
  if (git_gave_up || says({"read-only file system", "erofs:", "resource busy", "ebusy:"})) {
    cause = confinement.read_only
                ? "this command could write only to /tmp"
                : "only the project and /tmp can be written, and not .git, agent settings, secrets or the name HEAD";
  } else if (!failed) {
    return "";
  } else if (!confinement.network &&
             says({"network is unreachable", "could not resolve", "couldn't resolve", "name resolution", "eai_again",
                   "enotfound", "enetunreach", "dial tcp", "connection refused", "econnrefused", "t connect to"})) {
    cause = "there is no network, and localhost has only the servers started in it";
  } else if (says({"docker.sock", "docker daemon", "authentication agent", "connect to bus", "new privileges",
                   "operation not permitted", "function not implemented"})) {
    cause = "the user's sockets, credentials and privileges are out of reach";
  }
  if (cause.empty() && says({"no such file"}) && says({"/tmp/"})) cause = "/tmp is not the one that other tools see";
  if (cause.empty()) return "";
  return fmt::format("It ran in the sandbox, where {}. If that is the cause, set outside", cause);
}

}  // namespace tenon::tools
