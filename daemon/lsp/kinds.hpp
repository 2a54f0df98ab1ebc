// The language servers that tenon knows of, with the user's changes. No I/O, but to find a program.
#pragma once

#include "daemon/config/config.hpp"

namespace tenon::tools {
class Runner;
}

namespace tenon::lsp {

struct Kind : config::LanguageServer {
  std::string name;
  std::string reads;   // The names of other files that it must hear of when they change.
  std::string source;  // Where to get it. Empty for one of the user's own.

  bool serves(const fs::path& file) const;
  std::string language_of(const fs::path& file) const;
};

const config::Lsp& settings_of(const config::Config& config);

// The user's own come first. None is disabled.
std::vector<Kind> kinds_of(const config::Config& config);
std::optional<Kind> kind_for(const config::Config& config, const fs::path& file);

// Each is an extension, with or without its dot, or a file's whole name. Letter case does not count.
bool has_extension(const fs::path& file, const std::vector<std::string>& extensions);

// On the runner's PATH, or by a path that starts at the project. Debian's clangd-19 is found as clangd.
std::optional<fs::path> locate_program(tools::Runner& runner, const std::string& name, const fs::path& project);

}  // namespace tenon::lsp
