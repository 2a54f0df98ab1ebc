// What else comes from providers, and how their addresses are written. Nothing is reached.
#include "protocol/types/codec.hpp"
#include "providers/errors.hpp"
#include "providers/formats/formats.hpp"
#include "providers/listings.hpp"
#include "providers/vendors.hpp"
#include "tests/fuzz/targets/target.hpp"

namespace tenon::fuzz {
namespace {

void error_bodies(std::string_view input) {
  const auto [body, wait] = fields<2>(input);
  const providers::Model model{.provider = "test", .format = &providers::chat_format, .key = "made-up-key"};
  for (const int status : {200, 400, 404, 429}) {
    const providers::ProviderError error = providers::classify(status, {{"retry-after", wait}}, body);
    require(!error.retry_after || (error.retry_after->count() >= 0 && error.retry_after <= std::chrono::days(366)),
            "a wait is at most a year");
    const std::string said = providers::explain(error, model);
    require(is_inert(said) && said.find('\n') == npos && said.size() < 800, "the user gets one short line");
    require(said.find(model.key) == npos, "the key is not shown");
  }
}

void require_plausible(const providers::Facts& facts) {
  for (const auto size : {facts.context, facts.largest_context, facts.max_output}) {
    require(size.value_or(1) > 0, "a size is above 0");
  }
  require(!facts.prices || (facts.prices->input >= 0 && facts.prices->output >= 0), "a price is not negative");
  require(is_json(serialize(to_json(facts))), "facts can be stored");
}

void listings(std::string_view input) {
  const auto page = unless_refused<BadInput>([&] { return parse_json(input); });
  if (!page) return;
  providers::ListPage list = providers::read_list(Peek(*page)).value_or(providers::ListPage());
  require(list.next.find_first_of(" &#\r\n") == npos, "the next page is named by one parameter");
  if (const auto catalogue = unless_refused<Error>([&] { return providers::read_catalogue(input); })) {
    for (const auto& [name, models] : *catalogue) list.models.insert(list.models.end(), models.begin(), models.end());
  }
  for (const auto& [id, facts] : list.models) {
    require(!id.empty() && is_inert(id) && id.find('\n') == npos, "an id can be shown");
    require_plausible(facts);
  }
  providers::Facts facts = providers::read_ollama_model(Peek(*page)).value_or(providers::Facts());
  providers::read_llama_props(Peek(*page), facts);
  require_plausible(facts);
}

void model_names(std::string_view input) {
  const auto [name, url, host, ports, key] = fields<5>(input);
  const Environment environment{
      {"OPENAI_BASE_URL", url}, {"OLLAMA_HOST", host}, {"TENON_LOCAL_PORTS", ports}, {"ANTHROPIC_API_KEY", key}};
  const auto model = unless_refused<Error>([&] { return providers::resolve_model(name, environment, {}); });
  if (!model) return;
  require(model->name() == trim(name), "it is the model that was named");
  require(model->base_url.starts_with("http") && (model->base_url + model->key).find_first_of("\r\n") == npos,
          "neither address nor key can add to a request's head");
}

}  // namespace

Targets provider_targets() {
  return {
      {"errors",
       error_bodies,
       {R"({"error":{"message":"Incorrect API key: made-up-key.","code":"invalid_api_key"}}¦2.5)",
        R"([{"error":{"code":429,"details":[{"reason":"X","retryDelay":"31s"}],"metadata":{"raw":"a\nb"}}}])",
        R"({"detail":[{"msg":"prompt is too long"}]}¦Wed, 21 Oct 2026 07:28:00 GMT)", "<html>Bad gateway"}},
      {"listings",
       listings,
       {R"({"data":[{"id":"a","context_length":8192,"pricing":{"prompt":"0.000001","completion":"2e-6"},
           "supported_parameters":["tools"]}],"has_more":true,"last_id":"a b"})",
        R"({"models":[{"name":"models/b","inputTokenLimit":9,"supportedGenerationMethods":["generateContent"]}]})",
        R"({"openai":{"models":{"c":{"limit":{"context":9},
           "cost":{"input":1,"output":2,"tiers":[{"input":2,"output":4,"tier":{"size":5}}]}}}}})",
        R"({"parameters":"num_ctx 4096","model_info":{"general.architecture":"x","x.context_length":9},
           "default_generation_settings":{"n_ctx":7}})"}},
      {"model_names",
       model_names,
       {"openai/gpt-5¦https://example.com/v1/chat/completions/", "ollama/qwen:7b¦¦0.0.0.0¦ollama=11500,9",
        "ollama/a¦¦[::]:1/x", "anthropic/claude-opus-4.6-20260101¦¦¦¦ made-up-key\n"}},
  };
}

}  // namespace tenon::fuzz
