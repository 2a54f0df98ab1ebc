#include "daemon/lsp/access.hpp"

#include <fmt/format.h>

#include "daemon/agent/gate.hpp"
#include "daemon/config/layers.hpp"
#include "daemon/lsp/attendant.hpp"
#include "daemon/lsp/consent.hpp"
#include "daemon/lsp/servers.hpp"
#include "daemon/mcp/launch.hpp"
#include "daemon/session/from_worker.hpp"
#include "protocol/types/paths.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::lsp {
namespace {

bool is_about_toolchains(std::string_view name) {
  return is_one_of(name,
                   "VIRTUAL_ENV CONDA_PREFIX PYTHONPATH PYENV_ROOT PYENV_VERSION NODE_PATH NODE_OPTIONS "
                   "GOROOT GOPATH GOFLAGS GOCACHE GOMODCACHE GOPROXY GOPRIVATE GOOS GOARCH GOTOOLCHAIN GOWORK "
                   "CGO_ENABLED CARGO_HOME CARGO_TARGET_DIR RUSTUP_HOME RUSTUP_TOOLCHAIN RUSTFLAGS RUST_SRC_PATH "
                   "CC CXX CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH PKG_CONFIG_PATH LD_LIBRARY_PATH SDKROOT "
                   "JAVA_HOME");
}

event::Confirmation consent_question(std::string_view program) {
  return {fmt::format("Let {} run in this project", program),
          "Language servers find definitions, references and the errors that an edit brings. They and formatters can "
          "run a project's code, such as its build scripts and plugins, so say yes only if you trust it. The answer "
          "holds for all of them, and /lsp changes it.",
          "",
          {{std::string(event::Answer::allow), "Yes, I trust this project", event::OfferKind::allow_always},
           {std::string(event::Answer::reject), "Not in this project", event::OfferKind::reject_always}}};
}

}  // namespace

bool are_enabled(const config::Config& config, const Environment& environment) {
  return settings_of(config).enabled && lowercase(variable(environment, "TENON_LSP")) != "off";
}

Access::Access(tools::Context& context)
    : context(context),
      host(agent::CallHost::of(context)),
      config(host.rules.config),
      project(context.workspace.options().root),
      origin_(session::on_loop([this] { return host.session.origin; })) {}

bool Access::is_in_project(const fs::path& file) const { return is_inside(file, project); }

std::optional<fs::path> Access::program_of(const Kind& kind) const {
  if (!origin_ || !are_enabled(config, origin_->environment) || kind.command.empty()) return std::nullopt;
  return locate_program(context.runner, kind.command[0], project);
}

bool Access::is_installed(const Kind& kind) const { return program_of(kind).has_value(); }

// As few as will do, so that sessions from different shells share the server.
Environment Access::environment_for(const Kind& kind) const {
  Environment environment;
  for (const auto& each : origin_->environment) {
    if (mcp::is_plain(each.first) || is_about_toolchains(each.first)) environment.insert(each);
  }
  for (const auto* set : {&config.env, &kind.env}) {
    for (const auto& [name, value] : *set) {
      if (!providers::is_key_variable(name, config.providers)) environment[name] = value;
    }
  }
  return environment;
}

std::shared_ptr<const tools::Confinement> Access::sandbox() const {
  return settings_of(config).sandbox ? host.gate().sandbox(context) : nullptr;
}

std::shared_ptr<Server> Access::start(const Kind& kind) const {
  const std::optional<fs::path> program = program_of(kind);
  if (!program) return nullptr;
  Launch launch{kind,
                {kind.command, project, environment_for(kind), origin_->umask, sandbox()},
                context.workspace.options(),
                settings_of(config).idle_seconds,
                config.sources->record.file};
  launch.service.command[0] = *program;
  if (const fs::path python = project / ".venv/bin/python";
      kind.name == "pyright" && !kind.settings && !launch.service.environment.contains("VIRTUAL_ENV")) {
    if (std::error_code missing; fs::exists(python, missing))
      launch.kind.settings = json::object{{"python", json::object{{"pythonPath", to_utf8(python)}}}};
  }
  std::shared_ptr<Server> server = servers().get(launch);
  if (!server->could_read_a_secret()) return server;
  server->connection->close({"a secret file had changed"});
  return servers().get(std::move(launch));
}

std::shared_ptr<Server> Access::require(const Kind& kind) const {
  if (!origin_ || !are_enabled(config, origin_->environment))
    throw Error("The user has turned language servers off. Use grep.");
  if (kind.command.empty()) throw Error(fmt::format("The setting lsp.servers.{} needs a command.", kind.name));
  if (is_installed(kind) && !obtain_consent(kind.name)) {
    throw Error(
        "Language servers can run a project's code, and the user has not let them run in this one. Use grep. The "
        "user can allow them with /lsp on, or with --trust.");
  }
  if (std::shared_ptr<Server> server = start(kind)) return server;
  throw Error(fmt::format("{} is not installed{}. Use grep.", kind.command[0],
                          kind.source.empty() ? "" : fmt::format(" ({} has it)", kind.source)));
}

std::shared_ptr<Server> Access::require_for(const fs::path& file) const {
  const std::string name = context.workspace.display(file);
  if (!is_in_project(file)) throw Error(name + " is outside the project, where no language server runs.");
  if (const std::optional<Kind> kind = kind_for(config, file)) return require(*kind);
  throw Error(fmt::format("No language server is set up for {}. Use grep.", name));
}

bool Access::obtain_consent(std::string_view program) const {
  std::unique_lock<std::mutex> one_question;  // Calls that run side by side.
  if (host.rules.unchecked != nullptr) one_question = std::unique_lock(host.rules.unchecked->asking);
  if (const Consent consent = consent_in(config); consent != Consent::open) return consent == Consent::given;
  if (host.rules.unattended || session::on_loop([&] { return session::rights_of(host.session)["mode"]; }) == "dont-ask")
    return false;
  mark_brought_up(config);
  const std::string choice =
      session::wait_for_answer(host.session, consent_question(program), context.stop).value_or(event::Answer()).choice;
  const bool is_given = choice == event::Answer::allow;
  if (is_given || choice == event::Answer::reject) save_consent(host.rules.home, project, is_given);
  return is_given;
}

}  // namespace tenon::lsp
