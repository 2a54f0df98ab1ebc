#include "daemon/mcp/saving.hpp"

#include <fmt/format.h>

#include "daemon/config/jsonc.hpp"
#include "daemon/config/saving.hpp"
#include "daemon/mcp/launch.hpp"
#include "protocol/types/text.hpp"
#include "tools/mcp/names.hpp"

namespace tenon::mcp {
namespace {

using method::McpScope;

// A .mcp.json may be the bare map of servers.
config::Keys keys_of_server(const config::Source& source, const std::string& name) {
  const json::object settings = source.parsed();
  const bool is_bare = source.file.filename() == ".mcp.json" && !settings.empty() && !settings.contains("mcpServers");
  return is_bare ? config::Keys{name} : config::Keys{"mcpServers", name};
}

bool defines(const config::Source& source, const std::string& name) {
  const json::value settings = source.parsed();
  return static_cast<bool>(config::value_at(Peek(settings), keys_of_server(source, name)));
}

void check_entry(const method::SetMcpServer& request, std::vector<std::string>& warnings) {
  if (request.server.empty() || tools::mcp::safe_name(request.server) != request.server)
    throw BadInput("a server's name may hold only letters, digits, hyphens and underscores");
  const auto server = from_json<config::McpServer>(request.entry);
  if (kind_of(server) != Kind::stdio && server.url->find("${") == npos) check_url(*server.url);
  const auto is_literal = [](const std::string& value) { return value.find("${") == npos; };
  if (request.scope == McpScope::project && (std::ranges::any_of(secrets_among(server.env), is_literal) ||
                                             std::ranges::any_of(secrets_among(server.headers), is_literal))) {
    warnings.emplace_back("That file now seems to hold a key. Before you share it, put ${VARIABLE} in its place.");
  }
}

}  // namespace

method::SetMcpServer::Result save_server(const Home& home, const fs::path& project, const Environment& environment,
                                         const method::SetMcpServer& request) {
  const bool adds = !request.entry.is_null();
  method::SetMcpServer::Result result;
  if (adds) check_entry(request, result.warnings);

  // Those that win come first.
  const config::Sources sources = config::read_sources(home, project, environment);
  const std::vector<std::pair<McpScope, const config::Source*>> places{{McpScope::local, &sources.record},
                                                                       {McpScope::project, &sources.servers},
                                                                       {McpScope::project, &sources.project},
                                                                       {McpScope::user, &sources.user}};
  const auto place = std::ranges::find_if(places, [&](const auto& each) {
    return request.scope.value_or(each.first) == each.first && (adds || defines(*each.second, request.server));
  });
  if (place == places.end()) {
    const auto elsewhere = config::combine(sources, "").mcp_servers.extract(request.server);
    throw BadInput(fmt::format("{} settings have no MCP server \"{}\"{}",
                               request.scope ? name_of(*request.scope) : "this folder's", summary(request.server, 60),
                               elsewhere ? "; it comes from " + to_utf8(elsewhere.mapped().file) : ""));
  }
  const config::Source& source = *place->second;
  result.file = to_utf8(source.file);
  if (adds && defines(source, request.server))
    throw BadInput(
        fmt::format("{} has a server {} already; `tenon mcp remove` removes it", result.file, request.server));

  const config::Keys keys = keys_of_server(source, request.server);
  const auto change = [&](std::string text) {
    if (!adds) return config::without_value(std::move(text), keys);
    return config::with_value(std::move(text), keys, request.entry);
  };
  if (place->first == McpScope::project) config::change_project(home, project, environment, source.file, change);
  if (place->first == McpScope::local) config::change_record(home, project, change);
  if (place->first == McpScope::user) config::change_file(source.file, change);
  return result;
}

}  // namespace tenon::mcp
