#include "daemon/team/errand.hpp"

#include <list>

#include "daemon/agent/own_call.hpp"
#include "daemon/extensions/catalogue.hpp"
#include "daemon/hooks/turn_hooks.hpp"
#include "daemon/session/from_worker.hpp"
#include "daemon/session/sessions.hpp"
#include "protocol/net/awaited.hpp"
#include "protocol/net/loop.hpp"
#include "protocol/net/workers.hpp"
#include "protocol/types/text.hpp"

namespace tenon::team {

std::shared_ptr<Errand> Errand::start(session::Session& session, const agent::CallRules& rules, std::string card) {
  const auto end = [](Errand* errand) {
    net::post([errand] {
      delete errand;
      staff.sessions->sweep();
    });
  };
  return {new Errand(staff.sessions->get(session.id()), rules, std::move(card)), end};
}

Errand::Errand(SessionPtr of, const agent::CallRules& given, std::string card)
    : session(std::move(of)),
      origin(session->origin),
      config(given.config),
      catalogue(given.catalogue->shared_from_this()),
      rules{given.home, config, given.checkpoints, given.unattended, given.output_limit, catalogue.get(), given.agent},
      card(std::move(card)),
      hooks_(given.hooks != nullptr ? std::make_unique<hooks::TurnHooks>(*given.hooks, config) : nullptr),
      stop_(session->family.errands.emplace(session->family.errands.end())),
      interrupt_(session->prompts.stop_token(), [this] { stop_->request_stop(); }) {}

Errand::~Errand() {
  session->family.errands.erase(stop_);
  session->family.stir();
}

void Errand::check_stop() const {
  if (stop().stop_requested()) throw Cancelled();
}

void Errand::heed_halt() const {
  if (hooks_) hooks_->heed_halt();
}

void Errand::show(std::string line) const {
  if (card.empty()) return;
  net::post([session = session, card = card, line = std::move(line)] {
    session->show_output(card, summary(line, 200) + '\n');
  });
}

ToolResult Errand::call(session::Session& target, ToolCall call, const tools::Call& prepared) const {
  check_stop();
  agent::CallRules own = rules;
  own.hooks = session::on_loop([&] { return hooks_in(target); });
  return agent::run_own_call(target, own, std::move(call), prepared);
}

hooks::TurnHooks* Errand::hooks_in(session::Session& target) const {
  if (!hooks_ || &target == session.get()) return hooks_.get();
  std::unique_ptr<hooks::TurnHooks>& known = childrens_hooks_[target.id()];
  if (!known) known = std::make_unique<hooks::TurnHooks>(*hooks_, target);
  return known.get();
}

void side_by_side(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::list<net::Awaited<void>> jobs;
  for (std::size_t n = 0; n < count; ++n) jobs.emplace_back(net::run_on_worker, [&work, n] { work(n); });
  for (net::Awaited<void>& job : jobs) job.get();
}

}  // namespace tenon::team
