#include "daemon/agent/brakes.hpp"

#include <fmt/format.h>

#include "daemon/agent/consult.hpp"

namespace tenon::agent {
namespace {

constexpr int max_refills = 3;
constexpr int soon = 2;  // In steps.

}  // namespace

void Brakes::count_compaction() {
  refills_ = pace_.steps - compacted_at_ <= soon ? refills_ + 1 : 1;
  compacted_at_ = pace_.steps;
}

net::Task<std::optional<std::string>> Brakes::check(const std::vector<Outcome>& outcomes) {
  ++pace_.steps;
  const std::optional<Runaways::Finding> finding = runaways_.after(outcomes);
  std::optional<std::string> why = limit_reached();
  if (!why && finding && finding->pauses) why = finding->summary;
  if (!why && refills_ >= max_refills) {
    why = fmt::format(
        "The window has filled up again straight after each of {} compactions. The task may need a model with a larger "
        "one.",
        refills_);
  }
  if (!why) {
    if (finding)
      session_.inform(Note{"runaway", finding->summary + " Do something else, or stop and say what blocks you."});
    co_return std::nullopt;
  }
  co_return co_await pause(*why);
}

net::Task<std::optional<std::string>> Brakes::resume() {
  if (pace_.pause) co_return co_await pause(*pace_.pause);
  co_return std::nullopt;
}

net::Task<std::optional<std::string>> Brakes::pause(std::string why) {
  const bool is_limit = limit_reached().has_value();
  const bool has_spoken = !is_limit && session_.prompts.has_steer();
  pace_.pause = why;
  if (!has_spoken && (unattended_ || !co_await goes_on(why))) co_return why + " Send \"continue\" to go on.";
  pace_.pause.reset();
  if (is_limit) pace_ = {pace_.steps, pace_.steps, session_.state().turn_usage.cost};  // The turn gets as much again.
  runaways_.forgive();
  refills_ = 0;
  co_return std::nullopt;
}

std::optional<std::string> Brakes::limit_reached() const {
  const double spent = session_.state().turn_usage.cost;
  if (limits_.calls > 0 && pace_.steps - pace_.allowed_steps >= limits_.calls)
    return fmt::format("This turn has called the model {} times (limits.calls is {}).", pace_.steps, limits_.calls);
  if (limits_.cost > 0 && spent - pace_.allowed_cost >= limits_.cost)
    return fmt::format("This turn has cost ${:.2f} (limits.cost is {}).", spent, limits_.cost);
  return std::nullopt;
}

net::Task<bool> Brakes::goes_on(const std::string& why) {
  using enum event::OfferKind;
  const std::string tally = runaways_.tally();
  event::Confirmation question{"Continue", tally.empty() ? why : fmt::format("{}\nCalls so far: {}.", why, tally)};
  question.offers = {{std::string(event::Answer::allow), "Continue", allow_once},
                     {"hint", "Retry with a hint", allow_once},
                     {"skip", "Skip this, and do the rest", allow_once},
                     {std::string(event::Answer::reject), "Stop", reject_once}};
  event::Answer answer = co_await consult(session_, std::move(question));
  if (answer.choice == "hint" && answer.text.empty()) {
    answer.text = (co_await consult(session_, event::Inquiry{"", "What should it try?"})).text;
  }
  const std::string words = answer.text.empty() ? "" : " They say: " + answer.text;
  if (answer.choice == "hint") {
    session_.inform(Note{"runaway", why + " The user wants you to try another way." + words});
  } else if (answer.choice == "skip") {
    session_.inform(
        Note{"runaway", why + " The user wants you to skip this, do the rest, and say what you skipped." + words});
  } else if (!words.empty()) {
    session_.inform(Note{"runaway", why + " The user was asked whether to go on." + words});
  }
  co_return answer.choice == "hint" || answer.choice == "skip" || answer.choice == event::Answer::allow;
}

}  // namespace tenon::agent
