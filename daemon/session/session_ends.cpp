// How a session's work ends, whether it is done, refused, stopped or cut short by a crash. No call stays open.
#include "daemon/log.hpp"
#include "daemon/session/session.hpp"
#include "daemon/session/transcript.hpp"
#include "protocol/types/error.hpp"
#include "tools/shell/runner.hpp"

namespace tenon::session {

TurnEnd Session::end_turn(TurnEnd end) {
  end = std::get<TurnEnd>(secrets.hidden(Entry(std::move(end))));
  end.usage = state_.turn_usage;
  try {
    if (end.stop == Stop::error) {
      close_turn(end, ToolResult::interrupted("The turn failed before this call's result was saved. It may have had "
                                              "effects: check before you repeat it."));
    } else {
      close_turn(end, ToolResult::interrupted("Never started: the turn was stopped before this call."));
    }
  } catch (const Error& failure) {
    end.stop = Stop::error;
    end.error = failure.what();
    state_.last_end = end;
  }
  audience.tell(event::State{event::Activity::idle, end}, state_.in_turn ? 0 : state_.last);
  prompts.end_turn(end);
  changed();
  return end;
}

void Session::close_turn(TurnEnd& end, const ToolResult& for_open_calls) {
  release_held_reply();
  if (AssistantMessage partial = draft_.message(); !partial.id.empty() || partial.usage.input > 0) {
    partial.id = next_reply_id();
    partial.stop = end.stop == Stop::cancelled ? Stop::cancelled : Stop::error;
    append(partial);
  }
  while (!state_.open_calls.empty()) {
    ToolResult result = for_open_calls;
    result.call = state_.open_calls.front();
    append(result);
  }
  take_news();
  end.usage = state_.turn_usage;
  append(end);
}

void Session::mend() {
  if (!state_.in_turn) return;
  TurnEnd end{Stop::error, std::string(cut_short)};
  close_turn(end, ToolResult::interrupted("tenon stopped before this call's result was saved. It may have had effects: "
                                          "check before you repeat it."));
}

void Session::recover() {
  if (!state_.in_turn) return;
  try {
    draft_.recover();
    if (state_.open_calls.empty()) draft_.begin(next_reply_id());
    mend();
  } catch (const Error& error) {  // It can still be read. The next prompt tries again.
    log::warn("session {}: {}", id(), error.what());
  }
}

void Session::refuse(Prompt prompt, const std::exception& error) {
  const bool was_queued = prompt.stored;
  if (prompts.refuse(std::move(prompt), error))
    conclude({Stop::error, std::string("A queued message is held: ") + error.what()});
  if (was_queued) audience.tell(event::State{event::Activity::idle});  // For those who saw it leave the queue.
}

void Session::begin_chore(const Prompt& prompt) {
  prompts.forget(prompt);
  prompt.sender.accepted(prompt.message.id);
  prompts.follow(prompt.sender);
  has_chore_ = true;
  audience.tell(state_event());
  changed();
}

void Session::end_chore(const TurnEnd& end) {
  has_chore_ = false;
  output_ = {};
  held_output_.clear();
  audience.tell(event::State{event::Activity::idle, end});
  prompts.end_turn(end);
  conclude(end);
}

// For an end that is in no log.
void Session::conclude(const TurnEnd& end) {
  last_line_ = end.error ? secrets.hidden(last_line_of(end)) : last_line_;
  try {
    save(row_after(end));
  } catch (const Error& error) {
    log::warn("session {}: {}", id(), error.what());
  }
}

void Session::stop_work(std::function<void()> done) {
  prompts.cancel_all();
  for (std::stop_source& errand : family.errands) errand.request_stop();
  prompts.when_idle([this, done = std::move(done)] {
    for (const tools::Job& job : runner_->jobs()) runner_->stop_job(job.id);
    done();
  });
}

}  // namespace tenon::session
