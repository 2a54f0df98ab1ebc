// kill -9 at random system calls of each kind of work. Victim::strike has the checks that hold for all.
#include "victim.hpp"

namespace tenon::test {
namespace {

bool is_at_work(Victim& victim, std::string_view tool) {
  return victim.shows(fmt::format("{}: pending", tool)) || victim.shows(fmt::format("{}: in_progress", tool));
}

// `linked` has a second name, so it is written in place.
void make_files(const Scratch& project) {
  if (fs::exists(project / "a")) return;
  for (const char* name : {"a", "sub/b", "linked"}) project.write(name, "<>\n" + numbered_lines(600));
  fs::create_hard_link(project / "linked", project / "twin");
}

TEST(Kills, InAStream) {
  kill_repeatedly({}, [](Victim& victim) {
    Reply reply = thinks("Hm.");
    for (int n = 0; n < 40; ++n) reply = reply + says(fmt::format("Word {}. ", n));
    victim.turn({});
    victim.strike([&] { victim.turn({reply}); }, [&] { return victim.shows("thought: Hm."); });
  });
}

TEST(Kills, InEditsOfSeveralFiles) {
  kill_repeatedly({.mended = 2}, [](Victim& victim) {
    make_files(victim.box.project);
    Reply look;
    json::array replacements;
    for (const char* name : {"a", "sub/b", "linked"}) {
      look = look + calls("read", {{"path", name}, {"limit", 1}});
      replacements.push_back({{"path", name}, {"old_string", "<>"}, {"new_string", "<>more"}});
    }
    victim.turn({look});
    const Tree before = victim.tree();
    Tree edited = before;
    for (const char* name : {"a", "sub/b", "linked", "twin"}) edited[name].insert(edited[name].find("<>") + 2, "more");
    Tree written = edited;
    written.insert({{"new", "40755 "}, {"new/file", "100644 whole\n"}});

    victim.strike([&] { victim.turn({calls("edit", {{"edits", replacements}}) + writes("new/file", "whole\n")}); },
                  [&] { return victim.shows("edit: in_progress") || victim.shows("write: in_progress"); });
    const Tree now = victim.tree();
    EXPECT_TRUE(now == written || (!victim.shows("write: completed") &&
                                   (now == edited || (now == before && !victim.shows("edit: completed")))))
        << testing::PrintToString(now);
    if (now != before) victim.changes("undo");
    EXPECT_EQ(victim.tree(), before);
  });
}

void kill_in_a_command(Victim& victim) {
  const Scratch& project = victim.box.project;
  project.write("runs", "");
  victim.turn({});
  const Tree before = victim.tree();
  const Reply command = runs(
      "echo ran >>runs; setsid sleep 300 >/dev/null & (sleep 300 &);"
      "for n in $(seq 20); do echo $n | tee made; sleep 0.002; done");
  victim.strike([&] { victim.turn({command}); },
                [&] { return is_at_work(victim, "bash") && !project.read("runs").empty(); });
  EXPECT_THAT(project.read("runs"), AnyOf("ran\n", victim.shows("bash: completed") ? "ran\n" : ""));
  victim.client().call_on_session("_tenon/stop");
  if (victim.tree() != before) victim.changes("undo", {{"uncertain", "include"}});
  EXPECT_EQ(victim.tree(), before);
}

TEST(Kills, InACommandWithChildren) { kill_repeatedly({}, kill_in_a_command); }

TEST(Kills, InASandboxedCommand) {
  if (Sandbox().tenon({"doctor"}).out.find("ok   sandbox") == std::string::npos) GTEST_SKIP() << "there is no sandbox";
  kill_repeatedly({.mode = "auto"}, kill_in_a_command);
}

void kill_in_a_revert(Victim& victim, bool redo) {
  make_files(victim.box.project);
  const Tree before = victim.tree();
  victim.turn({runs("sed -i s/line/LINE/ a; chmod 600 a; tac a >linked; mv sub moved; ln -s moved sub; mkdir -p x/y")});
  const Tree after = victim.tree();
  if (redo) victim.changes("undo");
  const auto [from, to] = redo ? std::tie(before, after) : std::tie(after, before);
  const char* verb = redo ? "redo" : "undo";

  const bool finished =
      victim.strike([&] { victim.changes(verb); }, [&] { return fs::exists(victim.box.home / "undo.unfinished"); });
  if (!finished && victim.tree() == from) victim.changes(verb);
  EXPECT_EQ(victim.tree(), to);
  if (!redo) victim.changes("redo");
  EXPECT_EQ(victim.tree(), after);
  victim.changes("undo");
  EXPECT_EQ(victim.tree(), before);
  EXPECT_TRUE(fs::equivalent(victim.box.project / "linked", victim.box.project / "twin"));
}

TEST(Kills, InAnUndo) {
  kill_repeatedly({.mended = 2}, [](Victim& victim) { kill_in_a_revert(victim, false); });
}

TEST(Kills, InARedo) {
  kill_repeatedly({.mended = 2}, [](Victim& victim) { kill_in_a_revert(victim, true); });
}

TEST(Kills, InACompaction) {
  kill_repeatedly({.rounds_each = 4}, [round = 0](Victim& victim) mutable {
    const std::string story = fmt::format("Story {}: {}", ++round, std::string(12'000, 's'));
    const std::string summary = fmt::format("Summary {}.", round);
    victim.box.configure({{"providers", window_of(24'000)}, {"compact_at", 0}});
    victim.turn({says(story)});
    victim.turn({says(std::string(12'000, 't'))});
    const auto told = [&] { return victim.client().updates("compaction_update").size(); };
    const std::size_t earlier = told();

    const bool finished =
        victim.strike([&] { EXPECT_THAT(victim.model.turn(victim.client(), "/compact", {says(summary)}), EndsWell()); },
                      [&] { return told() == earlier + 1; });
    const Request next = victim.model.server.last_request();
    const bool compacted = next.user_text().find(summary) != std::string::npos;
    EXPECT_TRUE(compacted || !finished);
    EXPECT_EQ(std::ranges::count(next.assistant_texts, story), compacted ? 0 : 1);
  });
}

// Whether this store is there, but has not got its first version. A copy is asked, as opening it would mend it.
bool is_being_migrated(const Sandbox& box, const std::string& name) {
  const Scratch copy;
  for (const char* ending : {"", "-wal", "-journal"}) {
    if (fs::exists(box.home / (name + ending))) fs::copy(box.home / (name + ending), copy.path());
  }
  return fs::exists(copy / name) && ask_database(copy / name, "PRAGMA user_version") == "0";
}

void expect_undo_to_work(Victim& victim) {
  const Tree before = victim.tree();
  victim.turn({writes("later", "1\n")});
  EXPECT_TRUE(victim.changes("undo")["applied"].is_true());
  EXPECT_EQ(victim.tree(), before);
}

TEST(Kills, InTheMigrationOfTheStore) {
  const auto round = [](Victim& victim) {
    victim.strike(
        [&] {
          victim.daemon.start();
          victim.daemon.connect();
        },
        [&] { return is_being_migrated(victim.box, "tenon.db"); });
    expect_undo_to_work(victim);
  };
  kill_repeatedly({.rounds_each = 1}, round);
}

TEST(Kills, InTheMigrationOfUndosStore) {
  const auto round = [](Victim& victim) {
    victim.client();
    victim.box.home.write("undo.db", "");
    victim.strike([&] { victim.changes("list"); }, [&] { return is_being_migrated(victim.box, "undo.db"); });
    expect_undo_to_work(victim);
  };
  kill_repeatedly({.rounds_each = 1}, round);
}

}  // namespace
}  // namespace tenon::test
