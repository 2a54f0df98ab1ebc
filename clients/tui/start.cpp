#include "clients/tui/start.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "clients/cli/console.hpp"
#include "clients/cli/finding.hpp"
#include "clients/cli/permissions.hpp"
#include "clients/cli/place.hpp"
#include "clients/tui/app.hpp"
#include "clients/tui/plain.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tui {
namespace {

// The one to go on with, whose folder becomes the UI's.
std::optional<std::string> find_session(Session& session, const cli::Given& given) {
  if (!given.has("--resume") && !given.has("--continue")) return std::nullopt;
  std::string id = cli::session_meant(session.link.client(), given.text("--resume"));
  if (given.has("--continue")) return id;
  cli::for_each_session(session.link.client(), std::nullopt, [&](const method::SessionInfo& info) {
    if (info.sessionId == id) session.cwd = info.cwd;
    return info.sessionId != id;
  });
  return id;
}

void open_session(Session& session, const cli::Given& given, const std::optional<std::string>& earlier) {
  const Session::Settings settings = cli::settings_of(given);
  cli::Client& client = session.link.client();
  cli::settle_trust(client, given);
  if (!earlier) return session.create(settings);
  session.open(*earlier);
  for (const auto& [name, value] : settings) session.link.client().call(method::SetOption{session.id, name, value});
}

Editor first_message(const cli::Given& given) {
  Editor editor;
  for (const std::string& path : given.all("--attach")) {
    editor.insert(
        Chip{to_utf8(fs::path(path).filename()), cli::file_named(path), "file://" + to_utf8(fs::absolute(path))});
  }
  editor.paste(to_utf8(given.text("PROMPT").value_or("")));
  return editor;
}

int start(const Home& home, const cli::Given& given) {
  if (!has_terminal()) throw BadInput("this is no terminal. In a script, use: tenon run PROMPT");
  if (const auto host = given.text("--host")) cli::work_on(*host);
  const Environment environment = current_environment();
  const Preferences preferences = Preferences::load(home);
  const Editor message = first_message(given);
  const std::string terminal = variable(environment, "TERM");
  Session session(home);
  const std::optional<std::string> earlier = find_session(session, given);
  int status = 0;
  if (given.has("--plain") || preferences.plain || terminal.empty() || terminal == "dumb") {
    Plain plain(session);
    open_session(session, given, earlier);
    plain.run(message);
  } else {
    App app(home, environment, preferences, session);
    app.start([&] { open_session(session, given, earlier); });
    status = app.run(message, given.has("PROMPT"));
  }
  const std::string id = printable(session.id);
  if (session.standing.is_busy() && session.standing.title.empty()) {
    if (session.link.is_up()) session.interrupt();  // No task has begun, so there is nothing to come back to.
  } else if (session.standing.is_busy()) {
    cli::print_error(fmt::format("\nIt runs on. Come back with `{0} attach`, or end it with `{0} stop {1}`.\n",
                                 cli::command_name(), id));
  } else if (!session.standing.title.empty()) {
    cli::print_error(cli::styled(cli::Style::dim, "\nTo go on: " + cli::command_name() + " --resume " + id) + '\n');
  }
  return status;
}

}  // namespace

bool has_terminal() { return ::isatty(STDIN_FILENO) != 0 && ::isatty(STDOUT_FILENO) != 0; }

cli::Command command() {
  return {"", "", start,
          cli::with_session_parameters(
              {{"PROMPT", "What to do first, in quotes"},
               {"--host", "Work on another machine, through SSH. Before a command, it runs that there",
                "[USER@]HOST[:FOLDER]"},
               {"--plain", "Only print lines, for a screen reader or a simple terminal"}})};
}

int attach(const Home& home, const std::string& session) {
  cli::Given given;
  given.values["--resume"] = {session};
  return start(home, given);
}

}  // namespace tenon::tui
