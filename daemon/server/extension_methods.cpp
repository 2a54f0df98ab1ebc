// Skills, Markdown commands, agents and plans: listing them, and choosing among them.
#include "protocol/types/extension_methods.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/agent/role.hpp"
#include "daemon/context/in_place.hpp"
#include "daemon/extensions/invoking.hpp"
#include "daemon/extensions/plans.hpp"
#include "daemon/server/folders.hpp"
#include "daemon/server/later.hpp"
#include "daemon/server/parts.hpp"
#include "daemon/server/session_config.hpp"
#include "daemon/server/worker.hpp"
#include "daemon/session/options.hpp"
#include "daemon/session/sessions.hpp"
#include "protocol/types/text.hpp"
#include "tools/toolbox.hpp"

namespace tenon::server {
namespace {

using extensions::Catalogue;

std::shared_ptr<const Catalogue> catalogue_at(const Home& home, const fs::path& project,
                                              const Environment& environment) {
  return Catalogue::of(config::load(home, project, "", environment), environment);
}

method::ExtensionInfo info_of(const extensions::Spec& spec, std::string name) {
  return {std::move(name), spec.description, std::string(name_of(spec.scope)),
          spec.file.empty() ? std::nullopt : std::optional(to_utf8(spec.file)), spec.aliases};
}

method::ListSkills::Result listing_of(const Catalogue& catalogue) {
  method::ListSkills::Result listed{.problems = catalogue.problems};
  for (const auto& skill : catalogue.skills) listed.skills.push_back(info_of(skill, skill.name));
  for (const auto& command : catalogue.commands) listed.commands.push_back(info_of(command, command_name(command)));
  for (const auto& agent : catalogue.agents) listed.agents.push_back(info_of(agent, agent.name));
  return listed;
}

std::string bullets(const std::vector<method::ExtensionInfo>& all, std::string_view mark) {
  std::string text;
  for (const method::ExtensionInfo& each : all)
    text += fmt::format("- `{}{}` ({}): {}\n", mark, each.name, each.scope, summary(each.description, 160));
  return text;
}

void list_skills(const Parts& parts, Peer& peer, const method::ListSkills& params, const Reply& reply) {
  answer_from_worker(reply, [&parts, params, origin = peer.origin] {
    return to_json(listing_of(*catalogue_at(parts.home, existing_folder(params.cwd), origin->environment)));
  });
}

void list_offered_tools(const Parts& parts, Peer& peer, const method::ListTools& params, const Reply& reply) {
  answer_from_worker(reply, [&parts, params, origin = peer.origin] {
    const auto catalogue = catalogue_at(parts.home, existing_folder(params.cwd), origin->environment);
    std::vector<ToolSpec> specs = tools::tool_specs();
    agent::choose_tools(specs, *catalogue, catalogue->agent(params.agent.value_or("")));
    method::ListTools::Result result;
    for (const ToolSpec& spec : specs) result.tools.push_back({spec.name, spec.description, parse_json(spec.schema)});
    return to_json(result);
  });
}

void refresh(const Parts& parts, Peer& peer, const method::RefreshCommands& params, const Reply& reply) {
  answer_later(reply,
               [&parts, session = parts.sessions.get(params.sessionId),
                origin = peer.origin](std::stop_token /*stop*/) -> net::Task<json::value> {
                 co_await refresh_commands(parts, *session, origin->environment);
                 co_return json::object();
               });
}

net::Task<std::string> show_skills(const Parts& parts, agent::Invocation call) {
  const Environment& environment = call.origin->environment;
  const fs::path project = call.session->cwd();
  const auto listed =
      co_await net::offload([&] { return listing_of(*catalogue_at(parts.home, project, environment)); });
  co_await refresh_commands(parts, *call.session, environment);
  std::string text = listed.skills.empty()
                         ? "There are no skills. One is a folder in `.tenon/skills` with a `SKILL.md`.\n"
                         : "Skills:\n\n" + bullets(listed.skills, "");
  text += "\nCommands:\n\n" + bullets(listed.commands, "/");
  if (!listed.problems.empty()) text += fmt::format("\nProblems:\n\n- {}\n", fmt::join(listed.problems, "\n- "));
  co_return text;
}

net::Task<std::string> choose_agent(const Parts& parts, agent::Invocation call) {
  session::Session& session = *call.session;
  const Environment& environment = call.origin->environment;
  const config::Config config = co_await config_of(parts.home, session, environment);
  const auto catalogue = Catalogue::of(config, environment);
  if (call.argument.empty()) {
    const extensions::AgentSpec* current = catalogue->find_agent(session.state().setting("agent"));
    co_return fmt::format("The agent is {}.\n\n{}", current != nullptr ? current->name : "missing",
                          bullets(listing_of(*catalogue).agents, ""));
  }
  for (const Setting& setting : session::checked_settings({{"agent", call.argument}}, parts.models, config, environment,
                                                          session.state().setting("model"))) {
    session.append(setting);
  }
  session.audience.tell(session::options_of(session.state(), parts.models, config, environment), session.state().last);
  const extensions::AgentSpec& chosen = catalogue->agent(call.argument);
  co_return fmt::format("The agent is now {}: {}", chosen.name, chosen.brief());
}

net::Task<std::string> choose_style(agent::Invocation call) {
  const std::string style = lowercase(call.argument);
  if (!style.empty()) {
    if (style != "default" && agent::style_note(style).empty()) throw BadInput("expected brief, thorough or default");
    call.session->append(Setting{"style", style});
  }
  const std::string now = call.session->state().setting("style");
  co_return fmt::format("The style of replies is {}.", now.empty() ? "default" : now);
}

net::Task<std::string> show_plans(const Parts& parts, agent::Invocation call) {
  co_return co_await extensions::choose_plan(*call.session, parts.home, call.argument);
}

}  // namespace

void add_extension_methods(Router& router, const Parts& parts) {
  router.bind(parts, list_skills);
  router.bind(parts, list_offered_tools);
  router.bind(parts, refresh);
  tools::add_tool(tools::make_tool<extensions::SkillTool>(), "loadskill useskill activateskill");
  agent::add_prompt_source(extensions::markdown_commands(parts.context));
  agent::add_prompt_source(context::in_place_command());  // After those, so that the user can reword it.

  const auto add = [&parts](const char* name, const char* description, const char* hint, auto answer) {
    agent::add_command(
        {name, description, hint, [&parts, answer](agent::Invocation call) { return answer(parts, std::move(call)); }});
  };
  add("skills", "List the skills and saved commands", "", show_skills);
  add("agent", "List the agents, or choose one", "[NAME]", choose_agent);
  add("plans", "List the plans, or have the to-do list follow one", "[NAME | off]", show_plans);
  agent::add_command({"style", "Choose how much the replies say", "[brief | thorough | default]", choose_style});
}

}  // namespace tenon::server
