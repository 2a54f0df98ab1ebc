// A batch whose daemon is killed at a random system call, and that is then run again.
#include <future>

#include "../soak/wired_daemon.hpp"
#include "automation.hpp"

namespace tenon::test {
namespace {

constexpr int jobs_in_a_round = 3, lanes = 2;

class BatchVictim {
 public:
  explicit BatchVictim(bool in_worktrees) : in_worktrees_(in_worktrees) {
    box_.configure({{"undo", {{"wait_ms", 60'000}}}});
    box_.project.write("a.txt", "old\n");
    commit_all(box_);
    daemon_.start();
  }

  // Returns the steps that it took, if the daemon has survived.
  std::optional<std::int64_t> run_until(std::int64_t step) {
    std::string jobs;
    for (int n = 0; n < jobs_in_a_round; ++n) jobs += fmt::format("job {}\n", ++jobs_);
    files_.write("jobs", jobs);
    // The model waits until the wire is set: a client that found no daemon would start another. It cannot use holds(),
    // as a kill would leave a release for the next round.
    std::promise<void> wired;
    wired_ = wired.get_future();
    asked_ = {};
    const std::future<void> asked = asked_.get_future();
    is_first_ = true;
    const auto process = start();
    if (asked.wait_for(patience) != std::future_status::ready) throw Error("the batch never asked the model");
    const auto steps = daemon_.kill_at(step, [&] {
      wired.set_value();
      printed_ = process->finish().out;
    });
    if (!steps) daemon_.start();
    return steps;
  }

  bool was_cut_short() const { return results_in(printed_).as_array().size() < jobs_in_a_round; }

  void go_on() const {
    const Outcome outcome = start()->finish();
    ASSERT_THAT(outcome, ExitsWith(0));
    const json::value results = results_in(outcome.out), before = results_in(printed_);
    ASSERT_THAT(results.as_array(), SizeIs(jobs_in_a_round));
    for (json::value printed : before.as_array()) {
      printed.as_object()["earlier"] = true;
      EXPECT_THAT(results.as_array(), testing::Contains(printed));
    }
    for (const json::value& result : results.as_array()) check(Peek(result));
    EXPECT_EQ(ask_database(box_.home / "tenon.db", "SELECT count(*) FROM sessions"), std::to_string(jobs_));
    expect_intact_stores(box_);
  }

 private:
  std::unique_ptr<Process> start() const {
    std::vector<std::string> words{"tenon",  "batch", files_ / "jobs", "--resume", "-j", std::to_string(lanes),
                                   "--mode", "bypass"};
    if (in_worktrees_) words.emplace_back("--worktree");
    return box_.start(words);
  }

  void check(Peek result) const {
    SCOPED_TRACE(serialize(result.value()));
    const std::string job(result["input"].text());
    EXPECT_EQ(result["text"].text(), "Did " + job);
    if (!fs::exists(files_ / job)) return;  // Its command was logged, and not started.
    EXPECT_EQ(files_.read(job), "ran\n");
    EXPECT_THAT(result["diff"].text(), HasSubstr("+++ b/" + job));
  }

  Reply reply_to(const Request& request) {
    if (serialize(request.body).find("sleep 300") != npos) return does_the_job(request);
    const std::string job = job_of(request);
    if (is_first_.exchange(false)) {
      asked_.set_value();
      wired_.wait();
    }
    return runs(fmt::format("sleep 300 & echo new >'{}'; echo ran >>'{}'", job, (files_ / job).native()));
  }

  const bool in_worktrees_;
  int jobs_ = 0;
  std::atomic<bool> is_first_ = false;
  std::promise<void> asked_;
  std::future<void> wired_;
  std::string printed_;
  Scratch files_;
  const ScriptedModel model_{[this](const Request& request) { return reply_to(request); }};
  Sandbox box_{model_, "bypass"};
  WiredDaemon daemon_{box_};
};

struct BatchKills : testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(In, BatchKills, testing::Values("folder", "worktrees"),
                         [](const auto& each) { return each.param; });

TEST_P(BatchKills, LoseNoResultAndRunNoCommandTwice) {
  std::mt19937 random = seeded_random();
  const int wanted = amount(4, 125);
  std::int64_t steps = 0;
  int kills = 0, inside = 0;
  std::optional<BatchVictim> victim;
  for (int round = 0; inside < wanted && !HasFailure(); ++round) {
    ASSERT_LT(round, 20 * wanted) << "too few kills land inside";
    if (round % 8 == 0) victim.emplace(GetParam() == "worktrees");
    const std::int64_t step = steps == 0 ? INT64_MAX : 1 + static_cast<std::int64_t>(random() % (steps * 11 / 10));
    SCOPED_TRACE(fmt::format("round {}, step {}", round, step));
    const std::optional<std::int64_t> taken = victim->run_until(step);
    steps = taken.value_or(steps);
    kills += taken ? 0 : 1;
    inside += victim->was_cut_short() ? 1 : 0;
    victim->go_on();
  }
  fmt::print("{} kills among {} steps: {} inside\n", kills, steps, inside);
}

}  // namespace
}  // namespace tenon::test
