#include "daemon/server/doctor.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/config/config.hpp"
#include "daemon/lsp/install.hpp"
#include "daemon/map/service.hpp"
#include "daemon/models/local_table.hpp"
#include "daemon/server/folders.hpp"
#include "daemon/server/later.hpp"
#include "protocol/net/route.hpp"
#include "protocol/types/text.hpp"
#include "storage/database.hpp"
#include "storage/wal.hpp"
#include "tools/shell/confinement.hpp"
#include "tools/shell/runner.hpp"

namespace tenon::server {
namespace {

void check_database(const fs::path& file) {
  storage::Database database(file);
  storage::Rows rows = database.query("PRAGMA quick_check(1)");
  if (!rows.next() || rows.view(0) != "ok") throw Error(fmt::format("{} is damaged: {}", file.native(), rows.view(0)));
}

std::string check_store(const Home& home) {
  check_database(home.store());
  if (const fs::path undo = home.data / "undo.db"; fs::exists(undo)) {
    storage::keep_damaged_log(undo);  // Undo may not have opened it yet.
    check_database(undo);
  }
  constexpr std::uintmax_t megabyte = 1 << 20;
  const std::uintmax_t free = fs::space(home.data).available / megabyte;
  if (free < 50) throw Error(fmt::format("only {} MB are free for {}", free, home.store().native()));
  return home.store();
}

net::Task<std::string> check_model(models::Models& models, const models::Caller& caller) {
  const std::string name = co_await models.find_one(caller);
  if (models::is_local(name, caller.config)) {
    if (models.local().is_at_hand(name, caller)) co_return models::full_local_name(name);
    throw Error(fmt::format("{} lacks its file or llama-server: `tenon run` says how to get them", name));
  }
  if (chat_page::is_chat_page(name))
    co_return fmt::format("{0}, a chat page: `tenon models check {0}` tries it",
                          models.chat_pages().checked_name(name));
  const providers::Model model = co_await models.reach(name, caller);
  const net::Route route = net::destination_of(model.base_url, caller.environment).route;
  co_return fmt::format("{} at {}{}", model.name(), route.server.authority,
                        route.proxy ? ", through " + route.proxy->authority : "");
}

std::string check_program(std::string_view name, std::string_view package, const Environment& environment) {
  tools::Runner runner({});
  runner.configure(environment, 0);
  if (const std::optional<fs::path> program = runner.find_program(name)) return *program;
  throw Error(fmt::format("not found: install the package {}", package));
}

std::string check_sandbox(const config::Sandbox& settings) {
  if (!settings.enabled) return "turned off by sandbox.enabled, so commands ask";
  tools::Runner runner;
  if (const std::string why = tools::why_no_sandbox(runner); !why.empty()) throw Error("none, so commands ask: " + why);
  return settings.network ? "bubblewrap, with the network" : "bubblewrap";
}

// All but the model. Blocks, and never throws.
std::vector<method::Check> examine(const Home& home, const fs::path& cwd, const Environment& environment,
                                   config::Config& config) {
  std::vector<method::Check> checks;
  const auto check = [&](const std::string& name, const auto& look) {
    try {
      checks.push_back({name, true, to_utf8(look())});
    } catch (const std::exception& error) {
      checks.push_back({name, false, to_utf8(error.what())});
    }
  };
  check("store", [&] { return check_store(home); });
  check("config", [&] {
    config = config::load(home, cwd, "", environment);
    if (!config.warnings.empty()) throw Error(fmt::format("{}", fmt::join(config.warnings, "; ")));
    return home.config_file().string() + (fs::exists(home.config_file()) ? "" : " (none yet)");
  });
  check("local", [&] { return models::describe_llama_server(home, config, environment); });
  check("bash", [&] { return check_program("bash", "bash", environment); });
  check("ripgrep", [&] { return check_program("rg", "ripgrep", environment); });
  check("search", [&] { return map::check_search(real_folder(cwd), config, environment); });
  check("sandbox", [&] { return check_sandbox(config.sandbox.value_or(config::Sandbox{})); });
  check("lsp", [&] { return lsp::describe_servers(config, cwd, environment); });
  check("log", [&] { return home.log_file().string(); });
  return checks;
}

}  // namespace

Doctor::Doctor(Router& router, const Home& home, models::Models& models) : home_(home), models_(models) {
  router.bind(*this, &Doctor::answer);
}

void Doctor::answer(Peer& peer, const method::Doctor& params, const Reply& reply) {
  answer_later(reply, [this, cwd = params.cwd, origin = peer.origin](std::stop_token stop) -> net::Task<json::value> {
    config::Config config;
    auto checks = co_await net::offload([&] { return examine(home_, cwd, origin->environment, config); });
    method::Check model{"model"};
    try {
      model.detail = co_await check_model(
          models_, {.environment = origin->environment, .config = config, .stop = std::move(stop), .project = cwd});
      model.ok = true;
    } catch (const Error& error) {
      model.detail = to_utf8(error.what());
      std::ranges::replace(model.detail, '\n', ' ');
    }
    checks.insert(std::ranges::find(checks, "config", &method::Check::name) + 1, std::move(model));
    co_return to_json(method::Doctor::Result{std::move(checks)});
  });
}

}  // namespace tenon::server
