#include "daemon/library/project.hpp"

#include <vector>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::library {
namespace {

// Where one of git's one-line files points. Empty if nowhere.
fs::path target_of(const fs::path& file, std::string_view label = "") {
  try {
    const std::string line = read_file(file, 8'192).value_or("");
    if (line.empty() || !line.starts_with(label)) return {};
    std::error_code error;
    return fs::canonical(file.parent_path() / trim(std::string_view(line).substr(label.size())), error);
  } catch (const Error&) {
    return {};
  }
}

fs::path main_tree_of(const fs::path& tree) {
  const fs::path own = target_of(tree / ".git", "gitdir:");
  // Unless the repository lists this worktree, a folder from anywhere could claim another project's memory.
  if (own.parent_path().filename() != "worktrees" || target_of(own / "gitdir") != tree / ".git") return tree;
  const fs::path common = own.parent_path().parent_path();
  return common.filename() == ".git" ? common.parent_path() : common;
}

}  // namespace

fs::path project_of(const fs::path& cwd) {
  std::error_code error;
  for (fs::path folder = cwd; folder.has_relative_path(); folder = folder.parent_path()) {
    const fs::file_status git = fs::status(folder / ".git", error);
    if (fs::exists(git)) return fs::is_directory(git) ? folder : main_tree_of(folder);
  }
  return cwd;
}

std::string memory_project(storage::Database& database, const fs::path& cwd) {
  std::string project = project_of(cwd);
  std::vector<std::string> below;
  for (auto rows = database.query(
           "SELECT DISTINCT project FROM memory WHERE project > ?1 || '/' AND project < ?1 || '0'", project);
       rows.next();) {
    below.push_back(rows.text(0));
  }
  for (const std::string& folder : below) {
    if (std::error_code error; fs::is_directory(folder, error) && project_of(folder) == project)
      database.run("UPDATE memory SET project = ? WHERE project = ?", project, folder);
  }
  return project;
}

}  // namespace tenon::library
