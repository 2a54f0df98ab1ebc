#include "providers/model.hpp"

#include <algorithm>

#include "protocol/types/text.hpp"

namespace tenon::providers {

std::optional<Effort> nearest_effort(const Model& model, std::optional<Effort> wish) {
  if (!wish || !model.abilities.reasoning) return std::nullopt;
  constexpr int highest = static_cast<int>(Effort::max);
  const int wished = static_cast<int>(*wish);
  const int lowest = std::min(wished, 1);  // A wish for a little reasoning never turns it off.
  for (int distance = 0; distance <= highest; ++distance) {
    for (const int level : {wished - distance, wished + distance}) {
      if (level < lowest || level > highest) continue;
      if (const auto effort = static_cast<Effort>(level); (model.efforts & only(effort)) != 0) return effort;
    }
  }
  return std::nullopt;
}

bool writes_patches(const Model& model) {
  std::string id = lowercase(model.id.substr(model.id.rfind('/') + 1));
  if (id.starts_with("openai.") || id.starts_with("openai-")) id.erase(0, 7);
  const std::string_view family = std::string_view(id).substr(0, id.find_first_of("-:"));
  return family == "gpt" || family == "o3" || family == "o4" || family == "codex";
}

std::optional<double> cost(const Model& model, const Usage& usage) {
  if (!model.prices) return std::nullopt;
  const Prices& prices = *model.prices;
  const auto at = [](std::int64_t tokens, double price) { return static_cast<double>(tokens) * price / 1e6; };

  const bool kept_an_hour = model.quirks.cache_markers && model.cache == CacheLifetime::extended;
  const double prompt =
      at(std::max<std::int64_t>(usage.input - usage.cached - usage.cache_write, 0), prices.input) +
      at(usage.cached, prices.cache_read.value_or(prices.input)) +
      at(usage.cache_write, kept_an_hour ? 2 * prices.input : prices.cache_write.value_or(prices.input));
  if (const auto& tier = prices.long_prompt; tier && usage.input > tier->above) {
    return (prices.input > 0 ? prompt * tier->input / prices.input : at(usage.input, tier->input)) +
           at(usage.output, tier->output);
  }
  return prompt + at(usage.output, prices.output);
}

}  // namespace tenon::providers
