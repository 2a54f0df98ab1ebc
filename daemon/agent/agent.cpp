#include "daemon/agent/agent.hpp"

#include "daemon/agent/switching.hpp"
#include "daemon/log.hpp"
#include "daemon/session/branches.hpp"

namespace tenon::agent {

using session::Session;

void Agent::submit(const std::shared_ptr<Session>& session, session::Prompt prompt) {
  if (answer_if_repeated(*session, prompt)) return;
  prompt.message = std::get<UserMessage>(session->secrets.hidden(Entry(std::move(prompt.message))));
  session->prompts.add(std::move(prompt));
  wake(session);
}

void Agent::wake(const std::shared_ptr<Session>& session) {
  session->family.stir();
  if (session->prompts.claim()) net::spawn(work(session));
}

void Agent::resume(const std::shared_ptr<Session>& session, session::Prompt prompt) {
  session->prompts.resume(prompt);
  if (session->prompts.claim()) net::spawn(work(session, std::move(prompt)));
}

net::Task<> Agent::switch_branch(std::shared_ptr<Session> session, int id, bool restore_files) {
  session::find_branch(*session, std::to_string(id));
  if (!session->prompts.claim()) throw Error("a turn is running: wait for its end, or interrupt it");
  std::exception_ptr failure;
  try {
    session->mend();
    const session::State::Fork fork = session->state().branches.at(id);
    if (id != session->state().branch)
      co_await take_branch(*session, {id, fork.tip}, restore_files, services_.checkpoints);
    if (fork.deleted) session::label_branch(*session, id, std::nullopt, false);
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  net::spawn(work(session));
  if (failure) std::rethrow_exception(failure);
}

net::Task<> Agent::work(std::shared_ptr<Session> session, std::optional<session::Prompt> resumed) {
  if (resumed) co_await resume_turn(*session, std::move(*resumed), services_);
  while (std::optional<session::Prompt> prompt = session->prompts.next()) {
    co_await take_turn(session, std::move(*prompt), services_);
  }
  session.reset();
  sessions_.sweep();
}

void Agent::warm_up(const Session& session, const std::shared_ptr<const session::Origin>& offered) {
  std::string model = session.state().setting("model");
  if (model.empty() || session.prompts.busy() || !warming_.insert(model).second) return;
  net::spawn(connect(std::move(model), session.cwd(), session.state().setting("profile"),
                     session.origin ? session.origin : offered));
}

net::Task<> Agent::connect(std::string model, fs::path cwd, std::string profile,
                           std::shared_ptr<const session::Origin> origin) {
  try {
    const config::Config config = config::load(services_.home, cwd, profile);
    const models::Caller caller{.environment = origin->environment, .config = config, .project = cwd};
    const models::Ready ready = co_await services_.models.resolve(model, caller);
    co_await services_.http.connect_ahead(ready.model.base_url, origin->environment);
  } catch (const std::exception& error) {
    log::info("cannot connect ahead to {}: {}", model, error.what());
  }
  warming_.erase(model);
}

}  // namespace tenon::agent
