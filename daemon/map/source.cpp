#include "daemon/map/source.hpp"

#include <algorithm>

#include "daemon/map/terms.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::map {
namespace {

using tools::Family;

// An address is a module's path from the root with a slash before it, or any end of that path with none.
std::uint64_t address_of(std::string_view path, Family family) {
  return std::hash<std::string_view>()(path) + static_cast<std::uint64_t>(family);
}

std::string_view folder_of(std::string_view path) {
  return path.substr(0, path.rfind('/') == npos ? 0 : path.rfind('/'));
}

std::string_view without_ending(std::string_view path) {
  return tools::language_of(path) == nullptr ? path : path.substr(0, path.rfind('.'));
}

// Go imports a folder, and C a file by its whole name. Elsewhere one file may stand for its folder.
std::string_view module_of(std::string_view path, Family family) {
  if (family == Family::go) return folder_of(path);
  if (family == Family::c) return path;
  path = without_ending(path);
  const std::string_view name = tools::file_name_of(path);
  const bool is_folder = (family == Family::python && name == "__init__") ||
                         (family == Family::javascript && name == "index") ||
                         (family == Family::rust && is_one_of(name, "mod lib main"));
  return is_folder ? folder_of(path) : path;
}

std::string from_root(std::string_view folder, std::string_view path) {
  std::string joined = (fs::path("/") / folder / path).lexically_normal();
  if (joined.size() > 1 && joined.ends_with('/')) joined.pop_back();
  return joined;
}

std::string with_slashes(std::string_view name) {
  std::string path;
  for (const char c : name) {
    if (c != '.' && c != ':') {
      path += c;
    } else if (!path.ends_with('/')) {
      path += '/';
    }
  }
  return path;
}

// The last part or two may name things inside the module.
std::vector<std::string> with_parents(const std::string& path) {
  return {path, std::string(folder_of(path)), std::string(folder_of(folder_of(path)))};
}

// The start may be an alias, a variable or the name of the whole project.
std::vector<std::string> with_ends(std::string_view path, std::string_view before) {
  std::vector<std::string> all;
  for (std::size_t slash = 0; (slash = path.find('/')) != npos;) {
    path.remove_prefix(slash + 1);
    all.push_back(std::string(before).append(path));
  }
  return all;
}

std::vector<std::string> rust_modules(std::string_view name, std::string_view importer) {
  std::string_view base = module_of(importer, Family::rust);
  const bool is_relative = name.starts_with("self::") || name.starts_with("super::");
  if (name.starts_with("self::") || name.starts_with("crate::")) name.remove_prefix(name.find(':') + 2);
  for (; name.starts_with("super::"); name.remove_prefix(name.find(':') + 2)) base = folder_of(base);
  return with_parents(is_relative ? from_root(base, with_slashes(name)) : with_slashes(name));
}

// One word alone, such as "json", is not looked for in every folder. The project's root may be the package itself.
std::vector<std::string> python_modules(std::string_view name, std::string_view folder) {
  if (name.starts_with('.')) {
    for (name.remove_prefix(1); name.starts_with('.'); name.remove_prefix(1)) folder = folder_of(folder);
    return with_parents(from_root(folder, with_slashes(name)));
  }
  std::vector<std::string> all;
  for (const std::string& path : with_parents(with_slashes(name))) {
    if (const std::size_t slash = path.find('/'); slash != npos) {
      all.insert(all.end(), {path, path.substr(slash)});
    } else if (!path.empty()) {
      all.insert(all.end(), {'/' + path, "/src/" + path, from_root(folder, path)});
    }
  }
  return all;
}

std::vector<std::string> modules_meant(std::string_view name, std::string_view importer, Family family) {
  const std::string_view folder = folder_of(importer);
  switch (family) {
    case Family::c: return {from_root(folder, name), std::string(name)};
    case Family::go: return with_ends(name, "/");
    case Family::java: return with_parents(with_slashes(name));
    case Family::rust: return rust_modules(name, importer);
    case Family::python: return python_modules(name, folder);
    case Family::javascript:
      if (name.starts_with('.')) return {from_root("", module_of(from_root(folder, name), family))};
      if (name.find('/') == npos) return {};  // A package.
      break;
    case Family::bash: break;
  }
  name = module_of(name, family);
  std::vector<std::string> all = with_ends(name, "");
  all.emplace(all.begin(), name);
  return all;
}

}  // namespace

Source::Source(File read, tools::Tags found)
    : file(std::move(read)),
      tags(std::move(found)),
      path_stems(stems_of(without_ending(file.path))),
      folder(tools::hash_name(folder_of(file.path))),
      is_aside(map::is_aside(file.path)) {
  using enum tools::SymbolKind;
  definitions.reserve(tags.symbols.size());
  for (const tools::Symbol& symbol : tags.symbols) {
    const std::vector<std::uint32_t> own = stems_of(symbol.name);
    stems.insert(stems.end(), own.begin(), own.end());
    const tools::SymbolKind outer = symbol.parent < 0 ? space : tags.symbols[symbol.parent].kind;
    const bool is_shown =
        symbol.kind != space && outer != function && (outer == space || definitions[symbol.parent].is_shown);
    const bool is_member = outer != space || symbol.signature.starts_with("func (") ||
                           symbol.signature.find("::" + symbol.name + '(') != npos;
    definitions.push_back({tools::hash_name(symbol.name), static_cast<std::uint32_t>(stems.size()), is_shown,
                           is_shown && symbol.kind != extension, is_member, own.size() > 1 || symbol.kind == type,
                           symbol.kind == value || symbol.name.starts_with('_')});
  }

  const tools::Language* language = tools::language_of(file.path);
  if (language == nullptr) return;
  family = language->family;
  const std::string own = from_root("", module_of(file.path, language->family));
  if (!file.path.ends_with("_test.go")) {
    addresses.push_back(address_of(own, language->family));
    for (const std::string& end : with_ends(own, "")) addresses.push_back(address_of(end, language->family));
  }
  for (const std::string& name : std::exchange(tags.imports, {})) {
    std::vector<std::uint64_t>& meant = imports.emplace_back();
    for (const std::string& path : modules_meant(name, file.path, language->family)) {
      if (!path.empty()) meant.push_back(address_of(path, language->family));
    }
  }
}

std::span<const std::uint32_t> Source::stems_of_name(std::size_t symbol) const {
  const std::size_t begin = symbol == 0 ? 0 : definitions[symbol - 1].stems_end;
  return std::span(stems).subspan(begin, definitions[symbol].stems_end - begin);
}

}  // namespace tenon::map
