#include <csignal>
#include <fstream>

#include "browsing.hpp"

namespace tenon::test {
namespace {

class Lifetime : public Pages {
 protected:
  // Those that have this test's profile. Chromium's own comes first.
  std::vector<pid_t> processes(std::string_view type = "") const {
    std::vector<pid_t> found;
    std::error_code ignored;
    for (fs::directory_iterator entry("/proc"), end; entry != end; entry.increment(ignored)) {
      std::stringstream words;
      words << std::ifstream(entry->path() / "cmdline").rdbuf();
      const std::string line = words.str();
      if (line.find("--user-data-dir=" + box.home.path().string()) == npos || line.find(type) == npos) continue;
      const auto pid = static_cast<pid_t>(std::strtol(entry->path().filename().c_str(), nullptr, 10));
      found.insert(line.find("--type=") == npos && !line.starts_with("/bin/sh") ? found.begin() : found.end(), pid);
    }
    return found;
  }

  void wait_until_ended(const std::function<void()>& cause) const {
    std::vector<Fd> ends;
    for (const pid_t pid : processes()) ends.push_back(watch_process(pid));
    ASSERT_FALSE(ends.empty());
    cause();
    for (const Fd& end : ends) {
      if (end) wait_readable({end.get()}, "the browser to end");
    }
    EXPECT_TRUE(fs::is_empty(box.home / "pages"));
  }
};

TEST_F(Lifetime, SessionsShareOneBrowserAndNothingElseAndItDiesWithTheDaemon) {
  EXPECT_THAT(act("snapshot"), HasSubstr("No page is open"));
  EXPECT_THAT(processes(), IsEmpty());
  show(
      "<script>document.write('Before: ' + document.cookie + localStorage.n); document.cookie = localStorage.n = "
      "1</script>");
  const pid_t first = processes().at(0);
  EXPECT_THAT(act("reload"), HasSubstr("Before: 11"));

  Client other = box.connect();
  EXPECT_THAT(turn(browses({{"action", "navigate"}, {"url", site.url()}}), {}, &other),
              AllOf(HasSubstr("Before: undefined"), Not(HasSubstr("Tab 2"))));
  EXPECT_EQ(processes().at(0), first);
  other.turn("/browser close");
  EXPECT_THAT(turn(browses({{"action", "snapshot"}}), {}, &other), HasSubstr("No page is open"));

  // An interrupt ends a script that never would.
  will_reply(browses({{"action", "evaluate"}, {"text", "for (;;);"}}));
  user().start_turn("Go on");
  user().wait_until_shown("browser: in_progress");
  user().cancel();
  EXPECT_THAT(user().wait_for_turn_end(), Stops("cancelled"));
  EXPECT_THAT(act("snapshot"), HasSubstr("Before: 11"));

  wait_until_ended([&] { box.kill_daemon(); });
}

TEST_F(Lifetime, ItComesBackAfterACrashAndStopsWhenIdle) {
  const std::string button = ref_of(show("<button onclick=\"this.after('Clicked')\">Go</button>"), "button");
  wait_until_ended([&] { ::kill(processes().at(0), SIGKILL); });
  std::string result = click(button);
  if (result.find("cut short") != npos) result = click(button);  // The daemon had not heard of it yet.
  EXPECT_THAT(result, AllOf(HasSubstr("cookies were lost"), HasSubstr("button \"Go\""), Not(HasSubstr("Clicked"))));
  EXPECT_THAT(click(button), HasSubstr("Clicked"));

  for (const pid_t pid : processes("--type=renderer")) ::kill(pid, SIGKILL);
  result = act("snapshot");
  if (result.find("cut short") != npos) result = act("snapshot");
  EXPECT_THAT(result, AllOf(HasSubstr("the page crashed"), HasSubstr("button \"Go\"")));

  box.configure({{"browser", {{"idle_seconds", 1}}}});
  wait_until_ended([&] { act("snapshot"); });
  EXPECT_THAT(act("snapshot"), HasSubstr("closed for being idle"));
}

TEST_F(Lifetime, ABrowserThatCannotStartIsExplained) {
  box.configure({{"browser", {{"program", "no-such-browser"}}}});
  EXPECT_THAT(open(site.url()), HasSubstr("browser.program names no-such-browser"));
  box.configure({{"browser", {{"program", "false"}}}});
  EXPECT_THAT(open(site.url()), HasSubstr("false did not start: the browser ended (exit status 1)"));
  box.configure({{"browser", {{"visible", true}}}});
  EXPECT_THAT(open(site.url()), HasSubstr("neither DISPLAY nor WAYLAND_DISPLAY"));
}

}  // namespace
}  // namespace tenon::test
