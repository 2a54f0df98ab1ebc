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
constexpr std::size_t max_list_size = std::size_t{32} << 20;
constexpr std::size_t max_name_size = 200;
constexpr std::size_t max_problems = 20;

void complain(Wares& wares, Peek item, std::string_view why) {
  if (wares.problems.size() < max_problems)
    wares.problems.push_back(fmt::format("\"{}\" is left out: {}", summary(item["name"].text(), 80), why));
}

void add_listed(Wares& wares, Wares::List& list, Listing listing, const Launch& launch, bool mirrors_arguments) {
  if (!listing.cut.empty()) wares.problems.push_back(std::move(listing.cut));
  tools::mcp::Namer namer(launch.name);
  for (json::value& item : listing.items) {
    const std::string_view own = Peek(item)["name"].text();
    try {
      if (own.empty() || own.size() > max_name_size)
        throw BadInput(fmt::format("a name has 1 to {} bytes", max_name_size));
      if (mirrors_arguments) tools::mcp::mirrored_arguments(Peek(item)["inputSchema"].value(), {});
    } catch (const BadInput& error) {
      complain(wares, Peek(item), error.what());
      continue;
    }
    std::string name = namer.name_for(own);
    list.emplace(std::move(name), std::move(item));
  }
}

}  // namespace

void Wares::hide(const session::Secrets& secrets) {
  instructions = secrets.hidden(std::move(instructions));
  for (std::string& problem : problems) problem = secrets.hidden(std::move(problem));
  for (List* list : {&tools, &prompts}) {
    for (auto& [name, item] : *list) {
      for (const char* key : {"description", "title"}) {
        if (Peek(item)[key]) item.at(key) = secrets.hidden(std::string(Peek(item)[key].text()));
      }
    }
  }
}

net::Task<Listing> fetch_list(Connection& connection, std::string method, std::string key, const Caller& caller) {
  Listing listing;
  json::object params;
  std::size_t size = 0;
  for (std::set<std::string> cursors; cursors.size() < max_pages;) {
    const json::value answer = co_await connection.request(method, params, caller);
    const Peek page(answer);
    if (page["ttlMs"]) listing.ttl_ms = std::clamp<std::int64_t>(page["ttlMs"].integer(), 0, listing.ttl_ms);
    const json::array& items = page[key].items();
    auto item = items.begin();
    for (; item != items.end() && listing.items.size() < max_items; ++item) {
      size += serialize(*item).size();
      if (size > max_list_size) break;
      listing.items.push_back(*item);
    }
    if (item != items.end()) break;
    if (!page["nextCursor"] || !cursors.insert(fingerprint(page["nextCursor"].text())).second) co_return listing;
    params["cursor"] = page["nextCursor"].value();
  }
  listing.cut = fmt::format("Its list of {} is too long, and is cut after {}.", key, listing.items.size());
  co_return listing;
}

net::Task<Wares> fetch_wares(Connection& connection, const Launch& launch) {
  const Caller nobody;
  const Peek capabilities = connection.greeting()["capabilities"];
  Wares wares{.has_resources = static_cast<bool>(capabilities["resources"]),
              .instructions = std::string(connection.greeting()["instructions"].text())};
  Listing tools, prompts;
  if (capabilities["tools"]) tools = co_await fetch_list(connection, "tools/list", "tools", nobody);
  try {
    if (capabilities["prompts"]) prompts = co_await fetch_list(connection, "prompts/list", "prompts", nobody);
  } catch (const rpc::RpcError& error) {
    wares.problems.push_back(fmt::format("Its prompts are left out: {}", summary(error.what(), 200)));
  }
  wares.fresh_until = net::in(std::chrono::milliseconds(std::min(tools.ttl_ms, prompts.ttl_ms)));
  add_listed(wares, wares.tools, std::move(tools), launch, connection.is_stateless() && launch.kind == Kind::http);
  add_listed(wares, wares.prompts, std::move(prompts), launch, false);
  co_return wares;
}

}  // namespace tenon::mcp
