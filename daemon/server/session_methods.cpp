// Opening, attaching to and leaving sessions, and their options.
#include "protocol/types/session_methods.hpp"

#include <fmt/format.h>

#include "daemon/agent/commands.hpp"
#include "daemon/config/worktrees.hpp"
#include "daemon/mcp/servers.hpp"
#include "daemon/server/folders.hpp"
#include "daemon/server/parts.hpp"
#include "daemon/session/options.hpp"
#include "daemon/session/sessions.hpp"
#include "daemon/team/lead.hpp"
#include "protocol/types/text.hpp"
#include "tools/shell/runner.hpp"

namespace tenon::server {
namespace {

using SessionPtr = std::shared_ptr<session::Session>;

template <class Method>
struct WithServers : Method {
  json::value mcpServers;
  BOOST_DESCRIBE_CLASS(WithServers, (Method), (mcpServers), (), ())
};

// A client that joins others does not replace theirs, and one that passes none leaves what there is.
void take_servers(const Parts& parts, const session::Session& session, const json::value& servers) {
  auto& passed = parts.mcp.from_clients;
  if (!Peek(servers).items().empty() && (session.audience.empty() || !passed.contains(session.id())))
    passed[session.id()] = servers;
}

std::optional<Seq> replay_start(const std::optional<method::ReplayFrom>& from) {
  if (!from) return std::nullopt;
  if (from->type == "start") return 1;
  if (from->type == "_tenon/seq") return from->seq;
  throw BadInput(R"(replayFrom.type must be "start" or "_tenon/seq")");
}

// The commands follow the result, as a client cannot know the session before.
void answer_opening(const Parts& parts, Peer& peer, const SessionPtr& session, const config::Config& config,
                    bool is_new, const Reply& reply) {
  session->audience.join(peer);
  peer.hold(session);
  json::object result = acp::options_result(
      peer.dialect, session::options_of(session->state(), parts.models, config, peer.origin->environment));
  if (is_new) result["sessionId"] = session->id();
  reply.ok(std::move(result));
  peer.outlet.flush();
  const agent::Situation situation{*session, config, peer.origin->environment};
  if (!agent::announce_commands(situation)) peer.tell(session->id(), agent::all_commands(situation), 0);
}

net::Task<> open_in_worktree(const Parts& parts, std::weak_ptr<Peer> opener, SessionPtr session, config::Config config,
                             Reply reply) {
  try {
    co_await team::move_into_worktree(session, parts.home, config);
    if (const auto peer = opener.lock()) answer_opening(parts, *peer, session, config, true, reply);
  } catch (const std::exception& error) {
    reply.fail(error);
  }
}

void create(const Parts& parts, Peer& peer, const WithServers<method::NewSession>& params, const Reply& reply) {
  const fs::path cwd = existing_folder(params.cwd);
  const config::Config config = config::load(parts.home, cwd, "", peer.origin->environment);
  auto asked = ours(params._meta);
  const bool in_worktree = asked.erase("worktree") > 0;
  const SessionPtr session = parts.sessions.create(
      cwd, session::first_settings(std::move(asked), parts.models, config, peer.origin->environment), peer.origin);
  take_servers(parts, *session, params.mcpServers);
  if (!in_worktree) return answer_opening(parts, peer, session, config, true, reply);
  net::spawn(open_in_worktree(parts, peer.weak_from_this(), session, config, reply));
}

void fork(const Parts& parts, Peer& peer, const WithServers<method::ForkSession>& params, const Reply& reply) {
  const auto session = parts.sessions.fork(*parts.sessions.get(params.sessionId), ours(params._meta).at, peer.origin);
  if (const auto source = parts.mcp.from_clients.find(params.sessionId); source != parts.mcp.from_clients.end())
    take_servers(parts, *session, source->second);
  take_servers(parts, *session, params.mcpServers);
  answer_opening(parts, peer, session, config_or_defaults(parts.home, session->cwd(), peer.origin->environment), true,
                 reply);
}

void resume(const Parts& parts, Peer& peer, const WithServers<method::ResumeSession>& params, const Reply& reply) {
  const auto session = parts.sessions.get(params.sessionId);
  const std::optional<Seq> replay_from = replay_start(params.replayFrom);
  if (params.cwd && real_folder(*params.cwd) != session->cwd() &&
      real_folder(*params.cwd) != config::original_of(parts.home, session->cwd())) {
    if (std::error_code error; fs::exists(session->cwd(), error) || error)
      throw BadInput(fmt::format("cwd must be the session's folder, {}", session->cwd()));
    parts.sessions.move(session->id(), existing_folder(*params.cwd));
  }
  take_servers(parts, *session, params.mcpServers);
  session->attach(peer, replay_from);
  answer_opening(parts, peer, session, config_or_defaults(parts.home, session->cwd(), peer.origin->environment), false,
                 reply);
}

void load(const Parts& parts, Peer& peer, const WithServers<method::LoadSession>& params, const Reply& reply) {
  resume(parts, peer, {{params.sessionId, params.cwd, method::ReplayFrom{"start"}}, params.mcpServers}, reply);
}

void close(const Parts& parts, Peer& peer, const method::CloseSession& params, const Reply& reply) {
  const auto session = parts.sessions.get(params.sessionId);
  peer.detach(session->id());
  if (!session->audience.empty()) return reply.ok();
  session->stop_work([reply] { reply.ok(); });
  net::post([&parts] { parts.sessions.sweep(); });
}

void detach(const Parts& parts, Peer& peer, const method::Detach& params, const Reply& reply) {
  peer.detach(params.sessionId);
  reply.ok();
  net::post([&parts] { parts.sessions.sweep(); });
}

void stop(const Parts& parts, Peer& /*peer*/, const method::StopSession& params, const Reply& reply) {
  const auto session = parts.sessions.get(params.sessionId);
  method::StopSession::Result result{session->prompts.busy() || !session->runner().jobs().empty()};
  for (const session::Prompt& prompt : session->prompts.waiting())
    result.withdrawn.push_back(text_of(prompt.message.content));
  session->prompts.withdraw_all();
  for (const auto& [id, other] : parts.sessions.live()) {
    const SessionPtr& parent = other->family.parent;
    if (parent != session && (!parent || parent->family.parent != session)) continue;
    result.wasRunning |= !other->runner().jobs().empty();
    other->stop_work([] {});
  }
  session->stop_work([reply, result] { reply.ok(to_json(result)); });
}

event::Options change(const Parts& parts, Peer& peer, const method::SetOption& params) {
  const auto session = parts.sessions.get(params.sessionId);
  const config::Config config = config::load(
      parts.home, session->cwd(), params.configId == "profile" ? params.value : session->state().setting("profile"),
      peer.origin->environment);
  for (const Setting& setting :
       session::checked_settings({{params.configId, params.value}}, parts.models, config, peer.origin->environment,
                                 session->state().setting("model"))) {
    session->append(setting);
  }
  event::Options options = session::options_of(session->state(), parts.models, config, peer.origin->environment);
  session->audience.tell(options, session->state().last);
  return options;
}

void set_option(const Parts& parts, Peer& peer, const method::SetOption& params, const Reply& reply) {
  json::object result = acp::options_result(peer.dialect, change(parts, peer, params));
  result.erase("modes");
  reply.ok(std::move(result));
}

void set_mode(const Parts& parts, Peer& peer, const method::SetMode& params, const Reply& reply) {
  change(parts, peer, {params.sessionId, "mode", params.modeId});
  reply.ok();
}

}  // namespace

void add_session_methods(Router& router, const Parts& parts) {
  router.bind(parts, create);
  router.bind(parts, fork);
  router.bind(parts, resume);
  router.bind(parts, load);
  router.bind(parts, close);
  router.bind(parts, detach);
  router.bind(parts, stop);
  router.bind(parts, set_option);
  router.bind(parts, set_mode);
}

}  // namespace tenon::server
