// Prompts, and the queue in which they wait.
#include "daemon/server/prompt_methods.hpp"

#include <algorithm>

#include "daemon/agent/agent.hpp"
#include "daemon/agent/commands.hpp"
#include "daemon/agent/queueing.hpp"
#include "daemon/extensions/plans.hpp"
#include "daemon/server/folders.hpp"
#include "daemon/server/known_keys.hpp"
#include "daemon/server/later.hpp"
#include "daemon/server/parts.hpp"
#include "daemon/server/session_config.hpp"
#include "daemon/session/options.hpp"
#include "daemon/session/steering.hpp"
#include "protocol/types/extension.hpp"
#include "protocol/types/session_methods.hpp"
#include "protocol/types/text.hpp"

namespace tenon::server {
namespace {

using SessionPtr = std::shared_ptr<session::Session>;

bool is_blank(const std::vector<Content>& content) {
  return std::ranges::all_of(content, [](const Content& part) {
    return std::holds_alternative<Text>(part) && trim(std::get<Text>(part).text).empty();
  });
}

// In v1 a prompt that was cancelled has not failed.
void refuse_prompt(const Reply& reply, bool v1, const std::exception& error) {
  if (!v1 || dynamic_cast<const Cancelled*>(&error) == nullptr) return reply.fail(error);
  reply.ok(json::object{{"stopReason", acp::stop_reason(Stop::cancelled)}});
}

// The exchange looks like a short turn to its sender, and is in no log.
net::Task<> answer_command(std::weak_ptr<Peer> sender, Reply reply, const agent::Command& command,
                           agent::Invocation invocation, UserMessage message, std::stop_source stop) {
  const SessionPtr session = invocation.session;
  std::optional<method::OpenSession> to_open;
  invocation.open = [&](const session::Session& other) { to_open = {other.id(), other.cwd(), other.row().title}; };
  std::list<std::stop_source>& answering = session->prompts.answering;
  const auto listed = answering.insert(answering.end(), stop);
  invocation.stop = stop.get_token();
  std::optional<std::string> said;
  try {
    said = session->secrets.hidden(to_utf8(co_await command.answer(std::move(invocation))));
  } catch (const std::exception& error) {
    const std::shared_ptr<Peer> peer = sender.lock();
    refuse_prompt(reply, peer && peer->dialect.version == 1, error);
  }
  answering.erase(listed);
  const std::shared_ptr<Peer> peer = sender.lock();
  if (!peer || !said) co_return;
  const std::string& text = *said;
  const event::Reply answer{random_id(), false, text, true};
  if (peer->dialect.version == 1) {
    peer->tell(session->id(), answer, 0);
    co_return reply.ok(json::object{{"stopReason", acp::stop_reason(Stop::end)}});
  }
  json::object result{{"messageId", message.id}};
  result["_meta"].emplace_object()["tenon"].emplace_object()["answer"] = text;
  reply.ok(std::move(result));
  peer->tell(session->id(), message, 0);
  peer->tell(session->id(), answer, 0);
  if (session->activity() == event::Activity::idle)
    peer->tell(session->id(), event::State{event::Activity::idle, TurnEnd{}}, 0);
  if (to_open) peer->tell(session->id(), event::extension(*to_open), 0);
}

session::Prompt prompt_from(const Parts& parts, const Peer& peer, const method::Prompt& params,
                            const session::Session& session) {
  const method::PromptOptions options = ours(params._meta);
  session::Prompt prompt{.message = {random_id(), acp::prompt_content(params.prompt), {}, options.steer},
                         .unattended = options.unattended,
                         .output_schema = options.outputSchema,
                         .replaces = options.replaces,
                         .restore_files = options.restoreFiles,
                         .origin = peer.origin};
  if (peer.dialect.version == 2) prompt.message.idempotency_key = params.idempotencyKey;
  if (is_blank(prompt.message.content)) {
    if (!options.replaces) throw BadInput("the prompt is empty");
    prompt.message.content.clear();
  }
  prompt.message.steers = options.steer && agent::may_steer(prompt);
  if (!options.settings.empty()) {
    prompt.settings = session::checked_settings(
        options.settings, parts.models,
        config::load(parts.home, session.cwd(),
                     options.settings.contains("profile") ? "" : session.state().setting("profile"),
                     peer.origin->environment),
        peer.origin->environment, session.state().setting("model"));
  }
  return prompt;
}

void prompt(const Parts& parts, Peer& peer, const method::Prompt& params, const Reply& reply) {
  const SessionPtr session = parts.sessions.get(params.sessionId);
  session::Prompt prompt = prompt_from(parts, peer, params, *session);
  auto [command, argument, name] = agent::command_in(prompt.message);
  // In the background approvals wait for a person, but that does not show that one typed this.
  if (command != nullptr && (command->chore || command->answers(argument)))
    prompt.unattended |= ours(params._meta).background && !peer.dialect.forms;
  if (command == nullptr && !name.empty()) {
    const Environment& environment = peer.origin->environment;
    const config::Config config = config_or_defaults(parts.home, session->cwd(), environment);
    if (agent::saved_prompt_in(prompt.message, {*session, config, environment})) prompt.message.steers = false;
  }
  // Those are stored before a turn of their own has found its model.
  if (command != nullptr || session->prompts.busy() || !session->prompts.waiting().empty())
    learn_keys(parts, *peer.origin, *session);
  session->audience.join(peer);
  peer.hold(session);
  if (command != nullptr && command->answers(argument)) {
    return net::spawn(answer_command(peer.weak_from_this(), reply, *command,
                                     {session, std::move(argument), peer.origin, prompt.unattended}, prompt.message,
                                     stop_for(reply)));
  }

  const std::string id = prompt.message.id;
  const bool in_background = ours(params._meta).background && peer.dialect.version == 2;
  const bool waits = session->prompts.busy();
  if (waits && !(params._meta && params._meta->tenon)) {  // tenon's own clients show the queue.
    peer.tell(session->id(),
              event::Notice{prompt.message.steers ? "This enters the turn after its current step."
                                                  : "This prompt waits for the turn that is under way."},
              0);
  }
  session::Sender sender = await_prompt(peer, reply, session, id);
  if (in_background) {
    sender.accepted = [accepted = sender.accepted, weak = peer.weak_from_this(),
                       session_id = session->id()](const std::string& message) {
      accepted(message);
      if (const auto left = weak.lock()) left->detach(session_id);
    };
  }
  const bool leaves_now = in_background && (waits || !session->prompts.waiting().empty());
  if (!leaves_now) prompt.sender = sender;
  const std::optional<std::string> key = prompt.message.idempotency_key;
  parts.agent.submit(session, std::move(prompt));
  if (leaves_now)
    sender.accepted(key && session->state().prompts.contains(*key) ? session->state().prompts.at(*key) : id);
}

void typing(const Parts& parts, Peer& peer, const method::Typing& params, const Reply& reply) {
  const SessionPtr session = parts.sessions.get(params.sessionId);
  parts.agent.warm_up(*session, peer.origin);
  answer_later(reply, [&parts, session, origin = peer.origin](std::stop_token /*stop*/) -> net::Task<json::value> {
    const config::Config config = co_await refresh_commands(parts, *session, origin->environment);
    learn_keys(parts, *origin, *session, config);
    net::spawn(extensions::keep_plan_in_step(session, parts.home));
    co_return json::object();
  });
}

void cancel(const Parts& parts, Peer& /*peer*/, const method::Cancel& params, const Reply& reply) {
  parts.sessions.get(params.sessionId)->prompts.cancel_all();
  reply.ok();
}

void edit_queued(const Parts& parts, Peer& peer, const method::EditQueued& params, const Reply& reply) {
  const SessionPtr session = session_to_change(parts, peer, params.sessionId);
  agent::edit_queued(*session, params);
  parts.agent.wake(session);
  reply.ok();
}

void remove_queued(const Parts& parts, Peer& /*peer*/, const method::RemoveQueued& params, const Reply& reply) {
  if (!parts.sessions.get(params.sessionId)->prompts.withdraw(params.messageId))
    throw NotFound("that message is no longer in the queue");
  reply.ok();
}

void send_queued(const Parts& parts, Peer& peer, const method::SendQueued& params, const Reply& reply) {
  const SessionPtr session = parts.sessions.get(params.sessionId);
  session->prompts.release(peer.origin, true);
  parts.agent.wake(session);
  reply.ok();
}

void set_todos(const Parts& parts, Peer& peer, const method::SetTodos& params, const Reply& reply) {
  const SessionPtr session = session_to_change(parts, peer, params.sessionId);
  session::set_todos(*session, params.todos);
  net::spawn(extensions::keep_plan_in_step(session, parts.home));
  reply.ok();
}

void set_goal(const Parts& parts, Peer& peer, const method::SetGoal& params, const Reply& reply) {
  session::set_goal(*session_to_change(parts, peer, params.sessionId), params.text);
  reply.ok();
}

}  // namespace

// In v1 the request stays open for the whole turn; in v2 it is answered once the message is in the log.
session::Sender await_prompt(Peer& peer, const Reply& reply, const SessionPtr& session, const std::string& message_id) {
  reply.on_cancel([session, message_id] { session->prompts.cancel(message_id); });
  if (const auto& id = reply.id()) peer.prompts[serialize(*id)] = {session->id(), message_id};

  session::Sender sender;
  const bool v1 = peer.dialect.version == 1;
  if (v1) {
    sender.no_echo = peer.weak_from_this();
    sender.ended = [reply](const TurnEnd& end) {
      if (end.stop == Stop::error) return reply.fail(Error(end.error.value_or("the turn failed")));
      reply.ok(json::object{{"stopReason", acp::stop_reason(end.stop)}});
    };
  } else {
    sender.accepted = [reply](const std::string& id) { reply.ok(json::object{{"messageId", id}}); };
  }
  sender.is_there = [reply] { return reply.is_heard(); };
  sender.refused = [reply, v1](const std::exception& error) { refuse_prompt(reply, v1, error); };
  return sender;
}

void add_prompt_methods(Router& router, const Parts& parts) {
  router.bind(parts, prompt);
  router.bind(parts, typing);
  router.bind(parts, cancel);
  router.bind(parts, edit_queued);
  router.bind(parts, remove_queued);
  router.bind(parts, send_queued);
  router.bind(parts, set_todos);
  router.bind(parts, set_goal);
}

}  // namespace tenon::server
