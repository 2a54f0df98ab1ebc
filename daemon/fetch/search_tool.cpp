#include <fmt/ranges.h>

#include "daemon/agent/call_host.hpp"
#include "daemon/agent/reply.hpp"
#include "daemon/fetch/exchange.hpp"
#include "daemon/fetch/provider_search.hpp"
#include "daemon/fetch/url.hpp"
#include "daemon/fetch/web_data.hpp"
#include "daemon/fetch/web_tools.hpp"
#include "daemon/session/from_worker.hpp"
#include "protocol/net/blocking.hpp"
#include "storage/usage.hpp"
#include "tools/toolbox.hpp"

namespace tenon::fetch {
namespace {

constexpr std::size_t max_query = 400;  // Brave's and Tavily's.
constexpr std::size_t max_hits = 20;
constexpr std::size_t max_domains = 20;  // Perplexity's.

net::HttpClient* search_client = nullptr;
models::Models* search_models = nullptr;

// It counts towards the turn's limit and the reports, like a reply.
void bill(session::Session& session, AssistantMessage reply, const providers::Model& model) {
  agent::price(reply, model);
  session.append(Setting{"delegated", serialize(to_json(reply.usage))});
  storage::record_usage(session.store().database(), session.id(), session.state().last, reply, reply.time);
}

net::Task<std::string> ask_provider(agent::CallHost& host, Query query, const Environment& environment,
                                    std::stop_token stop) {
  const config::Config& config = host.rules.config;
  const std::string name =
      config.web_search.value_or(config::WebSearch{}).model.value_or(host.session.state().prefix.model);
  const auto lack = [&] {
    return Error(fmt::format("No search is set up, and {} has none of its own. {}", name, how_to_get_search));
  };
  if (!name.starts_with("anthropic/") && !name.starts_with("openai/") && !name.starts_with("google/")) throw lack();
  const models::Caller caller{environment, config, stop};
  const providers::Model model = (co_await search_models->resolve(name, caller)).model;
  if (!can_search(model)) throw lack();
  host.session.secrets.add({model.key});

  const Findings findings = co_await search_through(*search_client, model, query, environment, stop);
  bill(host.session, findings.reply, model);
  query.domains.clear();  // Google names its sources by addresses of its own.
  const std::string sources = list_of(findings.sources, query, 0);
  co_return fmt::format(
      "{}\n\n{}", trim(findings.reply.text),
      sources.empty() ? "It named no source, so this may be from the model's memory." : "Sources:\n" + sources);
}

struct WebSearch {
  static constexpr std::string_view name = "web_search";
  static constexpr std::string_view description =
      "Search the web. It gives titles, addresses and excerpts; fetch reads a page.";

  std::string query;
  Arg<std::optional<std::vector<std::string>>, "Only these sites, such as docs.python.org"> domains;
  Arg<std::optional<Recency>, "Only pages from the last"> recency;
  Arg<std::optional<std::size_t>, "Number of results: 8 unless you say, at most 20"> limit;

  Query checked() const {
    Query made{
        std::string(trim(printable(query))), {}, *recency, std::clamp<std::size_t>(limit->value_or(8), 1, max_hits)};
    std::ranges::replace(made.words, '\n', ' ');
    if (made.words.empty() || made.words.size() > max_query)
      throw BadInput(fmt::format("a query has 1 to {} bytes", max_query));
    for (const std::string& domain : domains->value_or(std::vector<std::string>()))
      made.domains.push_back(parse_url(domain).host);
    if (made.domains.size() > max_domains) throw BadInput(fmt::format("a search has at most {} domains", max_domains));
    return made;
  }

  // The title has all the text that is sent.
  tools::Intent intent() const {
    const Query wanted = checked();
    return {ToolKind::fetch, fmt::format("Search the web for {}{}{}", wanted.words,
                                         wanted.domains.empty() ? "" : " on ", fmt::join(wanted.domains, ", "))};
  }

  ToolResult run(tools::Context& context) const {
    agent::CallHost& host = agent::CallHost::of(context);
    const auto origin = session::on_loop([&] { return host.session.origin; });
    const Query wanted = checked();
    const std::optional<SearchAccount> account = search_account(host.rules.config, origin->environment);
    const std::string found = account ? ask_engine(*account, wanted, origin->environment, context)
                                      : net::wait_for(ask_provider(host, wanted, origin->environment, context.stop));
    return ToolResult::ok(found.empty() ? "No results." : as_web_data(head(found, context.output_limit)));
  }

  static std::string ask_engine(const SearchAccount& account, const Query& wanted, const Environment& environment,
                                const tools::Context& context) {
    const SearchRequest request = account.request(wanted);
    net::HttpResponse response;
    try {
      response = exchange(*search_client,
                          {request.body.empty() ? "GET" : "POST", request.url, request.headers, {request.body}},
                          environment, context.stop);
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      throw Error(fmt::format("Cannot search with {}: {}", account.name(), error.what()));
    }
    return list_of(account.hits_in(response.status, response.body), wanted,
                   std::min<std::size_t>(600, context.output_limit / (2 * wanted.limit)));
  }
};
BOOST_DESCRIBE_STRUCT(WebSearch, (), (query, domains, recency, limit))

}  // namespace

void add_web_search(net::HttpClient& http, models::Models& models) {
  search_client = &http;
  search_models = &models;
  tools::add_tool(tools::make_tool<WebSearch>(), "searchweb googlewebsearch", tools::Placing::shelf);
}

}  // namespace tenon::fetch
