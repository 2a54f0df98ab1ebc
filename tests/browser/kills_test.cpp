// kill -9 in the work of the browser, of a chat page and of fetch. Victim::strike checks that every process ends, that
// nothing acknowledged is lost and that the session goes on.
#include <sstream>

#include "../chat_page/chat_site.hpp"
#include "../soak/victim.hpp"
#include "browsing.hpp"

namespace tenon::test {
namespace {

class BrowserKills : public testing::Test {
 protected:
  void SetUp() override {
    if (!fs::exists("/usr/bin/chromium")) GTEST_SKIP() << "This needs Chromium.";
    notes_.write("folders", "");
    notes_.write("browser", "#!/bin/sh\necho \"$TMPDIR\" >>\"${0%/*}/folders\"\nexec /usr/bin/chromium \"$@\"\n");
    fs::permissions(notes_ / "browser", fs::perms::owner_all);
  }

  // No name resolves in this browser.
  json::object settings() const {
    return {{"program", (notes_ / "browser").native()},
            {"arguments", json::array{"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"}}};
  }

  // One for each browser that was started.
  std::vector<fs::path> temporary_folders() const {
    std::vector<fs::path> folders;
    std::istringstream lines(notes_.read("folders"));
    for (std::string line; std::getline(lines, line);) folders.emplace_back(line);
    return folders;
  }
  std::ptrdiff_t folders_left() const {
    return std::ranges::count_if(temporary_folders(), [](const fs::path& folder) { return fs::exists(folder); });
  }

 private:
  Scratch notes_;
};

TEST_F(BrowserKills, InItsStartAndInAClick) {
  Site site;
  site.put("/", {"<form method=post action=/order><button>Order</button></form>"});
  const auto browses = [](const json::object& arguments) {
    return calls("call_tool", {{"name", "browser"}, {"arguments", arguments}});
  };
  const auto orders = [&] { return std::ranges::count(site.visits(), "127.0.0.1/order"); };
  kill_repeatedly({}, [&](Victim& victim) {
    victim.box.configure({{"browser", settings()}});
    victim.turn({});
    const std::size_t started = temporary_folders().size();
    const std::ptrdiff_t ordered = orders();
    const bool finished = victim.strike(
        [&] {
          victim.turn({browses({{"action", "navigate"}, {"url", site.url()}}),
                       browses({{"action", "click"}, {"ref", "button"}})});
        },
        [&] { return temporary_folders().size() > started && victim.shows("browser: in_progress"); });
    EXPECT_THAT(orders() - ordered, testing::AnyOf(1, finished ? 1 : 0));
    victim.box.attach(victim.client().session()).turn("/browser close");  // If there was no kill.
    EXPECT_TRUE(!fs::exists(victim.box.home / "pages") || fs::is_empty(victim.box.home / "pages"));
    EXPECT_EQ(folders_left(), 0);
  });
}

// The turn that follows each kill opens the profile again.
TEST_F(BrowserKills, InAChatPagesReply) {
  ChatSite site;
  const json::object site_file{
      {"url", site.url()},  {"input", "#editor"}, {"reply", ".answer"}, {"busy", "#stop"},
      {"ignore", ".tools"}, {"headless", true},   {"settle_ms", 200},   {"wait_seconds", patience.count()}};
  const auto replies_left = [&] { return site.state().replies.size(); };
  kill_repeatedly({.rounds_each = 1'000}, [&](Victim& victim) {
    victim.box.configure({{"model", "browser/mine"}, {"browser", settings()}});
    victim.box.home.write("sites/mine.json", serialize(site_file));
    site.with(
        [](ChatSite::State& state) { state.replies.assign(3, "A reply that comes in a few pieces, one by one."); });
    victim.strike([&] { victim.turn({}); }, [&] { return replies_left() < 3; });
    EXPECT_GE(replies_left(), 1U) << "a message was sent twice";
    EXPECT_EQ(victim.client().transcript().back(), "agent: A reply that comes in a few pieces, one by one.");
    EXPECT_EQ(folders_left(), 1);
  });
}

TEST(FetchKills, InADownloadAndItsConversion) {
  Site site;
  site.put("/", {"<h1>Title</h1><pre>" + numbered_lines(20'000)});
  kill_repeatedly({}, [&](Victim& victim) {
    victim.turn({});
    const std::size_t asked = site.visits().size();
    victim.strike([&] { victim.turn({calls("fetch", {{"url", site.url()}})}); },
                  [&] { return site.visits().size() > asked && victim.shows("fetch: in_progress"); });
    EXPECT_THAT(site.visits().size() - asked, testing::AnyOf(1U, victim.shows("fetch: completed") ? 1U : 0U));
  });
}

}  // namespace
}  // namespace tenon::test
