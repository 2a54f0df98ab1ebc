#include "daemon/agent/turn.hpp"

#include "daemon/agent/loans.hpp"
#include "daemon/agent/shelves.hpp"
#include "daemon/log.hpp"
#include "daemon/session/options.hpp"

namespace tenon::agent {

Turn::Turn(session::Session& session, const session::Prompt& prompt, Surroundings surroundings,
           const Services& services)
    : session(session),
      prompt(prompt),
      services(services),
      config(std::move(surroundings.config)),
      hooks(session, config, services.stays, services.checkpoints),
      choice(session, prompt, {services.models, services.cool_downs, config}),
      briefing(session, std::move(surroundings.instructions), std::move(surroundings.catalogue),
               shelf_line(session, config)),
      compactor(session, choice, services, config),
      brakes(session, config, prompt.unattended) {}

CallRules Turn::call_rules() {
  // A result may fill a tenth of the window, at about four bytes a token.
  const std::size_t output_limit = std::clamp<std::int64_t>(choice.model().context * 4 / 10, 2'000, 50'000);
  return {.home = services.home,
          .config = config,
          .checkpoints = services.checkpoints,
          .unattended = prompt.unattended,
          .output_limit = output_limit,
          .catalogue = &briefing.catalogue(),
          .agent = &briefing.agent(),
          .hooks = &hooks};
}

Situation Turn::situation() const {
  return {session, config, (session.origin ? session.origin : prompt.origin)->environment};
}

void Turn::tell_options() const {
  session.audience.tell(session::options_of(session.state(), services.models, config, prompt.origin->environment));
}

void Turn::ask_for_schema() const {
  if (prompt.output_schema.is_null()) return;
  session.append(
      Note{"schema", "End this turn, and no later one, with a reply that is nothing but JSON fitting this schema: " +
                         serialize(prompt.output_schema)});
}

net::Task<> Turn::reread_extensions() const try {
  const auto origin = session.origin ? session.origin : prompt.origin;
  co_await net::offload(
      [&] { return extensions::Catalogue::of(services.home, origin->environment, session.cwd(), config); });
} catch (const std::exception& error) {
  log::warn("session {}: {}", session.id(), error.what());
}

void Turn::settle() const try {
  const bool had_loans = end_loans(session);
  if (!session.audience.empty() && (announce_commands(situation()) || had_loans)) tell_options();
} catch (const Error& error) {
  log::warn("session {}: {}", session.id(), error.what());
}

}  // namespace tenon::agent
