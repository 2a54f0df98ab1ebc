// /test, /commit, /review, /pr and /publish.
#include "daemon/agent/commands.hpp"

#include <fmt/format.h>

#include "daemon/checks/run_tests.hpp"
#include "daemon/extensions/catalogue.hpp"
#include "daemon/git/gathering.hpp"
#include "daemon/git/ship.hpp"
#include "daemon/server/parts.hpp"
#include "protocol/types/text.hpp"
#include "tools/shell/exposure.hpp"
#include "tools/toolbox.hpp"

namespace tenon::git {
namespace {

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
