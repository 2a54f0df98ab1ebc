#include "daemon/agent/reply.hpp"

#include "daemon/agent/remarks.hpp"
#include "daemon/agent/throttle.hpp"
#include "daemon/log.hpp"
#include "providers/catalogue.hpp"
#include "providers/retry.hpp"
#include "providers/stream.hpp"

namespace tenon::agent {

using providers::Fault;

void price(AssistantMessage& reply, const providers::Model& model) {
  reply.asked_of = model.name();
  reply.time = storage::now();
  Usage& usage = reply.usage;
  if (model.quirks.reports_cost && usage.cost > 0) return;

  providers::Model answered{.provider = model.provider, .id = reply.model, .cache = model.cache};
  if (is_another_model(model.id, reply.model)) providers::describe_from_catalogue(answered);
  const std::optional<double> cost = providers::cost(answered.prices ? answered : model, usage);
  usage.cost = cost.value_or(0);
  usage.unpriced = !cost || (usage.input == 0 && model.prices != providers::Prices{}) ? 1 : 0;
}

net::Task<AssistantMessage> Replies::next() {
  const providers::OnDelta on_delta = [&](providers::Channel channel, std::string_view text) {
    session_.extend_reply(channel == providers::Channel::reasoning, text);
  };
  failures_ = 0;
  repaired_.clear();
  for (;;) {
    Throttle::Pass pass;
    if (const auto throttle = session::root_of(session_).throttle; throttle && !choice_.is_on_fallback())
      pass = co_await Throttle::admit(throttle, session_.prompts.stop_token());
    co_await choice_.update();
    const providers::Model& model = choice_.model();
    briefing_.catch_up(model);
    std::optional<providers::ProviderError> failure;
    AssistantMessage broken;
    try {
      AssistantMessage reply =
          co_await providers::stream_reply(http_, model, choice_.environment(), session_.request(model), on_delta,
                                           session_.prompts.stop_token(), &broken.usage);
      pass.succeeded();
      log(reply);
      co_return reply;
    } catch (const Error& error) {
      price(broken, model);
      if (broken.usage.input > 0) session_.bill_reply(broken);
      const auto* refusal = dynamic_cast<const providers::ProviderError*>(&error);
      if (refusal == nullptr) throw;
      failure = *refusal;
    }
    if (retries_ > 0 && !choice_.has_fallback() && pass.backs_off(*failure)) {
      session_.discard_reply();
      continue;
    }
    pass = {};
    co_await recover(*failure);
  }
}

net::Task<> Replies::recover(providers::ProviderError error) {
  const Fault fault = error.fault;
  const std::string crash = choice_.last_words();
  const std::string problem = crash.empty() ? providers::explain(error, choice_.model()) : crash;

  constexpr int too_large = 413;  // In bytes, which is mostly the doing of images.
  const bool has_media = (fault == Fault::bad_media || error.status == too_large) &&
                         session_.state().media_seq > session_.state().prefix.media_from;
  if ((has_media || fault == Fault::stale_reasoning) && repaired_.insert(fault).second) {
    briefing_.new_prefix(choice_.model(), has_media);
    co_return announce(fmt::format("{} refused {}, so the turn goes on without.", choice_.model().provider,
                                   has_media ? "an image or PDF" : "the model's earlier reasoning"));
  }

  if (fault == Fault::auth && choice_.renew_key() && repaired_.insert(fault).second) co_return session_.discard_reply();

  const std::string failed = providers::brief(error, choice_.model());
  const auto wait = providers::retry_delay(error, ++failures_, crash.empty() ? retries_ : 0);
  // The user's own mistakes are for the user to see, but a fallback's must not stand in the way of the others.
  const bool is_outage = fault == Fault::transient || fault == Fault::unreachable || fault == Fault::quota;
  const bool moves_on = choice_.is_on_fallback() || (is_outage && choice_.has_fallback());
  if (moves_on && (!wait || failures_ > 1) && co_await choice_.fail_over(error)) {
    failures_ = 0;
    co_return announce(fmt::format("{}. Going on with {}.", failed, choice_.model().name()));
  }
  if (wait) {
    announce(fmt::format("{}. Retrying in {:.1f} s ({} of {}).", failed, std::chrono::duration<double>(*wait).count(),
                         failures_, retries_));
    co_return co_await net::sleep(*wait, session_.prompts.stop_token());
  }

  if (fault == Fault::overflow) {
    session_.discard_reply();
    throw Overflow(problem);
  }
  // The key, address or proxy may be what is wrong, so the next prompt may bring others.
  if (fault != Fault::transient) session_.origin.reset();
  throw Error(problem);
}

void Replies::log(AssistantMessage& reply) {
  const providers::Model& model = choice_.model();
  const session::State& state = session_.state();
  price(reply, model);

  const std::array remarks{remark_on_model(state, reply, model), remark_on_cache(state, reply, model),
                           remark_on_text_call(state, reply, model), remark_on_images(state, model),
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
