#include "daemon/hooks/turn_hooks.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/hooks/recording.hpp"
#include "daemon/hooks/stay.hpp"
#include "daemon/hooks/stays.hpp"
#include "daemon/session/typed.hpp"

namespace tenon::hooks {
namespace {

constexpr int max_objections = 8;  // In one turn.

void throw_if_blocked(const Answer& answer, std::string_view what) {
  if (answer.decision == Decision::deny || answer.halt)
    throw Error(fmt::format("a hook blocked {}: {}", what, answer.halt.value_or(answer.reason)));
}

const char* trigger_of(const session::Session& session) { return session.state().in_turn ? "auto" : "manual"; }

}  // namespace

TurnHooks::TurnHooks(session::Session& session, config::Config& config, Stays& stays, undo::Checkpoints& checkpoints)
    : session_(session), config_(config), stays_(stays), checkpoints_(checkpoints), stay_(stays.of(session, config)) {
  if (!stay_) return;
  for (const auto& [name, value] : stay_->variables) config_.env[name] = value;
}

TurnHooks::TurnHooks(const TurnHooks& turn, config::Config& config)
    : session_(turn.session_),
      config_(config),
      stays_(turn.stays_),
      checkpoints_(turn.checkpoints_),
      stay_(turn.stay_),
      halt_(turn.halt_) {}

TurnHooks::TurnHooks(const TurnHooks& turn, session::Session& child)
    : session_(child),
      config_(turn.config_),
      stays_(turn.stays_),
      checkpoints_(turn.checkpoints_),
      stay_(stays_.of(child, config_)),
      halt_(turn.halt_) {}

// Workers ask too, so it does not go by the stay, whose settings a later turn replaces.
bool TurnHooks::listens_for(std::string_view event) const {
  return stay_ && std::ranges::count(config_.hooks, event, &Hook::event) > 0;
}

net::Task<Answer> TurnHooks::fire(Event event) {
  if (!listens_for(event.name)) co_return Answer{};
  const std::stop_token stop = session_.prompts.stop_token();
  co_return co_await net::offload([&] { return stay_->run(select(config_, event), event, stop); });
}

void TurnHooks::keep_context(std::string_view event, const Answer& answer) {
  for (const std::string& text : answer.context)
    stay_->context.push_back(fmt::format("The user's {} hook says:\n{}", event, text));
}

void TurnHooks::brief() {
  if (!stay_) return;
  for (std::string& text : std::exchange(stay_->context, {})) session_.append(Note{"hook", std::move(text)});
}

net::Task<> TurnHooks::start_session() {
  if (!stay_ || stay_->started) co_return;
  if (stay_->is_of_child()) {
    const Event event{"SubagentStart", {}, stay_->agent_type()};
    keep_context(event.name, co_await fire(event));
  } else {
    co_await start_from(session_.state().turn_seq == 0 ? "startup" : "resume");
  }
  stay_->started = true;
}

net::Task<> TurnHooks::start_from(std::string source) {
  if (!listens_for("SessionStart")) co_return;
  const Event event{"SessionStart", {{"source", source}, {"model", session_.state().setting("model")}}, source};
  keep_context(event.name, co_await fire(event));
  const std::stop_token stop = session_.prompts.stop_token();
  for (const auto& [name, value] : co_await net::offload([&] { return stay_->exported(stop); }))
    config_.env[name] = stay_->variables[name] = value;
  session_.equip(config_);
}

net::Task<> TurnHooks::admit(const UserMessage& message) {
  if (!listens_for("UserPromptSubmit") || stay_->is_of_child()) co_return;
  const Event event{"UserPromptSubmit", {{"prompt", session::typed_text(message)}}};
  const Answer answer = co_await fire(event);
  throw_if_blocked(answer, "this prompt");
  keep_context(event.name, answer);
}

net::Task<> TurnHooks::before_compaction(std::string focus) {
  const char* trigger = trigger_of(session_);
  const Event event{"PreCompact", {{"trigger", trigger}, {"custom_instructions", focus}}, trigger};
  throw_if_blocked(co_await fire(event), "the compaction");
}

net::Task<> TurnHooks::after_compaction(std::string summary) {
  if (!stay_) co_return;
  const char* trigger = trigger_of(session_);
  const Event event{"PostCompact", {{"trigger", trigger}, {"compact_summary", summary}}, trigger};
  co_await fire(event);
  if (!stay_->is_of_child()) co_await start_from("compact");
  brief();
}

net::Task<bool> TurnHooks::objects_to_end(const AssistantMessage& reply) {
  if (!stay_) co_return false;
  const bool is_child = stay_->is_of_child();
  const Event event{is_child ? "SubagentStop" : "Stop",
                    {{"stop_hook_active", objections_ > 0}, {"last_assistant_message", reply.text}},
                    is_child ? stay_->agent_type() : ""};
  const std::vector<Selected> selected = select(config_, event);
  if (selected.empty()) co_return false;

  const undo::Source source{session_.id(), session_.state().turn_seq};
  const std::stop_token stop = session_.prompts.stop_token();
  Answer answer;
  const ToolResult changes = co_await net::offload([&] {
    return run_recorded(checkpoints_, source, session_, {}, [&] { answer = stay_->run(selected, event, stop); });
  });
  if (!changes.content.empty()) session_.append(Note{"hook", text_of(changes.content)});
  keep_context(event.name, answer);
  brief();
  if (answer.halt) session_.notify(fmt::format("A {} hook says: {}", event.name, *answer.halt));
  if (answer.halt || answer.decision != Decision::deny) co_return false;
  if (objections_++ == max_objections) {
    throw Error(fmt::format("a {} hook has sent the model back {} times, and still says: {}", event.name,
                            max_objections, summary(answer.reason, 400)));
  }
  session_.notify(fmt::format("A {} hook sends the model back: {}", event.name, summary(answer.reason, 400)));
  session_.append(
      Note{"hook", fmt::format("The user's {} hook does not let you stop yet:\n{}", event.name, answer.reason)});
  co_return true;
}

void TurnHooks::halt(const std::string& why) {
  const std::scoped_lock lock(halt_->mutex);
  if (!halt_->why) halt_->why = why;
}

void TurnHooks::heed_halt() const {
  const std::scoped_lock lock(halt_->mutex);
  if (halt_->why) throw Error("a hook stopped the turn: " + *halt_->why);
}

}  // namespace tenon::hooks
