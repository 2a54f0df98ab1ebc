#include "daemon/agent/opening.hpp"

#include <fmt/format.h>

#include "daemon/agent/loans.hpp"
#include "daemon/agent/output_schema.hpp"
#include "daemon/agent/switching.hpp"
#include "daemon/agent/trust.hpp"
#include "daemon/chat_page/first_phase.hpp"
#include "daemon/context/client_context.hpp"
#include "daemon/session/branches.hpp"
#include "daemon/session/manners.hpp"
#include "daemon/session/options.hpp"
#include "protocol/types/text.hpp"
#include "tools/images/media.hpp"

namespace tenon::agent {
namespace {

using net::Task;
using session::Prompt;

// Blocks.
Surroundings get_ready(Prompt& prompt, const Home& home, const fs::path& cwd, const std::string& profile,
                       const Environment& environment) {
  tools::admit_media_in(prompt.message.content);
  if (!prompt.output_schema.is_null()) check_schema(prompt.output_schema);
  if (std::error_code error; !fs::is_directory(cwd, error)) {
    throw Error(fmt::format(
        "this session's folder, {}, no longer exists. If it was renamed, run `tenon move` in its new place.",
        cwd.native()));
  }
  Surroundings found{config::load(home, cwd, profile, environment), instructions_for(home, cwd)};
  found.catalogue = extensions::Catalogue::of(home, environment, cwd, found.config);
  return found;
}

enum class About : char { model, the_rest };

void take_settings(const Turn& turn, const Prompt& prompt, About wanted) {
  session::Session& session = turn.session;
  for (const Setting& setting : prompt.settings) {
    const About about = setting.name == "model" || setting.name == "effort" ? About::model : About::the_rest;
    if (about != wanted || session.state().setting(setting.name) == setting.value) continue;
    session.append(setting);
    session.audience.tell(
        session::options_of(session.state(), turn.services.models, turn.config, prompt.origin->environment));
  }
}

// One that is sent in place of an earlier one, and has no words of its own, has that one's.
UserMessage message_of(const Turn& turn) {
  UserMessage message = turn.prompt.message;
  if (const auto& replaced = turn.prompt.replaces; replaced && message.content.empty())
    message.content = std::get<UserMessage>(session::find_prompt(turn.session, *replaced).entry).content;
  return message;
}

Task<> branch_off(const Turn& turn, const std::string& replaced) {
  session::Session& session = turn.session;
  const session::Placed old = session::find_prompt(session, replaced);
  const int left = session.state().branch;
  const Branch branch{session.state().branches.rbegin()->first + 1, session::point_before(session, old.seq)};
  co_await take_branch(session, branch, turn.prompt.restore_files, turn.services.checkpoints);
  session.notify(fmt::format("This is branch {}. `/switch {}` goes back.", branch.id, left));
}

Task<> borrow_model(Turn& turn, const SavedPrompt& saved) {
  session::Session& session = turn.session;
  lend(session, {"model", extensions::model_for(saved.model, session.state().setting("model"))});
  if (!saved.effort.empty()) lend(session, {"effort", saved.effort});
  if (!session.state().setting("loans").empty()) turn.tell_options();
  co_await turn.choice.update();
}

}  // namespace

bool answer_if_repeated(session::Session& session, const Prompt& prompt) {
  const auto& known = session.state().prompts;
  const auto first = prompt.message.idempotency_key ? known.find(*prompt.message.idempotency_key) : known.end();
  if (first == known.end()) return false;
  session.prompts.forget(prompt);
  prompt.sender.accepted(first->second);
  return true;
}

Task<Surroundings> look_around(session::Session& session, Prompt& prompt, const Services& services) {
  const session::Manners manners = session::manners_of(session);
  const std::string profile = session::profile_for(session.state(), prompt.settings);
  if (!manners.keeps_origin) session.origin = prompt.origin;
  const auto origin = session.origin ? session.origin : prompt.origin;
  Surroundings surroundings = co_await net::offload(
      [&] { return get_ready(prompt, services.home, session.cwd(), profile, origin->environment); });
  const bool may_ask = manners.asks_for_trust && !prompt.unattended && !session.state().in_turn;
  if (!surroundings.config.awaits_trust || !may_ask) co_return surroundings;

  auto defaults = co_await offer_trust(session, services.home, origin->environment, surroundings.config);
  surroundings.catalogue = extensions::Catalogue::of(surroundings.config, origin->environment);
  for (const Setting& setting : prompt.settings) defaults.erase(setting.name);
  for (Setting& setting :
       session::checked_settings(defaults, services.models, surroundings.config, prompt.origin->environment)) {
    prompt.settings.push_back(std::move(setting));
  }
  co_return surroundings;
}

Task<> open_turn(Turn& turn) {
  session::Session& session = turn.session;
  const Prompt& prompt = turn.prompt;
  for (const std::string& warning : turn.config.warnings) session.notify(warning);
  end_loans(session);
  if (std::ranges::count(prompt.settings, "agent", &Setting::name) == 0) turn.briefing.agent();  // It may be gone.
  take_settings(turn, prompt, About::model);
  co_await turn.choice.update();
  if (session.prompts.stop_token().stop_requested()) throw Cancelled();
  co_await turn.hooks.start_session();
  if (prompt.compacts) co_return;

  UserMessage message = message_of(turn);
  co_await turn.hooks.admit(message);
  if (prompt.replaces) co_await branch_off(turn, *prompt.replaces);
  if (!session.family.parent) turn.saved = saved_prompt_in(message, turn.situation());
  if (turn.saved) co_await borrow_model(turn, *turn.saved);
  take_settings(turn, prompt, About::the_rest);  // Last, so that a prompt which is refused leaves no wider mode behind.

  const providers::Model& model = turn.choice.model();
  turn.briefing.open_turn(model);
  turn.ask_for_schema();
  co_await turn.services.context.add_to(session, message, turn.call_rules());
  if (turn.saved) co_await expand(*turn.saved, {session, command_in(message).argument, turn.call_rules()}, message);
  if (model.courier) co_await chat_page::show_map(session, model, text_of(message.content), turn.call_rules());
  turn.hooks.brief();
  session.accept(prompt, message);
}

Task<> accept_steer(Turn& turn, const Prompt& steer) {
  UserMessage message = steer.message;
  co_await net::offload([&] { tools::admit_media_in(message.content); });
  co_await turn.hooks.admit(message);
  for (const About about : {About::model, About::the_rest}) take_settings(turn, steer, about);
  co_await turn.services.context.add_to(turn.session, message, turn.call_rules());
  turn.hooks.brief();
  turn.session.accept(steer, message);
}

}  // namespace tenon::agent
