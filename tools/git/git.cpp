#include "tools/git/git.hpp"

#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tools {

Git::Git(Runner& runner, fs::path folder, std::stop_token stop)
    : runner_(runner),
      folder_(std::move(folder)),
      program_(require_program(runner, "git", "git", folder_)),
      stop_(std::move(stop)) {}

Exit Git::attempt(const Words& words, std::string input) const {
  Command command{{"/usr/bin/env", "-u", "GIT_DIR", "-u", "GIT_WORK_TREE", "-u", "GIT_INDEX_FILE", program_, "-c",
                   "core.hooksPath=/dev/null", "-c", "core.fsmonitor="},
                  folder_,
                  {{"GIT_TERMINAL_PROMPT", "0"}, {"GIT_OPTIONAL_LOCKS", "0"}, {"GIT_NO_REPLACE_OBJECTS", "1"}}};
  command.arguments.insert(command.arguments.end(), words.begin(), words.end());
  const Patience patience{.limit = std::chrono::minutes(5), .max_printed = std::size_t{512} << 20};
  return run_to_end(runner_, std::move(command), std::move(input), patience, stop_);
}

std::string Git::run(const Words& words, std::string input) const {
  Exit exit = attempt(words, std::move(input));
  if (exit.failure.empty()) return std::move(exit.output);
  throw Error(
      fmt::format("git {} failed: {}", words.front(), exit.errors.empty() ? exit.failure : summary(exit.errors, 300)));
}

std::string Git::ask(const Words& words) const {
  Exit exit = attempt(words);
  if (!exit.failure.empty()) return "";
  if (exit.output.ends_with('\n')) exit.output.pop_back();
  return std::move(exit.output);
}

std::set<std::string> names_in(std::string_view listing) {
  std::set<std::string> names;
  for (std::size_t end = 0; (end = listing.find('\0')) != npos; listing.remove_prefix(end + 1))
    names.emplace(listing.substr(0, end));
  return names;
}

}  // namespace tenon::tools
