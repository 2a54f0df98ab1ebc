// What clients see of a session before it is in the log: its state, its questions, a streaming reply, a call's output.
#include "daemon/session/session.hpp"
#include "daemon/session/transcript.hpp"
#include "daemon/session/window.hpp"
#include "protocol/types/extension.hpp"
#include "protocol/types/session_methods.hpp"
#include "protocol/types/text.hpp"

namespace tenon::session {

event::Activity Session::activity() const {
  const bool works = prompts.busy() && (state_.in_turn || has_chore_);
  if (!works && (family.errands.empty() || !audience.is_asked())) return event::Activity::idle;
  return audience.is_asked() ? event::Activity::requires_action : event::Activity::running;
}

event::State Session::state_event() const {
  return {activity(), activity() == event::Activity::idle ? state_.last_end : std::nullopt};
}

void Session::attach(Client& client, std::optional<Seq> replay_from) {
  const auto tell = [&](const event::Event& event, Seq seq = 0) { client.tell(id(), event, seq); };
  if (replay_from > 1 && replay_from <= state_.branch_seq) {
    tell(event::extension(method::LineChanged{state_.branch, true}));
    replay_from = 1;
  }
  if (replay_from) {
    store_.read_line(id(), *replay_from, [&](Seq seq, const Entry& entry) {
      events_of(entry, false, workspace(), [&](const event::Event& event) { tell(event, seq); });
    });
  }
  const AssistantMessage& reply = draft_.message();
  if (!reply.reasoning.empty()) tell(event::Reply{reply.id, true, reply.reasoning, true});
  if (!reply.text.empty()) tell(event::Reply{reply.id, false, reply.text, true});
  if (replay_from && !output_.id.empty()) tell(event::CallOutput{output_.id, output_.recent, output_.recent});
  if (replay_from) tell(event::ReplayComplete{});
  tell_standing(tell, replay_from && *replay_from <= 1);
  tell(state_event());
  audience.join(client);
}

void Session::tell_standing(const std::function<void(const event::Event&)>& tell, bool replayed) const {
  if (!row_.title.empty()) tell(event::Title{row_.title});
  if (!replayed && !state_.todos.empty()) tell(event::Todos{state_.todos});
  if (const std::int64_t size = window_of(state_); size > 0)
    tell(event::ContextUse{state_.tokens(), size, state_.usage});
  tell(event::extension(method::GoalChanged{state_.goal()}));
  for (const std::string& message : state_.omitted) tell(event::extension(method::Omit{"", message}));
  tell(event::extension(prompts.shown()));
}

QuestionId Session::ask(event::Question question, OnAnswer on_answer) {
  if (!audience.is_asked()) audience.tell(event::State{event::Activity::requires_action});
  const QuestionId id = audience.ask(secrets.hidden(std::move(question)),
                                     [this, on_answer = std::move(on_answer)](std::optional<event::Answer> answer) {
                                       if (!audience.is_asked()) audience.tell(event::State{activity()});
                                       changed();
                                       on_answer(std::move(answer));
                                     });
  changed();
  return id;
}

void Session::notify(std::string text) const { audience.tell(event::Notice{secrets.hidden(to_utf8(std::move(text)))}); }

void Session::extend_reply(bool reasoning, std::string_view text) {
  if (reasoning != holds_reasoning_) release_held_reply();
  holds_reasoning_ = reasoning;
  show_reply(reasoning, secrets.pass(held_reply_, text));
}

// It follows from the log, so that the next daemon can take back a reply that clients saw and a crash lost.
std::string Session::next_reply_id() const { return fingerprint(id() + std::to_string(state_.replies)).substr(0, 16); }

void Session::release_held_reply() { show_reply(holds_reasoning_, std::exchange(held_reply_, "")); }

void Session::show_reply(bool reasoning, std::string_view text) {
  if (text.empty()) return;
  if (draft_.message().id.empty()) draft_.begin(next_reply_id());
  draft_.extend(reasoning, text);
  audience.tell(event::Reply{draft_.message().id, reasoning, std::string(text)});
}

void Session::discard_reply() {
  held_reply_.clear();
  const AssistantMessage& reply = draft_.message();
  if (!reply.id.empty() || reply.usage.input > 0) {
    append(AssistantMessage{.id = next_reply_id(),
                            .asked_of = reply.asked_of,
                            .usage = reply.usage,
                            .stop = Stop::error,
                            .time = reply.time});
  }
  draft_.erase_saved();
  draft_.reset();
}

void Session::log_reply(AssistantMessage& reply) {
  release_held_reply();
  reply.text = secrets.hidden(std::move(reply.text));
  reply.id = next_reply_id();
  std::unordered_set<std::string> taken;
  for (ToolCall& call : reply.calls) {
    if (call.id.empty() || state_.call_ids.contains(call.id) || taken.contains(call.id))
      call.id = "call_" + random_id();
    taken.insert(call.id);
  }
  // A call that was written as text has been taken out of it.
  if (reply.text != draft_.message().text) audience.tell(event::Reply{reply.id, false, reply.text, true});
  append(reply);
}

void Session::show_output(const std::string& call, std::string text) {
  constexpr std::size_t kept = 8'192;
  text = secrets.pass(held_output_, text);
  if (text.empty()) return;
  const std::string all = (output_.id == call ? output_.recent : "") + text;
  output_ = {call, std::move(text), std::string(tail(all, kept))};
  audience.tell(output_);
}

}  // namespace tenon::session
