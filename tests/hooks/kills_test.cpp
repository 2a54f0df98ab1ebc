// kill -9 at random system calls while hooks run. Victim::strike has the checks that hold for any work.
#include "../soak/victim.hpp"

namespace tenon::test {
namespace {

json::array only_hook(std::string_view matcher, std::string_view command, bool async = false) {
  const json::object hook{{"command", command}, {"async", async}};
  return json::array(1, json::object{{"matcher", matcher}, {"hooks", json::array(1, hook)}});
}

// Hooks get the folder of notes as $NOTES. What a round has changed in the project must be undone with its turn.
void kill_with_hooks(const json::object& hooks, const std::function<void(Victim&, const Scratch& notes)>& round) {
  const Scratch notes;
  kill_repeatedly({}, [&](Victim& victim) {
    victim.box.shell.env["NOTES"] = notes.path();
    victim.box.configure({{"hooks", hooks}});
    notes.write("log", "");
    victim.turn({});
    const Tree before = victim.tree();
    round(victim, notes);
    if (victim.tree() != before) victim.changes("undo", {{"uncertain", "include"}});
    EXPECT_EQ(victim.tree(), before);
  });
}

TEST(HookKills, AroundCalls) {
  const json::object hooks{
      {"PreToolUse", only_hook("Write", R"~(input=$(cat); case $input in *forbidden\"*) exit 2 ;; esac
         echo before >>"$NOTES/log"; setsid sleep 300 >/dev/null 2>&1 &
         jq -e .uuid "$(jq -r .transcript_path <<<"$input")" >/dev/null || echo torn >>"$NOTES/log")~")},
      {"PostToolUse", only_hook("Write", R"(echo after >>"$NOTES/log"; echo formatted >>new)")},
      {"PostToolUseFailure", only_hook("Read", "sleep 300", true)}};
  kill_with_hooks(hooks, [](Victim& victim, const Scratch& notes) {
    const bool finished =
        victim.strike([&] { victim.turn({reads("missing") + writes("forbidden", "") + writes("new", "written\n")}); },
                      [&] { return !notes.read("log").empty() && !victim.shows("write: completed"); });

    const Scratch& project = victim.box.project;
    EXPECT_FALSE(fs::exists(project / "forbidden"));
    if (finished || victim.shows("write: completed")) {
      EXPECT_EQ(notes.read("log"), "before\nafter\n");
      EXPECT_EQ(project.read("new"), "written\nformatted\n");
    }
    EXPECT_THAT(notes.read("log"), AnyOf(fs::exists(project / "new") ? "before\n" : "", "before\n", "before\nafter\n"));
    EXPECT_EQ(std::ranges::distance(fs::directory_iterator(victim.box.home / "run/scratch")), 1);
  });
}

TEST(HookKills, AtATurnsStartAndEnd) {
  const json::object hooks{
      {"SessionStart", only_hook("", R"(echo export STAGE=ripe >>"$CLAUDE_ENV_FILE")")},
      {"UserPromptSubmit", only_hook("", R"(grep -q Pick || exit 0; echo "prompt $STAGE" >>"$NOTES/log")")},
      {"Stop", only_hook("", R"(grep -q Picked || exit 0; echo "stop $STAGE" >>"$NOTES/log"; echo >tidied; exit 2)")}};
  kill_with_hooks(hooks, [](Victim& victim, const Scratch& notes) {
    const bool finished = victim.strike([&] { victim.model.turn(victim.client(), "Pick", {says("Picked.")}); },
                                        [&] { return !notes.read("log").empty(); });
    const std::string whole = "prompt ripe\nstop ripe\n";
    EXPECT_THAT(notes.read("log"), AnyOf(whole, finished ? whole : "prompt ripe\n", finished ? whole : ""));
  });
}

}  // namespace
}  // namespace tenon::test
