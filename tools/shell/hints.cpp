#include "tools/shell/hints.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocol/types/text.hpp"
#include "tools/workspace/diff.hpp"

namespace tenon::tools {

std::string failure_hint(std::string_view output, const Confinement& confinement) {
  const std::string text = lowercase(output);
  const auto says = [&](std::initializer_list<std::string_view> signs) {
    return std::ranges::any_of(signs, [&](std::string_view sign) { return text.find(sign) != std::string::npos; });
  };
  std::string_view cause;
  if (says({"read-only file system", "erofs", "resource busy", "ebusy"})) {
    cause = confinement.read_only ? "this command could write only to /tmp"
                                  : "only the project and /tmp can be written, and not .git, agent settings or secrets";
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

std::string git_hint(std::string_view output, const fs::path& folder, const Confinement& confinement) {
  if (!confinement.hides) return "";
  for (std::string_view line : split_lines(output)) {
    line = trim(line);
    for (const std::string_view label : {"M ", "D ", "M\t", "D\t", "modified:", "deleted:", "--- a/"}) {
      if (!line.starts_with(label)) continue;
      const std::string_view name = trim(line.substr(label.size()));
      if (confinement.hides((folder / name).lexically_normal()))
        return fmt::format("The sandbox hides {}, so git shows it as changed even if it is not", summary(name, 200));
    }
  }
  return "";
}

}  // namespace tenon::tools
