// `tenon mcp` and /mcp.
#include <fmt/format.h>

#include "daemon/agent/commands.hpp"
#include "daemon/mcp/overview.hpp"
#include "daemon/mcp/saving.hpp"
#include "daemon/server/folders.hpp"
#include "daemon/server/later.hpp"
#include "daemon/server/parts.hpp"
#include "daemon/server/session_config.hpp"
#include "protocol/types/markdown.hpp"
#include "protocol/types/text.hpp"

namespace tenon::server {
namespace {

// A folder's servers, as a session of this client would have them.
struct FolderServers {
  fs::path folder;
  std::shared_ptr<const session::Origin> origin;
  config::Config config;
  std::vector<mcp::Named> all;
};

using ServersWork = std::function<net::Task<json::value>(const FolderServers& here, std::stop_token stop)>;

void answer_with_servers(const Parts& parts, const Peer& peer, const std::string& cwd, const Reply& reply,
                         ServersWork work) {
  answer_later(
      reply,
      [&parts, cwd, origin = peer.origin, work = std::move(work)](std::stop_token stop) -> net::Task<json::value> {
        FolderServers here{existing_folder(cwd), origin};
        here.config =
            co_await net::offload([&] { return config::load(parts.home, here.folder, "", origin->environment); });
        here.all = parts.mcp.of(here.config.mcp_servers, here.folder, *origin, here.config);
        co_return co_await work(here, stop);
      });
}

void list_servers(const Parts& parts, Peer& peer, const method::ListMcpServers& params, const Reply& reply) {
  const auto work = [params](const FolderServers& here, std::stop_token stop) -> net::Task<json::value> {
    co_return to_json(co_await mcp::overview(here.all, params.server.value_or(""), here.config, stop));
  };
  answer_with_servers(parts, peer, params.cwd, reply, work);
}

void set_server(const Parts& parts, Peer& peer, const method::SetMcpServer& params, const Reply& reply) {
  const auto work = [&parts, params](const FolderServers& here, std::stop_token /*stop*/) -> net::Task<json::value> {
    const auto result = co_await net::offload(
        [&] { return mcp::save_server(parts.home, here.folder, here.origin->environment, params); });
    const auto former = std::ranges::find(here.all, params.server, &mcp::Named::name);
    if (params.entry.is_null() && former != here.all.end() && former->settings.file == result.file) {
      parts.mcp.stop(params.server, former->settings.file == parts.home.config_file() ? "" : here.folder);
      if (former->server) co_await former->server->log_out();
    }
    co_return to_json(result);
  };
  answer_with_servers(parts, peer, params.cwd, reply, work);
}

void log_in_to_server(const Parts& parts, Peer& peer, const method::LogInToMcp& params, const Reply& reply) {
  const auto work = [params, weak = peer.weak_from_this()](const FolderServers& here,
                                                           std::stop_token stop) -> net::Task<json::value> {
    const auto show = [&](std::string url) -> net::Task<> {
      if (const auto client = weak.lock())
        client->outlet.send(rpc::notification(method::VisitForMcp::name, to_json(method::VisitForMcp{std::move(url)})));
      co_return;
    };
    co_await mcp::one_of(here.all, params.server).usable().log_in(show, stop);
    co_return json::object();
  };
  answer_with_servers(parts, peer, params.cwd, reply, work);
}

net::Task<> log_out_of(const mcp::Named& named) {
  if (!co_await named.usable().log_out()) throw Error(fmt::format("no sign-in is stored for {}", named.name));
}

void log_out_of_server(const Parts& parts, Peer& peer, const method::LogOutOfMcp& params, const Reply& reply) {
  const auto work = [params](const FolderServers& here, std::stop_token /*stop*/) -> net::Task<json::value> {
    co_await log_out_of(mcp::one_of(here.all, params.server));
    co_return json::object();
  };
  answer_with_servers(parts, peer, params.cwd, reply, work);
}

// The command answers with the link, and the session hears later how it went.
struct Visit {
  std::string url;
  std::exception_ptr failure;
  net::Signal known;
};

net::Task<> log_in_meanwhile(std::shared_ptr<mcp::Server> server, std::weak_ptr<session::Session> session,
                             std::shared_ptr<Visit> visit) {
  std::string news = fmt::format("You are signed in to {}.", server->launch.name);
  const auto show = [&](std::string url) -> net::Task<> {
    visit->url = std::move(url);
    co_return visit->known.set();
  };
  try {
    co_await server->log_in(show, {});
  } catch (const std::exception& error) {
    news = error.what();
    visit->failure = std::current_exception();
  }
  visit->known.set();
  if (const auto live = session.lock(); live && !visit->url.empty()) live->notify(news);
}

net::Task<std::string> manage_servers(const Parts& parts, agent::Invocation call) {
  session::Session& session = *call.session;
  const auto origin = session.origin ? session.origin : call.origin;
  const config::Config config = co_await config_of(parts.home, session, origin->environment);
  const std::vector<mcp::Named> all = parts.mcp.of(parts.mcp.declared(session, config), session.cwd(), *origin, config);
  std::string_view rest = call.argument;
  const std::string_view verb = agent::take_word(rest);
  std::string name = call.argument;
  if (verb == "login" || verb == "logout" || verb == "restart") {
    if (rest.empty()) throw BadInput(fmt::format("expected a server's name after /mcp {}", verb));
    if (call.unattended) throw BadInput(fmt::format("/mcp {} is for a person at a client", verb));
    const mcp::Named& named = mcp::one_of(all, name = rest);
    mcp::Server& server = named.usable();
    if (verb == "logout") {
      co_await log_out_of(named);
      co_return "The sign-in is removed.";
    }
    if (verb == "login") {
      const auto visit = std::make_shared<Visit>();
      net::spawn(log_in_meanwhile(named.server, call.session, visit));
      co_await visit->known.wait({});
      if (visit->failure) std::rethrow_exception(visit->failure);
      co_return fmt::format("Sign in at <{}>", visit->url);
    }
    server.stop();
    co_await server.settle(std::chrono::hours(24), {});  // A start that was under way fails first.
  }
  co_return fenced((co_await mcp::overview(all, name, config, {})).text);
}

}  // namespace

void add_mcp_methods(Router& router, const Parts& parts) {
  router.bind(parts, list_servers);
  router.bind(parts, set_server);
  router.bind(parts, log_in_to_server);
  router.bind(parts, log_out_of_server);
  mcp::add_tools(parts.mcp);
  mcp::add_prompts(parts.mcp);
  agent::add_command({"mcp", "Show the MCP servers and what they have", "[[login|logout|restart] SERVER]",
                      [&parts](agent::Invocation call) { return manage_servers(parts, std::move(call)); }});
}

}  // namespace tenon::server
