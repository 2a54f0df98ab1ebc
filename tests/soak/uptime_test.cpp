// A daemon that has served for long holds no more than a young one, and an idle one does nothing.
#include <fstream>
#include <thread>

#include "../support/basics/patience.hpp"
#include "soak.hpp"

namespace tenon::test {
namespace {

using namespace std::chrono_literals;

fs::path proc(pid_t pid, const char* name) { return fs::path("/proc") / std::to_string(pid) / name; }

std::int64_t figure_in(const fs::path& file, std::string_view label) {
  std::ifstream text(file);
  std::int64_t figure = 0;
  for (std::string word; text >> word;) {
    if (word == label && text >> figure) return figure;
  }
  throw Error(fmt::format("there is no {} in {}", label, file.native()));
}

struct Holdings {
  explicit Holdings(pid_t pid)
      : kilobytes(figure_in(proc(pid, "status"), "RssAnon:")),
        threads(figure_in(proc(pid, "status"), "Threads:")),
        descriptors(std::distance(fs::directory_iterator(proc(pid, "fd")), {})),
        children(std::ssize(children_of(pid))) {}

  bool is_near(const Holdings& start) const {
    return (is_sanitized || kilobytes <= start.kilobytes + 6'000) && threads <= start.threads + 8 &&
           descriptors <= start.descriptors + 4 && children == 0;
  }

  std::string text() const {
    return fmt::format("{} kB, {} threads, {} descriptors, {} children", kilobytes, threads, descriptors, children);
  }

  std::int64_t kilobytes, threads, descriptors, children;
};

// Nothing tells when a process has finished tidying up, so this polls.
bool eventually(const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(20ms);
  }
  return true;
}

// Acts on the last word of the user's, once.
Reply busy_reply(const Request& request) {
  const std::string_view word = request.user_texts.back();
  if (request.prompt.back().find("tool_result") != std::string::npos) return says("Done.");
  if (word.ends_with("run")) return runs("echo $RANDOM | tee made");
  if (word.ends_with("search")) return calls("grep", {{"pattern", "line 7"}}) + reads("a");
  if (word.ends_with("write")) return writes(random_id(), "new\n");
  return thinks("Hm.") + says(std::string(2'000, '.'));
}

// Twenty turns of a new session, each started by a client that then vanishes.
void serve_a_session(const Sandbox& box, std::mt19937& random) {
  const std::string session = box.connect().new_session();
  for (int turn = 0; turn < 20; ++turn) {
    Client stays = box.connect();
    stays.attach(session, {{"type", "_tenon/seq"}, {"seq", 1'000'000}});
    Client goes = box.attach(session, 1 + turn % 2);
    goes.start_turn(fmt::format("Turn {}: {}", turn, std::array{"run", "search", "write", "talk"}[random() % 4]));
    stays.wait_for_update("user_message");
    if (random() % 2 == 0) goes.send_bytes(R"({"jsonrpc": "2.0", "id": 9, "meth)");
    goes.close();  // With frames unread, so the daemon's next write fails.
    ASSERT_THAT(stays.wait_for_turn_end(), EndsWell());
  }
}

TEST(P54_WeeksOfUptime, TurnsAndAbruptDisconnectsLeaveNothingBehind) {
  const ScriptedModel model(busy_reply);
  const Sandbox box(model, "bypass");
  box.project.write("a", numbered_lines(100));
  std::mt19937 random = seeded_random();
  serve_a_session(box, random);  // So that all that is made on first use is there.
  const pid_t daemon = box.daemon_pid();
  ASSERT_TRUE(eventually([&] { return children_of(daemon).empty(); }));
  const Holdings start(daemon);

  const int sessions = amount(3, 50);
  for (int n = 0; n < sessions; ++n) serve_a_session(box, random);
  EXPECT_TRUE(eventually([&] { return Holdings(daemon).is_near(start); }));
  fmt::print("At first {}\nAfter {} turns {}\n", start.text(), 20 * sessions, Holdings(daemon).text());
  EXPECT_EQ(box.daemon_pid(), daemon);
  expect_intact_stores(box);
}

struct Effort {
  std::chrono::nanoseconds cpu{};
  std::int64_t written = 0;
};

Effort effort_of(const std::vector<pid_t>& processes) {
  Effort effort;
  for (const pid_t pid : processes) {
    clockid_t clock{};
    timespec used{};
    if (::clock_getcpuclockid(pid, &clock) != 0 || ::clock_gettime(clock, &used) != 0) throw Error("a process ended");
    effort.cpu += std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
    effort.written += figure_in(proc(pid, "io"), "wchar:");
  }
  return effort;
}

TEST(P54_WeeksOfUptime, TwentyIdleSessionsUseNoTimeAndWriteNothing) {
  const ScriptedModel model(busy_reply);
  const Sandbox box(model, "bypass");
  std::vector<Client> clients;
  for (int n = 0; n < 20; ++n) ASSERT_THAT(clients.emplace_back(box.connect()).turn("Please run"), EndsWell());
  Shell terminal = box.shell;
  terminal.terminal = true;
  terminal.env["TERM"] = "xterm-256color";
  const auto ui = box.start({"tenon", "attach", clients[0].session()}, &terminal);
  ui->wait_for("Done.");
  std::vector<pid_t> processes = children_of(box.daemon_pid());
  processes.insert(processes.end(), {box.daemon_pid(), ui->pid()});

  // The first span may hold the last turn's tidying, or the filling of the search index.
  const std::chrono::seconds span(amount(2, 40));
  EXPECT_TRUE(eventually([&] {
    const Effort before = effort_of(processes);
    std::this_thread::sleep_for(span);
    const Effort after = effort_of(processes);
    const double share = std::chrono::duration<double>(after.cpu - before.cpu) / span;
    fmt::print("{} processes in {} s: {:.4f}% of a core, {} bytes written\n", processes.size(), span.count(),
               100 * share, after.written - before.written);
    return (share < 0.001 || is_sanitized) && after.written == before.written;
  }));
}

}  // namespace
}  // namespace tenon::test
