// Plugins, and the list of hooks.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/agent/commands.hpp"
#include "daemon/agent/consult.hpp"
#include "daemon/hooks/listing.hpp"
#include "daemon/mcp/servers.hpp"
#include "daemon/plugins/plugins.hpp"
#include "daemon/server/folders.hpp"
#include "daemon/server/later.hpp"
#include "daemon/server/parts.hpp"
#include "daemon/server/worker.hpp"
#include "daemon/session/from_worker.hpp"

namespace tenon::server {
namespace {

// Both are for a worker.
void install_plugin(const Parts& parts, const plugins::Candidate& candidate) {
  candidate.install();
  session::on_loop([&] { parts.mcp.stop_plugin(candidate.info().name); });
}

void uninstall_plugin(const Parts& parts, const std::string& name) {
  plugins::remove(parts.home, name);
  session::on_loop([&] { parts.mcp.stop_plugin(name); });
}

void list_plugins(const Parts& parts, Peer& /*peer*/, const method::ListPlugins& /*params*/, const Reply& reply) {
  answer_from_worker(reply, [&parts] { return to_json(method::ListPlugins::Result{plugins::list(parts.home)}); });
}

void add_plugin(const Parts& parts, Peer& peer, const method::AddPlugin& params, const Reply& reply) {
  answer_later(reply, [&parts, params, origin = peer.origin](std::stop_token stop) {
    return net::offload([&, stop = std::move(stop)] {
      const plugins::Candidate candidate(parts.home, params.source, existing_folder(params.cwd), *origin, stop);
      if (params.digest.value_or(candidate.info().digest) != candidate.info().digest)
        throw Error("the plugin has just changed; look again");
      if (!params.preview) install_plugin(parts, candidate);
      return to_json(candidate.info());
    });
  });
}

void remove_plugin(const Parts& parts, Peer& /*peer*/, const method::RemovePlugin& params, const Reply& reply) {
  answer_from_worker(reply, [&parts, params] {
    uninstall_plugin(parts, params.plugin);
    return json::object();
  });
}

std::string plugin_text(const method::PluginInfo& plugin) {
  return fmt::format("{}, from {}:\n  {}", plugin.name, plugin.source, fmt::join(plugin.parts, "\n  "));
}

net::Task<> offer_plugin(const Parts& parts, agent::Invocation invocation, std::string source) {
  session::Session& session = *invocation.session;
  const fs::path cwd = session.cwd();
  const std::stop_token stop = session.prompts.stop_token();
  auto candidate = co_await net::offload(
      [&] { return std::make_unique<const plugins::Candidate>(parts.home, source, cwd, *invocation.origin, stop); });
  const std::string name = candidate->info().name;
  event::Confirmation question{"Add the plugin " + name,
                               "It will run with your rights, in every project.\n" + plugin_text(candidate->info()),
                               "",
                               {{std::string(event::Answer::allow), "Add it", event::OfferKind::allow_once},
                                {std::string(event::Answer::reject), "Do not add it", event::OfferKind::reject_once}}};
  const bool is_wanted = co_await agent::confirm(session, std::move(question));
  co_await net::offload([&] {
    if (is_wanted) install_plugin(parts, *candidate);
    candidate.reset();
  });
  session.notify(fmt::format("The plugin {} was {}.", name, is_wanted ? "added" : "not added"));
}

net::Task<> plugin_command(const Parts& parts, agent::Invocation invocation) {
  std::string_view rest = invocation.argument;
  const std::string_view verb = agent::take_word(rest);
  const std::string argument(rest);
  const session::Session& session = *invocation.session;
  if ((verb.empty() || verb == "list") && argument.empty()) {
    const auto all = co_await net::offload([&] { return plugins::list(parts.home); });
    for (const method::PluginInfo& plugin : all) session.notify(plugin_text(plugin));
    if (all.empty()) session.notify("There are no plugins. To add one: /plugin add FOLDER-OR-URL");
    co_return;
  }
  if ((verb != "add" && verb != "remove") || argument.empty())
    throw BadInput("/plugin takes nothing, or: add FOLDER-OR-URL, remove NAME");
  if (invocation.unattended)
    throw BadInput(
        "that is for a person at a client, as a script's prompt may hold anyone's words; use `tenon plugin`");
  if (verb == "add") co_return co_await offer_plugin(parts, invocation, argument);
  co_await net::offload([&] { uninstall_plugin(parts, argument); });
  session.notify(fmt::format("The plugin {} was removed.", argument));
}

net::Task<std::string> show_hooks(const Home& home, agent::Invocation invocation) {
  const session::Session& session = *invocation.session;
  const auto origin = session.origin ? session.origin : invocation.origin;
  const fs::path project = session.cwd();
  const std::string profile = session.state().setting("profile");
  co_return co_await net::offload(
      [&] { return hooks::list_hooks(config::load(home, project, profile, origin->environment)); });
}

}  // namespace

void add_plugin_methods(Router& router, const Parts& parts) {
  router.bind(parts, list_plugins);
  router.bind(parts, add_plugin);
  router.bind(parts, remove_plugin);
  agent::add_command({"hooks", "List the hooks, and the files that they come from", "",
                      [&parts](agent::Invocation call) { return show_hooks(parts.home, std::move(call)); }});
  agent::add_command(
      {"plugin", "List, add or remove plugins", "[add SOURCE | remove NAME]", {}, {}, [&parts](agent::Invocation call) {
         return plugin_command(parts, std::move(call));
       }});
}

}  // namespace tenon::server
