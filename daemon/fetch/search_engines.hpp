// The search services: which one a user has, what to send it, and what its answer says. No I/O.
#pragma once

#include "daemon/config/config.hpp"

namespace tenon::fetch {

BOOST_DEFINE_ENUM_CLASS(Recency, day, week, month, year)

struct Query {
  std::string words;
  std::vector<std::string> domains;  // If there are any, only these and those below them.
  std::optional<Recency> recency;
  std::size_t limit = 8;
};

struct Hit {
  std::string title, url, snippet, date;
};

struct SearchRequest {
  std::string url;
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;  // JSON for a POST. Empty for a GET.
};

struct Engine;

struct SearchAccount {
  const Engine* engine = nullptr;
  std::string url;
  std::string key;
  std::string source;  // The variable or setting that gives the key, or SearXNG's address.

  std::string_view name() const;
  SearchRequest request(const Query& query) const;
  // Throws Error with the cause and the remedy.
  std::vector<Hit> hits_in(int status, std::string_view body) const;
};

inline constexpr std::string_view how_to_get_search =
    "The user can export SEARXNG_URL (a free server of their own), BRAVE_API_KEY, TAVILY_API_KEY or "
    "PERPLEXITY_API_KEY, or set web_search in config.json. Until then, fetch pages whose address you know.";

// Nothing if it is for the model's provider to search. Throws Error for a setting that is wrong or lacking.
std::optional<SearchAccount> search_account(const config::Config& config, const Environment& environment);

// All that must stay hidden.
std::vector<std::string> search_keys(const config::Config& config, const Environment& environment);

// Without repeats and what is outside the query's domains, up to its limit.
std::string list_of(const std::vector<Hit>& hits, const Query& query, std::size_t snippet_size);

}  // namespace tenon::fetch
