#include "daemon/agent/trust.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/agent/consult.hpp"
#include "daemon/config/saving.hpp"
#include "daemon/lsp/consent.hpp"
#include "daemon/session/options.hpp"

namespace tenon::agent {

net::Task<std::map<std::string, std::string>> offer_trust(session::Session& session, const Home& home,
                                                          const Environment& environment, config::Config& config) {
  const config::Guarded guarded = config::guarded_in(*config.sources);
  event::Confirmation question{
      "Trust this project's settings",
      fmt::format("This project has settings that can run programs, widen permissions or send your prompts "
                  "elsewhere:\n  {}",
                  fmt::join(guarded.lines, "\n  ")),
      "",
      {{std::string(event::Answer::allow), "Trust them until they change", event::OfferKind::allow_always},
       {std::string(event::Answer::reject), "Go on without them", event::OfferKind::reject_always}}};
  const std::string choice = (co_await consult(session, std::move(question))).choice;
  const bool trusts = choice == event::Answer::allow;
  if (!trusts && choice != event::Answer::reject) co_return std::map<std::string, std::string>();

  const fs::path project = session.cwd();
  config = co_await net::offload([&] {
    config::save_trust(home, project, guarded.digest, trusts ? config::Trust::trusted : config::Trust::declined);
    if (trusts && lsp::consent_in(config) == lsp::Consent::open) lsp::save_consent(home, project, true);
    return config::load(home, project, config.profile.value_or(""), environment);
  });
  co_return session::newer_defaults(session.state(), config);
}

}  // namespace tenon::agent
