// `tenon sessions`, `tenon attach` and `tenon stop`.
#include <algorithm>
#include <ranges>

#include <fmt/chrono.h>
#include <poll.h>
#include <unistd.h>

#include "clients/cli/command.hpp"
#include "clients/cli/console.hpp"
#include "clients/cli/figures.hpp"
#include "clients/cli/finding.hpp"
#include "clients/cli/follower.hpp"
#include "clients/tui/start.hpp"
#include "protocol/types/local_time.hpp"
#include "protocol/types/text.hpp"

namespace tenon::cli {
namespace {

using method::SessionInfo;
using Clock = std::chrono::steady_clock;

constexpr int messages_shown = 20;

json::object json_of(const SessionInfo& session) {
  const method::SessionStatus status = ours(session._meta);
  return {{"session_id", session.sessionId}, {"title", session.title.value_or("")}, {"cwd", session.cwd},
          {"state", status.state},           {"updated", session.updatedAt},        {"seconds", status.seconds},
          {"last_line", status.lastLine}};
}

// Two lines.
std::string lines_of(const SessionInfo& session, std::int64_t more_seconds = 0) {
  const method::SessionStatus status = ours(session._meta);
  const std::string title = session.title.value_or("");
  return printable(fmt::format("{}  {:<9}  {:>7}  {}\n  {:%F %R}  {}  {}\n", session.sessionId, status.state,
                               duration_text(status.seconds + (is_at_work(session) ? more_seconds : 0)), title,
                               local_time(time_of(session.updatedAt)), summary(session.cwd, 4096),
                               status.lastLine == title ? "" : status.lastLine));
}

// The list as it changes: drawn anew on a terminal, and elsewhere printed change by change.
class LiveList {
 public:
  LiveList(Client& client, bool as_json)
      : client_(client), as_json_(as_json), draws_(!as_json && ::isatty(STDOUT_FILENO) != 0) {}

  [[noreturn]] void run() {
    client_.call(method::WatchSessions{});
    const auto newest = client_.call(method::ListSessions{}).sessions;
    for (const SessionInfo& session : newest | std::views::reverse) update(session);
    for (;;) {
      while (const std::optional<rpc::Message> message = client_.next()) {
        if (message->method == method::SessionChanged::name) update(from_json<SessionInfo>(message->body));
        if (message->method == method::SessionDeleted::name) drop(Peek(message->body)["sessionId"].text());
      }
      if (draws_) draw();
      const bool ticks = draws_ && std::ranges::any_of(rows_, is_at_work, &Row::session);
      pollfd daemon{client_.fd(), POLLIN};
      if (::poll(&daemon, 1, ticks ? 1000 : -1) > 0 && !client_.receive()) throw_daemon_gone();
    }
  }

 private:
  struct Row {
    SessionInfo session;
    Clock::time_point heard;
  };

  void drop(std::string_view id) {
    std::erase_if(rows_, [&](const Row& row) { return row.session.sessionId == id; });
  }

  void update(const SessionInfo& session) {
    if (!draws_) return print(as_json_ ? serialize(json_of(session)) + '\n' : lines_of(session));
    drop(session.sessionId);
    rows_.push_back({session, Clock::now()});
    std::ranges::sort(rows_, std::greater(), [](const Row& row) {
      return std::tuple(is_at_work(row.session), row.session.updatedAt, row.session.sessionId);
    });
  }

  // Wrapping is off while it is written, so each line takes one row whatever its width.
  void draw() const {
    const int height = terminal_size(STDOUT_FILENO).value_or(TerminalSize{}).rows;
    std::string screen = rows_.empty() ? "There are no sessions yet.\n" : "";
    for (const Row& row : rows_ | std::views::take(std::max(height - 1, 2) / 2))
      screen += lines_of(row.session, std::chrono::floor<std::chrono::seconds>(Clock::now() - row.heard).count());
    print("\x1b[?2026h\x1b[H\x1b[J\x1b[?7l" + screen + "\x1b[?7h\x1b[?2026l");
  }

  Client& client_;
  bool as_json_;
  bool draws_;
  std::vector<Row> rows_;
};

int list_sessions(const Home& home, const Given& given) {
  const bool as_json = given.has("--json");
  Client client = Client::open(home);
  if (given.has("--watch")) LiveList(client, as_json).run();
  json::array objects;
  std::string lines;
  for_each_session(client, std::nullopt, [&](const SessionInfo& session) {
    as_json ? objects.push_back(json_of(session)) : static_cast<void>(lines += lines_of(session));
    return true;
  });
  if (as_json) return print_json(objects);
  if (lines.empty()) print_error("There are no sessions yet. `tenon run PROMPT` starts one.\n");
  print(lines);
  return 0;
}

int attach(const Home& home, const Given& given) {
  Client client = Client::open(home, true);  // A question that cannot be answered here must go on waiting.
  method::History request{session_at_work(client, given.text("SESSION")), std::nullopt,
                          given.has("--all") ? 1'000 : messages_shown};
  if (tui::has_terminal() && !given.has("--all")) return tui::attach(home, request.sessionId);
  auto page = client.call(request);
  const Seq last = page.last;
  std::vector<method::HistoryMessage> messages = std::move(page.messages);
  while (given.has("--all") && (request.before = page.before)) {
    page = client.call(request);
    messages.insert(messages.end(), page.messages.begin(), page.messages.end());
  }
  if (page.before) print_error(styled(Style::dim, "(--all shows the earlier messages too)") + '\n');

  TurnView view = TurnView::of_everything();
  for (const method::HistoryMessage& message : messages | std::views::reverse) {
    for (const json::value& update : message.updates) view.show_update(Peek(update));
  }
  client.call(method::ResumeSession{request.sessionId, std::nullopt, method::ReplayFrom{"_tenon/seq", last + 1}});
  return watch_to_end(client, view, request.sessionId);
}

int stop(const Home& home, const Given& given) {
  Client client = Client::open(home);
  const auto result = client.call(method::StopSession{session_at_work(client, given.text("SESSION"))});
  if (!result.wasRunning && result.withdrawn.empty()) print_error("That session is not at work.\n");
  for (const std::string& text : result.withdrawn) print("Not sent: " + printable(text) + '\n');
  return 0;
}

}  // namespace

Commands session_commands() {
  const Parameter session{"SESSION", "By default the one at work in this folder, or else its last"};
  return {
      {"sessions", "List sessions, newest first", list_sessions, {{"--watch", "Keep the list current"}, json_flag()}},
      {"attach",
       "Show a session's latest messages, follow its work and answer its questions",
       attach,
       {session, {"--all", "Print every message, in place of the terminal UI"}}},
      {"stop", "Interrupt a session's turn, withdraw its queue and end its jobs", stop, {session}},
  };
}

}  // namespace tenon::cli
