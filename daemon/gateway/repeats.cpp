#include "daemon/gateway/repeats.hpp"

#include "daemon/automation/unattended.hpp"
#include "daemon/gateway/text/chat_reply.hpp"
#include "daemon/session/sessions.hpp"

namespace tenon::gateway {
namespace {

// After that, the same words are taken for a new wish, as from a script that runs every night.
constexpr std::chrono::microseconds time_for_retries = std::chrono::hours(1);

void add_entry(EarlierRun& run, const Entry& entry) {
  if (run.end) {
    run.is_last &= !std::holds_alternative<UserMessage>(entry);
  } else if (const auto* reply = std::get_if<AssistantMessage>(&entry)) {
    run.may_have_changed |= std::ranges::any_of(reply->calls, automation::may_change);
    if (reply->stop != Stop::error && !reply->text.empty()) run.text += (run.text.empty() ? "" : "\n\n") + reply->text;
  } else if (const auto* end = std::get_if<TurnEnd>(&entry)) {
    run.end = *end;
    run.text = end->output.value_or(run.text);
  }
}

}  // namespace

Attempt attempt_of(const net::Visit& visit) {
  if (!visit.header("idempotency-key").empty()) return Attempt::keyed;
  const std::string_view retries = visit.header("x-stainless-retry-count");  // OpenAI's SDKs send it.
  return retries.empty() ? Attempt::unknown : retries == "0" ? Attempt::first : Attempt::retry;
}

bool EarlierRun::has_reply() const { return end && !has_failed(*end); }

bool EarlierRun::forbids(Attempt attempt) const {
  if (!may_have_changed || attempt == Attempt::first) return false;
  if (attempt == Attempt::unknown) return !has_reply() && is_recent;
  return attempt == Attempt::keyed || !has_reply() || is_recent;
}

std::optional<EarlierRun> earlier_run(const Channel& channel, const std::string& mark) {
  const std::optional<std::string> id = channel.ledger.session_of(mark);
  const auto row = id ? channel.parts.store.find(*id) : std::nullopt;
  if (!row) return std::nullopt;
  EarlierRun run{.session = row->id, .is_recent = storage::now() - row->updated < time_for_retries.count()};
  channel.parts.store.read(row->id, {}, [&](Seq /*seq*/, const Entry& entry) {
    const auto* message = std::get_if<UserMessage>(&entry);
    if (message != nullptr && message->idempotency_key == mark) {
      run.message = message->id;
    } else if (!run.message.empty()) {
      add_entry(run, entry);
    }
  });
  if (!run.message.empty()) return run;

  SessionPtr session = channel.parts.sessions.get(row->id);  // In its queue, the prompt may yet run.
  run.may_have_changed = std::ranges::any_of(session->prompts.waiting(), [&](const session::Prompt& waiting) {
    return waiting.message.idempotency_key == mark;
  });
  channel.release(session);
  return run;
}

}  // namespace tenon::gateway
