#include "daemon/automation/unattended.hpp"

#include <fmt/format.h>

#include "daemon/agent/agent.hpp"
#include "daemon/agent/commands.hpp"
#include "daemon/models/local_table.hpp"
#include "daemon/policy/modes.hpp"
#include "daemon/server/folders.hpp"
#include "daemon/server/session_config.hpp"
#include "daemon/session/options.hpp"
#include "daemon/team/lead.hpp"
#include "daemon/undo/checkpoints.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "providers/accounts.hpp"
#include "tools/shell/exposure.hpp"
#include "tools/toolbox.hpp"

namespace tenon::automation {
namespace {

constexpr std::string_view plain_variables =
    "PATH HOME USER LOGNAME SHELL LANG LC_ALL LC_CTYPE TZ XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME XDG_STATE_HOME "
    "XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS SSL_CERT_FILE SSL_CERT_DIR NO_PROXY no_proxy TENON_LOCAL_PORTS";
constexpr std::string_view address_variables =
    "HTTP_PROXY HTTPS_PROXY ALL_PROXY http_proxy https_proxy all_proxy OLLAMA_HOST";

}  // namespace

Environment plain_part(const Environment& environment, const std::string& model_address) {
  Environment plain;
  for (const auto& [name, value] : environment) {
    const bool is_address = name == model_address || is_one_of(name, address_variables);
    if (is_address && value.find_first_of("@?") != npos) {
      throw BadInput(
          fmt::format("{} seems to hold a password, which tenon does not store. Unattended work would go another way "
                      "without it, so set it to an address that needs none, or unset it.",
                      name));
    }
    if (is_address || is_one_of(name, plain_variables)) plain[name] = value;
  }
  return plain;
}

net::Task<Settings> named_settings(const server::Parts& parts, Settings asked, fs::path cwd, OriginPtr origin,
                                   std::stop_token stop) {
  const Environment& environment = origin->environment;
  const bool in_worktree = asked.erase("worktree") > 0, has_mode = asked.contains("mode");
  if (in_worktree && tools::work_tree_of(cwd).empty())
    throw BadInput(cwd.native() + " is in no git repository, which a worktree needs");
  const config::Config usual = co_await server::config_of(parts.home, cwd, "", environment);
  Settings settings;
  for (const auto& [name, value] : session::first_settings(std::move(asked), parts.models, usual, environment))
    settings[name] = value;
  settings.erase("defaults");
  if (!has_mode &&
      policy::narrower(policy::mode_named(settings["mode"]).id, policy::ModeId::ask) == policy::ModeId::ask)
    settings["mode"] = "ask";
  if (in_worktree) settings["worktree"] = "new";
  if (!settings.contains("model")) {
    const config::Config config =
        co_await server::config_of(parts.home, cwd, setting_in(settings, "profile"), environment);
    const models::Caller caller{.environment = environment, .config = config, .stop = std::move(stop), .project = cwd};
    std::string model = co_await parts.models.find_one(caller);
    settings["model"] = std::move(model);
  }
  co_return settings;
}

net::Task<session::Origin> lasting_origin(const server::Parts& parts, const session::Origin& origin, std::string model,
                                          const config::Config& config, std::stop_token stop) {
  const std::string provider = model.substr(0, model.find('/'));
  const providers::Setup setup = providers::setup_of(provider, origin.environment, config.providers);
  const session::Origin lasting{plain_part(origin.environment, setup.address_variable), origin.umask};
  if (models::is_local(model, config)) co_return lasting;

  const models::Caller now{origin.environment, config, stop}, later{lasting.environment, config, stop};
  const providers::Model usual = co_await parts.models.reach(model, now);
  std::optional<providers::Model> stored;
  try {
    stored = co_await parts.models.reach(model, later);
  } catch (const Cancelled&) {
    throw;
  } catch (const Error&) {
    stored.reset();
  }
  if (stored && stored->base_url == usual.base_url && (usual.key.empty() || !stored->key.empty())) co_return lasting;
  throw BadInput(fmt::format(
      "{} has no stored credential, and this runs without your shell's variables. `tenon auth login {}` stores one.",
      model, provider));
}

SessionPtr open_session(const server::Parts& parts, const fs::path& cwd, const Settings& settings, OriginPtr origin) {
  std::vector<Setting> first;
  for (const auto& [name, value] : settings) {
    if (name != "worktree") first.push_back({name, value});
  }
  return parts.sessions.create(cwd, first, std::move(origin));
}

session::Prompt prompt_of(std::string text, OriginPtr origin) {
  return {.message = {random_id(), {Text{std::move(text)}}}, .origin = std::move(origin)};
}

void require_turn(const std::string& text) {
  if (trim(text).empty()) throw BadInput("the prompt is empty");
  const auto [command, argument, name] = agent::command_in({"", {Text{text}}});
  if (command != nullptr && (command->answers(argument) || command->chore))
    throw BadInput(fmt::format("/{} gives the model no task, so it cannot be the prompt", name));
}

bool may_change(const ToolCall& call) {
  const ToolKind kind = tools::prepare(tools::unwrapped(call)).intent.kind;
  return kind != ToolKind::read && kind != ToolKind::search;
}

session::Sender Ending::sender() {
  session::Sender sender{.is_there = [] { return true; }};
  sender.ended = [self = shared_from_this()](const TurnEnd& end) {
    self->end_ = end;
    self->over_.set();
  };
  sender.refused = [ended = sender.ended](const std::exception& error) {
    ended(dynamic_cast<const Cancelled*>(&error) != nullptr ? TurnEnd{Stop::cancelled}
                                                            : TurnEnd{Stop::error, to_utf8(error.what())});
  };
  return sender;
}

net::Task<TurnEnd> Ending::wait() {
  co_await over_.wait({});
  co_return end_;
}

net::Task<TurnEnd> see_through(const server::Parts& parts, SessionPtr session, session::Prompt prompt,
                               std::stop_token stop) {
  if (stop.stop_requested()) co_return TurnEnd{Stop::cancelled};
  const auto ending = std::make_shared<Ending>();
  const std::string message = prompt.message.id;
  session::Sender sender = ending->sender();
  sender.accepted = prompt.sender.accepted;
  prompt.sender = std::move(sender);
  parts.agent.submit(session, std::move(prompt));
  const std::stop_callback interrupt(stop, [&] { session->prompts.cancel(message); });
  co_return co_await ending->wait();
}

net::Task<> enter_worktree(const server::Parts& parts, SessionPtr session, fs::path project, OriginPtr origin) {
  if (session->cwd() != project && team::Worktree::around(parts.home, session->cwd())) co_return;
  if (session->cwd() != project) session->move_to(project);  // Its worktree has been discarded.
  if (!session->origin) session->origin = origin;
  const config::Config config = co_await server::config_of(parts.home, *session, origin->environment);
  co_await team::move_into_worktree(session, parts.home, config);
}

net::Task<std::optional<team::Worktree::Changes>> tidy_up(const server::Parts& parts, SessionPtr session,
                                                          fs::path project, OriginPtr origin) {
  const auto is_left_alone = [&] { return !session->prompts.busy() && session->prompts.waiting().empty(); };
  if (is_left_alone()) session->stop_work([] {});
  const auto worktree = session->cwd() == project ? std::nullopt : team::Worktree::around(parts.home, session->cwd());
  if (!worktree) co_return std::nullopt;

  tools::Runner runner;
  runner.configure(origin->environment, origin->umask);
  const auto changes = co_await net::offload([&] { return worktree->changes(runner); });
  if (changes.empty() && is_left_alone()) {
    session->move_to(project);
    co_await net::offload([&] { worktree->remove(runner); });
  }
  co_return changes;
}

void let_go(const server::Parts& parts, const std::string& session) {
  if (parts.sessions.live().contains(session)) return;
  for (const storage::SessionRow& child : parts.store.children(session)) let_go(parts, child.id);
  parts.sessions.origins.erase(session);
  parts.checkpoints.release(session);
}

}  // namespace tenon::automation
