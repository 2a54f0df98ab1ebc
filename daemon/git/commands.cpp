// /test, /commit, /review, /pr and /publish. Each gathers its facts first, which saves the model a round.
#include "daemon/agent/commands.hpp"

#include <fmt/format.h>

#include "daemon/agent/own_call.hpp"
#include "daemon/checks/run_tests.hpp"
#include "daemon/extensions/catalogue.hpp"
#include "daemon/git/branches.hpp"
#include "daemon/git/diffs.hpp"
#include "daemon/git/ship.hpp"
#include "daemon/policy/words.hpp"
#include "daemon/server/parts.hpp"
#include "daemon/session/from_worker.hpp"
#include "protocol/types/text.hpp"
#include "tools/shell/exposure.hpp"
#include "tools/toolbox.hpp"
#include "tools/workspace/diff.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::git {
namespace {

// On a worker. What looks at the work tree runs as the model's commands do.
struct Gathering {
  session::Session& session;
  const agent::CallRules& rules;
  const std::string& argument;
  std::stop_token stop;

  tools::Git git() const { return {session.runner(), session.workspace().options().root, stop}; }

  std::string output_of(const std::string& command, bool outside = false, const agent::Around& around = {}) const {
    json::object arguments{{"command", command}};
    if (outside) arguments["outside"] = true;
    const std::string output = text_of(agent::run_own_call(session, rules, "bash", arguments, around).content);
    return fmt::format("$ {}\n{}\n", command, output.substr(0, output.rfind("[Exit status 0]")));
  }

  std::string diff(const std::string& command) const {
    return output_of(command, false, [&](const auto& /*run*/, tools::Context& context) {
      return diff_without_secrets(command, context);
    });
  }

  std::string status() const { return output_of("git status --short --branch --untracked-files=all"); }

  std::string commits_since(const std::string& start) const {
    const std::string log = output_of("git log --format='%h %s%n%b' " + shell_word(start + "..HEAD"));
    return log + diff("git diff " + shell_word(start + "...HEAD"));
  }

  bool is_ahead_of(const std::string& start) const {
    return !start.empty() && git().ask({"rev-list", "--count", "--end-of-options", start + "..HEAD"}) != "0";
  }
};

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
  std::string facts = here.status();
  facts += here.diff("git diff --cached");
  facts += here.diff("git diff");
  return is_commit(here.git(), "HEAD") ? facts + here.output_of("git log -10 --format=%s") : facts;
}

std::string facts_for_pull_request(const Gathering& here) {
  const std::string line = main_line(here.git());
  std::string facts = here.status();
  if (!line.empty()) facts += here.commits_since(line);
  for (const char* name : {".github/pull_request_template.md", ".github/PULL_REQUEST_TEMPLATE.md"}) {
    if (fs::exists(here.session.workspace().absolute(name))) return facts + here.output_of(std::string("cat ") + name);
  }
  return facts;
}

std::string facts_to_publish(const Gathering& here) {
  const fs::path project = here.session.workspace().options().root;
  if (tools::work_tree_of(project).empty()) return "This folder is no git repository yet.\n" + here.output_of("ls -A");
  return here.status();
}

// Files that git does not track yet are often strays, so they do not stand in for a branch's commits.
std::string work_to_review(const Gathering& here) {
  const tools::Git git = here.git();
  const std::string status = here.status(), line = main_line(git);
  const std::size_t heading = status.find("\n## ");
  if (heading == npos) throw Error("there is nothing to review without git's status:\n" + status);
  std::vector<std::string_view> files = tools::split_lines(trim(std::string_view(status).substr(heading)));
  files.erase(files.begin());
  const bool are_all_new = std::ranges::all_of(files, [](std::string_view file) { return file.starts_with("?? "); });
  if (are_all_new && here.is_ahead_of(line)) return status + here.commits_since(line);
  if (files.empty())
    throw Error("there is nothing to review: no file has changed, and this branch has no commits of its own");
  return status + here.diff(is_commit(git, "HEAD") ? "git diff HEAD" : "git diff --cached");
}

std::string change_to_review(const Gathering& here) {
  const tools::Git git = here.git();
  std::string_view rest = here.argument;
  const std::string word(agent::take_word(rest)), number = word.substr(word.starts_with('#') ? 1 : 0);
  if (!number.empty() && number.size() < 7 && policy::holds_only(number, policy::digits)) {
    return "It is a pull request, which may not be checked out.\n" +
           here.output_of(fmt::format("gh pr view {0} --json title,body && gh pr diff {0}", number), true);
  }
  if (policy::holds(word, "..") && !word.starts_with('-') && !git.ask({"rev-parse", word, "--"}).empty())
    return here.diff("git diff " + shell_word(word));
  if (word.empty() || !is_commit(git, word)) return work_to_review(here);
  if (!is_commit(git, "refs/heads/" + word) && !is_commit(git, "refs/remotes/" + word))
    return here.diff("git show " + git.ask({"rev-parse", "--short", word + "^{commit}"}));
  if (!here.is_ahead_of(word))
    throw Error(fmt::format("there is nothing to review: this branch has no commit that {} lacks", word));
  return here.commits_since(word);
}

// By a sub-agent, which has not talked itself into the change, and leaves this conversation's cache as it is.
std::string review(const Gathering& here) {
  std::string prompt = "Review this change. Read the files that are new and untracked too. Write no document.\n";
  if (!here.argument.empty()) prompt += fmt::format("The user's words: {}\n", here.argument);
  const json::object arguments{
      {"role", "review"}, {"background", false}, {"prompt", prompt + '\n' + change_to_review(here)}};
  return text_of(agent::run_own_call(here.session, here.rules, "agent", arguments).content);
}

struct Routine {
  std::string_view name, description, hint, prompt;
  std::string (*gather)(const Gathering&);
  bool needs_repository = true;
};

constexpr Routine routines[] = {
    {"test", "Run the project's tests and checks, and explain what fails", "[WISHES]",
     "tenon runs the project's tests and checks, and the results follow. If all pass, say so in a line. Otherwise find "
     "the cause of each failure and say what would mend it. Change nothing unless the user's words ask for that; "
     "if you do, check with call_tool{name: \"run_tests\", arguments: {}}, and never weaken a test to make it pass.",
     test_results, false},
    {"commit", "Commit the changes, with a message in the project's style", "[WISHES]",
     "Commit the changes, which follow. If some are staged, commit just those, and give no paths. Otherwise commit "
     "what belongs to the work, in several commits if it is about several things, and leave out scratch files, build "
     "output and secrets. Write the subject as the earlier ones are written, and a body only where the reason is not "
     "plain. Use call_tool{name: \"ship\", arguments: {action: \"commit\", title, body?, paths?: [...], branch?: a new "
     "one}}. If a hook fails, mend the cause; never skip it. Do not amend or push. Then say in a line what went in and "
     "what did not.",
     facts_to_commit},
    {"review", "Have the agent review look for faults in the changes", "[BASE | COMMIT | RANGE | PR] [WISHES]",
     "tenon has a reviewer look at the change, and its report follows. Pass on its verdict and every finding, "
     "numbered, with path:line. Where you know one to be wrong, say why. Change nothing unless the user's words ask "
     "for that.",
     review},
    {"pr", "Push the branch and open a pull request", "[WISHES]",
     "Open a pull request for the work that follows. Commit first what belongs to it and is not committed, with "
     "call_tool{name: \"ship\", arguments: {action: \"commit\", title, body?, paths: [...], branch?}}. Then use "
     "call_tool{name: \"ship\", arguments: {action: \"pull_request\", title, body, branch?, base?, draft?}}, which "
     "pushes. On the main branch, give the first of these a new branch. The body says what changes and why, and how it "
     "was checked, claiming only checks that were run; follow the template if there is one. Reply with the link.",
     facts_for_pull_request},
    {"publish", "Publish the project as a new GitHub repository", "[[OWNER/]NAME] [public]",
     "Publish this project as a new GitHub repository. If it has no commit yet: run `git init` outside the sandbox if "
     "need be, write a .gitignore that leaves out secrets, dependencies and build output, and use call_tool{name: "
     "\"ship\", arguments: {action: \"commit\", title, paths: [\".\"]}}. Then use call_tool{name: \"ship\", arguments: "
     "{action: \"publish\", repository?, title?: a description, make_public?}}. It is private unless the user's words "
     "say public. Reply with the link, and say what stayed uncommitted.",
     facts_to_publish, false},
};

// Each serves one use of its command.
class RoutineUse {
 public:
  explicit RoutineUse(const Routine& routine) : routine_(routine) {}

  net::Task<std::vector<Content>> expand(agent::Expansion expansion) {
    argument_ = expansion.argument;
    if (routine_.needs_repository && tools::work_tree_of(expansion.session.cwd()).empty())
      throw BadInput(fmt::format("/{} needs a git repository, and this folder is in none", routine_.name));
    co_return std::vector<Content>{Text{std::string(routine_.prompt)}};
  }

  net::Task<> prepare(agent::Expansion expansion) {
    const Gathering here{expansion.session, expansion.rules, argument_, expansion.session.prompts.stop_token()};
    std::string facts = co_await net::offload([&] { return routine_.gather(here); });
    expansion.session.append(Note{"outputs", to_utf8(std::move(facts))});
  }

 private:
  const Routine& routine_;
  std::string argument_;
};

event::Commands::Command shown(const Routine& routine) {
  return {std::string(routine.name), std::string(routine.description), std::string(routine.hint)};
}

// A command or skill of the user's with the same name takes its place.
std::vector<event::Commands::Command> list_routines(const agent::Situation& situation) {
  const auto catalogue = extensions::Catalogue::of(situation.config, situation.environment);
  std::vector<event::Commands::Command> all;
  for (const Routine& routine : routines) {
    const extensions::Skill* own = catalogue->find_command(routine.name);
    if (own == nullptr || own->name != routine.name) all.push_back(shown(routine));
  }
  return all;
}

std::optional<agent::SavedPrompt> find_routine(const agent::Situation& /*situation*/, const std::string& name) {
  const Routine* routine = std::ranges::find(routines, name, &Routine::name);
  if (routine == std::end(routines)) return std::nullopt;
  const auto use = std::make_shared<RoutineUse>(*routine);
  return agent::SavedPrompt{
      .shown = shown(*routine),
      .expand = [use](agent::Expansion expansion) { return use->expand(std::move(expansion)); },
      .prepare = [use](agent::Expansion expansion) { return use->prepare(std::move(expansion)); }};
}

}  // namespace
}  // namespace tenon::git

// After the source of the user's own commands.
void tenon::server::add_test_and_git_commands(Router& /*router*/, const Parts& /*parts*/) {
  tools::add_tool(tools::make_tool<checks::RunTests>(), "", tools::Placing::shelf);
  tools::add_tool(tools::make_tool<git::Ship>(), "", tools::Placing::shelf);
  agent::add_prompt_source({git::list_routines, git::find_routine});
}
