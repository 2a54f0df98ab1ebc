#include "daemon/fetch/search_engines.hpp"

#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/fetch/html/writer.hpp"
#include "daemon/fetch/url.hpp"
#include "daemon/fetch/web_data.hpp"
#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"

namespace tenon::fetch {

struct Engine {
  std::string_view name;
  std::string_view url;  // Empty for a server of the user's own, which needs no key.
  std::string_view url_variable, key_variable;
  SearchRequest (*request)(const SearchAccount&, const Query&);
  std::string_view section;        // Of the answer, if the results are not at its top.
  std::string_view snippet, date;  // Of a result.
};

namespace {

// For the engines that take domains as operators in the query.
std::string with_sites(const Query& query) {
  return escaped_value(query.domains.empty()
                           ? query.words
                           : fmt::format("{} site:{}", query.words, fmt::join(query.domains, " OR site:")));
}

SearchRequest ask_searxng(const SearchAccount& account, const Query& query) {
  SearchRequest request{fmt::format("{}/search?q={}&format=json", account.url, with_sites(query))};
  if (query.recency) request.url += fmt::format("&time_range={}", name_of(*query.recency));
  if (!account.key.empty()) request.headers.emplace_back("Authorization", "Bearer " + account.key);
  return request;
}

SearchRequest ask_brave(const SearchAccount& account, const Query& query) {
  SearchRequest request{fmt::format("{}/res/v1/web/search?q={}&count={}&text_decorations=false", account.url,
                                    with_sites(query), query.limit),
                        {{"X-Subscription-Token", account.key}}};
  if (query.recency) request.url += fmt::format("&freshness=p{}", name_of(*query.recency)[0]);
  return request;
}

SearchRequest ask_in_json(const SearchAccount& account, const Query& query, json::object body, std::string_view domains,
                          std::string_view recency) {
  body["query"] = query.words;
  body["max_results"] = query.limit;
  if (!query.domains.empty()) body[domains] = to_json(query.domains);
  if (query.recency) body[recency] = name_of(*query.recency);
  return {account.url + "/search",
          {{"Authorization", "Bearer " + account.key}, {"Content-Type", "application/json"}},
          serialize(body)};
}

SearchRequest ask_tavily(const SearchAccount& account, const Query& query) {
  return ask_in_json(account, query, {}, "include_domains", "time_range");
}

SearchRequest ask_perplexity(const SearchAccount& account, const Query& query) {
  json::object body;
  body["max_tokens_per_page"] = 256;
  return ask_in_json(account, query, std::move(body), "search_domain_filter", "search_recency_filter");
}

// In the order in which one is looked for.
constexpr Engine engines[] = {
    {"searxng", "", "SEARXNG_URL", "SEARXNG_API_KEY", ask_searxng, "", "content", "publishedDate"},
    {"brave", "https://api.search.brave.com", "BRAVE_BASE_URL", "BRAVE_API_KEY", ask_brave, "web", "description",
     "page_age"},
    {"tavily", "https://api.tavily.com", "TAVILY_BASE_URL", "TAVILY_API_KEY", ask_tavily, "", "content",
     "published_date"},
    {"perplexity", "https://api.perplexity.ai", "PERPLEXITY_BASE_URL", "PERPLEXITY_API_KEY", ask_perplexity, "",
     "snippet", "date"},
};

std::string tidied(std::string_view text) { return std::string(trim(without_bom(text))); }

// As with a provider, an address from the environment never gets the key from the settings.
SearchAccount account_at(const Engine& engine, const config::WebSearch& settings, const Environment& environment) {
  const bool is_own = engine.url.empty();
  SearchAccount account{&engine, tidied(variable(environment, engine.url_variable)),
                        tidied(variable(environment, engine.key_variable)),
                        std::string(is_own ? engine.url_variable : engine.key_variable)};
  if (account.url.empty()) {
    account.url = tidied(settings.url.value_or(std::string(engine.url)));
    if (settings.key) account.key = tidied(*settings.key);
    if (is_own ? settings.url : settings.key) account.source = is_own ? "web_search.url" : "web_search.key";
  }
  account.url.resize(account.url.find_last_not_of('/') + 1);
  if (is_own && account.url.ends_with("/search")) account.url.resize(account.url.rfind('/'));
  return account;
}

bool is_set_up(const SearchAccount& account) {
  return !account.url.empty() && (account.engine->url.empty() || !account.key.empty());
}

// On one line, and without the entities that some engines leave in.
std::string plain_words(std::string_view text, std::size_t size) {
  MarkdownWriter line;
  line.text(printable(head(text, 4 * size)));
  std::string words = line.take();
  for (const auto& [entity, letter] : {std::pair<std::string_view, std::string_view>{"&#x27;", "'"},
                                       {"&quot;", "\""},
                                       {"&lt;", "<"},
                                       {"&gt;", ">"},
                                       {"&amp;", "&"}}) {
    for (std::size_t at = 0; (at = words.find(entity, at)) != npos; ++at) words.replace(at, entity.size(), letter);
  }
  return summary(words, size);
}

bool is_wanted(const Hit& hit, const Query& query) try {
  const std::string host = '.' + parse_url(hit.url).host;
  return query.domains.empty() ||
         std::ranges::any_of(query.domains, [&](const std::string& domain) { return host.ends_with('.' + domain); });
} catch (const BadInput&) {
  return false;
}

}  // namespace

std::string_view SearchAccount::name() const { return engine->name; }

SearchRequest SearchAccount::request(const Query& query) const {
  SearchRequest made = engine->request(*this, query);
  made.headers.emplace_back("Accept", "application/json");
  return made;
}

std::vector<Hit> SearchAccount::hits_in(int status, std::string_view body) const {
  const auto failure = [&](std::string_view remedy) {
    return Error(fmt::format("{} answered with status {} ({}): {}.", name(), status, made_inert(plain_words(body, 200)),
                             remedy));
  };
  if (status == 403 && engine->url.empty())
    throw failure("the user must add json to search.formats in its settings.yml");
  if (status == 429) throw failure("too many searches for now, or the plan's are used up");
  if (status / 100 == 5) throw failure("try again later");
  if (status / 100 != 2 || !trim(body).starts_with('{')) throw failure("the user should check " + source);

  const json::value answer = parse_json(body);
  const Peek section = engine->section.empty() ? Peek(answer) : Peek(answer)[engine->section];
  std::vector<Hit> hits;
  for (const json::value& item : section["results"].items()) {
    const auto field = [&](std::string_view field_name) { return std::string(Peek(item)[field_name].text()); };
    hits.push_back({field("title"), field("url"), field(engine->snippet), field(engine->date)});
  }
  if (const Peek failed = Peek(answer)["unresponsive_engines"]; hits.empty() && !failed.items().empty())
    throw Error(fmt::format("searxng found nothing, and some of its engines failed: {}",
                            made_inert(summary(serialize(failed.value()), 300))));
  return hits;
}

std::optional<SearchAccount> search_account(const config::Config& config, const Environment& environment) {
  const config::WebSearch settings = config.web_search.value_or(config::WebSearch{});
  const std::string chosen = lowercase(tidied(settings.engine.value_or("")));
  if (chosen == "provider" || (chosen.empty() && settings.model)) return std::nullopt;
  for (const Engine& engine : engines) {
    if (chosen.empty() ? settings.url || settings.key : chosen != engine.name) continue;
    SearchAccount account = account_at(engine, settings, environment);
    if (is_set_up(account)) return account;
    if (chosen.empty()) continue;
    throw Error(fmt::format("{} is not set up: the user must export {}, or set web_search.{} in config.json.", chosen,
                            account.source, engine.url.empty() ? "url" : "key"));
  }
  if (chosen.empty() && !settings.url && !settings.key) return std::nullopt;
  throw Error("web_search.engine in config.json must be searxng, brave, tavily, perplexity or provider.");
}

std::vector<std::string> search_keys(const config::Config& config, const Environment& environment) {
  std::vector<std::string> keys;
  if (config.web_search && config.web_search->key) keys.push_back(*config.web_search->key);
  for (const Engine& engine : engines) {
    if (const auto found = environment.find(engine.key_variable); found != environment.end())
      keys.push_back(found->second);
  }
  return keys;
}

std::string list_of(const std::vector<Hit>& hits, const Query& query, std::size_t snippet_size) {
  std::string list;
  std::set<std::string_view> seen;
  for (const Hit& hit : hits) {
    if (seen.size() == query.limit || hit.url.empty() || !is_wanted(hit, query) || !seen.insert(hit.url).second)
      continue;
    const bool is_timestamp = hit.date.size() > 10 && hit.date[10] == 'T';
    const std::string date = summary(head(hit.date, is_timestamp ? 10 : 40), 40);
    list += fmt::format("{}. {}{}\n{}\n", seen.size(), plain_words(hit.title, 200),
                        date.empty() ? "" : " (" + date + ')', summary(hit.url, 2'000));
    if (const std::string snippet = plain_words(hit.snippet, snippet_size); !snippet.empty()) list += snippet + '\n';
    list += '\n';
  }
  return std::string(trim(list));
}

}  // namespace tenon::fetch
