#include <unistd.h>

#include "clients/cli/browser.hpp"
#include "clients/cli/client.hpp"
#include "clients/cli/console.hpp"
#include "clients/cli/given_text.hpp"
#include "protocol/types/mcp_methods.hpp"

namespace tenon::cli {
namespace {

int list_servers(const Home& home, const Given& given) {
  method::ListMcpServers request{absolute_path()};
  if (given.has("NAME")) request.server = joined(given, "NAME");
  const auto [servers, text] = Client::open(home).call(request);
  if (given.has("--json")) return print_json(to_json(servers));
  print(printable(text));
  return 0;
}

int set_server(const Home& home, const Given& given, json::value entry) {
  method::SetMcpServer request{absolute_path(), joined(given, "NAME"), {}, std::move(entry)};
  if (const auto scope = given.text("--scope")) request.scope = from_json<method::McpScope>(json::value(*scope));
  const auto [file, warnings] = Client::open(home).call(request);
  print(printable(
      fmt::format("{} is {} {}.\n", request.server, request.entry.is_null() ? "removed from" : "added to", file)));
  print_warnings(warnings);
  return 0;
}

// The error does not repeat the value, which may be a key.
json::object pairs_in(const Given& given, std::string_view option, char between) {
  json::object pairs;
  for (const std::string_view each : given.all(option)) {
    const std::size_t at = each.find(between);
    if (at == npos || at == 0) throw BadInput(fmt::format("{}: expected NAME{}VALUE", option, between));
    pairs[trim(each.substr(0, at))] = between == ':' ? trim(each.substr(at + 1)) : each.substr(at + 1);
  }
  return pairs;
}

int add_server(const Home& home, const Given& given) {
  const std::vector<std::string> words = given.all("COMMAND");
  if (words.empty()) throw BadInput("expected a URL, or -- and a command, after the name");
  const bool is_url = words[0].starts_with("http://") || words[0].starts_with("https://");
  const std::string type = given.text("--transport").value_or(is_url ? "http" : "stdio");
  json::object entry;
  entry["type"] = type;
  if (type == "stdio") {
    for (const char* option : {"--header", "--client-id", "--client-secret", "--callback-port"}) {
      if (given.has(option)) throw BadInput(fmt::format("{} is for a server with a URL", option));
    }
    entry["command"] = words[0];
    entry["args"] = to_json(std::vector(words.begin() + 1, words.end()));
    if (given.has("--env")) entry["env"] = pairs_in(given, "--env", '=');
  } else {
    if (words.size() > 1 || given.has("--env")) throw BadInput("a server with a URL takes no arguments or --env");
    entry["url"] = words[0];
    if (given.has("--header")) entry["headers"] = pairs_in(given, "--header", ':');
    json::object oauth;
    if (const auto id = given.text("--client-id")) oauth["clientId"] = *id;
    if (given.has("--client-secret")) oauth["clientSecret"] = "${MCP_CLIENT_SECRET:-}";
    if (const auto port = given.number("--callback-port", 1, 65'535)) oauth["callbackPort"] = *port;
    if (!oauth.empty()) entry["oauth"] = std::move(oauth);
  }
  if (!is_utf8(serialize(entry))) throw BadInput("that is not valid UTF-8");
  return set_server(home, given, std::move(entry));
}

int add_written_server(const Home& home, const Given& given) {
  return set_server(home, given, from_json<json::object>(parse_jsonc(joined(given, "JSON"))));
}

int remove_server(const Home& home, const Given& given) { return set_server(home, given, nullptr); }

int log_in_to_server(const Home& home, const Given& given) {
  Client client = Client::open(home);
  client.on_notification = [&](const rpc::Message& message) {
    if (message.method != method::VisitForMcp::name) return;
    const std::string url = from_json<method::VisitForMcp>(message.body).url;
    print_error("Sign in at this address, in a browser on this machine:\n");
    print(printable(url) + '\n');
    if (!given.has("--no-browser") && ::isatty(STDOUT_FILENO) != 0) show_page(url);
  };
  client.call(method::LogInToMcp{absolute_path(), joined(given, "NAME")});
  print_error("You are signed in.\n");
  return 0;
}

int log_out_of_server(const Home& home, const Given& given) {
  Client::open(home).call(method::LogOutOfMcp{absolute_path(), joined(given, "NAME")});
  print("The sign-in is removed.\n");
  return 0;
}

}  // namespace

Commands mcp_commands() {
  const Parameter name{"NAME", "The server's name", "", Times::required};
  const Parameter scope{"--scope,-s",
                        "local: for you in this project (the default); project: in .mcp.json; user: for you everywhere",
                        "SCOPE",
                        Times::optional,
                        {"local", "project", "user"}};
  return {
      {"mcp", "List, add or remove MCP servers, or sign in to one", list_servers, {json_flag()}},
      {"mcp list",
       "Start the servers, and say what they have",
       list_servers,
       {{"NAME", "One server, in full"}, json_flag()}},
      {"mcp get", "Start one server, and list its tools and prompts", list_servers, {name, json_flag()}},
      {"mcp add",
       "Add a server",
       add_server,
       {name,
        {"COMMAND", "Its URL, or -- and then its command", "", Times::many},
        scope,
        {"--transport,-t", "By default http for a URL", "TYPE", Times::optional, {"stdio", "http", "sse"}},
        {"--env,-e", "A variable for its command", "NAME=VALUE", Times::many},
        {"--header,-H", "A header for its requests", "'NAME: VALUE'", Times::many},
        {"--client-id", "Of an OAuth client that you have registered", "ID"},
        {"--client-secret", "That client has a secret, which is in MCP_CLIENT_SECRET when you sign in"},
        {"--callback-port", "The port of that client's redirect to http://localhost:PORT/callback", "PORT"}}},
      {"mcp add-json",
       "Add a server, given as in .mcp.json",
       add_written_server,
       {name, {"JSON", "Its settings", "", Times::required}, scope}},
      {"mcp remove", "Remove a server, and its sign-in", remove_server, {name, scope}},
      {"mcp login", "Sign in to a server", log_in_to_server, {name, {"--no-browser", "Only print the address"}}},
      {"mcp logout", "Remove a server's sign-in", log_out_of_server, {name}},
  };
}

}  // namespace tenon::cli
