// Servers' tools and resources, on the shelf.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/agent/shelves.hpp"
#include "daemon/mcp/servers.hpp"
#include "protocol/net/blocking.hpp"
#include "protocol/types/text.hpp"
#include "tools/mcp/content.hpp"
#include "tools/mcp/headers.hpp"
#include "tools/mcp/names.hpp"
#include "tools/toolbox.hpp"

namespace tenon::mcp {
namespace {

using namespace std::chrono_literals;
using net::Task;
using net::wait_for;
using tools::mcp::prefix_of;

constexpr std::string_view list_resources = "list_resources";
constexpr std::string_view read_resource = "read_resource";

Caller caller_of(agent::CallHost& host) {
  return {host.session.prompts.stop_token(), host.rules.unattended ? nullptr : &host.session, host.call.id};
}

std::string label_of(const Declared& declared) {
  std::string names;
  for (const auto& [name, settings] : declared) {
    if (settings.disabled) continue;
    if (names.size() > 400) return fmt::format("the tools of the MCP servers {} and more", names);
    names.append(names.empty() ? "" : ", ").append(head(tools::mcp::safe_name(name), 60));
  }
  return names.empty() ? "" : "the tools of the MCP servers " + names;
}

bool is_named_in(const std::string& query, const std::string& server) {
  const std::vector<std::string> words = tools::search_words(query);
  return !std::ranges::search(words, tools::search_words(server)).empty();
}

// Where a server's own tool has one of the two names for resources, that counts.
void add_wares(tools::Stock& stock, const Server& server) {
  const Wares& wares = *server.known_wares();
  const session::Secrets secrets = server.secrets();
  const std::string prefix = prefix_of(server.launch.name);
  for (const auto& [name, tool] : wares.tools) {
    const Peek peek(tool);
    stock.tools.push_back({name, std::string(peek[peek["description"] ? "description" : "title"].text()),
                           secrets.hidden(serialize(peek["inputSchema"].value()))});
  }
  if (!wares.instructions.empty()) stock.guides[prefix] = wares.instructions;
  const auto add = [&](std::string_view name, std::string description, std::string schema) {
    if (std::string whole = prefix + std::string(name); wares.has_resources && !wares.tools.contains(whole))
      stock.tools.push_back({std::move(whole), std::move(description), std::move(schema)});
  };
  add(list_resources, "List this server's resources, and the templates of their URIs.", R"({"type":"object"})");
  add(read_resource, "Read one of this server's resources.",
      R"({"type":"object","properties":{"uri":{"type":"string"}},"required":["uri"]})");
}

// A server that the query names is waited for, and may ask the user to sign in. The others must not hold the search up.
Task<> fill_stock(Servers& servers, tools::Stock& stock, agent::CallHost& host, std::string query, bool patient) {
  const Caller caller = caller_of(host);
  std::vector<Named> all = servers.of(host.session, host.rules.config);
  std::erase_if(all, [](const Named& each) { return each.settings.disabled; });
  const auto is_meant = [&](const Named& each) { return is_named_in(query, each.name); };
  const auto is_alone = [&](const Named& each) {
    return tools::search_words(query) == tools::search_words(each.name) || query.find(prefix_of(each.name)) != npos;
  };
  if (std::ranges::any_of(all, is_alone)) std::erase_if(all, std::not_fn(is_meant));
  for (const Named& each : all) {
    if (each.server && (is_meant(each) || !each.server->failed_slowly())) each.server->wake(!patient);
  }
  for (const Named& each : all) {
    try {
      Server& server = each.usable();
      if (is_meant(each) || all.size() == 1) {
        co_await server.settle(24h, caller.stop);
        if (server.needs_sign_in()) co_await server.current_wares(caller);
      } else if (!co_await server.settle(patient ? 24h : 3s, caller.stop)) {
        stock.is_whole = false;
        throw Error(fmt::format("The MCP server {} is still starting. Search for its name to wait for it.", each.name));
      }
      server.rethrow_failure();
      add_wares(stock, server);
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      stock.remarks.emplace_back(head(error.what(), 2'000));
    }
  }
}

Task<std::string> lines_of(Server& server, std::string method, std::string key, const Caller& caller) {
  const Listing listing = co_await server.list(std::move(method), std::move(key), caller);
  const session::Secrets secrets = server.secrets();
  std::string text = listing.cut.empty() ? "" : fmt::format("[{}]\n", listing.cut);
  for (const json::value& each : listing.items) {
    const Peek peek(each);
    text += fmt::format("{} {}: {}\n", peek[peek["uri"] ? "uri" : "uriTemplate"].text(), peek["name"].text(),
                        summary(secrets.hidden(std::string(peek["description"].text())), 200));
  }
  co_return text;
}

Task<json::value> resource_list(Server& server, const Caller& caller) {
  std::string text = co_await lines_of(server, "resources/list", "resources", caller);
  try {
    text += co_await lines_of(server, "resources/templates/list", "resourceTemplates", caller);
  } catch (const Cancelled&) {
    throw;
  } catch (const Error&) {
    text += "[It lists no templates.]\n";
  }
  json::object result;
  result["content"].emplace_array().emplace_back(json::object{{"type", "text"}, {"text", text}});
  co_return result;
}

void check_required(const Server& server, const std::string& name, Peek schema, const json::object& arguments) {
  for (const json::value& key : schema["required"].items()) {
    if (arguments.contains(Peek(key).text())) continue;
    throw BadInput(fmt::format("Invalid arguments: {} is missing. Nothing was done. {} takes {}", Peek(key).text(),
                               name, head(server.secrets().hidden(serialize(schema.value())), 2'000)));
  }
}

// The name must be exact, as the rules have judged it as it was written.
Task<json::value> ask_server(Server& server, const std::string& name, const json::object& arguments, Caller caller) {
  auto wares = co_await server.current_wares(caller);
  const std::string own = name.substr(prefix_of(server.launch.name).size());
  if (!wares->tools.contains(name) && wares->has_resources) {
    if (own == list_resources) co_return co_await resource_list(server, caller);
    if (own == read_resource) {
      if (!arguments.contains("uri")) throw BadInput("Invalid arguments: uri is missing.");
      json::object params;
      params["uri"] = arguments.at("uri");
      co_return co_await server.request("resources/read", std::move(params), caller);
    }
  }
  if (!wares->tools.contains(name)) {
    server.wake(true);
    wares = co_await server.current_wares(caller);
  }
  const auto found = wares->tools.find(name);
  if (found == wares->tools.end())
    throw BadInput(fmt::format("There is no tool {}. tool_search finds what there is.", summary(name, 200)));
  const Peek tool(found->second);
  check_required(server, name, tool["inputSchema"], arguments);
  net::Headers headers;
  if (server.launch.kind == Kind::http && server.revision() == stateless_revision)
    headers = tools::mcp::mirrored_arguments(tool["inputSchema"].value(), arguments);
  json::object params{{"name", tool["name"].value()}, {"arguments", arguments}};
  co_return co_await server.request("tools/call", std::move(params), caller, std::move(headers));
}

Task<json::value> call_server(Servers& servers, agent::CallHost& host, const std::string& name,
                              const json::object& arguments, session::Secrets& secrets) {
  const std::vector<Named> all = servers.of(host.session, host.rules.config);
  const auto named =
      std::ranges::find_if(all, [&](const Named& each) { return name.starts_with(prefix_of(each.name)); });
  if (named == all.end())
    throw BadInput(fmt::format("There is no tool {}, as this session has no such MCP server.", summary(name, 200)));
  Server& server = named->usable();
  Caller caller = caller_of(host);
  caller.on_progress = [&, next = net::in({})](std::string line) mutable {
    if (net::in({}) < next) return;
    next = net::in(100ms);
    host.session.show_output(host.call.id, summary(server.secrets().hidden(std::move(line)), 200) + '\n');
  };
  json::value result = co_await ask_server(server, name, arguments, std::move(caller));
  secrets = server.secrets();
  co_return result;
}

ToolResult run_tool(Servers& servers, const std::string& name, const json::object& arguments, tools::Context& context) {
  session::Secrets secrets;
  const json::value answer = wait_for(call_server(servers, agent::CallHost::of(context), name, arguments, secrets));
  ToolResult result;
  result.content = tools::mcp::content_of(answer, context.output_limit,
                                          [&](std::string text) { return secrets.hidden(std::move(text)); });
  if (result.content.empty()) result.content.emplace_back(Text{"(No output)"});
  if (Peek(answer)["isError"].is_true()) result.status = ToolStatus::failed;
  return result;
}

}  // namespace

void add_tools(Servers& servers) {
  tools::set_foreign_tools(std::bind_front(run_tool, std::ref(servers)));
  agent::add_shelf({[&servers](const session::Session& session, const config::Config& config) {
                      return label_of(servers.declared(session, config));
                    },
                    [&servers](tools::Stock& stock, agent::CallHost& host, const std::string& query, bool patient) {
                      wait_for(fill_stock(servers, stock, host, query, patient));
                    }});
}

}  // namespace tenon::mcp
