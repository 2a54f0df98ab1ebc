#include "daemon/agent/reply.hpp"

#include "daemon/agent/remarks.hpp"
#include "daemon/log.hpp"
#include "providers/retry.hpp"
#include "providers/stream.hpp"

namespace tenon::agent {

using providers::Fault;

net::Task<AssistantMessage> Replies::next() {
  const providers::OnDelta on_delta = [&](providers::Channel channel, std::string_view text) {
    session_.extend_reply(channel == providers::Channel::reasoning, text);
  };
  failures_ = 0;
  repaired_.clear();
  for (;;) {
    co_await choice_.update();
    const providers::Model& model = choice_.model();
    briefing_.catch_up(model);
    std::optional<providers::ProviderError> failure;
    try {
      AssistantMessage reply = co_await providers::stream_reply(
          http_, model, choice_.environment(), session_.request(model), on_delta, session_.prompts.stop_token());
      log(reply);
      co_return reply;
    } catch (const providers::ProviderError& error) {
      failure = error;
    }
    co_await recover(*failure);
  }
}

net::Task<> Replies::recover(providers::ProviderError error) {
  const Fault fault = error.fault;
  const std::string crash = choice_.last_words();
  const std::string problem = crash.empty() ? providers::explain(error, choice_.model()) : crash;

  const bool has_media = fault == Fault::bad_media && session_.state().media_seq > session_.state().prefix.media_from;
  if ((has_media || fault == Fault::stale_reasoning) && repaired_.insert(fault).second) {
    briefing_.new_prefix(choice_.model(), has_media);
    co_return announce(fmt::format("{} refused {}, so the turn goes on without.", choice_.model().provider,
                                   has_media ? "an image or PDF" : "the model's earlier reasoning"));
  }

  if (fault == Fault::auth && choice_.renew_key() && repaired_.insert(fault).second) co_return session_.discard_reply();

  const int retries = choice_.has_fallback() ? std::min(retries_, 1) : retries_;
  if (const auto wait = providers::retry_delay(error, ++failures_, crash.empty() ? retries : 0)) {
    announce(fmt::format("{}. Retrying in {:.1f} s ({} of {}).", providers::brief(error, choice_.model()),
                         std::chrono::duration<double>(*wait).count(), failures_, retries));
    co_return co_await net::sleep(*wait, session_.prompts.stop_token());
  }

  const std::string failed = providers::brief(error, choice_.model());
  if ((fault == Fault::transient || fault == Fault::unreachable || fault == Fault::quota) &&
      co_await choice_.fail_over(error)) {
    failures_ = 0;
    co_return announce(fmt::format("{}. Going on with {}.", failed, choice_.model().name()));
  }

  // The key, address or proxy may be what is wrong, so the next prompt may bring others.
  if (fault != Fault::transient && fault != Fault::overflow) session_.origin.reset();
  throw Error(problem);
}

void Replies::log(AssistantMessage& reply) {
  const providers::Model& model = choice_.model();
  const session::State& state = session_.state();
  reply.asked_of = model.name();
  reply.time = storage::now();
  const std::optional<double> cost = providers::cost(model, reply.usage);
  reply.usage.cost = cost.value_or(0);
  reply.usage.unpriced = !cost || (reply.usage.input == 0 && model.prices != providers::Prices{}) ? 1 : 0;

  const std::array remarks{remark_on_model(state, reply, model), remark_on_cache(state, reply, model),
                           remark_on_text_call(state, reply, model),
                           warned_of_window_ ? "" : remark_on_window(state, reply, model)};
  warned_of_window_ = warned_of_window_ || !remarks.back().empty();
  session_.log_reply(reply);
  session_.audience.tell(event::ContextUse{reply.usage.input + reply.usage.output, model.context, state.usage},
                         state.last);
  for (const std::string& remark : remarks) {
    if (!remark.empty()) session_.notify(remark);
  }
}

void Replies::announce(const std::string& text) {
  session_.discard_reply();
  session_.notify(text);
  log::warn("session {}: {}", session_.id(), text);
}

}  // namespace tenon::agent
