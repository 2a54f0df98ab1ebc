#include "tools/shell/sandbox.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/types/error.hpp"
#include "protocol/types/paths.hpp"
#include "protocol/types/text.hpp"
#include "tools/shell/channel.hpp"
#include "tools/shell/enclosure.hpp"
#include "tools/shell/exposure.hpp"
#include "tools/shell/masks.hpp"
#include "tools/shell/own_files.hpp"
#include "tools/shell/runner.hpp"
#include "tools/shell/survey.hpp"

namespace tenon::tools {
namespace {

// The sandbox has its own.
constexpr std::array replaced{"/tmp", "/var/tmp", "/run", "/dev", "/proc"};

bool is_replaced(const fs::path& path) { return std::ranges::count(replaced, path.native()) > 0; }

struct Cache {
  std::string_view variable;  // That moves it.
  std::string_view in_home;
  Order kind;

  fs::path place(const Environment& environment) const {
    const std::string moved = tenon::variable(environment, variable);
    std::error_code missing;
    return fs::canonical(moved.empty() ? fs::path(tenon::variable(environment, "HOME")) / in_home : fs::path(moved),
                         missing);
  }
};

constexpr auto caches = std::to_array<Cache>({
    {"XDG_CACHE_HOME", ".cache", Order::cache},
    {"GOCACHE", ".cache/go-build", Order::cache},
    {"CCACHE_DIR", ".cache/ccache", Order::cache},
    {"npm_config_cache", ".npm", Order::cache},
    {"CARGO_HOME", ".cargo", Order::store},
    {"GOPATH", "go", Order::store},
    {"GRADLE_USER_HOME", ".gradle", Order::store},
    {"MAVEN_USER_HOME", ".m2", Order::store},
});

// Not from the session's PATH, which may lead into a project.
std::string bubblewrap() {
  for (const char* path : {"/usr/bin/bwrap", "/usr/local/bin/bwrap", "/run/current-system/sw/bin/bwrap"}) {
    if (::access(path, X_OK) == 0) return path;
  }
  throw NotFound("bwrap is not installed: install the package bubblewrap");
}

// A folder that is removed and made again is no longer the one that was mounted.
std::vector<ino_t> inodes_of(const Confinement& confinement) {
  std::vector<ino_t> inodes;
  for (const auto* paths : {&confinement.folders, &confinement.writable}) {
    for (const fs::path& path : *paths) {
      struct stat status{};
      inodes.push_back(::stat(path.c_str(), &status) == 0 ? status.st_ino : 0);
    }
  }
  return inodes;
}

// Sorted, without those that lie in another.
std::vector<fs::path> outermost(std::vector<fs::path> paths) {
  std::ranges::sort(paths);
  std::vector<fs::path> kept;
  for (fs::path& path : paths) {
    if (!path.empty() && !is_inside_any(path, kept)) kept.push_back(std::move(path));
  }
  return kept;
}

}  // namespace

Sandbox::Sandbox(const Confinement& confinement, const Environment& environment)
    : inodes_(inodes_of(confinement)), first_orders_{word::enclose}, own_files_(std::make_shared<OwnFiles>()) {
  std::error_code missing;
  home_ = fs::canonical(variable(environment, "HOME"), missing);
  take_rules(confinement);

  writable_ = confinement.folders;
  for (const fs::path& path : confinement.writable) {
    if (!is_inside_any(path.lexically_normal(), rules_.folders)) writable_.push_back(fs::canonical(path, missing));
  }
  std::erase_if(writable_, [](const fs::path& path) { return path == "/" || path == "/run" || path == "/proc"; });
  writable_ = outermost(std::move(writable_));
  for (const fs::path& path : writable_) first_orders_.push_back(order(Order::writable, path));
  if (confinement.network) first_orders_.push_back(order(Order::network));
  show_what_is_needed(environment);
  plan_caches(environment);
}

void Sandbox::take_rules(const Confinement& confinement) {
  given_ = rules_ = confinement;
  rules_.folders = outermost(confinement.folders);
  if (!rules_.hides) rules_.hides = [](const fs::path&) { return false; };
  // A project that holds the home folder does not own what starts the user's shell and programs.
  const std::string dot = is_inside_any(home_, rules_.folders) ? home_ / "." : "";
  rules_.rules += dot;
  rules_.protects = [protects = confinement.protects, dot](const fs::path& path) {
    return (!dot.empty() && path.native().starts_with(dot)) || path.native().ends_with("/.git") ||
           (protects && protects(path));
  };
  survey_ = Survey::of(rules_);
}

void Sandbox::show_what_is_needed(const Environment& environment) {
  std::error_code error;
  std::vector<fs::path> needed{home_, "/run/current-system"};
  if (given_.network) needed.push_back(fs::canonical("/etc/resolv.conf", error));
  const std::string search = variable(environment, "PATH") + ':';
  for (std::size_t at = 0; at < search.size(); at = search.find(':', at) + 1) {
    const fs::path folder = fs::path(search.substr(at, search.find(':', at) - at)).lexically_normal();
    needed.push_back(folder);
    if (folder.filename() == "bin") needed.push_back(folder.parent_path());
  }
  for (const fs::path& project : rules_.folders) {
    const fs::path folder = work_tree_of(project);
    if (folder.empty()) continue;
    needed.push_back(folder);
    for (const fs::path& path : git_controls(folder / ".git", home_)) {
      if (fs::exists(path / "HEAD", error)) needed.push_back(path);
    }
  }
  std::erase_if(
      needed, [&](const fs::path& path) { return is_visible(path) || is_replaced(path) || !fs::exists(path, error); });
  shown_ = outermost(std::move(needed));
}

void Sandbox::plan_caches(const Environment& environment) {
  std::vector<fs::path> covered;
  for (const Cache& cache : caches) {
    const fs::path path = cache.place(environment);
    if (path.empty() || !is_visible(path)) continue;
    if (is_inside_any(path, writable_)) {
      if (!rules_.protects(path)) private_caches_.insert(cache.variable);
    } else if (std::ranges::none_of(writable_, [&](const fs::path& each) { return is_inside(each, path); })) {
      private_caches_.insert(cache.variable);
      if (!is_inside_any(path, covered)) first_orders_.push_back(order(cache.kind, covered.emplace_back(path)));
    }
  }
}

bool Sandbox::is_visible(const fs::path& path) const {
  return !is_inside_any(path, replaced) || is_inside_any(path, writable_) || is_inside_any(path, shown_);
}

bool Sandbox::serves(const Confinement& confinement) const {
  return confinement.folders == given_.folders && confinement.writable == given_.writable &&
         confinement.network == given_.network && inodes_of(confinement) == inodes_;
}

std::vector<std::string> Sandbox::launch(const std::vector<std::string>& runner) const {
  const std::string program = bubblewrap();
  std::string scratch = "/tmp/tenon-sandbox-XXXXXX";
  if (::mkdtemp(scratch.data()) == nullptr) throw_errno("cannot make the sandbox's scratch folder in /tmp");

  // The shell outlives a daemon that is killed.
  std::vector<std::string> words{"/bin/sh", "-c", R"("$@"; exec 0<&- 2>/dev/null; chmod -R u+rwX "$0"; rm -rf "$0")",
                                 scratch, program};
  const auto add = [&](std::initializer_list<std::string> more) { words.insert(words.end(), more); };
  add({"--unshare-pid", "--unshare-ipc", "--unshare-uts", "--as-pid-1", "--die-with-parent", "--cap-add", "ALL"});
  if (!given_.network) add({"--unshare-net"});
  // In a namespace of users, root could not touch another user's project.
  if (::geteuid() != 0 || ::prctl(PR_CAPBSET_READ, CAP_SYS_ADMIN) != 1) add({"--unshare-user"});
  add({"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/run", "--chdir", "/"});

  std::multimap<fs::path, std::vector<std::string>> mounts;  // Outer ones first.
  std::error_code error;
  for (const fs::path place : {"/tmp", "/var/tmp", layers_folder}) {
    if (place != layers_folder && !fs::is_directory(fs::symlink_status(place, error))) continue;
    const fs::path own = fs::path(scratch) / std::to_string(mounts.size());
    if (::mkdir(own.c_str(), 0700) != 0 || ::chmod(own.c_str(), 01777) != 0) throw_errno("cannot make " + own.string());
    mounts.insert({place, {"--bind", own, place}});
  }
  for (const fs::path& path : shown_) mounts.insert({path, {"--ro-bind", path, path}});
  for (const fs::path& path : writable_) mounts.insert({path, {"--bind-try", path, path}});

  // The folders that lead to a project in /tmp are read-only too, or a command could move it from under its rules.
  std::set<fs::path> ways;
  for (fs::path path : writable_) {
    while (!is_replaced(path) && !is_replaced(path.parent_path()) && is_inside_any(path, replaced))
      path = path.parent_path();
    if (!is_visible(path)) ways.insert(path);
  }
  for (const fs::path& path : ways) mounts.insert({path, {"--tmpfs", path}});
  for (const auto& [path, options] : mounts) words.insert(words.end(), options.begin(), options.end());
  for (const fs::path& path : ways) add({"--remount-ro", path});
  words.insert(words.end(), runner.begin(), runner.end());
  return words;
}

Sandbox::Terms Sandbox::terms(const Confinement& confinement, const Environment& environment,
                              const std::stop_token& stop) {
  if (confinement.rules != given_.rules || confinement.hidden != given_.hidden) {
    take_rules(confinement);
    has_new_rules_ = true;
  }
  Masks masks(rules_, writable_, home_);
  const std::vector<fs::path> bound = bound_sockets();
  for (const Survey::Mark& mark : survey_->marks(stop)) {
    if (mark.kind != Survey::Kind::hidden || !own_files_->has(mark.path)) masks.add(mark);
    if (mark.kind != Survey::Kind::socket) continue;
    // One that a confined command has made is left for the next.
    if (!has_run_) first_sockets_.insert(mark.path);
    const auto is_named = [&](const fs::path& name) {
      return name.is_relative() && name.filename() == mark.path.filename();
    };
    if (first_sockets_.contains(mark.path) || std::ranges::any_of(bound, is_named)) masks.hide_socket(mark.path);
  }
  has_run_ = true;
  for (const fs::path& path : bound) {
    if (path.is_absolute() && is_visible(path)) masks.hide_socket(path);
  }
  const auto hide = [&](const std::vector<fs::path>& paths, bool in_project) {
    for (const fs::path& path : paths) {
      std::error_code missing;
      const fs::path real = ::access(path.c_str(), F_OK) == 0 ? fs::canonical(path, missing) : "";
      if (!real.empty() && is_visible(real) && (in_project || !is_inside_any(real, writable_))) masks.hide(real);
    }
  };
  hide(confinement.hidden, true);
  hide(credential_paths(environment), true);
  hide(shell_profiles(environment), false);
  Terms terms{masks.orders(), environment_from(environment, confinement.variables)};
  terms.may_make = [guard = masks.guard(), hides = rules_.hides, folders = rules_.folders,
                    maker = std::make_shared<OwnFiles::Maker>(own_files_)](const fs::path& path) {
    if (!guard(path)) return false;
    if (is_inside_any(path, folders) && hides(path)) maker->is_naming(path);
    return true;
  };
  if (confinement.read_only) terms.orders.push_back(order(Order::read_only));
  if (std::exchange(has_new_rules_, false)) terms.orders.insert(terms.orders.begin() + 1, order(Order::anew));
  return terms;
}

Environment Sandbox::environment_from(const Environment& sessions, const std::vector<std::string>& passed) const {
  Environment environment = sessions;
  std::erase_if(environment, [&](const auto& each) {
    const auto& [name, value] = each;
    const bool is_useless = !given_.network && lowercase(name).ends_with("_proxy");
    return (is_useless || is_secret_variable(name, value)) && std::ranges::count(passed, name) == 0;
  });
  for (const Cache& cache : caches) {
    if (private_caches_.contains(cache.variable)) continue;
    const fs::path path = cache.kind == Order::store ? cache.place(sessions) : "";
    if (path.empty() || !is_visible(path))
      environment[std::string(cache.variable)] = fs::path("/tmp/caches") / cache.in_home;
  }
  for (const char* name : {"TMP", "TEMP"}) environment.erase(name);
  environment["TMPDIR"] = "/tmp";
  environment["TENON_SANDBOX"] = "1";
  return environment;
}

std::string why_no_sandbox(Runner& runner) {
  static std::mutex mutex;
  static std::string why;
  static Clock::time_point next_try;
  const std::scoped_lock lock(mutex);
  if (Clock::now() < next_try) return why;
  try {
    Runner trial(runner.program());
    Process process = trial.start({.arguments = {"/bin/sh", "-c", ": >/tmp/trial"},
                                   .folder = "/",
                                   .confinement = std::make_shared<Confinement>()});
    const auto deadline = Clock::now() + std::chrono::seconds(30);
    while (!process.gone() && process.wait(deadline)) continue;
    if (process.status() != 0) throw Error("a command failed in it: " + summary(process.output, 200));
    why.clear();
  } catch (const NotFound& error) {
    why = error.what();
  } catch (const std::exception& error) {
    why = std::string(error.what()) +
          ". It needs Linux 5.12 and user namespaces, which Ubuntu and containers may forbid: see docs/sandbox.md";
  }
  next_try = why.empty() ? Clock::time_point::max() : Clock::now() + std::chrono::seconds(10);
  return why;
}

}  // namespace tenon::tools
