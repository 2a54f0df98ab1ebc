// One folder that may hold skills/, commands/, agents/ and templates/, such as a project's .claude.
#pragma once

#include <map>
#include <memory>

#include "daemon/extensions/guarded.hpp"
#include "daemon/extensions/specs.hpp"
#include "tools/workspace/stamp.hpp"

namespace tenon::tools {
class Workspace;
}

namespace tenon::extensions {

// In UTF-8, with LF for line endings. Throws Error.
std::string markdown_in(const tools::Workspace& workspace, const fs::path& file, std::string_view bytes);

struct Shelf {
  // Null if there is no such folder. Blocks. It is the same object for as long as none of its files changes.
  static std::shared_ptr<const Shelf> at(const fs::path& root, Scope scope);

  Scope scope = Scope::user;
  fs::path bounds;  // No link is followed out of this.
  std::vector<Skill> skills;
  std::vector<Skill> commands;
  std::vector<AgentSpec> agents;
  std::map<std::string, std::string, std::less<>> templates;
  std::vector<std::string> problems;
  Guarded guarded;
  std::vector<std::pair<std::string, tools::Stamp>> seen;  // All that it was read from.
};

using Shelves = std::vector<std::shared_ptr<const Shelf>>;

// Those that exist. Of two that have the same name for something, the later one wins.
Shelves user_shelves(const fs::path& config_folder, const Environment& environment);
Shelves project_shelves(const fs::path& project, const Environment& environment);  // From the repository's root down.

}  // namespace tenon::extensions
