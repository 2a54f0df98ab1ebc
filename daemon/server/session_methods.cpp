#include "daemon/server/session_methods.hpp"

#include <charconv>

#include <fmt/chrono.h>

#include "daemon/session/options.hpp"
#include "protocol/net/loop.hpp"
#include "protocol/types/text.hpp"

namespace tenon::server {
namespace {

constexpr std::int64_t page_size = 200;

// One folder has one name, however a client spells it.
fs::path real_folder(const std::string& cwd) {
  if (!fs::path(cwd).is_absolute()) throw BadInput("cwd must be an absolute path");
  std::error_code error;
  const fs::path real = fs::weakly_canonical(cwd, error);
  return error ? fs::path(cwd) : real;
}

std::optional<Seq> replay_start(const std::optional<method::ReplayFrom>& from) {
  if (!from) return std::nullopt;
  if (from->type == "start") return 1;
  if (from->type == "_tenon/seq") return from->seq;
  throw BadInput(R"(replayFrom.type must be "start" or "_tenon/seq")");
}

// A broken config must not keep anyone from reading a session. The next turn reports it.
config::Config config_or_defaults(const Home& home, const fs::path& cwd) {
  try {
    return config::load(home, cwd);
  } catch (const Error&) {
    return {};
  }
}

bool is_blank(const std::vector<Content>& content) {
  return std::ranges::all_of(content, [](const Content& part) {
    return std::holds_alternative<Text>(part) && trim(std::get<Text>(part).text).empty();
  });
}

// In v1 the request stays open for the whole turn; in v2 it is answered once the message is in the log.
void answer_prompt(session::Prompt& prompt, Peer& peer, const Reply& reply) {
  if (peer.dialect.version == 2) {
    prompt.refused = [reply](const std::exception& error) { reply.fail(error); };
    prompt.accepted = [reply](const std::string& id) { reply.ok(json::object{{"messageId", id}}); };
    prompt.ended = [](const TurnEnd&) {};
    return;
  }
  prompt.no_echo = peer.weak_from_this();
  prompt.message.idempotency_key.reset();
  prompt.accepted = [](const std::string&) {};
  prompt.ended = [reply](const TurnEnd& end) {
    if (end.stop == Stop::error) return reply.fail(Error(end.error.value_or("the turn failed")));
    reply.ok(json::object{{"stopReason", acp::stop_reason(end.stop)}});
  };
  prompt.refused = [reply, ended = prompt.ended](const std::exception& error) {
    dynamic_cast<const Cancelled*>(&error) != nullptr ? ended({Stop::cancelled}) : reply.fail(error);
  };
}

}  // namespace

SessionMethods::SessionMethods(Router& router, const Home& home, storage::Store& store, session::Sessions& sessions,
                               models::Models& models, agent::Agent& agent)
    : home_(home), store_(store), sessions_(sessions), models_(models), agent_(agent) {
  router.bind(*this, &SessionMethods::create);
  router.bind(*this, &SessionMethods::resume);
  router.bind(*this, &SessionMethods::load);
  router.bind(*this, &SessionMethods::list);
  router.bind(*this, &SessionMethods::prompt);
  router.bind(*this, &SessionMethods::typing);
  router.bind(*this, &SessionMethods::cancel);
  router.bind(*this, &SessionMethods::close);
  router.bind(*this, &SessionMethods::remove);
  router.bind(*this, &SessionMethods::set_option);
  router.bind(*this, &SessionMethods::set_mode);
}

void SessionMethods::create(Peer& peer, const method::NewSession& params, const Reply& reply) {
  const fs::path cwd = real_folder(params.cwd);
  if (std::error_code error; !fs::is_directory(cwd, error)) throw BadInput(params.cwd + " is not a folder");
  if (!is_utf8(cwd.native())) throw BadInput("the folder's name is not valid UTF-8");
  const config::Config config = config::load(home_, cwd);
  const Environment& environment = peer.origin->environment;
  const auto session =
      sessions_.create(cwd, session::first_settings(ours(params._meta), models_, config, environment), peer.origin);
  session->audience.join(peer);
  peer.hold(session);

  json::object result =
      acp::options_result(peer.dialect, session::options_of(session->state(), models_, config, environment));
  result["sessionId"] = session->id();
  reply.ok(std::move(result));
}

void SessionMethods::resume(Peer& peer, const method::ResumeSession& params, const Reply& reply) {
  const auto session = sessions_.get(params.sessionId);
  if (params.cwd && real_folder(*params.cwd) != session->cwd()) {
    throw BadInput(fmt::format("cwd must be the session's folder, {}", session->cwd()));
  }
  session->attach(peer, replay_start(params.replayFrom));
  peer.hold(session);
  const config::Config config = config_or_defaults(home_, session->cwd());
  reply.ok(acp::options_result(peer.dialect,
                               session::options_of(session->state(), models_, config, peer.origin->environment)));
}

void SessionMethods::load(Peer& peer, const method::LoadSession& params, const Reply& reply) {
  resume(peer, {params.sessionId, params.cwd, method::ReplayFrom{"start"}}, reply);
}

void SessionMethods::list(Peer& /*peer*/, const method::ListSessions& params, const Reply& reply) {
  std::int64_t before = std::numeric_limits<std::int64_t>::max();
  if (const auto& cursor = params.cursor;
      cursor && std::from_chars(cursor->data(), cursor->data() + cursor->size(), before).ec != std::errc()) {
    throw BadInput("cursor is not one that session/list returned");
  }
  const auto rows = store_.list(params.cwd ? real_folder(*params.cwd).native() : "", before, page_size);

  method::ListSessions::Result result;
  if (std::ssize(rows) == page_size) result.nextCursor = std::to_string(rows.back().updated);
  for (const storage::SessionRow& row : rows) {
    const auto live = sessions_.live().find(row.id);
    if (live == sessions_.live().end() && row.title.empty()) continue;  // Opened, never used, and left.
    const auto activity = live == sessions_.live().end() ? event::Activity::idle : live->second->activity();
    method::SessionStatus status{row.outcome};
    if (activity != event::Activity::idle)
      status.state = activity == event::Activity::running ? "running" : "needs_you";
    result.sessions.push_back({row.id, row.cwd, row.title.empty() ? std::nullopt : std::optional(row.title),
                               fmt::format("{:%FT%TZ}", fmt::gmtime(row.updated / 1'000'000)),
                               method::Meta<method::SessionStatus>{status}});
  }
  reply.ok(to_json(result));
}

void SessionMethods::prompt(Peer& peer, const method::Prompt& params, const Reply& reply) {
  const auto session = sessions_.get(params.sessionId);
  session::Prompt prompt{.message = {random_id(), acp::prompt_content(params.prompt), params.idempotencyKey},
                         .unattended = ours(params._meta).unattended,
                         .output_schema = ours(params._meta).outputSchema,
                         .origin = peer.origin};
  if (is_blank(prompt.message.content)) throw BadInput("the prompt is empty");
  if (const auto asked = ours(params._meta).settings; !asked.empty()) {
    prompt.settings =
        session::checked_settings(asked, models_, config::load(home_, session->cwd()), peer.origin->environment);
  }
  session->audience.join(peer);
  peer.hold(session);
  if (session->activity() != event::Activity::idle) {
    peer.tell(session->id(), event::Notice{"This prompt waits for the turn that is under way."}, 0);
  }
  answer_prompt(prompt, peer, reply);
  reply.on_cancel([session, id = prompt.message.id] { session->prompts.cancel(id); });
  agent_.submit(session, std::move(prompt));
}

void SessionMethods::typing(Peer& peer, const method::Typing& params, const Reply& reply) {
  agent_.warm_up(*sessions_.get(params.sessionId), peer.origin);
  reply.ok();
}

void SessionMethods::cancel(Peer& /*peer*/, const method::Cancel& params, const Reply& reply) {
  sessions_.get(params.sessionId)->prompts.cancel_all();
  reply.ok();
}

void SessionMethods::close(Peer& peer, const method::CloseSession& params, const Reply& reply) {
  const auto session = sessions_.get(params.sessionId);
  peer.detach(session->id());
  if (!session->audience.empty()) return reply.ok();
  session->stop_work([reply] { reply.ok(); });
  net::post([this] { sessions_.sweep(); });
}

void SessionMethods::remove(Peer& peer, const method::DeleteSession& params, const Reply& reply) {
  sessions_.remove(params.sessionId,
                   [reply](const std::exception* error) { error != nullptr ? reply.fail(*error) : reply.ok(); });
  peer.detach(params.sessionId);
}

void SessionMethods::set_option(Peer& peer, const method::SetOption& params, const Reply& reply) {
  json::object result = acp::options_result(peer.dialect, change(peer, params));
  result.erase("modes");
  reply.ok(std::move(result));
}

void SessionMethods::set_mode(Peer& peer, const method::SetMode& params, const Reply& reply) {
  change(peer, {params.sessionId, "mode", params.modeId});
  reply.ok();
}

event::Options SessionMethods::change(Peer& peer, const method::SetOption& params) {
  const auto session = sessions_.get(params.sessionId);
  const config::Config config = config::load(home_, session->cwd());
  session->append(session::checked_setting(params.configId, params.value, models_, config, peer.origin->environment));
  event::Options options = session::options_of(session->state(), models_, config, peer.origin->environment);
  session->audience.tell(options, session->state().last);
  return options;
}

}  // namespace tenon::server
