#include "daemon/lsp/kinds.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <unistd.h>

#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "tools/shell/runner.hpp"

namespace tenon::lsp {
namespace {

const std::vector<Kind>& built_in_kinds() {
  static const auto* const all = new std::vector<Kind>{
      {{{"clangd", "--log=error", "--clang-tidy=false"}, {"c", "h", "cc", "cpp", "cxx", "hh", "hpp", "hxx", "m", "mm"}},
       "clangd",
       "compile_commands.json compile_flags.txt .clangd",
       "the package clangd"},
      {{{"pyright-langserver", "--stdio"}, {"py", "pyi"}},
       "pyright",
       "pyrightconfig.json pyproject.toml",
       "npm install -g pyright"},
      {{.command = {"typescript-language-server", "--stdio"},
        .extensions = {"ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"},
        // It would download types, and answer from one file alone while the project loads.
        .options =
            parse_json(R"({"disableAutomaticTypingAcquisition": true, "tsserver": {"useSyntaxServer": "never"}})")
                .as_object()},
       "typescript",
       "tsconfig.json jsconfig.json package.json",
       "npm install -g typescript-language-server typescript"},
      {{{"gopls"}, {"go"}}, "gopls", "go.mod go.sum go.work", "go install golang.org/x/tools/gopls@latest"},
      {{{"rust-analyzer"}, {"rs"}}, "rust-analyzer", "Cargo.toml Cargo.lock", "rustup component add rust-analyzer"},
  };
  return *all;
}

Kind with_changes(Kind kind, const config::LanguageServer& changes) {
  if (!changes.command.empty()) kind.command = changes.command;
  if (!changes.extensions.empty()) kind.extensions = changes.extensions;
  if (changes.options) kind.options = changes.options;
  kind.language = changes.language;
  kind.env = changes.env;
  kind.settings = changes.settings;
  kind.disabled = changes.disabled;
  return kind;
}

}  // namespace

bool Kind::serves(const fs::path& file) const { return has_extension(file, extensions); }

std::string Kind::language_of(const fs::path& file) const {
  if (language) return *language;
  constexpr std::pair<std::string_view, std::string_view> languages[] = {{"h cc cpp cxx hh hpp hxx", "cpp"},
                                                                         {"m", "objective-c"},
                                                                         {"mm", "objective-cpp"},
                                                                         {"py pyi", "python"},
                                                                         {"ts mts cts", "typescript"},
                                                                         {"tsx", "typescriptreact"},
                                                                         {"js mjs cjs", "javascript"},
                                                                         {"jsx", "javascriptreact"},
                                                                         {"rs", "rust"},
                                                                         {"rb", "ruby"},
                                                                         {"cs", "csharp"},
                                                                         {"sh bash", "shellscript"}};
  const std::string file_name = lowercase(file.filename().native());
  const std::string extension = file_name.substr(file_name.rfind('.') + 1);
  for (const auto& [list, id] : languages) {
    if (is_one_of(extension, list)) return std::string(id);
  }
  return to_utf8(extension);
}

const config::Lsp& settings_of(const config::Config& config) {
  static const auto* const defaults = new config::Lsp;
  return config.lsp ? *config.lsp : *defaults;
}

std::vector<Kind> kinds_of(const config::Config& config) {
  const std::map<std::string, config::LanguageServer>& set = settings_of(config).servers;
  std::vector<Kind> kinds;
  for (const auto& [name, server] : set) {
    if (std::ranges::count(built_in_kinds(), name, &Kind::name) == 0) kinds.push_back({server, name});
  }
  for (const Kind& kind : built_in_kinds()) {
    const auto changes = set.find(kind.name);
    kinds.push_back(changes == set.end() ? kind : with_changes(kind, changes->second));
  }
  std::erase_if(kinds, [](const Kind& kind) { return kind.disabled; });
  return kinds;
}

std::optional<Kind> kind_for(const config::Config& config, const fs::path& file) {
  for (Kind& kind : kinds_of(config)) {
    if (kind.serves(file)) return std::move(kind);
  }
  return std::nullopt;
}

bool has_extension(const fs::path& file, const std::vector<std::string>& extensions) {
  const std::string name = '.' + lowercase(file.filename().native());
  return std::ranges::any_of(extensions, [&](std::string_view each) {
    each = trim(each);
    const std::string_view bare = each.substr(std::min(each.find_first_not_of("*."), each.size()));
    return name.ends_with('.' + lowercase(bare));
  });
}

std::optional<fs::path> locate_program(tools::Runner& runner, const std::string& name, const fs::path& project) {
  if (holds(name, "/")) {
    fs::path path = project / name;
    return ::access(path.c_str(), X_OK) == 0 ? std::optional(std::move(path)) : std::nullopt;
  }
  std::optional<fs::path> found = runner.find_program(name, project);
  for (int version = 30; !found && name.starts_with("clang") && version >= 14; --version)
    found = runner.find_program(fmt::format("{}-{}", name, version), project);
  return found;
}

}  // namespace tenon::lsp
