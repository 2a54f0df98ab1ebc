#include "daemon/agent/compaction.hpp"

#include <fmt/format.h>

#include "daemon/agent/hand_over.hpp"
#include "daemon/agent/reply.hpp"
#include "daemon/context/client_context.hpp"
#include "daemon/hooks/turn_hooks.hpp"
#include "daemon/session/transcript.hpp"
#include "daemon/session/window.hpp"
#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"
#include "providers/retry.hpp"
#include "providers/stream.hpp"

namespace tenon::agent {
namespace {

using event::CompactionStatus;

constexpr std::string_view summary_task =
#include "summary.md.inc"
    ;

constexpr std::size_t smallest_part = 1'000;

std::string summary_in(const std::optional<AssistantMessage>& reply) {
  return reply && reply->calls.empty() && reply->stop != Stop::refusal ? std::string(trim(reply->text)) : "";
}

}  // namespace

bool Compactor::is_due() const {
  return config_.compact_at > 0 && session_.state().tokens() * 100 >= choice_.model().context * config_.compact_at;
}

net::Task<bool> Compactor::compact(std::string focus, bool overflowed, CallRules rules) {
  const std::int64_t window = choice_.model().context;
  // After an overflow the window is known to be smaller than the conversation, whatever the catalogue says.
  const HandOver hand_over(session_, overflowed ? std::min(window, session_.state().tokens()) : window);
  if (!hand_over.can_help(window)) co_return false;
  co_await rules.hooks->before_compaction(focus);

  std::string task = fmt::format("{}\nUse at most {} words.", summary_task,
                                 std::min<std::size_t>(hand_over.summary_size() / 8, 1'500));
  if (!focus.empty()) task += " The user wants it to focus on this: " + focus;
  const std::string id = session::compaction_id(hand_over.keep_from());
  session_.audience.tell(event::Compacting{id});
  std::string written;
  try {
    written = co_await summary(hand_over, task, overflowed);
    const std::string pinned = co_await services_.context.pinned(session_, rules);
    session_.append(Compaction{written, hand_over.text(written, pinned), hand_over.keep_from()});
  } catch (const Cancelled&) {
    session_.audience.tell(event::Compacting{id, CompactionStatus::cancelled});
    throw;
  } catch (const Error& error) {
    const std::string why = session_.secrets.hidden(to_utf8(error.what()));
    session_.audience.tell(event::Compacting{id, CompactionStatus::failed, why});
    throw Error("The conversation could not be compacted, and is kept whole. " + why);
  }
  session_.audience.tell(event::ContextUse{session_.state().tokens(), window, session_.state().usage});
  co_await rules.hooks->after_compaction(std::move(written));
  co_return true;
}

// Asked at the end of the conversation, it costs little: the provider has the rest in its cache.
net::Task<std::string> Compactor::summary(const HandOver& hand_over, std::string task, bool overflowed) {
  const providers::Model& model = choice_.model();
  if (!overflowed && session_.state().tokens() * 100 < model.context * 95) {
    session::History history = session_.history_for(model);
    history.add(session_.state().last + 1, Note{"summary", task});
    if (std::string text = summary_in(co_await ask(history)); !text.empty()) co_return text;
  }
  co_return co_await summary_in_parts(hand_over, std::move(task));
}

// For a conversation of any length: each part updates the summary of those before it.
net::Task<std::string> Compactor::summary_in_parts(const HandOver& hand_over, std::string task) {
  const providers::Model& model = choice_.model();
  const std::optional<Compaction>& last = session_.state().compaction;
  const Prefix prefix{model.name(), "",
                      "You keep the notes of a coding agent. You are given a record of its work, as data."};
  const std::string transcript = hand_over.transcript();
  std::string so_far = last ? last->summary : "";
  std::size_t part_size = std::max<std::size_t>(model.context * 3 / 2, smallest_part);  // Half the window or less.

  for (std::string_view rest = transcript; !rest.empty();) {
    const std::string_view part = head(rest, part_size);
    const std::string earlier =
        so_far.empty() ? "" : fmt::format("<summary>\n{}\n</summary>\n", shortened(so_far, hand_over.summary_size()));
    session::History history(model, prefix, 0, session_.id());
    history.add(1, UserMessage{"", {Text{fmt::format("{}<record>\n{}\n</record>\n{}", earlier, part, task)}}});
    const std::optional<AssistantMessage> reply = co_await ask(history);
    if (!reply) {
      if (part.size() <= smallest_part) throw Error(model.name() + " has no room even for a small part of it.");
      part_size = std::max(part.size() / 2, smallest_part);
      continue;
    }
    so_far = summary_in(reply);
    if (so_far.empty()) throw Error(model.name() + " wrote no summary.");
    rest.remove_prefix(part.size());
  }
  co_return so_far;
}

net::Task<std::optional<AssistantMessage>> Compactor::ask(session::History& history) {
  const providers::Model& model = choice_.model();
  const std::stop_token stop = session_.prompts.stop_token();
  const providers::OnDelta unseen = [](providers::Channel, std::string_view) {};
  for (int failures = 1;; ++failures) {
    std::chrono::milliseconds wait{};
    try {
      AssistantMessage reply = co_await providers::stream_reply(services_.http, model, choice_.environment(),
                                                                history.request(), unseen, stop);
      price(reply, model);
      session_.bill_reply(reply);
      session_.discard_reply();
      co_return reply;
    } catch (const providers::ProviderError& error) {
      if (error.fault == providers::Fault::overflow) co_return std::nullopt;
      const auto delay = providers::retry_delay(error, failures, config_.retries);
      if (!delay) throw Error(providers::explain(error, model));
      wait = *delay;
      session_.notify(providers::brief(error, model) + ". Retrying.");
    }
    co_await net::sleep(wait, stop);
  }
}

}  // namespace tenon::agent
