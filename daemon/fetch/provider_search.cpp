#include "daemon/fetch/provider_search.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"
#include "providers/formats/formats.hpp"
#include "providers/stream.hpp"

namespace tenon::fetch {
namespace {

// Null for a provider that has none.
json::value search_tool_of(const providers::Model& model, const Query& query) {
  json::object tool;
  if (model.provider == "anthropic" && model.format == &providers::anthropic_format) {
    tool = {{"type", "web_search_20250305"}, {"name", "web_search"}, {"max_uses", 3}};
    if (!query.domains.empty()) tool["allowed_domains"] = to_json(query.domains);
  } else if (model.provider == "openai" && model.format == &providers::responses_format) {
    tool["type"] = "web_search";
    if (!query.domains.empty()) tool["filters"].emplace_object()["allowed_domains"] = to_json(query.domains);
  } else if (model.provider == "google" && model.format == &providers::gemini_format) {
    tool["google_search"].emplace_object();
  }
  return tool.empty() ? json::value() : json::value(std::move(tool));
}

// Notes the pages that the events name, which the format's own decoder passes over.
class SourceDecoder final : public providers::Decoder {
 public:
  SourceDecoder(std::unique_ptr<Decoder> inner, std::vector<Hit>& sources)
      : inner_(std::move(inner)), sources_(sources) {}

  void on_event(std::string_view data) override {
    inner_->on_event(data);
    if (!trim(data).starts_with('{')) return;
    const json::value parsed = parse_json(data);
    const Peek event(parsed);
    for (const json::value& result : event["content_block"]["content"].items()) note(Peek(result), "url");
    note(event["annotation"], "url");
    for (const json::value& chunk : event["candidates"][0]["groundingMetadata"]["groundingChunks"].items())
      note(Peek(chunk)["web"], "uri");
  }
  AssistantMessage finish() override { return inner_->finish(); }
  Usage usage() const override { return inner_->usage(); }

 private:
  void note(Peek page, std::string_view url) {
    if (!page[url]) return;
    sources_.push_back({.title = std::string(page["title"].text()),
                        .url = std::string(page[url].text()),
                        .date = std::string(page["page_age"].text())});
  }

  std::unique_ptr<Decoder> inner_;
  std::vector<Hit>& sources_;
};

}  // namespace

bool can_search(const providers::Model& model) { return !search_tool_of(model, {}).is_null(); }

net::Task<Findings> search_through(net::HttpClient& http, providers::Model model, const Query& query,
                                   const Environment& environment, std::stop_token stop) {
  model.body["tools"].emplace_array().push_back(search_tool_of(model, query));
  model.effort = providers::Effort::low;
  model.cache = providers::CacheLifetime::off;
  model.max_output = std::min<std::int64_t>(model.max_output, 8'192);
  std::string task = "Search the web for: " + query.words;
  if (!query.domains.empty()) task += fmt::format("\nOnly on: {}", fmt::join(query.domains, ", "));
  if (query.recency) task += fmt::format("\nOnly pages from the last {}.", name_of(*query.recency));

  const Prefix prefix{.system = "Always search. Report briefly what the pages say, and which page says it."};
  const auto encoder = model.format->encoder(model, prefix, random_id());
  encoder->add_user({Text{std::move(task)}});
  Findings findings;
  providers::Request request = encoder->request();
  request.decoder = [&](providers::OnDelta on_delta) {
    return std::make_unique<SourceDecoder>(model.format->decoder(model, std::move(on_delta)), findings.sources);
  };
  const providers::OnDelta unseen = [](providers::Channel, std::string_view) {};
  try {
    findings.reply = co_await providers::stream_reply(http, model, environment, std::move(request), unseen, stop);
  } catch (const providers::ProviderError& error) {
    throw Error(fmt::format("The search through {}. {}", providers::brief(error, model), how_to_get_search));
  }
  co_return findings;
}

}  // namespace tenon::fetch
