#include "daemon/mcp/wares.hpp"

#include <fmt/format.h>

#include "protocol/rpc/message.hpp"
#include "protocol/types/text.hpp"
#include "tools/mcp/headers.hpp"
#include "tools/mcp/names.hpp"

namespace tenon::mcp {
namespace {

constexpr std::size_t max_items = 10'000;
constexpr std::size_t max_pages = 1'000;

// Two names that differ only in what tenon cannot spell get a number.
void add_ware(Wares::List& list, const std::string& prefix, json::value item) {
  const std::string_view own = Peek(item)["name"].text();
  if (own.empty() || own.size() > 200) return;
  const std::string name = prefix + tools::mcp::safe_name(own);
  std::string free = name;
  for (int n = 2; list.contains(free) && n < 10; ++n) free = fmt::format("{}_{}", name, n);
  list.emplace(std::move(free), std::move(item));
}

}  // namespace

net::Task<json::array> fetch_list(Connection& connection, std::string method, std::string key, const Caller& caller,
                                  std::int64_t* ttl) {
  json::array items;
  json::object params;
  for (std::set<std::string> cursors; items.size() < max_items && cursors.size() < max_pages;) {
    const json::value answer = co_await connection.request(method, params, caller);
    const Peek page(answer);
    items.insert(items.end(), page[key].items().begin(), page[key].items().end());
    if (ttl != nullptr && page["ttlMs"]) *ttl = std::clamp<std::int64_t>(page["ttlMs"].integer(), 0, *ttl);
    if (!page["nextCursor"] || !cursors.emplace(page["nextCursor"].text()).second) break;
    params["cursor"] = page["nextCursor"].value();
  }
  co_return items;
}

net::Task<Wares> fetch_wares(Connection& connection, const Launch& launch) {
  const Caller nobody;
  const Peek capabilities = connection.greeting()["capabilities"];
  const std::string prefix = tools::mcp::prefix_of(launch.name);
  Wares wares{.has_resources = static_cast<bool>(capabilities["resources"]),
              .instructions = std::string(connection.greeting()["instructions"].text())};
  std::int64_t ttl = 86'400'000;
  json::array tools, prompts;
  if (capabilities["tools"]) tools = co_await fetch_list(connection, "tools/list", "tools", nobody, &ttl);
  try {
    if (capabilities["prompts"]) prompts = co_await fetch_list(connection, "prompts/list", "prompts", nobody, &ttl);
  } catch (const rpc::RpcError& error) {
    wares.problems.push_back(fmt::format("Its prompts are left out: {}", summary(error.what(), 200)));
  }
  wares.fresh_until = net::in(std::chrono::milliseconds(ttl));

  for (json::value& tool : tools) {
    try {
      if (connection.is_stateless() && launch.kind == Kind::http)
        tools::mcp::mirrored_arguments(Peek(tool)["inputSchema"].value(), {});
    } catch (const BadInput& error) {
      wares.problems.push_back(fmt::format("{} is left out: {}", summary(Peek(tool)["name"].text(), 80), error.what()));
      continue;
    }
    add_ware(wares.tools, prefix, std::move(tool));
  }
  for (json::value& prompt : prompts) add_ware(wares.prompts, prefix, std::move(prompt));
  co_return wares;
}

}  // namespace tenon::mcp
