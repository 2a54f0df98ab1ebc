#include "daemon/team/worktree.hpp"

#include <array>
#include <mutex>
#include <set>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include "daemon/config/worktrees.hpp"
#include "daemon/undo/version.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/paths.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "tools/git/git.hpp"
#include "tools/shell/exposure.hpp"
#include "tools/workspace/diff.hpp"

namespace tenon::team {
namespace {

using config::project_link, config::worktrees_in, tools::Git, tools::names_in;

constexpr std::string_view top_link = ".top";

std::set<std::string> files_in(tools::Runner& runner, const fs::path& tree) {
  return names_in(Git(runner, tree).run({"ls-files", "-z", "--cached", "--others", "--exclude-standard"}));
}

// Git fails on the entry of a worktree that another git is just making or removing.
void change_list(tools::Runner& runner, const fs::path& top, const Git::Words& words) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  Git(runner, top).run(words);
}

bool is_worktree_id(std::string_view id) { return !id.empty() && holds_only(id, "0123456789abcdef"); }

void copy_entry(const fs::path& from, const fs::path& to) {
  fs::create_directories(to.parent_path());
  fs::copy(from, to, fs::copy_options::copy_symlinks);
}

}  // namespace

Worktree Worktree::make(const Home& home, const std::string& id, const fs::path& project, tools::Runner& runner,
                        const MayRead& may_read, const std::stop_token& stop) {
  const fs::path top = tools::work_tree_of(project);
  if (top.empty()) throw Error(to_utf8(project) + " is in no git repository, which a worktree needs");
  const fs::path all = worktrees_in(home);
  fs::create_directories(all);
  const Fd making(::open(all.c_str(), O_RDONLY | O_CLOEXEC));  // Locked while any is being made.
  if (::flock(making.get(), LOCK_EX | LOCK_NB) == 0) remove_leftovers(all, runner);
  ::flock(making.get(), LOCK_SH);

  const Worktree made(all / id, top, project);
  try {
    fs::create_directories(made.base());
    fs::create_directory_symlink(top, made.place_ / top_link);
    change_list(runner, top, {"worktree", "add", "--quiet", "--detach", "--no-checkout", made.tree(), "HEAD"});
    made.fill(runner, may_read, stop);
    fs::create_directory_symlink(project, made.place_ / project_link);
  } catch (const std::exception&) {
    made.remove(runner);
    throw;
  }
  return made;
}

// Those that a crash has left half made or half removed.
void Worktree::remove_leftovers(const fs::path& all, tools::Runner& runner) {
  for (const auto& entry : fs::directory_iterator(all)) {
    const fs::path& place = entry.path();
    std::error_code missing;
    if (!is_worktree_id(place.filename().native()) || fs::is_symlink(place / project_link)) continue;
    Worktree(place, fs::read_symlink(place / top_link, missing), {}).remove(runner);
  }
}

// The files are copied and not checked out, so that they have the user's very bytes.
void Worktree::fill(tools::Runner& runner, const MayRead& may_read, const std::stop_token& stop) const {
  std::string withheld;
  const auto withholds = [&](const fs::path& file) {
    if (may_read(file)) return false;
    withheld += file.native() + '\0';
    return true;
  };
  for (const std::string& name : files_in(runner, top_)) {
    if (stop.stop_requested()) throw Cancelled();
    const fs::path file = top_ / name;
    std::error_code missing;
    const fs::file_status status = fs::symlink_status(file, missing);
    if (fs::is_directory(status)) fs::create_directories(tree() / name);  // A repository of its own.
    if (!fs::is_regular_file(status) && !fs::is_symlink(status)) continue;
    if (fs::weakly_canonical(file.parent_path()) != file.parent_path()) continue;  // A link has taken a folder's place.
    if (withholds(file)) continue;
    copy_entry(file, base() / name);
    copy_entry(base() / name, tree() / name);
  }
  // Without its installed packages a project could not be tested.
  for (const std::string& name : names_in(
           Git(runner, top_).run({"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"}))) {
    if (!name.ends_with('/')) withholds(top_ / name);
    const fs::path folder = fs::path(name).parent_path();
    if (!name.ends_with('/') || !is_one_of(folder.filename().native(), "node_modules .venv venv vendor")) continue;
    for (const fs::path& copy : {base() / folder, tree() / folder}) {
      if (std::error_code taken; fs::exists(copy.parent_path()))
        fs::create_directory_symlink(top_ / folder, copy, taken);
    }
  }
  if (!withheld.empty())
    tools::commit(std::array{tools::FileChange{place_ / ".withheld", std::nullopt, withheld}}, 077);
  fs::create_directories(folder());
  Git(runner, tree()).run({"reset", "--quiet"});
}

std::optional<Worktree> Worktree::find(const Home& home, std::string_view id) {
  if (!is_worktree_id(id)) return std::nullopt;
  const fs::path place = worktrees_in(home) / id;
  std::error_code missing;
  fs::path project = fs::read_symlink(place / project_link, missing);
  if (missing) return std::nullopt;
  return Worktree(place, fs::read_symlink(place / top_link), std::move(project));
}

std::optional<Worktree> Worktree::around(const Home& home, const fs::path& folder) {
  return find(home, config::worktree_around(home, folder));
}

std::vector<Worktree> Worktree::all(const Home& home) {
  std::vector<Worktree> found;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(worktrees_in(home), missing)) {
    if (auto worktree = find(home, entry.path().filename().native())) found.push_back(std::move(*worktree));
  }
  return found;
}

std::vector<fs::path> Worktree::withheld_from(const Home& home, const fs::path& folder) {
  const std::optional<Worktree> worktree = around(home, folder);
  if (!worktree) return {};
  std::vector<fs::path> files = withheld_from(home, worktree->project());
  const std::string listing = read_file(worktree->place_ / ".withheld", 64 << 20).value_or("");
  for (const std::string& file : names_in(listing)) files.emplace_back(file);
  return files;
}

fs::path Worktree::folder() const { return project_ == top_ ? tree() : tree() / project_.lexically_relative(top_); }

Worktree::Changes Worktree::changes(tools::Runner& runner) const {
  std::set<std::string> names = files_in(runner, tree());
  for (const auto& entry : fs::recursive_directory_iterator(base())) {
    if (entry.is_symlink() || !entry.is_directory()) names.insert(entry.path().lexically_relative(base()));
  }
  Changes changes;
  for (const std::string& name : names) {
    undo::Found old = undo::look_directly(base() / name), now = undo::look_directly(tree() / name);
    if (old.version == now.version && now.version.known()) continue;
    if (!old.version.exists() && now.version.is_folder() && fs::is_empty(tree() / name)) continue;
    const auto is_plain = [](const undo::Version& each) { return !each.exists() || (each.is_file() && each.known()); };
    const bool both_exist = old.version.exists() && now.version.exists();
    const bool fits = is_plain(old.version) && is_plain(now.version) && is_inside(top_ / name, project_);
    if (!fits || (both_exist && old.version.mode != now.version.mode)) changes.others.push_back(to_utf8(name));
    if (!fits || old.version.same_content(now.version)) continue;
    tools::FileChange& change =
        changes.files.emplace_back(tools::FileChange{(top_ / name).lexically_relative(project_)});
    if (old.version.exists()) change.before = std::move(old.bytes);
    if (now.version.exists()) change.after = std::move(now.bytes);
    if (!old.version.exists()) change.mode = now.version.mode & ACCESSPERMS;
  }
  return changes;
}

std::string Worktree::Changes::patch() const {
  std::string text;
  for (const tools::FileChange& file : files) {
    text += fmt::format("--- {}\n+++ {}\n{}", file.before ? file.path.native() : "/dev/null",
                        file.after ? file.path.native() : "/dev/null",
                        tools::make_diff("", file.before, file.after.value_or("")).hunks);
  }
  return to_utf8(std::move(text));
}

void Worktree::drop_files_made_since(const Changes& earlier, tools::Runner& runner) const {
  std::set<fs::path> known;
  for (const tools::FileChange& file : earlier.files) known.insert(file.path);
  for (const tools::FileChange& file : changes(runner).files) {
    if (!file.before && !known.contains(file.path)) fs::remove(folder() / file.path);
  }
}

void Worktree::settle(const Changes& changes) const {
  std::vector<tools::FileChange> files = changes.files;
  for (tools::FileChange& file : files) file.path = base() / (project_ / file.path).lexically_relative(top_);
  tools::commit(files, 077);
}

void Worktree::remove(tools::Runner& runner) const {
  std::error_code ignored;
  fs::remove(place_ / project_link, ignored);
  try {
    if (!top_.empty()) change_list(runner, top_, {"worktree", "remove", "--force", "--force", tree()});
  } catch (const Error&) {
    ignored.clear();  // Git never had it, or the repository has gone.
  }
  fs::remove_all(place_, ignored);
}

}  // namespace tenon::team
