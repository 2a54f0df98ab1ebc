// Finding, keeping, moving and deleting sessions.
#include <csignal>

#include "e2e.hpp"
#include "storage/store.hpp"

namespace tenon::test {
namespace {

constexpr std::int64_t day = 86'400'000'000;

std::string run(const Sandbox& box, const std::string& prompt) {
  return std::string(Peek(box.tenon_json({"run", "--output", "json", prompt}))["session_id"].text());
}

std::size_t count_sessions(const Sandbox& box) { return box.tenon_json({"sessions", "--json"}).as_array().size(); }

void age_all(const Sandbox& box, int days) {
  storage::Database(box.home / "tenon.db").run("UPDATE sessions SET updated = updated - ?", days * day);
}

// Text that does not compress.
std::string noise(std::size_t bytes) {
  std::string text;
  while (text.size() < bytes) text += fingerprint(std::to_string(text.size())) + '\n';
  return text;
}

TEST(Library, SearchesRenamesAndStars) {
  const ScriptedModel model{says("Use a \x1B[31mmutex."), says("Other.")};
  const Sandbox box(model);
  Client client = box.connect();
  client.turn("How do I fix the race?");
  EXPECT_THAT(box.tenon({"search", "--here", "RACE", "fix"}).out,
              AllOf(HasSubstr(client.session()), HasSubstr("the race?")));
  EXPECT_THAT(box.tenon({"search", "--", "-use"}).out, HasSubstr("Use a mutex."));
  EXPECT_THAT(box.tenon_json({"search", "--json", "absent"}).as_array(), IsEmpty());
  EXPECT_THAT(box.tenon({"search", "?!"}), ExitsWith(2));

  EXPECT_THAT(box.tenon({"rename", client.session(), "Locking\nplan"}), ExitsWith(0));
  client.wait_for("the title", [](Peek frame) { return frame["params"]["update"]["title"].text() == "Locking plan"; });
  EXPECT_THAT(box.tenon({"search", "locking"}).out, HasSubstr(client.session()));
  EXPECT_THAT(box.tenon({"rename", client.session(), " "}), ExitsWith(2));

  box.tenon({"star"});
  const std::string message(client.wait_for("_tenon/starred")["params"]["messageId"].text());
  client.turn("More");
  EXPECT_THAT(box.tenon({"stars"}).out, AllOf(HasSubstr("mutex"), Not(HasSubstr("Other"))));
  box.tenon({"star", "--remove", "--message", message});
  EXPECT_THAT(box.tenon_json({"stars", "--json"}).as_array(), IsEmpty());
  EXPECT_THAT(box.tenon({"star", "--message", "none"}), ExitsWith(1));
}

TEST(Delete, LeavesNoByteOfTheText) {
  const std::string word = "zqxjkwombat";
  const ScriptedModel model{says("Stays."),
                            thinks(word) + says(word) + writes("a.txt", word) + runs("seq -f " + word + "%g 20000"),
                            says(word + noise(40'000)), fails(400, "cannot take " + word), says("Stays too.")};
  const Sandbox box(model, "bypass");
  const std::string kept = run(box, "Keep the aardvark");
  const std::string id = run(box, "yvwq" + word);
  box.tenon({"star", id});
  box.tenon({"run", "--resume", id, "Again " + word});
  box.tenon({"rename", id, "About " + word});
  EXPECT_THAT(box.tenon({"search", word}).out, HasSubstr(id));
  EXPECT_THAT(files_holding(box.home, word.substr(3)), SizeIs(testing::Ge(3)));  // The journal, the index and the log.

  ASSERT_THAT(box.tenon({"delete", id}), ExitsWith(0));
  EXPECT_THAT(files_holding(box.home, word.substr(3)), IsEmpty());
  EXPECT_THAT(files_holding(box.home, "aardvark"), Not(IsEmpty()));
  EXPECT_EQ(box.tenon({"search", word}).out, "");
  EXPECT_THAT(box.tenon({"search", "aardvark"}).out, HasSubstr(kept));
  EXPECT_THAT(box.tenon({"run", "--resume", kept, "Go on"}), ExitsWith(0));
  EXPECT_THAT(files_holding(box.home, word.substr(3)), IsEmpty());
  EXPECT_THAT(box.tenon({"delete", id}), ExitsWith(1));
}

TEST(P28_History, StaysUnlessTheUserChoseALimit) {
  const ScriptedModel model(always(says("Hello.")));
  Sandbox box(model);
  const std::string starred = run(box, "Starred");
  box.tenon({"star"});
  box.connect().new_session();
  box.stop_daemon();
  {
    storage::Store store(box.home / "tenon.db");
    store.save({"old", box.shell.cwd, "Old", "done", storage::now()});
    store.append("old", 1, Note{"", noise(2'000'000)});
  }
  age_all(box, 400);
  box.project.write(".tenon/config.json", R"({"keep_sessions_days": 1})");
  EXPECT_THAT(box.tenon({"gc"}).out, HasSubstr("0 expired sessions, 1 never-used session"));
  EXPECT_EQ(count_sessions(box), 2U);
  fs::remove_all(box.project / ".tenon");

  box.configure({{"keep_sessions_days", 401}});
  EXPECT_THAT(box.tenon({"gc"}).out, HasSubstr("0 expired"));
  box.configure({{"keep_sessions_days", 399}});
  EXPECT_THAT(box.tenon({"gc", "--dry-run"}).out, HasSubstr("Would delete old  Old"));
  EXPECT_EQ(count_sessions(box), 2U);
  const auto size = fs::file_size(box.home / "tenon.db");
  EXPECT_GT(Peek(box.tenon_json({"gc", "--json"}))["store_bytes"].integer(), 900'000);
  EXPECT_LT(fs::file_size(box.home / "tenon.db"), size - 900'000);
  EXPECT_THAT(box.tenon({"sessions"}).out, AllOf(HasSubstr(starred), Not(HasSubstr("Old"))));
}

TEST(P28_History, FollowsARenamedFolder) {
  const ScriptedModel model{says("Top."), says("Below."), says("Beside."), reads("a.txt"), says("Read.")};
  Sandbox box(model);
  for (const char* folder : {"app", "app/src", "app2"}) {
    box.project.write(fs::path(folder) / "a.txt", "moved along");
    box.shell.cwd = box.project / folder;
    run(box, std::string("In ") + folder);
  }
  box.shell.cwd = box.project / "app";
  box.tenon({"memory", "add", "A lasting fact"});
  const std::string old = box.shell.cwd;
  EXPECT_THAT(box.tenon({"move", old, "../app2"}).err, HasSubstr("still exists"));

  box.shell.cwd = box.project / "new name";
  fs::rename(old, box.shell.cwd);
  EXPECT_THAT(box.tenon({"run", "--continue", "Hi"}).err, HasSubstr("tenon move"));
  EXPECT_THAT(box.tenon({"search", "top"}).out, HasSubstr(old));
  EXPECT_EQ(box.tenon({"move"}).out, old + "  2 sessions and 1 note\n");
  EXPECT_THAT(box.tenon({"move", "../app/"}).out, StartsWith("Moved 2 sessions and 1 note"));
  EXPECT_THAT(box.tenon({"sessions"}).out, AllOf(HasSubstr("new name/src"), HasSubstr("/app2 ")));
  EXPECT_THAT(box.tenon({"memory"}).out, HasSubstr("A lasting fact"));
  EXPECT_THAT(box.tenon({"run", "--continue", "Read it"}), ExitsWith(0));
  EXPECT_THAT(model.last_request().assistant_texts, Contains("Top."));
  EXPECT_THAT(model.last_request().last_result().text, HasSubstr("moved along"));
  EXPECT_THAT(box.tenon({"move", old}), ExitsWith(1));
}

TEST(Backup, IsTakenDuringATurnAndRestoredAsDocumented) {
  const ScriptedModel model{says("Early."), says("Half") + holds(), says("Late."), says("Restored.")};
  const Sandbox box(model);
  run(box, "Before the backup");
  box.tenon({"memory", "add", "A lasting fact"});
  Client client = box.connect();
  client.start_turn("During the backup");
  model.wait_for_holds(1);
  ASSERT_THAT(box.tenon({"backup", "saved.db"}), ExitsWith(0));
  EXPECT_EQ(fs::status(box.project / "saved.db").permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_THAT(box.tenon({"backup", "saved.db"}).err, HasSubstr("exists already"));
  model.release();
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
  run(box, "Afterwards");
  EXPECT_NE(box.tenon({"search", "afterwards"}).out, "");

  box.tenon({"daemon", "stop"});
  for (const char* file : {"tenon.db", "tenon.db-wal", "tenon.db-shm"}) fs::remove(box.home / file);
  fs::copy_file(box.project / "saved.db", box.home / "tenon.db");
  EXPECT_EQ(count_sessions(box), 2U);
  EXPECT_THAT(box.tenon({"run", "--resume", client.session(), "Go on"}), ExitsWith(0));
  EXPECT_EQ(box.tenon({"search", "afterwards"}).out, "");
  EXPECT_THAT(box.tenon({"search", "restored"}).out, HasSubstr(client.session()));
  EXPECT_THAT(box.tenon({"memory"}).out, HasSubstr("A lasting fact"));
}

// All that the daemon has passed to write(), to files and sockets alike.
std::int64_t written_by(pid_t pid) {
  const std::string counts = read_file(fmt::format("/proc/{}/io", pid), 4'096).value_or("");
  return std::stoll(counts.substr(counts.find("wchar:") + 6));
}

TEST(P29_Store, StreamingAMegabyteInTinyPiecesWritesLittle) {
  std::string body;
  const std::string text = noise(1'000'000);
  for (std::size_t at = 0; at < text.size(); at += 16) {
    body += fmt::format(R"(data: {{"choices":[{{"delta":{{"content":{}}}}}]}})"
                        "\n\n",
                        serialize(json::value(text.substr(at, 16))));
  }
  body += "data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n";
  const ScriptedModel model{sends(200, body, {{"content-type", "text/event-stream"}})};
  const Sandbox box(model, "ask", Format::chat);
  const Outcome outcome = box.tenon({"run", "Go"});
  EXPECT_EQ(trim(outcome.out), trim(text));
  EXPECT_LT(written_by(box.daemon_pid()), 20'000'000);
}

TEST(P29_Store, TheJournalStaysBoundedWhileAClientIsSuspended) {
  const ScriptedModel model([](const Request& request) {
    return request.user_texts.back() == "Watch" ? says("Start") + holds() + says("End") : says("Done.");
  });
  const Sandbox box(model);
  const auto suspended = box.start({"tenon", "run", "Watch"});
  model.wait_for_holds(1);
  ::kill(suspended->pid(), SIGSTOP);
  model.release();
  Client client = box.connect();
  const json::object note{{"cwd", box.shell.cwd.string()}, {"text", "A note"}};
  const std::int64_t id = client.call("_tenon/memory/add", note)["id"].integer();
  std::uintmax_t largest = 0;
  for (int n = 0; written_by(box.daemon_pid()) < 80'000'000; ++n) {
    for (int each = 0; each < 500; ++each) {
      client.send("_tenon/memory/edit",
                  {{"cwd", box.shell.cwd.string()}, {"id", id}, {"text", fmt::format("{} {}", n, each)}});
    }
    client.call("session/list", {});
    largest = std::max(largest, fs::file_size(box.home / "tenon.db-wal"));
  }
  EXPECT_LT(largest, 40'000'000U);
  ::kill(suspended->pid(), SIGCONT);
  EXPECT_THAT(suspended->finish().out, HasSubstr("End"));
}

TEST(P29_Store, DamageIsReportedAndTheFileKept) {
  const ScriptedModel model(always(says("Hello.")));
  const Sandbox box(model);
  run(box, "Hi");
  box.stop_daemon();
  const std::string whole = box.home.read("tenon.db");
  const std::size_t page = 4'096;
  for (const std::string& damaged : {"junk" + whole.substr(4), whole.substr(0, 3 * page),
                                     whole.substr(0, 2 * page) + std::string(whole.size() - 2 * page, 'j')}) {
    box.home.write("tenon.db", damaged);
    for (const char* command : {"sessions", "gc"})
      EXPECT_THAT(box.tenon({command}).err, HasSubstr("is damaged")) << command;
    box.tenon({"daemon", "stop"});
    EXPECT_TRUE(box.home.read("tenon.db") == damaged);
  }
}

}  // namespace
}  // namespace tenon::test
