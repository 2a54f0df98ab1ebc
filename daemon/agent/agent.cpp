#include "daemon/agent/agent.hpp"

#include "daemon/agent/loop.hpp"
#include "daemon/agent/opening.hpp"
#include "daemon/agent/switching.hpp"
#include "daemon/agent/waiting.hpp"
#include "daemon/log.hpp"
#include "daemon/session/branches.hpp"
#include "daemon/undo/checkpoints.hpp"
#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"

namespace tenon::agent {
namespace {

using net::Task;
using session::Prompt, session::Session;

Task<TurnEnd> caught(Task<TurnEnd> work) {
  try {
    co_return co_await std::move(work);
  } catch (const Cancelled&) {
    co_return TurnEnd{Stop::cancelled};
  } catch (const std::exception& error) {
    co_return TurnEnd{Stop::error, to_utf8(error.what())};
  }
}

// Logs the end that `work` gives or throws. `turn` stays empty if that fails before it has one.
Task<> finish(Session& session, const std::optional<Turn>& turn, Task<TurnEnd> work, const Services& services) {
  session.audience.tell(event::State{event::Activity::running});
  TurnEnd end = co_await caught(std::move(work));
  if (turn && turn->has_called && !session.audience.empty()) co_await turn->reread_extensions();
  if (end.stop != Stop::end) co_await call_off_errands(session);
  session.family.paused = false;
  services.checkpoints.close_turn(session);
  end = session.end_turn(std::move(end));
  const bool failed = end.stop == Stop::error;  // Why a turn was paused may quote the user's files.
  log::write(failed, fmt::format("session {}: a turn with {} ended: {}", session.id(), session.state().prefix.model,
                                 failed ? end.error.value_or("") : name_of(end.stop)));
  if (turn) turn->settle();
}

Task<TurnEnd> do_chore(const Command& command, Invocation invocation) {
  co_await command.chore(std::move(invocation));
  co_return TurnEnd{};
}

Task<TurnEnd> only_compact(Turn& turn) {
  turn.briefing.catch_up(turn.choice.model());
  if (!co_await turn.compactor.compact(turn.prompt.compacts.value_or(""), false, turn.call_rules()))
    turn.session.notify("There is nothing to compact.");
  co_return TurnEnd{};
}

// Takes a prompt from its acceptance or refusal to the end of its turn. Never throws.
Task<> take_turn(std::shared_ptr<Session> held, Prompt prompt, const Services& services) {
  Session& session = *held;
  const std::stop_callback withdraw(session.prompts.stop_token(), [&] { session.audience.withdraw_all(); });
  std::optional<Turn> turn;
  try {
    if (answer_if_repeated(session, prompt)) co_return;
    session.mend();
    const auto [command, argument, name] = command_in(prompt.message);
    if (command != nullptr && command->chore) {
      session.begin_chore(prompt);
      co_return session.end_chore(
          co_await caught(do_chore(*command, {held, argument, prompt.origin, prompt.unattended})));
    }
    if (command != nullptr && command->rewrite) command->rewrite(prompt, argument);
    Surroundings surroundings = co_await look_around(session, prompt, services);
    co_await open_turn(turn.emplace(session, prompt, std::move(surroundings), services));
    if (prompt.compacts) session.begin_chore(prompt);
  } catch (const std::exception& error) {
    if (turn) turn->settle();
    co_return session.refuse(std::move(prompt), error);
  }
  if (prompt.compacts) co_return session.end_chore(co_await caught(only_compact(*turn)));
  co_await finish(session, turn, run_steps(*turn), services);
}

Task<TurnEnd> go_on(std::optional<Turn>& turn, Session& session, Prompt& prompt, const Services& services) {
  Surroundings surroundings = co_await look_around(session, prompt, services);
  co_return co_await run_steps(turn.emplace(session, prompt, std::move(surroundings), services));
}

// Goes on with a turn that another daemon has handed over. Never throws.
Task<> resume_turn(Session& session, Prompt prompt, const Services& services) {
  const std::stop_callback withdraw(session.prompts.stop_token(), [&] { session.audience.withdraw_all(); });
  std::optional<Turn> turn;
  co_await finish(session, turn, go_on(turn, session, prompt, services), services);
}

}  // namespace

void Agent::submit(const std::shared_ptr<Session>& session, Prompt prompt) {
  if (answer_if_repeated(*session, prompt)) return;
  prompt.message = std::get<UserMessage>(session->secrets.hidden(Entry(std::move(prompt.message))));
  session->prompts.add(std::move(prompt));
  wake(session);
}

void Agent::wake(const std::shared_ptr<Session>& session) {
  session->family.stir();
  if (session->prompts.claim()) net::spawn(work(session));
}

void Agent::resume(const std::shared_ptr<Session>& session, Prompt prompt) {
  session->prompts.resume(prompt);
  if (session->prompts.claim()) net::spawn(work(session, std::move(prompt)));
}

Task<> Agent::switch_branch(std::shared_ptr<Session> session, int id, bool restore_files) {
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

Task<> Agent::work(std::shared_ptr<Session> session, std::optional<Prompt> resumed) {
  if (resumed) co_await resume_turn(*session, std::move(*resumed), services_);
  while (std::optional<Prompt> prompt = session->prompts.next()) {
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

Task<> Agent::connect(std::string model, fs::path cwd, std::string profile,
                      std::shared_ptr<const session::Origin> origin) {
  try {
    const config::Config config = co_await net::offload([&] { return config::load(services_.home, cwd, profile); });
    const models::Caller caller{.environment = origin->environment, .config = config, .project = cwd};
    const models::Ready ready = co_await services_.models.resolve(model, caller);
    co_await services_.http.connect_ahead(ready.model.base_url, origin->environment);
  } catch (const std::exception& error) {
    log::info("cannot connect ahead to {}: {}", model, error.what());
  }
  warming_.erase(model);
}

}  // namespace tenon::agent
