#include "daemon/lsp/formatters.hpp"

#include <fmt/format.h>

#include "daemon/lsp/access.hpp"
#include "daemon/lsp/consent.hpp"
#include "daemon/policy/disk.hpp"
#include "protocol/types/paths.hpp"
#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "tools/shell/confinement.hpp"
#include "tools/shell/program.hpp"

namespace tenon::lsp {
namespace {

constexpr std::chrono::seconds time_to_format{10};

// Each is a list of words. A project is set up for it by one of the files, if that holds the text.
struct KnownFormatter {
  std::string_view extensions, files, holding, command;
};

constexpr std::string_view of_prettier = "js jsx mjs cjs ts tsx mts cts vue css scss less html json yaml yml md";
constexpr std::string_view ruff = "ruff format --force-exclude --stdin-filename {file}";
constexpr std::string_view prettier = "prettier --stdin-filepath {file}";
constexpr KnownFormatter known_formatters[] = {
    {"c h cc cpp cxx hh hpp hxx m mm", ".clang-format _clang-format", "", "clang-format --assume-filename={file}"},
    {"py pyi", "pyproject.toml", "[tool.black]", "black --quiet --stdin-filename {file} -"},
    {"py pyi", "pyproject.toml", "[tool.ruff", ruff},
    {"py pyi", "ruff.toml .ruff.toml", "", ruff},
    {of_prettier,
     ".prettierrc .prettierrc.json .prettierrc.yaml .prettierrc.yml .prettierrc.toml .prettierrc.js .prettierrc.cjs "
     ".prettierrc.mjs prettier.config.js prettier.config.cjs prettier.config.mjs",
     "", prettier},
    {of_prettier, "package.json", "\"prettier\"", prettier},
    {"go", "go.mod", "", "gofmt"},
    {"rs", "Cargo.toml", "edition = \"2024\"", "rustfmt --edition 2024"},
    {"rs", "Cargo.toml", "edition = \"2021\"", "rustfmt --edition 2021"},
    {"rs", "Cargo.toml", "edition = \"2018\"", "rustfmt --edition 2018"},
};

std::vector<std::string> words_in(std::string_view list) {
  std::vector<std::string> words;
  any_word(list, [&](std::string_view word) { return words.emplace_back(word).empty(); });
  return words;
}

// From the file's own up to the repository's root.
std::vector<fs::path> folders_above(const fs::path& file) {
  std::vector<fs::path> folders{file.parent_path()};
  while (folders.back().has_relative_path() && !policy::disk::exists(folders.back() / ".git"))
    folders.push_back(folders.back().parent_path());
  return folders;
}

bool is_set_up(const KnownFormatter& known, const fs::path& folder) {
  return any_word(known.files, [&](std::string_view name) {
    return policy::disk::exists(folder / name) &&
           holds(read_file(folder / name, max_served_size).value_or(""), known.holding);
  });
}

// Empty if there is none.
std::vector<std::string> command_for(tools::Context& context, const fs::path& file) {
  const config::Config& config = agent::CallHost::of(context).rules.config;
  if (!is_inside(file, context.workspace.options().root)) return {};
  for (const auto& [name, formatter] : config.formatters) {
    if (has_extension(file, formatter.extensions)) return formatter.command;
  }
  for (const fs::path& folder : config.format ? folders_above(file) : std::vector<fs::path>()) {
    for (const KnownFormatter& known : known_formatters) {
      if (has_extension(file, words_in(known.extensions)) && is_set_up(known, folder)) return words_in(known.command);
    }
  }
  return {};
}

// The project's own copy has the version that it was formatted with.
fs::path find_formatter(tools::Context& context, const std::string& name, const fs::path& file) {
  const fs::path& project = context.workspace.options().root;
  for (const fs::path& folder : folders_above(file)) {
    for (const char* place : {"node_modules/.bin", ".venv/bin"}) {
      if (!is_inside(folder, project) || holds(name, "/")) break;
      if (auto own = locate_program(context.runner, folder / place / name, project)) return std::move(*own);
    }
  }
  if (std::optional<fs::path> program = locate_program(context.runner, name, project)) return std::move(*program);
  throw Error(name + " is not installed.");
}

}  // namespace

std::string formatter_name(tools::Context& context, const fs::path& file) {
  const std::vector<std::string> command = command_for(context, file);
  return command.empty() ? "" : summary(fs::path(command[0]).filename().native(), 60);
}

std::optional<std::string> formatted(tools::Context& context, const fs::path& file, const std::string& text) {
  if (trim(text).empty() || consent_in(agent::CallHost::of(context).rules.config) != Consent::given)
    return std::nullopt;
  tools::Command command{command_for(context, file), context.workspace.options().root};
  if (command.arguments.empty()) return std::nullopt;
  const std::string name = command.arguments[0];
  constexpr std::string_view gap = "{file}";
  for (std::string& argument : command.arguments) {
    if (const std::size_t at = argument.find(gap); at != npos) argument.replace(at, gap.size(), file.native());
  }
  command.arguments[0] = find_formatter(context, name, file);
  if (const auto sandbox = Access(context).sandbox()) {
    auto confinement = std::make_shared<tools::Confinement>(*sandbox);
    confinement->read_only = true;
    command.confinement = std::move(confinement);
  }

  tools::Exit exit = tools::run_to_end(context.runner, std::move(command), text, {time_to_format}, context.stop);
  if (!exit.failure.empty()) {
    throw Error(fmt::format("{} {}{}{}", name, exit.failure, trim(exit.errors).empty() ? "." : ":\n",
                            printable(first_words(trim(exit.errors), 600))));
  }
  if (trim(exit.output).empty() || !is_utf8(exit.output))
    throw Error(name + " printed no text. It must read standard input, and write to standard output.");
  return std::move(exit.output);
}

}  // namespace tenon::lsp
