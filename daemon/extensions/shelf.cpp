#include "daemon/extensions/shelf.hpp"

#include <algorithm>
#include <array>
#include <mutex>

#include <fmt/format.h>
#include <sys/stat.h>

#include "daemon/extensions/reading.hpp"
#include "daemon/policy/disk.hpp"
#include "protocol/types/paths.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "tools/workspace/text_file.hpp"

namespace tenon::extensions {
namespace {

constexpr std::array<std::string_view, 3> shelf_names{".claude", ".agents", ".tenon"};
constexpr std::size_t max_markdown_size = std::size_t{256} << 10;
constexpr std::size_t max_shelf_files = 5'000;
constexpr std::size_t max_shelf_size = std::size_t{32} << 20;
constexpr int max_folder_depth = 4;

// Unlike a tools::Stamp's, a folder's changes with the names in it.
tools::Stamp stamp_at(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return {};
  status.st_mode &= ~S_IFMT;
  return tools::Stamp::of(status);
}

bool is_markdown(const fs::path& path) { return lowercase(path.extension().native()) == ".md"; }

class Scanner {
 public:
  Scanner(const fs::path& root, Scope scope) : root_(root) {
    shelf_.scope = scope;
    std::error_code error;
    shelf_.bounds =
        scope == Scope::user ? "/" : fs::canonical(scope == Scope::plugin ? root : root.parent_path(), error);
  }

  Shelf scan() && {
    const Place root{root_, fs::path()};
    const auto each_file = [&](const char* name, void (Scanner::*add)(const Place&, const std::string&)) {
      attempt(root_ / name, [&] { walk(enter(root, name), "", 0, add); });
    };
    attempt(root_ / "skills", [&] { find_skills(enter(root, "skills"), 0); });
    each_file("commands", &Scanner::add_command);
    each_file("agents", &Scanner::add_agent);
    each_file("templates", &Scanner::add_template);
    return std::move(shelf_);
  }

 private:
  struct Place {
    fs::path path;
    fs::path real;  // With links resolved.
  };

  template <class Work>
  void attempt(const fs::path& path, const Work& work) {
    try {
      work();
    } catch (const std::exception& error) {
      complain(path, error.what());
    }
  }

  void complain(const fs::path& path, std::string_view what) {
    const bool is_named = what.find(path.native()) != npos;
    if (refusals_ <= 1)
      shelf_.problems.push_back(one_line(is_named ? std::string(what) : fmt::format("{}: {}", path.native(), what)));
  }

  void watch(const fs::path& path) {
    if (shelf_.seen.size() >= max_shelf_files || size_ >= max_shelf_size) {
      ++refusals_;
      throw Error("it and what follows it are left out, after " +
                  (size_ >= max_shelf_size ? fmt::format("{} MiB", max_shelf_size >> 20)
                                           : fmt::format("{} files and folders", max_shelf_files)));
    }
    shelf_.seen.emplace_back(path, stamp_at(path));
  }

  Place enter(const Place& folder, const fs::path& name) {
    Place place{folder.path / name, folder.real / name};
    watch(place.path);
    const bool is_link = fs::is_symlink(place.path);
    if (!shelf_.seen.back().second.exists()) {
      if (is_link) throw Error("it is a link to nothing");
    } else if (is_link || folder.real.empty()) {
      place.real = fs::canonical(place.path);
      if (!is_inside(place.real, shelf_.bounds))
        throw Error(fmt::format("it is left out, as a link leads out of the {}", name_of(shelf_.scope)));
    }
    return place;
  }

  // Sorted, and without hidden ones. Of files, only those that are Markdown.
  static std::vector<fs::path> names_in(const Place& folder) {
    std::vector<fs::path> names;
    if (!policy::disk::is_folder(folder.path)) return names;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder.path)) {
      fs::path name = entry.path().filename();
      const bool counts = is_markdown(name) || entry.is_symlink() || entry.is_directory();
      if (counts && !name.native().starts_with('.') && name != "node_modules") names.push_back(std::move(name));
    }
    std::ranges::sort(names);
    return names;
  }

  void find_skills(const Place& folder, int depth) {
    const std::vector<fs::path> names = names_in(folder);
    const auto own =
        std::ranges::find(names, "skill.md", [](const fs::path& name) { return lowercase(name.native()); });
    if (own != names.end() && depth > 0) {
      shelf_.seen.pop_back();  // Its file tells enough.
      return attempt(folder.path / *own, [&] { add_skill(enter(folder, *own), folder); });
    }
    for (const fs::path& name : names) {
      if (!is_markdown(name) && depth < max_folder_depth)
        attempt(folder.path / name, [&] { find_skills(enter(folder, name), depth + 1); });
    }
  }

  // A file in a subfolder is named "subfolder:file".
  template <class Add>
  void walk(const Place& folder, const std::string& above, int depth, Add add) {
    for (const fs::path& name : names_in(folder)) {
      attempt(folder.path / name, [&] {
        if (!is_markdown(name) && depth < max_folder_depth) {
          walk(enter(folder, name), above + slug_of(name.native()) + ':', depth + 1, add);
        } else if (const std::string stem = slug_of(name.stem().native()); is_markdown(name) && stem != "readme") {
          (this->*add)(enter(folder, name), above + stem);
        }
      });
    }
  }

  // Else a checkout's link could show the model .env.
  std::string text_at(const Place& file) {
    if (shelf_.scope != Scope::user && !is_markdown(file.real)) throw Error("it is a link to what is no Markdown file");
    const tools::Workspace workspace({.root = "/"});
    const std::string bytes = read_file(file.path, max_markdown_size).value_or("");
    size_ += bytes.size();
    return markdown_in(workspace, file.path, bytes);
  }

  template <class Item, class Read>
  Item& add(std::vector<Item>& items, const Place& file, const std::string& name, const Read& read) {
    const bool of_plugin = shelf_.scope == Scope::plugin;
    Spec known{.name = name, .scope = shelf_.scope, .file = file.path, .plugin = of_plugin ? root_ : fs::path()};
    std::vector<std::string> warnings;
    Item item = read(Document(text_at(file)), std::move(known), warnings);
    if (of_plugin) item.name = slug_of(root_.filename().native()) + ':' + item.name;
    if (const auto first = std::ranges::find(items, item.name, &Spec::name); first != items.end())
      throw Error(fmt::format("it is left out, as {} has the name \"{}\" too", first->file.native(), item.name));
    for (const std::string& warning : warnings) complain(file.path, warning);
    for (std::string& line : guarded_lines(item)) shelf_.guarded.emplace_back(file.path, std::move(line));
    return items.emplace_back(std::move(item));
  }

  void add_skill(const Place& file, const Place& folder) {
    add(shelf_.skills, file, slug_of(folder.path.filename().native()), read_skill).folder = folder.real;
  }

  void add_command(const Place& file, const std::string& name) { add(shelf_.commands, file, name, read_command); }

  // In Claude Code's format, an agent's text is the whole system prompt.
  void add_agent(const Place& file, const std::string& name) {
    const bool replaces_system = shelf_.scope == Scope::plugin || holds(root_.filename().native(), "claude");
    add(shelf_.agents, file, name, [&](const Document& document, Spec known, std::vector<std::string>& warnings) {
      return read_agent(document, std::move(known), replaces_system, warnings);
    });
  }

  void add_template(const Place& file, const std::string& name) { shelf_.templates[name] = text_at(file); }

  const fs::path& root_;
  Shelf shelf_;
  std::size_t size_ = 0;
  int refusals_ = 0;  // For being past a limit. Only the first is told.
};

std::vector<fs::path> user_roots(const Environment& environment) {
  std::vector<fs::path> roots;
  if (const fs::path home = variable(environment, "HOME"); home.is_absolute()) {
    for (const std::string_view name : shelf_names) roots.push_back(home / name);
    if (const fs::path moved = variable(environment, "CLAUDE_CONFIG_DIR"); moved.is_absolute()) roots.front() = moved;
  }
  return roots;
}

}  // namespace

std::string markdown_in(const tools::Workspace& workspace, const fs::path& file, std::string_view bytes) try {
  std::string text = to_utf8(tools::TextFile(workspace, file, bytes).text());
  for (std::size_t at = 0; (at = text.find('\r', at)) != npos; ++at) {
    if (text[at + 1] != '\n' && text[at + 1] != '\r') text[at] = '\n';
  }
  std::erase(text, '\r');
  return text;
} catch (const Error&) {
  throw Error("it is a binary file");  // The tools' own words are advice for the model.
}

std::shared_ptr<const Shelf> Shelf::at(const fs::path& root, Scope scope) {
  constexpr std::size_t most_kept = 64;
  static std::mutex mutex;
  static std::map<std::pair<std::string, Scope>, std::shared_ptr<const Shelf>> kept;
  if (!policy::disk::is_folder(root)) return nullptr;

  std::unique_lock lock(mutex);
  std::shared_ptr<const Shelf> shelf = kept[{root, scope}];
  lock.unlock();
  const auto is_same = [](const auto& each) { return each.second.vouches_for(stamp_at(each.first)); };
  if (shelf && std::ranges::all_of(shelf->seen, is_same)) return shelf;

  shelf = std::make_shared<const Shelf>(Scanner(root, scope).scan());
  lock.lock();
  if (kept.size() > most_kept) kept.clear();
  return kept[{root, scope}] = shelf;
}

Shelves user_shelves(const fs::path& config_folder, const Environment& environment) {
  std::vector<fs::path> roots = user_roots(environment);
  if (config_folder.is_absolute() && std::ranges::count(roots, config_folder) == 0) roots.push_back(config_folder);
  Shelves shelves;
  for (const fs::path& root : roots) {
    if (auto shelf = Shelf::at(root, Scope::user)) shelves.push_back(std::move(shelf));
  }
  return shelves;
}

Shelves project_shelves(const fs::path& project, const Environment& environment) {
  Shelves shelves;
  if (!project.is_absolute()) return shelves;
  const fs::path top = policy::disk::repository_root(project);
  fs::path folder;
  for (const fs::path& part : project) {
    folder /= part;
    if (!is_inside(folder, top)) continue;
    for (const std::string_view name : shelf_names) {
      std::error_code error;
      if (!policy::disk::exists(folder / name) || fs::equivalent(folder, variable(environment, "HOME"), error))
        continue;
      if (auto shelf = Shelf::at(folder / name, Scope::project)) shelves.push_back(std::move(shelf));
    }
  }
  return shelves;
}

Guarded guarded_in(const fs::path& project, const Environment& environment) {
  Guarded all;
  for (const auto& shelf : project_shelves(project, environment))
    all.insert(all.end(), shelf->guarded.begin(), shelf->guarded.end());
  return all;
}

}  // namespace tenon::extensions
