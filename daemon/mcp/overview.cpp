#include "daemon/mcp/overview.hpp"

#include <ranges>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/config/foreign.hpp"
#include "daemon/config/layers.hpp"
#include "protocol/types/text.hpp"

namespace tenon::mcp {
namespace {

using namespace std::chrono_literals;
using method::McpState;

std::vector<method::McpItem> items_of(const Wares::List& list) {
  std::vector<method::McpItem> items;
  items.reserve(list.size());
  for (const auto& [name, item] : list) items.push_back({name, summary(Peek(item)["description"].text(), 100)});
  return items;
}

// Arguments, and all of an address but its host, may hold keys.
std::string target_of(const config::McpServer& settings) {
  if (settings.command) return summary(*settings.command, 100);
  std::string url = settings.url.value_or("");
  if (const std::size_t scheme = url.find("://"); scheme != npos) url.erase(0, scheme + 3);
  url = url.substr(0, url.find_first_of("/?"));
  return summary(url.substr(url.rfind('@') + 1), 100);
}

net::Task<method::McpServerInfo> info_of(const Named& named, std::chrono::seconds patience, std::stop_token stop) {
  method::McpServerInfo info{summary(named.name, 100), target_of(named.settings),
                             named.settings.file.empty() ? "the editor" : to_utf8(named.settings.file)};
  if (named.settings.disabled) info.state = McpState::disabled;
  if (named.settings.disabled) co_return info;
  try {
    Server& server = named.usable();
    if (!co_await server.settle(patience, stop)) {
      info.state = McpState::starting;
      co_return info;
    }
    if (server.needs_sign_in()) info.state = McpState::needs_login;
    server.rethrow_failure();
    info.state = McpState::ready;
    info.revision = server.revision();
    info.tools = items_of(server.known_wares()->tools);
    info.prompts = items_of(server.known_wares()->prompts);
    info.problems = server.known_wares()->problems;
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    info.problems.push_back(printable(error.what()));
  }
  co_return info;
}

std::string lines_about(const method::McpServerInfo& info, bool in_full) {
  std::string state(info.state == McpState::needs_login ? "needs a sign-in" : name_of(info.state));
  if (info.state == McpState::ready) state += ", " + counted(info.tools.size(), "tool");
  if (!info.prompts.empty()) state += ", " + counted(info.prompts.size(), "prompt");
  std::string text = fmt::format("{} ({}): {}\n", info.name, info.target, state);
  for (const std::string& problem : info.problems) {
    for (const auto line : std::views::split(problem, '\n'))
      text += fmt::format("  {}\n", std::string_view(line.begin(), line.end()));
  }
  if (!in_full) return text;
  text += fmt::format("  From {}{}{}\n", info.source, info.revision.empty() ? "" : ", in the revision ", info.revision);
  for (const auto& [name, description] : info.tools) text += fmt::format("  {}  {}\n", name, description);
  for (const auto& [name, description] : info.prompts) text += fmt::format("  /{}  {}\n", lowercase(name), description);
  return text;
}

}  // namespace

const Named& one_of(const std::vector<Named>& all, const std::string& name) {
  const auto found = std::ranges::find(all, name, &Named::name);
  if (found != all.end()) return *found;
  std::string names;
  for (const Named& each : all) names += (names.empty() ? "; there are " : ", ") + summary(each.name, 60);
  throw BadInput(fmt::format("there is no MCP server \"{}\" here{}", summary(name, 60), names));
}

net::Task<method::ListMcpServers::Result> overview(std::vector<Named> all, std::string name,
                                                   const config::Config& config, std::stop_token stop) {
  if (!name.empty()) all = std::vector{one_of(all, name)};
  for (const Named& each : all) {
    if (each.server) each.server->wake(true);
  }
  method::ListMcpServers::Result result;
  for (const Named& each : all) {
    result.servers.push_back(co_await info_of(each, all.size() == 1 ? 24h : 10s, stop));
    result.text += lines_about(result.servers.back(), !name.empty());
  }
  if (all.empty()) result.text = "There are no MCP servers here. `tenon mcp add` adds one.\n";
  for (const std::string& warning : config.warnings) {
    if (lowercase(warning).find("mcp") != npos) result.text += summary(warning, 500) + '\n';
  }
  if (!config.trusted && config.sources &&
      config::read_foreign(config.sources->servers).settings.contains("mcpServers"))
    result.text += "Those in the project's .mcp.json count once you trust it: see `tenon trust`.\n";
  co_return result;
}

}  // namespace tenon::mcp
