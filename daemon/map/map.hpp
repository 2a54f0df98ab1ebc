// The repository map.
#pragma once

#include <functional>
#include <stop_token>

#include "protocol/types/home.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::map {

// A project as one session may see it.
struct View {
  const Home& home;
  const tools::Workspace& workspace;
  std::function<bool(const fs::path&)> may_read;  // As Gate's. Secret files are left out whatever it says.
  std::stop_token stop;
  std::string folder;  // Only what is below it, from the root and with a final slash. May be empty.
};

inline constexpr std::size_t bytes_per_token = 3;  // Signatures take more tokens than prose does.
inline constexpr std::size_t fewest_tokens = 100;

// The definitions that matter most, to the project and to `task` if there is one, within about so many tokens.
// Blocks. Throws Error and Cancelled.
std::string repository_map(const View& view, std::string_view task, std::size_t tokens);

}  // namespace tenon::map
