#include "daemon/lsp/install.hpp"

#include <fmt/ranges.h>

#include "daemon/agent/commands.hpp"
#include "daemon/context/client_context.hpp"
#include "daemon/lsp/access.hpp"
#include "daemon/lsp/consent.hpp"
#include "daemon/lsp/servers.hpp"
#include "daemon/lsp/tools.hpp"
#include "protocol/types/markdown.hpp"
#include "protocol/types/text.hpp"
#include "tools/toolbox.hpp"

namespace tenon::lsp {
namespace {

std::optional<fs::path> installed(const Kind& kind, const config::Config& config, const fs::path& project,
                                  Environment environment) {
  for (const auto& [name, value] : config.env) environment[name] = value;
  tools::Runner runner({});
  runner.configure(std::move(environment), 0);
  return kind.command.empty() ? std::nullopt : locate_program(runner, kind.command[0], project);
}

std::string what_is_missing(const Kind& kind) {
  if (kind.command.empty()) return "it has no command";
  return kind.source.empty() ? kind.command[0] + " is not installed" : "not installed; " + kind.source + " has it";
}

std::string state_of(const Kind& kind, const fs::path& project) {
  std::vector<std::string> states;
  for (const std::shared_ptr<Server>& server : servers().in(project)) {
    if (server->launch.kind.name != kind.name) continue;
    if (const std::optional<Connection::End> end = server->connection->end()) {
      states.push_back(fmt::format("{}, as {}", end->is_failure ? "failed" : "stopped", summary(end->why, 300)));
    } else {
      const std::size_t open = server->open_files().size();
      states.push_back(fmt::format("running{}, with {} {} open",
                                   server->launch.service.confinement ? " in the sandbox" : "", open,
                                   open == 1 ? "file" : "files"));
    }
  }
  return states.empty() ? "not running" : fmt::to_string(fmt::join(states, "; "));
}

std::string overview(const config::Config& config, const fs::path& project, const Environment& environment) {
  if (!are_enabled(config, environment)) return "Language servers are turned off, by `lsp.enabled` or `TENON_LSP`.";
  std::string list;
  for (const Kind& kind : kinds_of(config)) {
    const std::optional<fs::path> program = installed(kind, config, project, environment);
    list += fmt::format(
        "{} ({})\n  {}\n", kind.name, fmt::join(kind.extensions, " "),
        program ? fmt::format("{}: {}", program->native(), state_of(kind, project)) : what_is_missing(kind));
  }
  return fmt::format("{}\n\n{}",
                     consent_in(config) == Consent::given
                         ? "Language servers and formatters start on need in this project. `/lsp off` ends that."
                         : "Language servers and formatters do not run in this project. They can run its code: if you "
                           "trust it, `/lsp on` lets them.",
                     fenced(printable(list)));
}

net::Task<std::string> manage(const Home& home, agent::Invocation call) {
  const std::string verb = lowercase(call.argument), profile = call.session->state().setting("profile");
  if (!verb.empty() && verb != "on" && verb != "off" && verb != "restart")
    throw BadInput("/lsp takes nothing, or: on, off, restart");
  if (verb == "on" && call.unattended) throw BadInput("/lsp on is for a person at a client; `--trust` does the same");
  const fs::path project = call.session->cwd();
  const auto origin = call.session->origin ? call.session->origin : call.origin;
  co_return co_await net::offload([&] {
    if (verb == "on" || verb == "off") save_consent(home, project, verb == "on");
    if (verb == "restart") servers().stop_if([&](const Launch& launch) { return launch.files.root == project; });
    return overview(config::load(home, project, profile, origin->environment), project, origin->environment);
  });
}

}  // namespace

void install(server::Router& /*router*/, const server::Parts& parts) {
  servers().sessions = &parts.sessions;
  servers().editors = parts.context.editors;
  tools::add_tool(tools::make_tool<Query>(), "languageserver", tools::Placing::shelf);
  tools::add_tool(tools::make_tool<Rename>(), "", tools::Placing::shelf);
  agent::add_command({"lsp", "Show the language servers, or decide whether they run in this project",
                      "[on|off|restart]",
                      [&home = parts.home](agent::Invocation call) { return manage(home, std::move(call)); }});
}

std::string describe_servers(const config::Config& config, const fs::path& project, const Environment& environment) {
  if (!are_enabled(config, environment)) return "turned off";
  std::vector<std::string> found, missing;
  for (const Kind& kind : kinds_of(config)) {
    const bool is_there = installed(kind, config, project, environment).has_value();
    if (!is_there && kind.source.empty()) throw Error(fmt::format("{}: {}", kind.name, what_is_missing(kind)));
    (is_there ? found : missing).push_back(kind.name);
  }
  std::string line = found.empty() ? "none" : fmt::to_string(fmt::join(found, ", "));
  if (!found.empty() && consent_in(config) != Consent::given) line += ", once you trust this project (/lsp on)";
  return missing.empty() ? line : fmt::format("{}; not installed: {}", line, fmt::join(missing, ", "));
}

}  // namespace tenon::lsp
