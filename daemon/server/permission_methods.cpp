#include "protocol/types/permission_methods.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/agent/commands.hpp"
#include "daemon/agent/present_plan.hpp"
#include "daemon/agent/trust.hpp"
#include "daemon/config/foreign.hpp"
#include "daemon/config/jsonc.hpp"
#include "daemon/config/saving.hpp"
#include "daemon/lsp/consent.hpp"
#include "daemon/policy/settings.hpp"
#include "daemon/server/folders.hpp"
#include "daemon/server/later.hpp"
#include "daemon/server/parts.hpp"
#include "daemon/server/session_config.hpp"
#include "daemon/server/worker.hpp"
#include "daemon/session/options.hpp"
#include "protocol/types/text.hpp"
#include "tools/shell/confinement.hpp"
#include "tools/shell/runner.hpp"
#include "tools/toolbox.hpp"

namespace tenon::server {
namespace {

std::optional<std::string> problem_with(std::string_view list, const json::value& rule) try {
  if (!rule.is_string()) return "it is no text in quotes";
  if (list != "folders") policy::parse_rule(Peek(rule).text());
  return std::nullopt;
} catch (const BadInput& error) {
  return error.what();
}

std::vector<method::RuleInfo> rules_in(const Home& home, const fs::path& project, const std::string& profile,
                                       const Environment& environment) {
  const config::Sources sources = config::read_sources(home, project, environment);
  const bool trusted = config::guarded_in(sources).trust == config::Trust::trusted;
  std::vector<method::RuleInfo> rules;
  // `widens`: whether its allow rules and folders hold. With nothing, they never will.
  const auto add = [&](const config::Source& source, const json::value& settings, std::optional<bool> widens) {
    for (const std::string list : {"deny", "ask", "allow", "folders"}) {
      const bool narrows = list == "deny" || list == "ask";
      if (!narrows && !widens) continue;
      for (const json::value& rule : Peek(settings)["permissions"][list].items())
        rules.push_back({list, rule.is_string() ? std::string(Peek(rule).text()) : serialize(rule),
                         to_utf8(source.file), narrows || widens == true, problem_with(list, rule)});
    }
  };
  const json::value user = sources.user.parsed();
  add(sources.users_foreign, config::read_foreign(sources.users_foreign).settings, true);
  add(sources.user, user, true);
  add(sources.user, Peek(user)["profiles"][profile.empty() ? Peek(user)["profile"].text() : profile].value(), true);
  for (const config::Source& source : sources.foreign) add(source, config::read_foreign(source).settings, trusted);
  add(sources.project, sources.project.parsed(), trusted);
  add(sources.record, sources.record.parsed(), true);
  for (const config::FolderSources& folder : sources.above) {
    for (const config::Source& source : folder.foreign) add(source, config::read_foreign(source).settings, {});
    for (const config::Source* source : {&folder.project, &folder.record}) add(*source, source->parsed(), {});
  }
  return rules;
}

void list_rules(const Parts& parts, Peer& peer, const method::ListRules& params, const Reply& reply) {
  answer_from_worker(reply, [&parts, params, origin = peer.origin] {
    return to_json(method::ListRules::Result{rules_in(
        parts.home, existing_folder(params.cwd), variable(origin->environment, "TENON_PROFILE"), origin->environment)});
  });
}

void add_rules(const Parts& parts, Peer& /*peer*/, const method::AddRules& params, const Reply& reply) {
  if (params.list != "allow" && params.list != "ask" && params.list != "deny")
    throw BadInput("list must be allow, ask or deny");
  std::vector<std::string> rules;
  rules.reserve(params.rules.size());
  for (const std::string& rule : params.rules) rules.push_back(policy::parse_rule(rule).text);
  answer_from_worker(reply, [&parts, params, rules] {
    if (params.everywhere) {
      config::change_file(parts.home.config_file(), [&](std::string text) {
        for (const std::string& rule : rules)
          text = config::with_item(std::move(text), {"permissions", params.list}, json::value(rule));
        return text;
      });
    } else {
      config::save_project_rules(parts.home, existing_folder(params.cwd), params.list, rules);
    }
    return json::object();
  });
}

void remove(const Parts& parts, Peer& peer, const method::RemoveRule& params, const Reply& reply) {
  answer_from_worker(reply, [&parts, params, origin = peer.origin] {
    const fs::path project = existing_folder(params.cwd);
    const config::Sources sources = config::read_sources(parts.home, project);
    const auto without_rule = [&](std::string text) {
      for (const char* list : {"allow", "ask", "deny", "folders"}) {
        if (params.list.value_or(list) != list) continue;
        text = config::without_item(std::move(text), {"permissions", list}, json::value(params.rule));
      }
      return text;
    };
    const bool was_recorded = config::change_file(sources.record.file, without_rule);
    if (config::change_file(sources.user.file, without_rule) || was_recorded) return json::object();
    for (const method::RuleInfo& each : rules_in(parts.home, project, "", origin->environment)) {
      if (each.rule == params.rule && params.list.value_or(each.list) == each.list)
        throw Error(fmt::format("to remove that rule, edit {}", each.file));
    }
    throw NotFound(fmt::format("there is no rule {}; `tenon permissions` lists them", summary(params.rule, 80)));
  });
}

// Blocks.
method::CheckCommand::Result verdict_on(const std::string& command, const policy::SessionSettings& session,
                                        const Home& home, const fs::path& project, const session::Origin& origin) {
  const config::Config config = config::load(home, project, session.profile, origin.environment);
  const policy::Policy policy = policy::make_policy(config, session, home, project, origin.environment);
  tools::Runner runner;
  runner.configure(origin.environment, origin.umask);
  const auto has_sandbox = [&] { return config.uses_sandbox() && tools::why_no_sandbox(runner).empty(); };
  const policy::Action action{ToolKind::execute, "bash", {}, command};
  const policy::Ruling ruling = policy.judge(action, has_sandbox);
  return {std::string(name_of(ruling.verdict)), std::string(name_of(ruling.cause)),
          ruling.why.empty() ? fmt::format("the mode \"{}\" allows it", session.mode) : ruling.why,
          std::string(name_of(ruling.confine)),
          ruling.verdict == policy::Verdict::allow ? "" : flags_allowing(policy, action, ruling, has_sandbox)};
}

void check(const Parts& parts, Peer& peer, const method::CheckCommand& params, const Reply& reply) {
  answer_later(reply, [&parts, params, origin = peer.origin](std::stop_token /*stop*/) -> net::Task<json::value> {
    const fs::path project = existing_folder(params.cwd);
    const config::Config config = co_await net::offload([&] { return config::load(parts.home, project); });
    std::map<std::string, std::string> settings;
    for (Setting& each : session::first_settings(params.settings, parts.models, config, origin->environment))
      settings[each.name] = std::move(each.value);
    const policy::SessionSettings session(settings);
    co_return to_json(
        co_await net::offload([&] { return verdict_on(params.command, session, parts.home, project, *origin); }));
  });
}

void trust(const Parts& parts, Peer& peer, const method::ProjectTrust& params, const Reply& reply) {
  answer_from_worker(reply, [&parts, params, origin = peer.origin] {
    const fs::path project = existing_folder(params.cwd);
    const config::Sources sources = config::read_sources(parts.home, project, origin->environment);
    config::Guarded guarded = config::guarded_in(sources);
    if (params.digest.value_or(guarded.digest) != guarded.digest)
      throw Error("the project's settings have just changed; look again");
    const bool needless = guarded.trust == config::Trust::needless;
    if (params.trust && (!needless || !sources.record.text.empty())) {
      if (!needless) guarded.trust = *params.trust ? config::Trust::trusted : config::Trust::declined;
      config::save_trust(parts.home, project, guarded.digest, guarded.trust);
    }
    if (params.trust) lsp::save_consent(parts.home, project, *params.trust);
    return to_json(method::ProjectTrust::Result{std::string(name_of(guarded.trust)), guarded.lines, guarded.digest});
  });
}

net::Task<std::string> show_rules(const Home& home, agent::Invocation invocation) {
  session::Session& session = *invocation.session;
  if (invocation.argument == "forget") {
    for (const char* name : {"granted", "allow", "folders"}) session.append(Setting{name, ""});
  } else if (!invocation.argument.empty()) {
    throw BadInput("/permissions takes nothing, or: forget");
  }
  const policy::SessionSettings settings(session.state().settings);
  const fs::path project = session.cwd();
  const auto origin = session.origin ? session.origin : invocation.origin;
  auto rules = co_await net::offload([&] { return rules_in(home, project, settings.profile, origin->environment); });
  for (const auto& [list, lines] :
       {std::pair("deny", settings.deny), std::pair("allow", settings.allow + '\n' + settings.granted),
        std::pair("folders", settings.folders)}) {
    for (std::string& rule : policy::items_in(lines)) rules.push_back({list, std::move(rule), "this session"});
  }
  std::string text = fmt::format("The mode is {}.{}", settings.mode, rules.empty() ? " There are no rules." : "\n");
  for (const method::RuleInfo& each : rules) {
    text += fmt::format("\n- {} `{}` ({}{})", each.list, each.rule, each.file, each.active ? "" : ", not trusted");
    if (each.problem) text += ". Broken: " + *each.problem;
  }
  co_return text;
}

net::Task<> ask_for_trust(const Parts& parts, agent::Invocation invocation) {
  if (invocation.unattended) throw BadInput("nobody is there to ask; `tenon trust grant` needs no answer");
  session::Session& session = *invocation.session;
  const Environment& environment = invocation.origin->environment;
  config::Config config = co_await config_of(parts.home, session, environment);
  if (config::guarded_in(*config.sources).trust == config::Trust::needless)
    co_return session.notify("This project has no settings that need trust. /lsp is for its language servers.");
  const auto defaults = co_await agent::offer_trust(session, parts.home, environment, config);
  for (const Setting& setting : session::checked_settings(defaults, parts.models, config, environment))
    session.append(setting);
  session.audience.tell(session::options_of(session.state(), parts.models, config, environment));
}

}  // namespace

void add_permission_methods(Router& router, const Parts& parts) {
  router.bind(parts, list_rules);
  router.bind(parts, add_rules);
  router.bind(parts, remove);
  router.bind(parts, check);
  router.bind(parts, trust);
  tools::add_tool(tools::make_tool<agent::PresentPlan>(), "exitplanmode");
  agent::add_command(
      {"permissions", "Show the rules, or forget what was allowed in this session", "[forget]",
       [&parts](agent::Invocation invocation) { return show_rules(parts.home, std::move(invocation)); }});
  agent::add_command({"trust",
                      "Decide whether this project's settings take effect",
                      "",
                      {},
                      {},
                      [&parts](agent::Invocation invocation) { return ask_for_trust(parts, std::move(invocation)); }});
}

}  // namespace tenon::server
