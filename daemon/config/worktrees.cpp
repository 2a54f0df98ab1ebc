#include "daemon/config/worktrees.hpp"

#include "protocol/types/paths.hpp"
#include "protocol/types/words.hpp"

namespace tenon::config {

fs::path worktrees_in(const Home& home) { return fs::weakly_canonical(home.data / "worktrees"); }

std::string worktree_around(const Home& home, const fs::path& folder) {
  if (!holds(folder.native(), "/worktrees/")) return "";  // Every call of a tool asks.
  const fs::path all = worktrees_in(home);
  return folder != all && is_inside(folder, all) ? folder.lexically_relative(all).begin()->native() : "";
}

fs::path original_of(const Home& home, const fs::path& folder) {
  const std::string id = worktree_around(home, folder);
  if (id.empty()) return folder;
  std::error_code missing;
  const fs::path project = fs::read_symlink(worktrees_in(home) / id / project_link, missing);
  return missing ? folder : original_of(home, project);
}

}  // namespace tenon::config
