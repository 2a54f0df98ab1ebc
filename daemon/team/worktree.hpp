// A git worktree of tenon's own: a copy of a project as it is now, with its uncommitted changes. All here blocks.
#pragma once

#include <functional>

#include "protocol/types/home.hpp"
#include "tools/shell/runner.hpp"
#include "tools/workspace/commit.hpp"

namespace tenon::team {

class Worktree {
 public:
  using MayRead = std::function<bool(const fs::path&)>;

  // Leaves out what may not be read. Throws Error, and leaves nothing, unless `project` is in a repository.
  static Worktree make(const Home& home, const std::string& id, const fs::path& project, tools::Runner& runner,
                       const MayRead& may_read, const std::stop_token& stop);

  static std::optional<Worktree> find(const Home& home, std::string_view id);
  static std::optional<Worktree> around(const Home& home, const fs::path& folder);
  static std::vector<Worktree> all(const Home& home);

  // The project's own files that could not be read when the one around this folder was made.
  static std::vector<fs::path> withheld_from(const Home& home, const fs::path& folder);

  std::string id() const { return place_.filename(); }
  const fs::path& project() const { return project_; }
  fs::path folder() const;  // What stands for the project in it.

  struct Changes {
    std::vector<tools::FileChange> files;  // Their paths are relative to the project.
    std::vector<std::string> others;       // What undo could not take back, and what lies outside the project.

    bool empty() const { return files.empty() && others.empty(); }
    std::string patch() const;
  };
  Changes changes(tools::Runner& runner) const;  // Since it was made, or last settled.

  void drop_files_made_since(const Changes& earlier, tools::Runner& runner) const;
  // Takes these as brought back.
  void settle(const Changes& changes) const;
  void remove(tools::Runner& runner) const;

 private:
  Worktree(fs::path place, fs::path top, fs::path project)
      : place_(std::move(place)), top_(std::move(top)), project_(std::move(project)) {}

  fs::path tree() const { return place_ / top_.filename(); }
  fs::path base() const { return place_ / ".base"; }  // The files as they were.
  static void remove_leftovers(const fs::path& all, tools::Runner& runner);
  void fill(tools::Runner& runner, const MayRead& may_read, const std::stop_token& stop) const;

  fs::path place_, top_, project_;
};

}  // namespace tenon::team
