#include <csignal>

#include "automation.hpp"

namespace tenon::test {
namespace {

struct Batches : testing::Test {
  Outcome batch(std::vector<std::string> more = {}) const { return start(std::move(more))->finish(); }

  std::unique_ptr<Process> start(std::vector<std::string> more) const {
    more.insert(more.begin(), {"tenon", "batch", files / "jobs"});
    return box.start(std::move(more));
  }

  void play(Script next) {
    const std::scoped_lock lock(mutex);
    script = std::move(next);
  }

  // Each job writes a file of its name, then replies.
  static Reply writes_a_file(const Request& request) {
    return request.results.empty() ? writes(job_of(request).substr(4) + ".txt", "new\n") : does_the_job(request);
  }

  Scratch files;
  std::mutex mutex;
  Script script = does_the_job;
  const ScriptedModel model{[this](const Request& request) {
    const std::scoped_lock lock(mutex);
    return script(request);
  }};
  Sandbox box{model, "bypass"};
};

TEST_F(Batches, RunEachLineInAnOrdinarySession) {
  files.write("jobs", "job a\njob b\njob a\n");
  const Outcome outcome = batch();
  EXPECT_THAT(outcome, ExitsWith(0));
  EXPECT_THAT(outcome.err, StartsWith("3 of 3 done"));
  EXPECT_THAT(column(outcome, "text"), ElementsAre("Did job a", "Did job b", "Did job a"));
  EXPECT_THAT(column(outcome, "input"), ElementsAre("job a", "job b", "job a"));
  EXPECT_EQ(Peek(results_in(outcome.out))[1]["usage"]["output"].integer(), output_tokens);
  EXPECT_THAT(texts_of(Peek(box.tenon_json({"sessions", "--json"})), "session_id"),
              testing::UnorderedElementsAreArray(column(outcome, "session_id")));
}

TEST_F(Batches, RunNoMoreAtATimeThanAsked) {
  files.write("jobs", numbered_jobs(5));
  play([](const Request& request) { return holds() + does_the_job(request); });
  const auto process = start({"--concurrency", "3"});
  model.wait_for_holds(3);
  box.tenon({"daemon", "status"});
  EXPECT_THAT(model.requests(), SizeIs(3));
  for (int n = 0; n < 5; ++n) model.release();
  EXPECT_THAT(column(process->finish(), "stop"), AllOf(SizeIs(5), Each("end")));
}

TEST_F(Batches, DoNotRunOutOfDescriptors) {
  files.write("jobs", numbered_jobs(30));
  play([](const Request& request) { return request.results.empty() ? runs("echo fine") : holds() + says("Done."); });
  EXPECT_THAT(in_shell("ulimit -n 496 && ulimit -Sn 64 && '" TENON_BIN_DIR "/tenon' daemon start", box.shell),
              ExitsWith(0));
  const auto process = start({"--concurrency", "30", "--mode", "bypass"});
  model.wait_for_holds(20);
  for (int n = 0; n < 30; ++n) model.release();
  EXPECT_THAT(process->finish().err, AllOf(HasSubstr("20 items run at a time"), HasSubstr("30 of 30 done")));
  for (const Request& request : model.requests()) {
    for (const Request::Result& result : request.results) EXPECT_THAT(result.text, StartsWith("fine"));
  }
}

TEST_F(Batches, GiveTheSameResultsForAFileSavedOnWindows) {
  const std::string lines = "\r\n{\"id\": \"x\", \"prompt\": \"job a\"}\r\n \r\n{\"ID\": \"y\", \"prompt\": \"job b\"}";
  std::string wide = "\xFF\xFE";
  for (const char c : lines) wide += {c, '\0'};
  for (const std::string& bytes : {"\xEF\xBB\xBF" + lines, wide}) {
    files.write("jobs", bytes);
    const Outcome outcome = batch({"--fresh"});
    EXPECT_THAT(outcome, ExitsWith(0));
    EXPECT_THAT(column(outcome, "id"), ElementsAre("x", "y"));
    EXPECT_THAT(column(outcome, "text"), ElementsAre("Did job a", "Did job b"));
  }
}

TEST_F(Batches, NameABadLineRunTheRestAndThenOnlyWhatWasMended) {
  files.write("jobs", "{\"prompt\": \"job a\"}\n\n{\"prompt\": \"job b\n{\"prompt\": \"job c\"}\n");
  const Outcome outcome = batch();
  EXPECT_THAT(outcome, ExitsWith(3));
  EXPECT_THAT(outcome.err, HasSubstr("Line 3: it is not valid JSON"));
  EXPECT_THAT(column(outcome, "stop"), ElementsAre("end", "bad_line", "end"));

  files.write("jobs", "{\"prompt\": \"job b\"}\n{\"prompt\": \"job a\"}\n{\"prompt\": \"job c\"}\n");
  EXPECT_THAT(column(batch(), "text"), ElementsAre("Did job b", "Did job a", "Did job c"));
  EXPECT_THAT(jobs_asked_of(model), UnorderedElementsAre("job a", "job b", "job c"));
}

TEST_F(Batches, ThatHaveEndedAreNeitherRepeatedNorPassedOffAsNew) {
  files.write("jobs", "job a\n");
  const std::string session = column(batch(), "session_id").at(0);
  const Outcome again = batch();
  EXPECT_THAT(again, ExitsWith(2));
  EXPECT_THAT(again.err, AllOf(HasSubstr("--resume"), HasSubstr("--fresh")));
  EXPECT_THAT(batch({"--resume"}).out, AllOf(HasSubstr("Did job a"), HasSubstr("\"earlier\":true")));
  EXPECT_THAT(model.requests(), SizeIs(1));
  EXPECT_THAT(box.tenon({"delete", session}), ExitsWith(0));
  EXPECT_THAT(files_holding(box.home, "Did job a"), IsEmpty());
  EXPECT_THAT(batch({"--fresh"}), ExitsWith(0));
  EXPECT_THAT(model.requests(), SizeIs(2));
}

struct CutShort : Batches, testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(By, CutShort, testing::Values("interrupt", "killed_client", "killed_daemon", "stopped_daemon"),
                         [](const auto& each) { return each.param; });

TEST_P(CutShort, ABatchGoesOnWithoutRedoingAnItemOrAStep) {
  files.write("jobs", numbered_jobs(6));
  const auto steps = [](const Request& request) {
    return request.results.empty() ? runs(fmt::format("echo {} >>log", job_of(request))) : does_the_job(request);
  };
  play([&](const Request& request) {
    return !request.results.empty() && job_of(request) > "job 2" ? holds() : steps(request);
  });
  const std::vector<std::string> options{"--concurrency", "2", "--mode", "bypass"};
  const auto first = start(options);
  model.wait_for_holds(2);
  EXPECT_THAT(batch(options).err, HasSubstr("already running"));
  if (GetParam() == "killed_daemon") box.kill_daemon();
  if (GetParam() == "stopped_daemon") box.stop_daemon();
  if (!GetParam().ends_with("daemon")) ::kill(first->pid(), GetParam() == "interrupt" ? SIGINT : SIGKILL);
  const Outcome cut = first->finish();
  EXPECT_THAT(cut, ExitsWith(GetParam() == "interrupt" ? 130 : GetParam() == "killed_client" ? 137 : 1));
  EXPECT_THAT(column(cut, "input"), ElementsAre("job 1", "job 2"));
  model.wait_for_holds(0);

  play(steps);
  const Outcome rest = batch(options);
  EXPECT_THAT(rest, ExitsWith(0));
  EXPECT_THAT(rest.err, HasSubstr("6 of 6 done (2 in an earlier run)"));
  EXPECT_THAT(column(rest, "text"), AllOf(SizeIs(6), Each(StartsWith("Did job"))));
  EXPECT_EQ(in_shell("sort log", box.shell).out, numbered_jobs(6));
  EXPECT_THAT(model.requests(), SizeIs(6 * 2 + 2));
}

TEST_F(Batches, RefuseWhatTheyWereNotAllowedByName) {
  files.write("jobs", "job a\n");
  play(writes_a_file);
  const Outcome refused = batch();  // Though the user's own mode is bypass.
  EXPECT_THAT(refused.err, AllOf(HasSubstr("refused in 1"), HasSubstr("--allow")));
  EXPECT_THAT(Peek(results_in(refused.out))[0]["refused"].items(), SizeIs(1));
  EXPECT_FALSE(fs::exists(box.project / "a.txt"));

  const Outcome allowed = batch({"--allow", "Edit(a.txt)"});
  EXPECT_THAT(column(allowed, "diff"),
              ElementsAre(AllOf(StartsWith("--- /dev/null\n+++ b/a.txt\n@@"), HasSubstr("+new\n"))));
  EXPECT_THAT(box.tenon({"undo", column(allowed, "session_id").at(0)}), ExitsWith(0));
  EXPECT_FALSE(fs::exists(box.project / "a.txt"));
}

TEST_F(Batches, InWorktreesGiveDiffsThatGitApplies) {
  files.write("jobs", "job a\njob b\njob idle\njob c\n");
  EXPECT_THAT(batch({"--worktree"}).err, HasSubstr("no git repository"));
  box.project.write("shared.txt", "old\r\n");
  commit_all(box);
  play([](const Request& request) {
    const std::string name = job_of(request).substr(4);
    if (!request.results.empty() || name == "idle") return does_the_job(request);
    return runs(fmt::format("printf {0} >>shared.txt; echo {0} >'{0} x.txt'", name));
  });
  const Outcome outcome = batch({"--worktree", "--mode", "bypass"});
  ASSERT_THAT(outcome, ExitsWith(0));
  EXPECT_EQ(in_shell("git status --porcelain; git worktree list | wc -l", box.shell).out, "4\n");
  const std::vector<std::string> worktrees = column(outcome, "worktree");
  EXPECT_THAT(worktrees, ElementsAre(SizeIs(8), SizeIs(8), "", SizeIs(8)));

  files.write("b.patch", column(outcome, "diff").at(1));
  EXPECT_THAT(in_shell(fmt::format("git apply '{}'", (files / "b.patch").native()), box.shell), ExitsWith(0));
  EXPECT_EQ(box.project.read("shared.txt") + box.project.read("b x.txt"), "old\r\nbb\n");
  EXPECT_THAT(box.tenon({"run", "/worktree diff " + worktrees[0]}).out, HasSubstr("a x.txt"));
}

struct BatchDiffs : Batches, testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(In, BatchDiffs, testing::Values("folder", "worktree"),
                         [](const auto& each) { return each.param; });

TEST_P(BatchDiffs, AreTrueToTheByteAndNameWhatTheyLeaveOut) {
  files.write("jobs", "job a\n");
  box.project.write("marked", "\xEF\xBB\xBFold\r\n");
  box.project.write("latin", "\xE9\n");
  commit_all(box);
  play([](const Request& request) {
    return request.results.empty()
               ? runs(R"sh(sed -i s/old/new/ marked; echo more >>latin; seq 200000 >long; ln -s marked link;
                                               echo : >script; chmod +x script; echo x >"$(printf 'a\tb')"; echo WORD=hush >.env)sh")
               : does_the_job(request);
  });
  std::vector<std::string> options{"--mode", "bypass"};
  if (GetParam() == "worktree") options.emplace_back("--worktree");
  const Outcome outcome = batch(options);
  for (const std::string name : {"latin", "long", "link", "script", "a\\tb", ".env"})
    EXPECT_THAT(outcome.out, HasSubstr('"' + name + ": "));
  EXPECT_THAT(outcome.out, Not(HasSubstr("hush")));

  files.write("patch", column(outcome, "diff").at(0));
  const std::string apply = "git reset -q --hard && git clean -qfx && git apply '" + (files / "patch").native();
  EXPECT_EQ(in_shell(apply + "' && git status --porcelain", box.shell).out, " M marked\n?? script\n");
  EXPECT_EQ(box.project.read("marked"), "\xEF\xBB\xBFnew\r\n");
}

TEST_F(Batches, EndTheJobsThatAnItemLeaves) {
  const Witness server;
  files.write("jobs", "job a\n");
  play([&](const Request& request) {
    return request.results.empty() ? calls("bash", {{"command", server.endless()}, {"background", true}})
                                   : holds() + does_the_job(request);
  });
  const auto process = start({"--mode", "bypass"});
  server.wait_until_ready();
  model.release();
  EXPECT_THAT(process->finish(), ExitsWith(0));
  server.wait_until_gone();
}

TEST_F(Batches, WaitOutARateLimitTogether) {
  using Clock = std::chrono::steady_clock;
  files.write("jobs", numbered_jobs(4));
  std::vector<Clock::time_point> times;
  play([&](const Request& request) {
    times.push_back(Clock::now());
    if (times.size() == 1) return holds() + does_the_job(request);
    return times.size() == 2 ? fails(429, "Slow down", {{"retry-after", "1"}}) : does_the_job(request);
  });
  box.shell.terminal = true;
  const auto process = start({"--concurrency", "2"});
  box.shell.terminal = false;
  process->wait_for("All items wait 1.0 s");
  model.release();  // Its lane goes on to an item that was never refused.
  EXPECT_THAT(process->finish(), ExitsWith(0));
  ASSERT_THAT(times, SizeIs(5));
  EXPECT_GE(times[2] - times[1], std::chrono::seconds(1));
}

TEST_F(Batches, LoseNoItemToALimitThatKeepsComingBack) {
  files.write("jobs", numbered_jobs(20));
  play([count = 0](const Request& request) mutable {
    return ++count % 8 == 0 ? does_the_job(request) : fails(429, "Slow down", at_once);
  });
  EXPECT_THAT(batch({"--concurrency", "10"}), ExitsWith(0));
}

TEST_F(Batches, StopWhenNothingGetsThroughAndTryThoseAgainLater) {
  files.write("jobs", numbered_jobs(40));
  play(always(fails(401, "invalid x-api-key")));
  const Outcome outcome = batch({"--concurrency", "1"});
  EXPECT_THAT(outcome, ExitsWith(1));
  EXPECT_THAT(outcome.err, HasSubstr("ten items in a row"));
  EXPECT_THAT(column(outcome, "stop"), AllOf(SizeIs(10), Each("error")));
  play(does_the_job);
  EXPECT_THAT(column(batch(), "text"), AllOf(SizeIs(40), Each(StartsWith("Did job"))));
}

TEST_F(Batches, TakeStandardInputATemplateASchemaAndAShard) {
  play([](const Request& request) { return says(serialize(json::object{{"of", job_of(request)}})); });
  const auto process = box.start({"tenon", "batch", "-", "--prompt", "job {n}", "--shard", "1/2", "--output-schema",
                                  R"({"type": "object", "required": ["of"]})"});
  process->type("{\"n\": 1}\n{\"n\": 2}\n{\"n\": 3}\n");
  process->close_input();
  const json::value results = results_in(process->finish().out);
  ASSERT_THAT(Peek(results).items(), SizeIs(1));
  EXPECT_EQ(Peek(results)[0]["item"].integer(), 2);
  EXPECT_EQ(Peek(results)[0]["output"]["of"].text(), "job 2");
}

TEST_F(Batches, ShowABarOnATerminal) {
  files.write("jobs", numbered_jobs(2));
  play([](const Request& request) { return holds() + does_the_job(request); });
  box.shell.terminal = true;
  const auto process = start({});
  box.shell.terminal = false;
  process->wait_for("░ 0/2");
  model.release();
  process->wait_for("█░");
  model.release();
  EXPECT_THAT(process->finish().out, HasSubstr("2 of 2 done"));
}

TEST_F(Batches, RefuseAFileThatIsTooLarge) {
  files.write("jobs", "\xFF\xFE");
  fs::resize_file(files / "jobs", (32U << 20) + 2);
  EXPECT_THAT(batch().err, HasSubstr("in UTF-16 may have 32 MiB"));
  fs::resize_file(files / "jobs", (1U << 30) + 1);
  EXPECT_THAT(batch().err, HasSubstr("may have 1 GiB"));
}

TEST_F(Batches, RefuseWrongUsageBeforeAnyItemRuns) {
  EXPECT_THAT(batch().err, HasSubstr("cannot read"));
  files.write("jobs", "job a\n");
  for (const std::vector<std::string>& wrong : std::vector<std::vector<std::string>>{{"--shard", "4/4"},
                                                                                     {"--shard", "1"},
                                                                                     {"--concurrency", "129"},
                                                                                     {"--mode", "all"},
                                                                                     {"--prompt", "/undo {}"}}) {
    EXPECT_THAT(batch(wrong), ExitsWith(2)) << wrong[0];
  }
  EXPECT_THAT(batch({"--model", "openai/gpt-6.2-sol"}).err, HasSubstr("OPENAI_API_KEY"));
  EXPECT_THAT(box.tenon_json({"sessions", "--json"}).as_array(), IsEmpty());
}

}  // namespace
}  // namespace tenon::test
