// The loop: take steering input, stream a reply, run its calls, repeat.
#include "daemon/agent/turn.hpp"

#include "daemon/agent/brakes.hpp"
#include "daemon/agent/calls.hpp"
#include "daemon/agent/commands.hpp"
#include "daemon/agent/compaction.hpp"
#include "daemon/agent/loans.hpp"
#include "daemon/agent/output_schema.hpp"
#include "daemon/agent/reply.hpp"
#include "daemon/agent/shelves.hpp"
#include "daemon/agent/switching.hpp"
#include "daemon/agent/trust.hpp"
#include "daemon/agent/waiting.hpp"
#include "daemon/chat_page/first_phase.hpp"
#include "daemon/context/client_context.hpp"
#include "daemon/extensions/plans.hpp"
#include "daemon/hooks/turn_hooks.hpp"
#include "daemon/log.hpp"
#include "daemon/session/branches.hpp"
#include "daemon/session/options.hpp"
#include "daemon/team/lead.hpp"
#include "daemon/undo/checkpoints.hpp"
#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/media.hpp"

namespace tenon::agent {
namespace {

using net::Task;
using session::Prompt;

constexpr int max_bad_replies = 3;  // In a row. A model that cannot fit its call or the schema would try for ever.

// What a turn reads from disk before it starts.
struct Surroundings {
  config::Config config;
  Instructions instructions;
  std::shared_ptr<const extensions::Catalogue> catalogue;
};

bool is_scheduled(const session::Session& session) { return !session.state().setting("schedule").empty(); }
bool is_gateways(const session::Session& session) { return !session.state().setting("gateway").empty(); }

// Both block.
void admit_media(UserMessage& message) {
  for (Content& part : message.content) {
    if (auto* media = std::get_if<Media>(&part)) *media = tools::admit_media(from_base64(media->data));
  }
}

Surroundings get_ready(Prompt& prompt, const Home& home, const fs::path& cwd, const std::string& profile,
                       const Environment& environment) {
  admit_media(prompt.message);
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

Task<Surroundings> look_around(session::Session& session, Prompt& prompt, const Services& services) {
  const std::string profile = session::profile_for(session.state(), prompt.settings);
  if (is_gateways(session)) session.origin = prompt.origin;  // Or its senders would get the shell of one who joined.
  const auto origin = session.origin ? session.origin : prompt.origin;
  Surroundings surroundings = co_await net::offload(
      [&] { return get_ready(prompt, services.home, session.cwd(), profile, origin->environment); });
  const bool may_ask =
      !prompt.unattended && !session.state().in_turn && !session.family.parent && !is_scheduled(session);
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

class Turn {
 public:
  Turn(session::Session& session, const Prompt& prompt, Surroundings surroundings, const Services& services)
      : session_(session),
        prompt_(prompt),
        services_(services),
        config_(std::move(surroundings.config)),
        hooks_(session, config_, services.stays, services.checkpoints),
        choice_(session, prompt, {services.models, services.cool_downs, config_}),
        briefing_(session, std::move(surroundings.instructions), std::move(surroundings.catalogue),
                  shelf_line(session, config_)),
        replies_(session, choice_, briefing_, services.http, config_.retries),
        compactor_(session, choice_, services, config_),
        brakes_(session, config_, prompt.unattended) {}

  // Ends with the message in the log, or throws why it is refused.
  Task<> begin() {
    for (const std::string& warning : config_.warnings) session_.notify(warning);
    end_loans(session_);
    if (std::ranges::count(prompt_.settings, "agent", &Setting::name) == 0) briefing_.agent();  // It may be gone.
    take_settings(prompt_, true);
    co_await choice_.update();
    if (session_.prompts.stop_token().stop_requested()) throw Cancelled();
    co_await hooks_.start_session();
    if (prompt_.compacts) co_return;
    UserMessage message = prompt_.message;
    if (prompt_.replaces && message.content.empty())
      message.content = std::get<UserMessage>(session::find_prompt(session_, *prompt_.replaces).entry).content;
    co_await hooks_.admit(message);
    if (prompt_.replaces) co_await branch_off(*prompt_.replaces);
    if (session_.state().setting("parent").empty()) saved_ = saved_prompt_in(message, situation());
    if (saved_) co_await borrow_model(*saved_);
    take_settings(prompt_, false);  // Last, so that a prompt which is refused leaves no wider mode behind.
    briefing_.open_turn(choice_.model());
    ask_for_schema();
    co_await services_.context.add_to(session_, message, call_rules());
    if (saved_) co_await expand(*saved_, {session_, command_in(message).argument, call_rules()}, message);
    if (choice_.model().courier)
      co_await chat_page::show_map(session_, choice_.model(), text_of(message.content), call_rules());
    hooks_.brief();
    session_.accept(prompt_, message);
  }

  Task<TurnEnd> run() {
    co_await choice_.update();
    services_.checkpoints.open_turn(session_, config_);
    if (auto why = co_await brakes_.resume()) co_return TurnEnd{Stop::limit, std::move(why)};
    if (const std::vector<ToolCall> open = open_calls(); !open.empty()) co_await act_on(open);
    if (saved_ && saved_->prepare) co_await saved_->prepare({session_, "", call_rules()});
    if (auto end = co_await team::lead(session_, prompt_, call_rules())) co_return *end;

    for (int step = 1;; ++step) {
      co_await take_steers();
      const AssistantMessage reply = co_await next_reply();
      if (step == 1 && is_users_model()) services_.models.remember(session_.state().setting("model"));
      if (reply.stop == Stop::refusal) co_return TurnEnd{reply.stop};

      std::vector<Outcome> outcomes;
      if (!reply.calls.empty()) {
        outcomes = co_await act_on(reply.calls);
        bad_replies_ = reply.stop == Stop::length ? bad_replies_ + 1 : 0;
        if (bad_replies_ == max_bad_replies) co_return TurnEnd{Stop::length};
      } else if (auto end = co_await end_with(reply)) {
        if (!co_await hooks_.objects_to_end(reply)) co_return *end;
      }
      if (auto why = co_await brakes_.check(outcomes)) co_return TurnEnd{Stop::limit, std::move(why)};
      if (step == briefing_.agent().max_turns && !session_.state().setting("parent").empty())
        co_return TurnEnd{Stop::limit, fmt::format("it has used the {} turns that its agent may take", step)};
    }
  }

  // After it has ended or was refused. It may have written a skill, a command or an agent.
  void settle() try {
    const bool had_loans = end_loans(session_);
    if (!session_.audience.empty())
      extensions::Catalogue::of(services_.home, situation().environment, session_.cwd(), config_);
    if (!session_.audience.empty() && (announce_commands(situation()) || had_loans)) tell_options();
  } catch (const Error& error) {
    log::warn("session {}: {}", session_.id(), error.what());
  }

  Task<TurnEnd> compact() {
    briefing_.catch_up(choice_.model());
    if (!co_await compactor_.compact(prompt_.compacts.value_or(""), false, call_rules()))
      session_.notify("There is nothing to compact.");
    co_return TurnEnd{};
  }

 private:
  Task<> branch_off(const std::string& replaced) {
    const session::Placed old = session::find_prompt(session_, replaced);
    const int left = session_.state().branch;
    const Branch branch{session_.state().branches.rbegin()->first + 1, session::point_before(session_, old.seq)};
    co_await take_branch(session_, branch, prompt_.restore_files, services_.checkpoints);
    session_.notify(fmt::format("This is branch {}. `/switch {}` goes back.", branch.id, left));
  }

  Situation situation() const {
    return {session_, config_, (session_.origin ? session_.origin : prompt_.origin)->environment};
  }

  void tell_options() {
    session_.audience.tell(
        session::options_of(session_.state(), services_.models, config_, prompt_.origin->environment));
  }

  Task<> borrow_model(const SavedPrompt& saved) {
    lend(session_, {"model", extensions::model_for(saved.model, session_.state().setting("model"))});
    if (!saved.effort.empty()) lend(session_, {"effort", saved.effort});
    if (!session_.state().setting("loans").empty()) tell_options();
    co_await choice_.update();
  }

  // New sessions start with the last such one.
  bool is_users_model() const {
    const session::Session& root = session::root_of(session_);
    if (is_scheduled(root) || is_gateways(root)) return false;
    return briefing_.agent().model.empty() && (!saved_ || saved_->model.empty());
  }

  void take_settings(const Prompt& prompt, bool of_model) {
    for (const Setting& setting : prompt.settings) {
      const bool is_of_model = setting.name == "model" || setting.name == "effort";
      if (is_of_model != of_model || session_.state().setting(setting.name) == setting.value) continue;
      session_.append(setting);
      session_.audience.tell(
          session::options_of(session_.state(), services_.models, config_, prompt.origin->environment));
    }
  }

  void ask_for_schema() {
    if (prompt_.output_schema.is_null()) return;
    session_.append(
        Note{"schema", "End this turn, and no later one, with a reply that is nothing but JSON fitting this schema: " +
                           serialize(prompt_.output_schema)});
  }

  Task<> take_steers() {
    while (std::optional<Prompt> steer = session_.prompts.take_steer()) {
      if (answer_if_repeated(session_, *steer)) continue;
      try {
        UserMessage message = steer->message;
        co_await net::offload([&] { admit_media(message); });
        co_await hooks_.admit(message);
        for (const bool of_model : {true, false}) take_settings(*steer, of_model);
        co_await services_.context.add_to(session_, message, call_rules());
        hooks_.brief();
        session_.accept(*steer, message);
        brakes_.count_steer();
      } catch (const std::exception& error) {
        session_.prompts.refuse(std::move(*steer), error);
      }
    }
  }

  Task<AssistantMessage> next_reply() {
    if (session_.family.paused) co_await wait_while_paused(session_);
    if (const auto work = services_.checkpoints.before_request(session_)) co_await net::offload(work);
    co_await extensions::keep_plan_in_step(session_, services_.home);
    session_.take_news();
    co_await services_.between_steps(session_);
    co_await choice_.update();
    if (compacts_ahead_ && compactor_.is_due()) co_await make_room_ahead();

    std::string problem;
    try {
      co_return co_await replies_.next();
    } catch (const Overflow& overflow) {
      problem = overflow.what();
    }
    if (!co_await make_room(true)) throw Error(problem);
    co_return co_await replies_.next();
  }

  Task<> make_room_ahead() {
    try {
      co_await make_room(false);
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {  // The request may still fit.
      compacts_ahead_ = false;
      session_.notify(error.what());
    }
  }

  Task<bool> make_room(bool overflowed) {
    briefing_.catch_up(choice_.model());
    if (!co_await compactor_.compact("", overflowed, call_rules())) co_return false;
    brakes_.count_compaction();
    ask_for_schema();
    co_return true;
  }

  CallRules call_rules() {
    // A result may fill a tenth of the window, at about four bytes a token.
    const std::size_t output_limit = std::clamp<std::int64_t>(choice_.model().context * 4 / 10, 2'000, 50'000);
    return {services_.home,     config_,      services_.checkpoints,
            prompt_.unattended, output_limit, &briefing_.catalogue(),
            &briefing_.agent(), &hooks_};
  }

  // Only a turn that was handed over has any before its first reply.
  std::vector<ToolCall> open_calls() const {
    const session::State& state = session_.state();
    std::vector<ToolCall> calls;
    if (state.open_calls.empty()) return calls;
    session_.store().read(session_.id(), {state.last_reply.seq, state.last_reply.seq},
                          [&](Seq /*seq*/, const Entry& entry) { calls = std::get<AssistantMessage>(entry).calls; });
    calls.erase(calls.begin(), calls.end() - std::ssize(state.open_calls));
    return calls;
  }

  Task<std::vector<Outcome>> act_on(const std::vector<ToolCall>& calls) {
    const std::string mode = session_.state().setting("mode");
    briefing_.narrow();
    Acted acted = co_await run_calls(session_, calls, call_rules());
    if (session_.state().setting("mode") != mode) tell_options();  // A plan was approved.
    for (const fs::path& folder : briefing_.unvisited(acted.folders)) {
      const Instructions more = co_await net::offload([&] { return instructions_in(folder, session_.cwd()); });
      briefing_.add_instructions(folder, more, choice_.model());
    }
    hooks_.heed_halt();
    co_return std::move(acted.outcomes);
  }

  // Nothing if the turn goes on after this reply without calls: the user has more to say, or it must try again.
  Task<std::optional<TurnEnd>> end_with(const AssistantMessage& reply) {
    if (co_await await_reports(session_) || session_.prompts.has_steer()) co_return std::nullopt;
    if (!prompt_.unattended && session_.state().first_edit_seq > session_.state().turn_seq) {
      session_.notify(briefing_.has_project_instructions()
                          ? "/init can update AGENTS.md with what this session has learned."
                          : "/init can write an AGENTS.md, for later sessions in this project.");
    }
    if (reply.stop != Stop::end || prompt_.output_schema.is_null()) co_return TurnEnd{reply.stop};
    try {
      std::string output = co_await net::offload([&] { return fitting_json(reply.text, prompt_.output_schema); });
      co_return TurnEnd{.stop = Stop::end, .output = std::move(output)};
    } catch (const BadInput& misfit) {
      if (++bad_replies_ == max_bad_replies) throw Error(fmt::format("no reply fitted the schema: {}", misfit.what()));
      session_.append(Note{"schema", fmt::format("That does not fit: {}\nReply with the JSON alone.", misfit.what())});
    }
    co_return std::nullopt;
  }

  session::Session& session_;
  const Prompt& prompt_;
  const Services& services_;
  config::Config config_;
  hooks::TurnHooks hooks_;
  Choice choice_;
  Briefing briefing_;
  Replies replies_;
  Compactor compactor_;
  Brakes brakes_;
  std::optional<SavedPrompt> saved_;
  int bad_replies_ = 0;
  bool compacts_ahead_ = true;
};

Task<TurnEnd> caught(Task<TurnEnd> work) {
  try {
    co_return co_await std::move(work);
  } catch (const Cancelled&) {
    co_return TurnEnd{Stop::cancelled};
  } catch (const std::exception& error) {
    co_return TurnEnd{Stop::error, to_utf8(error.what())};
  }
}

Task<> finish(session::Session& session, Task<TurnEnd> work, const Services& services) {
  session.audience.tell(event::State{event::Activity::running});
  TurnEnd end = co_await caught(std::move(work));
  if (end.stop != Stop::end) co_await call_off_errands(session);
  session.family.paused = false;
  services.checkpoints.close_turn(session);
  end = session.end_turn(std::move(end));
  const bool failed = end.stop == Stop::error;  // Why a turn was paused may quote the user's files.
  log::write(failed, fmt::format("session {}: a turn with {} ended: {}", session.id(), session.state().prefix.model,
                                 failed ? end.error.value_or("") : name_of(end.stop)));
}

Task<TurnEnd> do_chore(const Command& command, Invocation invocation) {
  co_await command.chore(std::move(invocation));
  co_return TurnEnd{};
}

Task<TurnEnd> go_on(std::optional<Turn>& turn, session::Session& session, Prompt& prompt, const Services& services) {
  Surroundings surroundings = co_await look_around(session, prompt, services);
  co_return co_await turn.emplace(session, prompt, std::move(surroundings), services).run();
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

Task<> take_turn(std::shared_ptr<session::Session> held, Prompt prompt, Services services) {
  session::Session& session = *held;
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
    co_await turn.emplace(session, prompt, std::move(surroundings), services).begin();
    if (prompt.compacts) session.begin_chore(prompt);
  } catch (const std::exception& error) {
    if (turn) turn->settle();
    co_return session.refuse(std::move(prompt), error);
  }
  if (prompt.compacts) co_return session.end_chore(co_await caught(turn->compact()));
  co_await finish(session, turn->run(), services);
  turn->settle();
}

Task<> resume_turn(session::Session& session, Prompt prompt, Services services) {
  const std::stop_callback withdraw(session.prompts.stop_token(), [&] { session.audience.withdraw_all(); });
  std::optional<Turn> turn;
  co_await finish(session, go_on(turn, session, prompt, services), services);
  if (turn) turn->settle();
}

}  // namespace tenon::agent
