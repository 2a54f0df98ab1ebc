#include "daemon/extensions/built_in.hpp"

#include "protocol/types/text.hpp"

namespace tenon::extensions {
namespace {

constexpr std::string_view ask_prompt =
#include "ask.md.inc"
    ;
constexpr std::string_view design_prompt =
#include "design.md.inc"
    ;
constexpr std::string_view plan_prompt =
#include "plan.md.inc"
    ;
constexpr std::string_view review_prompt =
#include "review.md.inc"
    ;
constexpr std::string_view engineer_prompt =
#include "engineer.md.inc"
    ;
constexpr std::string_view pair_prompt =
#include "pair.md.inc"
    ;
constexpr std::string_view debugger_prompt =
#include "debugger.md.inc"
    ;
constexpr std::string_view devops_prompt =
#include "devops.md.inc"
    ;
constexpr std::string_view security_prompt =
#include "security.md.inc"
    ;
constexpr std::string_view tester_prompt =
#include "tester.md.inc"
    ;
constexpr std::string_view summarizer_prompt =
#include "summarizer.md.inc"
    ;
constexpr std::string_view prompter_prompt =
#include "prompter.md.inc"
    ;
constexpr std::string_view progress_prompt =
#include "progress.md.inc"
    ;
constexpr std::string_view design_template =
#include "design-template.md.inc"
    ;
constexpr std::string_view plan_template =
#include "plan-template.md.inc"
    ;
constexpr std::string_view progress_template =
#include "progress-template.md.inc"
    ;
constexpr std::string_view review_template =
#include "review-template.md.inc"
    ;

enum class Rights : char { all, planning, documents, reading, looking };

AgentSpec built_in(const char* name, const char* description, std::string_view prompt, Rights rights = Rights::all,
                   std::vector<std::string> aliases = {}) {
  AgentSpec agent{{name, description, std::string(trim(prompt)), std::move(aliases)}};
  if (rights != Rights::all) agent.mode = "plan";
  if (rights == Rights::documents) agent.disallowed_tools = {"presentplan"};
  if (rights == Rights::reading) agent.disallowed_tools = {"presentplan", "edit", "write"};
  if (rights == Rights::looking) agent.tools = {{"read", "grep", "glob", "history", "ask"}};
  return agent;
}

}  // namespace

// A table and not front matter, as every session's start would wait for the parser.
const std::vector<AgentSpec>& built_in_agents() {
  using enum Rights;
  static const std::vector<AgentSpec> agents{
      built_in("code", "Does the task, with every tool", "", all, {"default", "general-purpose"}),
      built_in("ask", "Investigates and answers with evidence; changes nothing", ask_prompt, reading,
               {"researcher", "explore"}),
      built_in("design", "Weighs approaches and writes a design document; changes no code", design_prompt, documents,
               {"architect"}),
      built_in("plan", "Plans the work in steps, and changes no code until the plan is approved", plan_prompt, planning,
               {"planner"}),
      built_in("review", "Finds the faults in a change and reports them; changes no code", review_prompt, documents,
               {"reviewer"}),
      built_in("engineer", "Takes a feature or fix all the way, with tests and documentation", engineer_prompt, all,
               {"coder"}),
      built_in("pair", "Works with you in small steps, and stops at each decision", pair_prompt, all,
               {"pair-programmer"}),
      built_in("debugger", "Reproduces a fault, proves its cause, then fixes it", debugger_prompt),
      built_in("devops", "Works on builds, CI, containers and deployment, with a way back", devops_prompt),
      built_in("security", "Audits code for weaknesses that can be exploited, and fixes them if asked",
               security_prompt),
      built_in("tester", "Writes and runs tests that can fail; leaves the code under test alone", tester_prompt),
      built_in("summarizer", "Condenses files or a discussion, keeping what matters exact", summarizer_prompt, looking),
      built_in("prompter", "Turns a rough wish into a prompt that another agent can act on", prompter_prompt, looking),
  };
  return agents;
}

std::vector<Skill> built_in_commands() {
  Skill progress{{"progress", "Write down how far the work is, under .tenon/progress", std::string(progress_prompt)}};
  progress.hint = "[NAME]";
  return {progress};
}

std::map<std::string, std::string, std::less<>> built_in_templates() {
  return {{"design", std::string(design_template)},
          {"plan", std::string(plan_template)},
          {"progress", std::string(progress_template)},
          {"review", std::string(review_template)}};
}

}  // namespace tenon::extensions
