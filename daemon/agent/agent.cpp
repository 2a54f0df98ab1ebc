#include "daemon/agent/agent.hpp"

#include "daemon/log.hpp"

namespace tenon::agent {
namespace {

using session::Session;

bool answer_if_repeated(const Session& session, const session::Prompt& prompt) {
  const auto& known = session.state().prompts;
  const auto first = prompt.message.idempotency_key ? known.find(*prompt.message.idempotency_key) : known.end();
  if (first != known.end()) prompt.accepted(first->second);
  return first != known.end();
}

}  // namespace

void Agent::submit(const std::shared_ptr<Session>& session, session::Prompt prompt) {
  if (answer_if_repeated(*session, prompt)) return;
  if (session->prompts.add(std::move(prompt))) net::spawn(work(session));
}

net::Task<> Agent::work(std::shared_ptr<Session> session) {
  while (std::optional<session::Prompt> prompt = session->prompts.next()) {
    if (!answer_if_repeated(*session, *prompt)) co_await take_turn(*session, std::move(*prompt), services_);
  }
  session.reset();
  sessions_.sweep();
}

void Agent::warm_up(const Session& session, const std::shared_ptr<const session::Origin>& offered) {
  std::string model = session.state().setting("model");
  if (model.empty() || session.prompts.busy() || !warming_.insert(model).second) return;
  net::spawn(connect(std::move(model), session.cwd(), session.origin ? session.origin : offered));
}

net::Task<> Agent::connect(std::string model, fs::path cwd, std::shared_ptr<const session::Origin> origin) {
  try {
    const config::Config config = config::load(services_.home, cwd);
    const models::Caller caller{.environment = origin->environment, .config = config, .project = cwd};
    const models::Ready ready = co_await services_.models.resolve(model, caller);
    co_await services_.http.connect_ahead(ready.model.base_url, origin->environment);
  } catch (const std::exception& error) {
    log::info("cannot connect ahead to {}: {}", model, error.what());
  }
  warming_.erase(model);
}

}  // namespace tenon::agent
