#include "daemon/agent/reply.hpp"

#include "daemon/log.hpp"
#include "providers/retry.hpp"
#include "providers/stream.hpp"

namespace tenon::agent {

using providers::Fault;

net::Task<AssistantMessage> get_reply(session::Session& session, Briefing& briefing, net::HttpClient& http) {
  const std::stop_token stop = session.prompts.stop_token();
  const providers::Model& model = briefing.model();
  const providers::OnDelta on_delta = [&](providers::Channel channel, std::string_view text) {
    session.extend_reply(channel == providers::Channel::reasoning, text);
  };
  std::set<Fault> repaired;

  for (int failures = 0;;) {
    std::chrono::milliseconds wait{};
    try {
      AssistantMessage reply =
          co_await providers::stream_reply(http, model, briefing.environment(), session.request(model), on_delta, stop);
      session.log_reply(reply);
      session.audience.tell(event::ContextUse{reply.usage.input + reply.usage.output, model.context},
                            session.state().last);
      co_return reply;
    } catch (const providers::ProviderError& error) {
      std::string problem = providers::explain(error, model);
      if ((error.fault == Fault::stale_reasoning || error.fault == Fault::bad_media) &&
          repaired.insert(error.fault).second) {
        briefing.new_prefix(error.fault == Fault::bad_media);
        problem += error.fault == Fault::bad_media ? " Going on without attachments." : " Going on without it.";
      } else if (const auto delay = providers::retry_delay(error, ++failures, briefing.config().retries)) {
        wait = *delay;
        problem += fmt::format(" Retrying in {:.1f} s ({} of {}).", std::chrono::duration<double>(wait).count(),
                               failures, briefing.config().retries);
      } else {
        // The key, address or proxy may be what is wrong, so the next prompt may bring others.
        if (error.fault != Fault::transient && error.fault != Fault::overflow) session.origin.reset();
        throw Error(problem);
      }
      session.discard_reply();
      session.audience.tell(event::Notice{problem});
      log::warn("session {}: {}", session.id(), problem);
    }
    co_await net::sleep(wait, stop);
  }
}

}  // namespace tenon::agent
