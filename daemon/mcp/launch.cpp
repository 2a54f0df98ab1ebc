#include "daemon/mcp/launch.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocol/net/route.hpp"
#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "providers/errors.hpp"

namespace tenon::mcp {
namespace {

// Fills in ${NAME} and ${NAME:-default}, and notes each in `used`.
std::string expanded(std::string_view text, const Environment& environment, const config::Config& config,
                     std::map<std::string, std::string>& used) {
  std::string done;
  for (std::size_t open = 0, close = 0; (open = text.find("${")) != npos && (close = text.find('}', open)) != npos;
       text.remove_prefix(close + 1)) {
    const std::string_view inner = text.substr(open + 2, close - open - 2);
    const std::string_view name = inner.substr(0, inner.find(":-"));
    const bool is_key = providers::is_key_variable(name, config.providers);
    std::string value = is_key ? "" : variable(environment, name);
    if (value.empty() && name != inner) {
      value = inner.substr(name.size() + 2);
    } else if (is_key) {
      throw BadInput(
          fmt::format("it asks for {}, and no server gets a provider's key. Give it a key of its own, in a "
                      "variable with another name",
                      name));
    } else if (!environment.contains(name)) {
      throw BadInput(fmt::format("it needs the variable {}, which is not set", summary(name, 60)));
    }
    done.append(text.substr(0, open)).append(value);
    used.emplace(name, std::move(value));
  }
  return done.append(text);
}

int milliseconds_or(double given, int usual) { return given > 0 ? static_cast<int>(std::min(given, 2e9)) : usual; }

}  // namespace

// None of these differs between two shells of one person, or each would get a server of its own.
bool is_plain(std::string_view name) {
  return is_one_of(name,
                   "PATH HOME USER LOGNAME SHELL LANG LC_ALL TZ TMPDIR XDG_CONFIG_HOME XDG_CACHE_HOME "
                   "XDG_DATA_HOME XDG_RUNTIME_DIR XDG_CURRENT_DESKTOP DISPLAY WAYLAND_DISPLAY XAUTHORITY "
                   "DBUS_SESSION_BUS_ADDRESS BROWSER DOCKER_HOST SSL_CERT_FILE SSL_CERT_DIR "
                   "NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE") ||
         is_one_of(lowercase(name), "http_proxy https_proxy all_proxy no_proxy");
}

std::vector<std::string> secrets_among(const std::map<std::string, std::string>& values) {
  std::vector<std::string> secrets = providers::header_keys(values);
  for (const auto& [name, value] : values) {
    if (lowercase(name).find("password") != npos) secrets.push_back(value);
  }
  return secrets;
}

void check_url(const std::string& url) try { net::destination_of(url, {}); } catch (const Error& error) {
  throw BadInput(error.what());
}

Kind kind_of(const config::McpServer& server) {
  const std::string type = lowercase(trim(server.type.value_or(server.url && !server.command ? "http" : "stdio")));
  if (!is_one_of(type, "stdio http streamable-http streamablehttp sse"))
    throw BadInput(fmt::format("its type must be stdio, http or sse, not \"{}\"", summary(type, 40)));
  const Kind kind = type == "stdio" ? Kind::stdio : type == "sse" ? Kind::sse : Kind::http;
  if ((kind == Kind::stdio ? server.command : server.url).value_or("").empty())
    throw BadInput(kind == Kind::stdio ? "it needs a command" : "it needs a url");
  return kind;
}

Launch launch_of(const std::string& name, const config::McpServer& server, const fs::path& folder,
                 const session::Origin& origin, const config::Config& config) {
  Environment environment = origin.environment;
  for (const auto& [key, value] : config.env) environment[key] = value;
  environment["CLAUDE_PROJECT_DIR"] = folder;
  std::map<std::string, std::string> used;
  // What a client passes, it has filled in itself.
  const auto filled = [&](std::string_view text) {
    return server.file.empty() ? std::string(text) : expanded(text, environment, config, used);
  };
  const auto number = [&](std::string_view key) { return std::strtod(variable(environment, key).c_str(), nullptr); };

  Launch launch{name, kind_of(server), folder, {}, origin.umask};
  for (const auto& each : environment) {
    if (is_plain(each.first)) launch.plain.insert(each);
  }
  launch.start_ms = milliseconds_or(number("MCP_TIMEOUT"), 30'000);
  const double own_ms = server.timeout.value_or(0);  // Some agents write seconds there.
  launch.call_ms = milliseconds_or(own_ms >= 1000 ? own_ms : number("MCP_TOOL_TIMEOUT"), 600'000);
  launch.idle_seconds = server.idleSeconds;
  if (launch.kind == Kind::stdio) {
    launch.command.push_back(filled(*server.command));
    for (const std::string& argument : server.args) launch.command.push_back(filled(argument));
    launch.variables["CLAUDE_PROJECT_DIR"] = folder;
    for (const auto& [key, value] : server.env) launch.variables[key] = filled(value);
  } else {
    launch.url = filled(*server.url);
    check_url(launch.url);
    for (const auto& [key, value] : server.headers) launch.headers[key] = filled(value);
    for (auto& each : launch.oauth.emplace_object() = server.oauth.value_or(json::object())) {
      if (each.value().is_string()) each.value() = filled(each.value().get_string());
    }
  }
  const std::map<std::string, std::string> variables(launch.variables.begin(), launch.variables.end());
  for (const auto& values : {used, launch.headers, variables})
    std::ranges::move(secrets_among(values), std::back_inserter(launch.secrets));
  return launch;
}

Declared declared_by_client(const json::value& list) {
  const auto pairs = [](Peek items) {
    std::map<std::string, std::string> all;
    for (const json::value& item : items.items()) all.emplace(Peek(item)["name"].text(), Peek(item)["value"].text());
    return all;
  };
  Declared declared;
  for (const json::value& item : Peek(list).items()) {
    const Peek entry(item);
    config::McpServer server{.env = pairs(entry["env"]), .headers = pairs(entry["headers"])};
    if (entry["type"]) server.type = entry["type"].text();
    if (entry["command"]) server.command = entry["command"].text();
    if (entry["url"]) server.url = entry["url"].text();
    for (const json::value& argument : entry["args"].items()) server.args.emplace_back(Peek(argument).text());
    if (server.command || server.url) declared.emplace(entry["name"].text(), std::move(server));
  }
  return declared;
}

}  // namespace tenon::mcp
