#include "daemon/team/deep.hpp"

#include <array>
#include <set>

#include <fmt/ranges.h>

#include "daemon/checks/detection.hpp"
#include "daemon/checks/digest.hpp"
#include "daemon/session/from_worker.hpp"
#include "daemon/team/bring_back.hpp"
#include "daemon/team/subagent.hpp"
#include "protocol/types/markdown.hpp"
#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"

namespace tenon::team {
namespace {

constexpr std::size_t refined_at_once = 2;
constexpr std::size_t max_feedback = 6'000;

constexpr auto approaches = std::to_array<std::string_view>({
    "Look for the smallest change that is right.",
    "Reproduce the problem, or pin the wanted behaviour down in a test, before you change anything.",
    "Distrust the obvious reading: find the root cause, and think the edge cases through.",
});

struct Attempt {
  std::optional<Subagent> agent;
  Report report;
  std::string patch;
  std::size_t passed = 0;
  std::string failures;
  bool needs_mending = false;  // A check has run and failed. No work helps with one that was refused.

  // To have done nothing is worst, even where that passes.
  auto score() const { return std::tuple(!patch.empty(), passed, report.is_complete()); }
};

class Contest {
 public:
  Contest(std::shared_ptr<Errand> errand, std::string task)
      : errand_(std::move(errand)),
        task_(std::move(task)),
        settings_(errand_->config.deep.value_or(config::Deep())),
        attempts_(settings_.attempts) {}

  ~Contest() {
    for (const Attempt& attempt : attempts_) {
      if (attempt.agent && &attempt != kept_) attempt.agent->worktree()->remove(errand_->session->runner());
    }
  }

  ToolResult run() {
    checks_ = settings_.checks.empty() ? errand_->config.checks : settings_.checks;
    if (checks_.empty())
      checks_ = checks::checks_in(session::on_loop([&] { return errand_->session->cwd(); }), checks::Building::apart);
    const std::string leave = ask_for_leave();
    side_by_side(attempts_.size(), [&](std::size_t n) { begin(n, leave); });
    for (int round = 0; round < settings_.rounds && refine();) ++round;

    const std::vector<Attempt*> ranked = ranking();
    std::string verdict;
    Attempt& winner = choose(ranked, verdict);
    if (winner.patch.empty())
      return ToolResult::failure("No attempt changed a file. One reported:\n" + winner.report.text());
    kept_ = &winner;
    const BroughtBack brought = bring_back(*errand_, *winner.agent->worktree());
    if (brought.is_all) kept_ = nullptr;

    std::string text;
    for (const Attempt* attempt : ranked) text += fmt::format("- {}\n", standing_of(*attempt));
    text += fmt::format("The winner is {}. {}\n{}\n{}\nIts report:\n{}", winner.agent->label(), verdict, brought.words,
                        winner.failures.empty() ? "" : "It still fails:" + winner.failures,
                        shortened(winner.report.text(), errand_->rules.output_limit / 2));
    return (brought.is_all && winner.failures.empty() ? ToolResult::ok : ToolResult::failure)(std::move(text));
  }

 private:
  // Else each attempt would ask for each of its steps.
  std::string ask_for_leave() const {
    session::Session& session = *errand_->session;
    const std::string mode = session::on_loop([&] { return session.state().setting("mode"); });
    if (errand_->rules.unattended || (mode != "ask" && mode != "accept-edits")) return "";
    using enum event::OfferKind;
    event::Confirmation question{
        fmt::format("Let {} attempts work unasked in copies of the project", attempts_.size()),
        fmt::format("As in the mode auto, they would edit their copies and added folders, and run commands in the "
                    "sandbox. Only the best comes back, as one "
                    "edit.\nChecks: {}",
                    checks_.empty() ? "none were found, so a model judges" : fmt::to_string(fmt::join(checks_, "; "))),
        "",
        {{std::string(event::Answer::allow), "Yes", allow_once},
         {"ask", "No, ask for each step", reject_once},
         {std::string(event::Answer::reject), "Stop", reject_once}}};
    const std::string choice =
        session::wait_for_answer(session, std::move(question), errand_->stop()).value_or(event::Answer()).choice;
    if (choice != event::Answer::allow && choice != "ask") throw Cancelled();
    return choice == "ask" ? "" : "auto";
  }

  void begin(std::size_t n, const std::string& leave) {
    const std::vector<std::string>& models = settings_.models;
    Attempt& attempt = attempts_[n];
    attempt.agent.emplace(errand_, Role{"coder", fmt::format("attempt {} at {}", n + 1, task_),
                                        models.empty() ? "" : models[n % models.size()], true, leave});
    std::string prompt =
        fmt::format("{}\n\nYou work in a private copy of the project. {}", task_, approaches[n % approaches.size()]);
    if (!checks_.empty())
      prompt += fmt::format(" These must pass, and you must not weaken them: {}", fmt::join(checks_, "; "));
    work(attempt, std::move(prompt));
  }

  void work(Attempt& attempt, std::string prompt) {
    attempt.report = attempt.agent->work_on(std::move(prompt));
    const Worktree& worktree = *attempt.agent->worktree();
    tools::Runner& runner = errand_->session->runner();
    const Worktree::Changes changes = worktree.changes(runner);
    attempt.patch = changes.patch();
    attempt.passed = 0;
    attempt.failures.clear();
    attempt.needs_mending = false;
    for (const std::string& check : attempt.patch.empty() ? std::vector<std::string>() : checks_) {
      const ToolResult result = attempt.agent->run_command(check);
      errand_->check_stop();
      errand_->heed_halt();
      if (result.status == ToolStatus::completed) {
        ++attempt.passed;
        continue;
      }
      const std::string output = text_of(result.content);
      attempt.needs_mending |= !output.starts_with("Refused");
      attempt.failures += fmt::format("\n$ {}\n{}", check, checks::digest(output, true, max_feedback / checks_.size()));
    }
    worktree.drop_files_made_since(changes, runner);  // What the checks built is no part of the attempt.
    errand_->show(standing_of(attempt));
  }

  // False if there is no need, or no hope.
  bool refine() {
    std::vector<Attempt*> best = ranking();
    if (!best[0]->needs_mending) return false;
    std::erase_if(best, [](const Attempt* each) { return !each->needs_mending || !each->report.is_complete(); });
    best.resize(std::min(best.size(), refined_at_once));
    side_by_side(best.size(), [&](std::size_t n) {
      work(*best[n], "The checks fail. Find out why, and mend your work." + best[n]->failures);
    });
    return !best.empty();
  }

  // The best first, and of equals the smallest.
  std::vector<Attempt*> ranking() {
    std::vector<Attempt*> ranked;
    ranked.reserve(attempts_.size());
    for (Attempt& attempt : attempts_) ranked.push_back(&attempt);
    std::ranges::sort(ranked, std::greater(), [&](const Attempt* each) {
      return std::tuple(each->score(), -std::ssize(each->patch), -(each - attempts_.data()));
    });
    return ranked;
  }

  Attempt& choose(std::vector<Attempt*> tied, std::string& verdict) {
    const Attempt* best = tied[0];
    std::set<std::string_view> patches;
    std::erase_if(tied, [&](const Attempt* each) {
      return each->score() != best->score() || !patches.insert(each->patch).second;
    });
    if (tied.size() == 1) return *tied[0];

    std::string prompt = fmt::format(
        "Choose the best of these changes: right first, then simple. One that weakens a test or check loses. "
        "None is applied to the project yet.\n\nThe task:\n{}",
        task_);
    const std::size_t room = 2 * errand_->rules.output_limit / tied.size();
    for (std::size_t n = 0; n < tied.size(); ++n)
      prompt += fmt::format("\n\n# Change {}\n{}", n + 1, fenced(shortened(tied[n]->patch, room), "diff"));
    const json::object number{{"type", "integer"}, {"minimum", 1}, {"maximum", std::ssize(tied)}};
    const json::object schema{
        {"type", "object"},
        {"properties", json::object{{"reason", json::object{{"type", "string"}}}, {"best", number}}},
        {"required", json::array{"reason", "best"}}};
    const Report report = Subagent(errand_, Role{"researcher", "judge the attempts", settings_.judge.value_or("")})
                              .work_on(prompt, schema);
    if (!report.end.output) {
      verdict = "It is the smallest of the best, as the judge gave no verdict. " + summary(report.text(), 300);
      return *tied[0];
    }
    const json::value choice = parse_json(*report.end.output);
    verdict = "The judge said: " + summary(Peek(choice)["reason"].text(), 500);
    return *tied[std::clamp<std::int64_t>(Peek(choice)["best"].integer(), 1, std::ssize(tied)) - 1];
  }

  std::string standing_of(const Attempt& attempt) const {
    const std::string outcome = attempt.patch.empty() ? "changed nothing"
                                : checks_.empty()
                                    ? "made a change, with no check to run"
                                    : fmt::format("passed {} of {} checks", attempt.passed, checks_.size());
    return fmt::format("{} {}{}", attempt.agent->label(), outcome,
                       attempt.report.is_complete() ? "" : ", and did not finish");
  }

  std::shared_ptr<Errand> errand_;
  std::string task_;
  config::Deep settings_;
  std::vector<std::string> checks_;
  std::vector<Attempt> attempts_;
  const Attempt* kept_ = nullptr;
};

}  // namespace

ToolResult run_deep(const std::shared_ptr<Errand>& errand, const std::string& task) {
  return Contest(errand, task).run();
}

}  // namespace tenon::team
