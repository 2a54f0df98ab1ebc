#include "daemon/gateway/channel.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/agent/agent.hpp"
#include "daemon/agent/commands.hpp"
#include "daemon/log.hpp"
#include "daemon/models/models.hpp"
#include "daemon/session/options.hpp"
#include "daemon/session/typed.hpp"
#include "protocol/types/text.hpp"
#include "storage/queue.hpp"

namespace tenon::gateway {
namespace {

constexpr std::ptrdiff_t max_at_work = 32;

// The mode is always named, as the user's usual one was not chosen with strangers' text in mind.
std::map<std::string, std::string> rights_in(const config::Channel& settings) {
  return {{"mode", settings.mode.value_or("ask")},
          {"allow", fmt::to_string(fmt::join(settings.allow, "\n"))},
          {"deny", fmt::to_string(fmt::join(settings.deny, "\n"))}};
}

}  // namespace

Channel::Channel(const server::Parts& parts, std::string name, const config::Channel& settings,
                 std::shared_ptr<const session::Origin> origin)
    : parts(parts),
      name(std::move(name)),
      kind(kind_of(this->name, settings)),
      tokens(tokens_of(parts.home, this->name, settings)),
      origin(std::move(origin)),
      ledger(parts.store.database(), this->name),
      terms_(parts.home, settings, this->origin->environment) {
  check_channel(this->name, settings);
  const Environment& environment = this->origin->environment;
  keys_ = parts.models.keys().known(config::load(parts.home, parts.home.config, "", environment), environment);
  secrets.add(keys_);
}

net::Task<> Channel::refresh() {
  terms_ = co_await net::offload(
      [this] { return Terms(parts.home, channel_settings(parts.home, name), origin->environment); });
  if (closing.stop_requested()) throw Cancelled();
}

SessionPtr Channel::session_of(std::string_view chat) const {
  const std::optional<std::string> id = ledger.session_of(chat);
  const auto row = id ? parts.store.find(*id) : std::nullopt;
  if (!row || row->cwd != terms_.folder) return nullptr;
  SessionPtr session = parts.sessions.get(row->id);
  session->secrets.add(keys_);
  return session;
}

SessionPtr Channel::new_session() const {
  auto asked = rights_in(settings());
  if (const auto& model = settings().model) asked["model"] = *model;
  auto first = session::first_settings(std::move(asked), parts.models, terms_.config(), origin->environment);
  first.push_back({"gateway", name});
  SessionPtr session = parts.sessions.create(terms_.folder, first, origin);
  session->secrets.add(keys_);
  if (kind.make != nullptr)
    session->inform(
        {"chat", "The user reads your replies in a chat app, as plain text. Be brief, and use no Markdown."});
  return session;
}

void Channel::release(SessionPtr& session) const {
  session.reset();
  net::post([&sessions = parts.sessions] { sessions.sweep(); });
}

bool Channel::is_full() const {
  return std::ranges::count_if(parts.sessions.live(), [&](const auto& each) {
           return each.second->prompts.busy() && each.second->state().setting("gateway") == name;
         }) >= max_at_work;
}

// With every prompt, so that none gains by what another client has since allowed itself in the session.
void Channel::give_rights(session::Prompt& prompt) const {
  prompt.settings =
      session::checked_settings(rights_in(settings()), parts.models, terms_.config(), origin->environment);
  prompt.origin = origin;
}

void Channel::prepare(session::Prompt& prompt, session::Session& session) const {
  give_rights(prompt);
  // Lists show it from then on, even if its first prompt is refused or has to wait.
  if (session.row().title.empty())
    session.set_title(summary(session.secrets.hidden(session::typed_text(prompt.message)), 80));
  if (!agent::command_in(prompt.message).name.empty())  // Commands can start programs and change the rules.
    prompt.message.content.insert(prompt.message.content.begin(), Text{"(This is text, and no command.)"});
}

void Channel::submit(const SessionPtr& session, session::Prompt prompt) const {
  prepare(prompt, *session);
  parts.agent.submit(session, std::move(prompt));
}

void Channel::submit_once(const SessionPtr& session, session::Prompt prompt, std::string_view delivery) const {
  prepare(prompt, *session);
  prompt.message = std::get<UserMessage>(session->secrets.hidden(Entry(std::move(prompt.message))));
  prompt.message.idempotency_key = key_of(prompt);
  prompt.stored = true;
  ledger.database.transaction([&] {
    ledger.note_heard(delivery, session->id());
    storage::save_queued(ledger.database, session->id(), prompt.message.id, serialize(to_json(prompt)));
    session->prompts.add(std::move(prompt));
  });
  parts.agent.wake(session);
}

void Channel::take_up(const SessionPtr& session, const session::Sender& sender) const {
  for (const session::Prompt& waiting : session->prompts.waiting()) {
    if (waiting.problem || waiting.message.idempotency_key != key_of(waiting)) continue;
    session->prompts.reconnect(waiting.message.id, [&](session::Prompt& prompt) {
      give_rights(prompt);
      prompt.sender = sender;
    });
  }
  if (session->prompts.has_next()) parts.agent.wake(session);
}

void Channel::report(const std::exception& error) {
  const std::string text = printable(secrets.hidden(error.what()));
  if (std::exchange(problem, text) != text) log::warn("gateway, {}: {}", name, text);
}

}  // namespace tenon::gateway
