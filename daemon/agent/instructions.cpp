#include "daemon/agent/instructions.hpp"

#include <algorithm>

#include <fmt/chrono.h>
#include <sys/utsname.h>

#include "daemon/policy/disk.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/local_time.hpp"
#include "protocol/types/paths.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/text_file.hpp"

namespace tenon::agent {
namespace {

constexpr std::string_view base_prompt =
#include "system.md.inc"
    ;

constexpr std::size_t max_file_size = std::size_t{4} << 20;
constexpr std::size_t max_text_size = 256 << 10;

// Only one is used, as the second often repeats the first. They are tried by name, as a folder may be huge.
std::vector<fs::path> candidates(const fs::path& folder) {
  std::vector<fs::path> found;
  for (const std::string stem : {"AGENTS", "Agents", "agents", "CLAUDE", "Claude", "claude"}) {
    for (const char* ending : {".md", ".MD", ".Md"}) {
      const fs::path file = folder / (stem + ending);
      if (std::error_code missing; fs::exists(fs::symlink_status(file, missing))) found.push_back(file);
    }
  }
  return found;
}

std::string read_text(const fs::path& file) {
  const tools::Workspace workspace({.root = file.parent_path()});
  std::string text = tools::TextFile(workspace, file, read_file(file, max_file_size).value_or("")).text();
  std::erase(text, '\r');
  return text;
}

}  // namespace

Instructions instructions_in(const fs::path& folder, const fs::path& project) {
  Instructions found;
  for (const fs::path& file : candidates(folder)) {
    try {
      std::error_code error;
      if (!is_inside(fs::canonical(file, error), project)) {
        throw Error(file.string() + " is a link to nothing in the project");
      }
      const std::string whole = read_text(file);
      const std::string_view text = trim(head(whole, max_text_size));
      if (text.empty()) continue;
      if (whole.size() > max_text_size) found.warnings.push_back("only the first 256 KiB are used of " + file.string());
      if (!is_utf8(text)) {
        found.warnings.push_back(file.string() +
                                 " is not UTF-8, so some characters were replaced: save it as UTF-8, or name its "
                                 "`charset` in .editorconfig");
      }
      found.text = to_utf8(fmt::format("\n<instructions from=\"{}\">\n{}\n</instructions>\n", file.native(), text));
      break;
    } catch (const Error& error) {
      found.warnings.push_back(fmt::format("instructions were left out: {}", error.what()));
    }
  }
  return found;
}

Instructions instructions_for(const Home& home, const fs::path& cwd) {
  Instructions all = instructions_in(home.config, "/");
  const fs::path root = policy::disk::repository_root(cwd);
  fs::path folder;
  for (const fs::path& part : cwd) {
    folder /= part;
    if (!is_inside(folder, root)) continue;
    const Instructions more = instructions_in(folder, root);
    all.text += more.text;
    all.of_project = all.of_project || !more.text.empty();
    all.warnings.insert(all.warnings.end(), more.warnings.begin(), more.warnings.end());
  }
  return all;
}

std::string_view usual_prompt() { return base_prompt; }

std::string system_name() {
  utsname system{};
  ::uname(&system);
  return system.sysname;
}

std::string date_today() { return fmt::format("{:%Y-%m-%d}", local_time(std::time(nullptr))); }

std::string system_text(const fs::path& cwd, std::string_view instructions) {
  return fmt::format(
      "\nThe project is in {}, on {}. Relative paths start there.\n{}{}", cwd.native(), system_name(),
      instructions.empty() ? "" : "\nFollow these instructions. Where they differ, the later one wins.\n",
      instructions);
}

}  // namespace tenon::agent
