#include "providers/listings.hpp"

#include <algorithm>
#include <charconv>

#include <boost/json/monotonic_resource.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "protocol/types/text.hpp"
#include "providers/vendor_table.hpp"

namespace tenon::providers {
namespace {

// Where models.dev has another name for a provider.
constexpr std::pair<std::string_view, std::string_view> catalogue_names[] = {
    {"qwen", "alibaba"},        {"qwen-token-plan", "alibaba-token-plan"}, {"zai-coding", "zai-coding-plan"},
    {"together", "togetherai"}, {"cloudflare", "cloudflare-workers-ai"},   {"codestral", "mistral"},
};

// The first of these that could be a number of tokens.
std::optional<std::int64_t> tokens(std::initializer_list<Peek> candidates) {
  for (const Peek each : candidates) {
    if (each.integer() > 0 && each.integer() < 1'000'000'000) return each.integer();
  }
  return std::nullopt;
}

std::optional<bool> flag(std::initializer_list<Peek> candidates) {
  for (const Peek each : candidates) {
    if (each.value().is_bool()) return each.is_true();
  }
  return std::nullopt;
}

// Nothing if there is no list.
std::optional<bool> holds(Peek list, std::string_view word) {
  if (!list.value().is_array()) return std::nullopt;
  return std::ranges::any_of(list.items(), [&](const json::value& item) { return Peek(item).text() == word; });
}

// OpenRouter writes prices as text, and -1 for one that varies.
std::optional<double> price(Peek given, double scale = 1) {
  double amount = given.value().is_number() ? given.number() : -1;
  std::from_chars(given.text().begin(), given.text().end(), amount);
  return amount >= 0 && amount * scale < 1e6 ? std::optional(amount * scale) : std::nullopt;
}

std::optional<Prices> prices(Peek input, Peek output, Peek cache_read, Peek cache_write, double scale) {
  const auto in = price(input, scale);
  const auto out = price(output, scale);
  if (!in || !out) return std::nullopt;
  return Prices{*in, *out, price(cache_read, scale), price(cache_write, scale)};
}

bool is_chat_id(std::string_view id) {
  const std::string name = lowercase(id);
  const auto in_name = [&](std::string_view word) { return name.find(word) != std::string::npos; };
  constexpr std::string_view other_jobs[] = {"embed",  "rerank",     "whisper",   "tts",      "transcribe",
                                             "dall-e", "moderation", "gpt-image", "realtime", "bge-"};
  return !id.empty() && summary(id, 400) == id && std::ranges::none_of(other_jobs, in_name);
}

Facts catalogue_facts(Peek model) {
  const Peek cost = model["cost"];
  Facts facts{.context = tokens({model["limit"]["input"], model["limit"]["context"]}),
              .max_output = tokens({model["limit"]["output"]}),
              .prices = prices(cost["input"], cost["output"], cost["cache_read"], cost["cache_write"], 1),
              .images = holds(model["modalities"]["input"], "image"),
              .pdfs = holds(model["modalities"]["input"], "pdf"),
              .reasoning = flag({model["reasoning"]}),
              .tools = flag({model["tool_call"]})};
  const Peek tier = cost["tiers"][0] ? cost["tiers"][0] : cost["context_over_200k"];
  if (const auto dearer = prices(tier["input"], tier["output"], {}, {}, 1); dearer && facts.prices) {
    facts.prices->long_prompt = {tokens({tier["tier"]["size"]}).value_or(200'000), dearer->input, dearer->output};
  }
  return facts;
}

// No two servers give a field different meanings, but for LM Studio's max_context_length.
Facts listed_facts(Peek model) {
  const Peek can = model["capabilities"];
  const Peek pricing = model["pricing"];
  const Peek inputs = model["architecture"]["input_modalities"];
  Facts facts{
      .context = tokens({model["max_input_tokens"], model["inputTokenLimit"], model["context_length"],
                         model["context_window"], model["max_model_len"], model["meta"]["n_ctx"],
                         model["loaded_context_length"], model["state"] ? Peek() : model["max_context_length"]}),
      .largest_context = tokens({model["meta"]["n_ctx_train"], model["state"] ? model["max_context_length"] : Peek()}),
      .max_output = tokens({model["max_tokens"], model["outputTokenLimit"], model["max_completion_tokens"],
                            model["top_provider"]["max_completion_tokens"]}),
      .prices = prices(pricing["prompt"], pricing["completion"], pricing["input_cache_read"],
                       pricing["input_cache_write"], 1e6),
      .images = inputs ? holds(inputs, "image") : flag({can["image_input"]["supported"], can["vision"]}),
      .pdfs = flag({can["pdf_input"]["supported"]}),
      .reasoning = flag({can["thinking"]["supported"], model["thinking"], can["reasoning"]}),
      .tools = flag({can["function_calling"]})};
  if (const Peek parameters = model["supported_parameters"]) {
    facts.reasoning = holds(parameters, "reasoning");
    facts.tools = holds(parameters, "tools");
  }
  if (model["type"].text() == "vlm") facts.images = true;
  if (holds(can, "tool_use") == true) facts.tools = true;
  return facts;
}

bool can_chat(Peek model) {
  constexpr std::string_view other_types[] = {"embedding", "embeddings", "rerank", "image", "audio", "moderation"};
  return std::ranges::count(other_types, model["type"].text()) == 0 &&
         flag({model["capabilities"]["completion_chat"], model["active"]}) != false &&
         holds(model["supportedGenerationMethods"], "generateContent") != false &&
         !model["details"]["family"].text().ends_with("bert");
}

std::string escaped(std::string_view text) { return boost::urls::encode(text, boost::urls::unreserved_chars); }

}  // namespace

std::map<std::string, std::vector<Listed>> read_catalogue(std::string_view text) {
  json::monotonic_resource memory;
  const json::value all = parse_json(without_bom(text), &memory);
  std::map<std::string, std::vector<Listed>> found;
  for (const Vendor& vendor : vendors()) {
    if (vendor.hosting != Hosting::cloud) continue;
    const auto* other = std::ranges::find(catalogue_names, vendor.name, [](const auto& pair) { return pair.first; });
    const Peek provider = Peek(all)[other == std::end(catalogue_names) ? vendor.name : other->second];
    for (const auto& each : provider["models"].members()) {
      const Peek model(each.value());
      const Facts facts = catalogue_facts(model);
      if (!facts.context || !is_chat_id(each.key()) || holds(model["modalities"]["output"], "text") == false) continue;
      found[std::string(vendor.name)].push_back({std::string(each.key()), facts});
    }
  }
  if (found.empty()) throw Error("it lists no model of a provider that tenon knows");
  return found;
}

Headers listing_headers(const Model& account) {
  // The format knows which headers carry the key and the version.
  const auto encoder = account.format->encoder(account, Prefix{}, "");
  encoder->add_user({Text{"."}});
  return encoder->request().headers;
}

std::optional<ListPage> read_list(Peek page) {
  const Peek models = page.value().is_array() ? page : page["data"] ? page["data"] : page["models"];
  if (!models.value().is_array()) return std::nullopt;
  ListPage list;
  for (const json::value& each : models.items()) {
    const Peek model(each);
    std::string_view id = model["id"] ? model["id"].text() : model["name"].text();
    if (!model["id"] && id.starts_with("models/")) id.remove_prefix(id.find('/') + 1);
    if (is_chat_id(id) && can_chat(model)) list.models.push_back({std::string(id), listed_facts(model)});
  }
  if (page["has_more"].is_true()) list.next = "after_id=" + escaped(page["last_id"].text());
  if (const auto token = page["nextPageToken"].text(); !token.empty()) list.next = "pageToken=" + escaped(token);
  return list;
}

std::optional<Facts> read_ollama_model(Peek shown) {
  const Peek can = shown["capabilities"];
  if (holds(can, "completion") == false) return std::nullopt;
  Facts facts{.images = holds(can, "vision"), .reasoning = holds(can, "thinking"), .tools = holds(can, "tools")};
  const Peek about = shown["model_info"];
  facts.largest_context = tokens({about[std::string(about["general.architecture"].text()) + ".context_length"]});

  constexpr std::string_view setting = "num_ctx";
  const std::string_view parameters = shown["parameters"].text();
  if (const std::size_t at = parameters.find(setting); at != std::string_view::npos) {
    const std::string_view rest = trim(parameters.substr(at + setting.size()));
    int size = 0;
    std::from_chars(rest.begin(), rest.end(), size);
    if (size > 0) facts.context = std::min<std::int64_t>(size, facts.largest_context.value_or(size));
  }
  return facts;
}

void read_llama_props(Peek props, Facts& facts) {
  if (const auto context = tokens({props["default_generation_settings"]["n_ctx"]})) facts.context = context;
  if (const auto vision = flag({props["modalities"]["vision"]})) facts.images = vision;
}

bool is_answer_of(std::string_view provider, const Headers& headers, Peek page) {
  const Peek first = page["data"][0];
  if (provider == "ollama") return page["models"].value().is_array() && !page["data"];
  if (provider == "lmstudio") return first["state"] && first["type"];
  if (provider == "llama.cpp") {
    return first["owned_by"].text() == "llamacpp" ||
           std::ranges::count(headers, Headers::value_type("server", "llama.cpp")) > 0;
  }
  return page["object"].text() == "list" && first["id"] && first["owned_by"];
}

bool same_id(std::string_view listed, std::string_view asked) {
  return listed == asked || (listed.starts_with(asked) && listed.substr(asked.size()) == ":latest");
}

}  // namespace tenon::providers
