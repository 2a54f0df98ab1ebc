#include "daemon/agent/loop.hpp"

#include <fmt/format.h>

#include "daemon/agent/calls.hpp"
#include "daemon/agent/opening.hpp"
#include "daemon/agent/output_schema.hpp"
#include "daemon/agent/reply.hpp"
#include "daemon/agent/waiting.hpp"
#include "daemon/extensions/plans.hpp"
#include "daemon/session/manners.hpp"
#include "daemon/team/lead.hpp"
#include "daemon/undo/checkpoints.hpp"

namespace tenon::agent {
namespace {

using net::Task;

constexpr int max_bad_replies = 3;  // In a row. A model that cannot fit its call or the schema would try for ever.

class Loop {
 public:
  explicit Loop(Turn& turn)
      : turn_(turn),
        session_(turn.session),
        services_(turn.services),
        replies_(turn.session, turn.choice, turn.briefing, turn.services.http, turn.config.retries) {}

  Task<TurnEnd> run() {
    if (auto end = co_await start()) co_return *end;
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
        if (!co_await turn_.hooks.objects_to_end(reply)) co_return *end;
      }
      if (auto why = co_await turn_.brakes.check(outcomes)) co_return TurnEnd{Stop::limit, std::move(why)};
      if (session_.family.parent && step == turn_.briefing.agent().max_turns)
        co_return TurnEnd{Stop::limit, fmt::format("it has used the {} turns that its agent may take", step)};
    }
  }

 private:
  // What comes before the first request. Gives the turn's end if none is needed.
  Task<std::optional<TurnEnd>> start() {
    co_await turn_.choice.update();
    services_.checkpoints.open_turn(session_, turn_.config);
    if (auto why = co_await turn_.brakes.resume()) co_return TurnEnd{Stop::limit, std::move(why)};
    if (const std::vector<ToolCall> open = open_calls(); !open.empty()) co_await act_on(open);
    if (const auto& saved = turn_.saved; saved && saved->prepare)
      co_await saved->prepare({session_, "", turn_.call_rules()});
    const Seq before = session_.state().last;
    std::optional<TurnEnd> end = co_await team::lead(session_, turn_.prompt, turn_.call_rules());
    turn_.has_called |= session_.state().last != before;  // Sub-agents have, or a worktree came back.
    turn_.hooks.heed_halt();
    co_return end;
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

  Task<> take_steers() {
    while (std::optional<session::Prompt> steer = session_.prompts.take_steer()) {
      if (answer_if_repeated(session_, *steer)) continue;
      try {
        co_await accept_steer(turn_, *steer);
        turn_.brakes.count_steer();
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
    co_await turn_.choice.update();
    if (compacts_ahead_ && turn_.compactor.is_due()) co_await make_room_ahead();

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
    turn_.briefing.catch_up(turn_.choice.model());
    if (!co_await turn_.compactor.compact("", overflowed, turn_.call_rules())) co_return false;
    turn_.brakes.count_compaction();
    turn_.ask_for_schema();
    co_return true;
  }

  // New sessions start with the last such one.
  bool is_users_model() const {
    return session::manners_of(session_).sets_next_model && turn_.briefing.agent().model.empty() &&
           (!turn_.saved || turn_.saved->model.empty());
  }

  Task<std::vector<Outcome>> act_on(const std::vector<ToolCall>& calls) {
    const std::string mode = session_.state().setting("mode");
    turn_.briefing.narrow();
    turn_.has_called = true;
    Acted acted = co_await run_calls(session_, calls, turn_.call_rules());
    if (session_.state().setting("mode") != mode) turn_.tell_options();  // A plan was approved.
    for (const fs::path& folder : turn_.briefing.unvisited(acted.folders)) {
      const Instructions more = co_await net::offload([&] { return instructions_in(folder, session_.cwd()); });
      turn_.briefing.add_instructions(folder, more, turn_.choice.model());
    }
    turn_.hooks.heed_halt();
    co_return std::move(acted.outcomes);
  }

  // Nothing if the turn goes on after this reply without calls: the user has more to say, or it must try again.
  Task<std::optional<TurnEnd>> end_with(const AssistantMessage& reply) {
    if (co_await await_reports(session_) || session_.prompts.has_steer()) co_return std::nullopt;
    if (!turn_.prompt.unattended && session_.state().first_edit_seq > session_.state().turn_seq) {
      session_.notify(turn_.briefing.has_project_instructions()
                          ? "/init can update AGENTS.md with what this session has learned."
                          : "/init can write an AGENTS.md, for later sessions in this project.");
    }
    const json::value& schema = turn_.prompt.output_schema;
    if (reply.stop != Stop::end || schema.is_null()) co_return TurnEnd{reply.stop};
    try {
      std::string output = co_await net::offload([&] { return fitting_json(reply.text, schema); });
      co_return TurnEnd{.stop = Stop::end, .output = std::move(output)};
    } catch (const BadInput& misfit) {
      if (++bad_replies_ == max_bad_replies) throw Error(fmt::format("no reply fitted the schema: {}", misfit.what()));
      session_.append(Note{"schema", fmt::format("That does not fit: {}\nReply with the JSON alone.", misfit.what())});
    }
    co_return std::nullopt;
  }

  Turn& turn_;
  session::Session& session_;
  const Services& services_;
  Replies replies_;
  int bad_replies_ = 0;
  bool compacts_ahead_ = true;
};

}  // namespace

Task<TurnEnd> run_steps(Turn& turn) {
  Loop loop(turn);
  co_return co_await loop.run();
}

}  // namespace tenon::agent
