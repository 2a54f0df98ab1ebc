// Which uses of git only read.
#include <algorithm>

#include "daemon/policy/shell/programs.hpp"
#include "protocol/types/words.hpp"

namespace tenon::policy {
namespace {

// `git branch` and `git tag` make one if they are given a name and not told to list.
bool only_lists(Words arguments) {
  constexpr std::string_view selecting = "-l --list --contains --no-contains --merged --no-merged --points-at";
  bool lists = false;
  bool has_name = false;
  for (const Word& word : arguments) {
    const std::string option = word.text.substr(0, word.text.find('='));
    lists |= is_one_of(option, selecting);
    has_name |= !word.is_option();
    if (word.is_option() && !is_one_of(option, selecting) && !holds_only(option.substr(1), "arvn0123456789") &&
        !is_one_of(option, "--all --remotes --verbose --show-current --sort --format --color --no-color")) {
      return false;
    }
  }
  return lists || !has_name;
}

bool only_gets(Words arguments) {
  const auto is_plain = [](const Word& word) {
    return !word.is_option() || is_one_of(word.text,
                                          "--get --get-all --get-regexp -l --list --local --global --system "
                                          "--show-origin --show-scope");
  };
  const auto operands = std::ranges::count_if(arguments, [](const Word& word) { return !word.is_option(); });
  return std::ranges::all_of(arguments, is_plain) &&
         (operands == 0 || (operands == 1 && holds(joined(arguments), ".")));
}

}  // namespace

Words git_subcommand(Words arguments) {
  while (!arguments.empty() && arguments[0].is_option()) {
    const bool valued = is_one_of(arguments[0].text, "-C -c --git-dir --work-tree --namespace --config-env");
    arguments = arguments.subspan(valued && arguments.size() > 1 ? 2 : 1);
  }
  return arguments;
}

std::vector<Word> paths_in_history(Words arguments) {
  const Words command = git_subcommand(arguments);
  if (command.empty() || !is_one_of(command[0].text, "show cat-file diff diff-tree log blame grep archive")) return {};
  std::vector<Word> paths;
  bool only_paths = false;
  for (const Word& word : command.subspan(1)) {
    const std::size_t colon = word.text.rfind(':');
    if (word.text == "--") {
      only_paths = true;
    } else if (only_paths) {
      if (!word.text.starts_with(':')) paths.push_back({"./" + word.text});  // Not ":!x", which leaves x out.
    } else if (colon != std::string::npos && (!word.is_option() || word.text.starts_with("-L"))) {
      paths.push_back({word.text.substr(colon + 1)});
    }
  }
  return paths;
}

bool git_only_reads(Words arguments) {
  const Words command = git_subcommand(arguments);
  const auto is_plain = [](const Word& word) {
    return !word.varies && (!word.is_option() || is_one_of(word.text, "-C -P --no-pager --no-optional-locks"));
  };
  if (command.empty() || !std::all_of(arguments.begin(), command.begin() + 1, is_plain)) return false;
  const std::string& name = command[0].text;
  const Words rest = command.subspan(1);
  if (has_option(rest, "--output --ext-diff --open-files-in-pager --help") ||
      (name == "grep" && has_option(rest, "-O"))) {
    return false;
  }
  if (is_one_of(name,
                "status diff log show blame shortlog describe grep rev-parse rev-list ls-files ls-tree cat-file "
                "merge-base show-ref for-each-ref name-rev check-ignore diff-tree count-objects cherry version")) {
    return true;
  }
  if (std::ranges::any_of(rest, &Word::varies)) return false;
  const std::string first = rest.empty() ? "" : rest[0].text;
  if (name == "branch" || name == "tag") return only_lists(rest);
  if (name == "config") return only_gets(rest);
  if (name == "remote") return rest.empty() || joined(rest) == "-v" || first == "get-url";
  if (name == "reflog") return rest.empty() || first == "show" || rest[0].is_option();
  return is_one_of(name + ':' + first, "stash:list stash:show worktree:list submodule:status");
}

}  // namespace tenon::policy
