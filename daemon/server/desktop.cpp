#include "daemon/server/desktop.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include "daemon/log.hpp"
#include "daemon/server/folders.hpp"
#include "protocol/net/workers.hpp"
#include "tools/shell/platform.hpp"
#include "tools/shell/runner.hpp"

namespace tenon::server {
namespace {

// A notification's body is markup, and notify-send reads backslash escapes in it.
std::string escaped(std::string_view text) {
  std::string out;
  for (const char c : text)
    out += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '\\' ? "\\\\" : std::string(1, c);
  return out;
}

// Blocks.
void notify(const Home& home, const storage::SessionRow& row, std::string_view news, const Environment& environment) {
  std::vector<std::string> variables;
  for (const char* name : {"DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "DISPLAY"}) {
    if (environment.contains(name)) variables.push_back(fmt::format("{}={}", name, variable(environment, name)));
  }
  if (variables.empty() || !config_or_defaults(home, row.cwd).notifications) return;
  variables.emplace_back("LC_ALL=C.UTF-8");
  tools::Runner finder({});
  finder.configure(environment, 0);
  const std::optional<fs::path> program = finder.find_program("notify-send");
  if (!program) return;
  const std::vector<std::string> command{*program, "--app-name=tenon", "--", fmt::format("{}: {}", news, row.title),
                                         escaped(fmt::format("{}\ntenon attach {}", row.last_line, row.id))};
  ::waitpid(tools::platform::spawn(command, variables, {-1, -1, -1}), nullptr, 0);
}

}  // namespace

void Desktop::after_change(const session::Session& session) {
  using enum event::Activity;
  const event::Activity now = session.activity();
  if (now == idle && session.prompts.has_next()) return;
  const event::Activity before = std::exchange(at_work_[session.id()], now);
  if (now == idle) at_work_.erase(session.id());
  if (now == before || now == running || !session.audience.empty() || session.throttle) return;

  const storage::SessionRow row = session.row();
  const auto& origin = session.prompts.running().origin;
  if (!origin || (now == idle && row.outcome == "idle")) return;
  const std::string_view news = now != idle ? "Needs you" : row.outcome == "done" ? "Done" : "Failed";
  net::run_on_worker([home = home_, row, news, origin] {
    try {
      notify(home, row, news, origin->environment);
    } catch (const std::exception& error) {
      log::warn("cannot notify the desktop: {}", error.what());
    }
  });
}

}  // namespace tenon::server
