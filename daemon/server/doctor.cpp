#include "daemon/server/doctor.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/config/config.hpp"
#include "daemon/models/local_table.hpp"
#include "protocol/net/route.hpp"
#include "protocol/types/text.hpp"
#include "storage/database.hpp"
#include "tools/shell/runner.hpp"

namespace tenon::server {
namespace {

std::string check_store(const Home& home) {
  storage::Database database(home.store());
  storage::Rows rows = database.query("PRAGMA quick_check(1)");
  if (!rows.next() || rows.view(0) != "ok")
    throw Error(fmt::format("{} is damaged: {}", home.store().native(), rows.view(0)));
  constexpr std::uintmax_t megabyte = 1 << 20;
  const std::uintmax_t free = fs::space(home.data).available / megabyte;
  if (free < 50) throw Error(fmt::format("only {} MB are free for {}", free, home.store().native()));
  return home.store();
}

std::string check_model(const config::Config& config, const Environment& environment) {
  const std::optional<std::string> name =
      config.model ? config.model : providers::default_model(environment, config.providers);
  if (!name) throw Error("none is set up: export a key such as ANTHROPIC_API_KEY, or set \"model\" in the config");
  if (models::is_local(*name, config)) return models::full_local_name(*name);
  const providers::Model model = providers::resolve_model(*name, environment, config.providers);
  const net::Route route = net::destination_of(model.base_url, environment).route;
  return fmt::format("{} at {}{}", model.name(), route.server.authority,
                     route.proxy ? ", through " + route.proxy->authority : "");
}

std::string check_program(std::string_view name, std::string_view package, const Environment& environment) {
  tools::Runner runner({});
  runner.configure(environment, 0);
  if (const std::optional<fs::path> program = runner.find_program(name)) return *program;
  throw Error(fmt::format("not found: install the package {}", package));
}

}  // namespace

std::vector<method::Check> examine(const Home& home, const fs::path& cwd, const Environment& environment) {
  std::vector<method::Check> checks;
  const auto check = [&](const std::string& name, const auto& look) {
    try {
      checks.push_back({name, true, to_utf8(look())});
    } catch (const std::exception& error) {
      checks.push_back({name, false, to_utf8(error.what())});
    }
  };
  config::Config config;
  check("store", [&] { return check_store(home); });
  check("config", [&] {
    config = config::load(home, cwd);
    if (!config.warnings.empty()) throw Error(fmt::format("{}", fmt::join(config.warnings, "; ")));
    return home.config_file().string() + (fs::exists(home.config_file()) ? "" : " (none yet)");
  });
  check("model", [&] { return check_model(config, environment); });
  check("local", [&] { return models::describe_llama_server(home, config, environment); });
  check("bash", [&] { return check_program("bash", "bash", environment); });
  check("ripgrep", [&] { return check_program("rg", "ripgrep", environment); });
  check("log", [&] { return home.log_file().string(); });
  return checks;
}

}  // namespace tenon::server
