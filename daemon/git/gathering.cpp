#include "daemon/git/gathering.hpp"

#include <fmt/format.h>

#include "daemon/agent/commands.hpp"
#include "daemon/agent/own_call.hpp"
#include "daemon/checks/run_tests.hpp"
#include "daemon/git/branches.hpp"
#include "daemon/git/diffs.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "tools/shell/exposure.hpp"
#include "tools/workspace/diff.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::git {
namespace {

tools::Git git_of(const Gathering& here) {
  return {here.session.runner(), here.session.workspace().options().root, here.stop};
}

std::string with_command(const std::string& command, const ToolResult& result) {
  const std::string output = text_of(result.content);
  return fmt::format("$ {}\n{}\n", command, output.substr(0, output.rfind("[Exit status 0]")));
}

std::string output_of(const Gathering& here, const std::string& command) {
  return with_command(command,
                      agent::run_own_call(here.session, here.rules, "bash", json::object{{"command", command}}));
}

// Only of this very command is it known how to leave files out.
std::string diff_by(const Gathering& here, const std::string& command, decltype(local_diff)* run = local_diff) {
  json::object arguments{{"command", command}};
  if (run == fetched_diff) arguments["outside"] = true;
  const auto filtered = [&](const auto& /*run*/, tools::Context& context) { return run(command, context); };
  return with_command(
      command, agent::run_own_call(here.session, here.rules, "bash", arguments, filtered, agent::Arguments::fixed));
}

std::string status_of(const Gathering& here) {
  return output_of(here, "git status --short --branch --untracked-files=all");
}

std::string commits_since(const Gathering& here, const std::string& start) {
  const std::string log = output_of(here, "git log --format='%h %s%n%b' " + shell_word(start + "..HEAD"));
  return log + diff_by(here, "git diff " + shell_word(start + "...HEAD"));
}

bool is_ahead_of(const tools::Git& git, const std::string& start) {
  return !start.empty() && git.ask({"rev-list", "--count", "--end-of-options", start + "..HEAD"}) != "0";
}

// Files that git does not track yet are often strays, so they do not stand in for a branch's commits.
std::string work_to_review(const Gathering& here) {
  const tools::Git git = git_of(here);
  const std::string status = status_of(here), line = main_line(git);
  const std::size_t heading = status.find("\n## ");
  if (heading == npos) throw Error("there is nothing to review without git's status:\n" + status);
  std::vector<std::string_view> files = tools::split_lines(trim(std::string_view(status).substr(heading)));
  files.erase(files.begin());
  const bool are_all_new = std::ranges::all_of(files, [](std::string_view file) { return file.starts_with("?? "); });
  if (are_all_new && is_ahead_of(git, line)) return status + commits_since(here, line);
  if (files.empty())
    throw Error("there is nothing to review: no file has changed, and this branch has no commits of its own");
  return status + diff_by(here, is_commit(git, "HEAD") ? "git diff HEAD" : "git diff --cached");
}

std::string change_to_review(const Gathering& here) {
  const tools::Git git = git_of(here);
  std::string_view rest = here.argument;
  const std::string word(agent::take_word(rest)), number = word.substr(word.starts_with('#') ? 1 : 0);
  if (!number.empty() && number.size() < 7 && holds_only(number, digits)) {
    return "It is a pull request, which may not be checked out.\n" +
           diff_by(here, fmt::format("gh pr view {0} --json title,body && gh pr diff {0}", number), fetched_diff);
  }
  if (holds(word, "..") && !word.starts_with('-') && !git.ask({"rev-parse", word, "--"}).empty())
    return diff_by(here, "git diff " + shell_word(word));
  if (word.empty() || !is_commit(git, word)) return work_to_review(here);
  if (!is_commit(git, "refs/heads/" + word) && !is_commit(git, "refs/remotes/" + word))
    return diff_by(here, "git show " + git.ask({"rev-parse", "--short", word + "^{commit}"}));
  if (!is_ahead_of(git, word))
    throw Error(fmt::format("there is nothing to review: this branch has no commit that {} lacks", word));
  return commits_since(here, word);
}

}  // namespace

std::string test_results(const Gathering& here) {
  try {
    return text_of(checks::RunTests().run_in(here.session, here.rules).content);
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    return error.what();
  }
}

std::string facts_to_commit(const Gathering& here) {
  std::string facts = status_of(here);
  facts += diff_by(here, "git diff --cached");
  facts += diff_by(here, "git diff");
  return is_commit(git_of(here), "HEAD") ? facts + output_of(here, "git log -10 --format=%s") : facts;
}

std::string facts_for_pull_request(const Gathering& here) {
  const std::string line = main_line(git_of(here));
  std::string facts = status_of(here);
  if (!line.empty()) facts += commits_since(here, line);
  for (const char* name : {".github/pull_request_template.md", ".github/PULL_REQUEST_TEMPLATE.md"}) {
    if (fs::exists(here.session.workspace().absolute(name))) return facts + output_of(here, std::string("cat ") + name);
  }
  return facts;
}

std::string facts_to_publish(const Gathering& here) {
  const fs::path project = here.session.workspace().options().root;
  if (tools::work_tree_of(project).empty()) return "This folder is no git repository yet.\n" + output_of(here, "ls -A");
  return status_of(here);
}

std::string review(const Gathering& here) {
  std::string prompt = "Review this change. Read the files that are new and untracked too. Write no document.\n";
  if (!here.argument.empty()) prompt += fmt::format("The user's words: {}\n", here.argument);
  const json::object arguments{
      {"role", "review"}, {"background", false}, {"prompt", prompt + '\n' + change_to_review(here)}};
  return text_of(agent::run_own_call(here.session, here.rules, "agent", arguments).content);
}

}  // namespace tenon::git
