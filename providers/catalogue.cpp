#include "providers/catalogue.hpp"

#include <algorithm>

#include "protocol/types/text.hpp"

namespace tenon::providers {
namespace {

using enum Effort;

// What a generation of models has in common.
struct Kind {
  Abilities abilities;
  Efforts efforts = 0;
  bool cache_markers = false;
  bool cache_options = false;
  bool thinking_budget = false;
  bool signed_calls = false;
  bool always_reasoning = false;
};

constexpr Abilities everything{.images = true, .pdfs = true, .reasoning = true};
constexpr Abilities sees{.images = true, .pdfs = true};
constexpr Abilities thinks{.reasoning = true};
constexpr Abilities thinks_with_images{.images = true, .reasoning = true};

constexpr Kind claude{.abilities = everything, .efforts = between(low, max), .cache_markers = true};
constexpr Kind claude_4_6{
    .abilities = everything, .efforts = only(none) | between(low, high) | only(max), .cache_markers = true};
constexpr Kind claude_4{
    .abilities = everything, .efforts = between(none, max), .cache_markers = true, .thinking_budget = true};
constexpr Kind claude_3{.abilities = sees, .cache_markers = true};
constexpr Kind gpt{.abilities = everything, .efforts = between(low, max), .cache_options = true};
constexpr Kind gpt_5_6{.abilities = everything, .efforts = only(none) | between(low, max), .cache_options = true};
constexpr Kind gpt_5_2{.abilities = everything, .efforts = only(none) | between(low, xhigh)};
constexpr Kind gpt_5{.abilities = everything, .efforts = between(low, high)};
constexpr Kind gpt_pro{.abilities = everything, .efforts = between(medium, xhigh)};
constexpr Kind gpt_4{.abilities = sees};
constexpr Kind gpt_oss{.abilities = thinks, .efforts = between(low, high)};
constexpr Kind gemini{.abilities = everything, .efforts = between(low, high), .signed_calls = true};
constexpr Kind gemini_xhigh{.abilities = everything, .efforts = between(low, xhigh), .signed_calls = true};
constexpr Kind gemini_2_5_pro{.abilities = everything, .efforts = between(minimal, max), .thinking_budget = true};
constexpr Kind gemini_2_5{.abilities = everything, .efforts = between(none, max), .thinking_budget = true};
constexpr Kind grok{.abilities = thinks_with_images, .efforts = between(low, xhigh)};
constexpr Kind deepseek_pro{
    .abilities = thinks, .efforts = only(none) | only(high) | only(max), .always_reasoning = true};
constexpr Kind three_efforts{.abilities = thinks_with_images,
                             .efforts = only(none) | only(low) | only(high) | only(max)};
constexpr Kind mistral_kind{.abilities = thinks_with_images, .efforts = between(low, high)};
constexpr Kind mistral_5{.abilities = thinks_with_images, .efforts = only(low) | only(high) | only(max)};
constexpr Kind mistral_switch{.abilities = thinks_with_images, .efforts = only(none) | only(high)};
constexpr Kind on_or_off{.abilities = thinks, .efforts = only(none) | only(high)};
constexpr Kind plain{};

struct Row {
  std::string_view provider;  // Empty for a family, whose id is only the start of its members' ids.
  std::string_view id;
  const Kind& kind;
  std::int64_t context;
  std::int64_t max_output;  // What tenon asks for: less than the limit where that would crowd out the prompt.
  std::optional<Prices> prices;
};

constexpr Prices claude_prices(double input, double cache_read, std::optional<PriceTier> tier = {}) {
  return {input, 5 * input, cache_read, 1.25 * input, tier};
}

constexpr Prices gpt_prices(double input, double output, double cache_read, double write_factor = 1.25) {
  return {input, output, cache_read, write_factor * input, PriceTier{272'000, 2 * input, 1.5 * output}};
}

// The first match counts. OpenAI's windows stop where the price doubles.
constexpr Row rows[] = {
    {"anthropic", "claude-sonnet-5-6", claude, 1'000'000, 128'000, claude_prices(2, 0.1)},
    {"anthropic", "claude-opus-5-6", claude, 1'000'000, 128'000, claude_prices(4, 0.2)},
    {"anthropic", "claude-fable-5-2", claude, 1'000'000, 128'000, claude_prices(8, 0.2)},
    {"anthropic", "claude-haiku-5-5", claude, 1'000'000, 128'000, claude_prices(0.1, 0.01, {{100'000, 0.5, 2.5}})},
    {"anthropic", "claude-sonnet-5-5", claude, 1'000'000, 128'000, claude_prices(2, 0.1)},
    {"anthropic", "claude-opus-5-5", claude, 1'000'000, 128'000, claude_prices(4, 0.2)},
    {"anthropic", "claude-fable-5-1", claude, 1'000'000, 128'000, claude_prices(10, 0.25)},
    {"anthropic", "claude-fable-5", claude, 1'000'000, 128'000, claude_prices(10, 1)},
    {"anthropic", "claude-sonnet-5", claude, 1'000'000, 128'000, claude_prices(2, 0.2)},
    {"anthropic", "claude-opus-5", claude, 1'000'000, 128'000, claude_prices(5, 0.5)},
    {"anthropic", "claude-opus-4-8", claude, 1'000'000, 128'000, claude_prices(5, 0.5)},
    {"anthropic", "claude-opus-4-7", claude, 1'000'000, 128'000, claude_prices(5, 0.5)},
    {"anthropic", "claude-opus-4-6", claude_4_6, 1'000'000, 128'000, claude_prices(5, 0.5)},
    {"anthropic", "claude-sonnet-4-6", claude_4_6, 1'000'000, 128'000, claude_prices(3, 0.3)},
    {"anthropic", "claude-opus-4-5", claude_4, 200'000, 64'000, claude_prices(5, 0.5)},
    {"anthropic", "claude-sonnet-4-5", claude_4, 200'000, 64'000, claude_prices(3, 0.3)},
    {"anthropic", "claude-haiku-4-5", claude_4, 200'000, 64'000, claude_prices(1, 0.1)},

    {"openai", "gpt-6.2-sol", gpt, 272'000, 128'000, gpt_prices(2, 10, 0.1)},
    {"openai", "gpt-6.3-astra", gpt, 272'000, 128'000, gpt_prices(8, 40, 0.4)},
    {"openai", "gpt-6.1-terra", gpt, 272'000, 128'000, gpt_prices(1, 5, 0.05)},
    {"openai", "gpt-6-luna", gpt_5_6, 272'000, 128'000, gpt_prices(0.1, 0.5, 0.01)},
    {"openai", "gpt-5.6-sol", gpt_5_6, 272'000, 128'000, gpt_prices(4, 20, 0.4)},
    {"openai", "gpt-5.6-terra", gpt_5_6, 272'000, 128'000, gpt_prices(2, 12, 0.2)},
    {"openai", "gpt-5.6-luna", gpt_5_6, 272'000, 128'000, gpt_prices(0.2, 1.2, 0.02)},
    {"openai", "gpt-5.5", gpt_5_2, 272'000, 128'000, gpt_prices(5, 30, 0.5, 1)},
    {"openai", "gpt-5.5-pro", gpt_pro, 272'000, 128'000, Prices{30, 180}},
    {"openai", "gpt-5.4-pro", gpt_pro, 272'000, 128'000, Prices{30, 180}},
    {"openai", "gpt-5.4", gpt_5_2, 272'000, 128'000, gpt_prices(2.5, 15, 0.25, 1)},
    {"openai", "gpt-5.4-mini", gpt_5_2, 272'000, 128'000, Prices{0.75, 4.5, 0.075}},
    {"openai", "gpt-5.3-codex", gpt_5_2, 272'000, 128'000, Prices{1.75, 14, 0.175}},
    {"openai", "gpt-5.2", gpt_5_2, 272'000, 128'000, Prices{1.75, 14, 0.175}},

    {"google", "gemini-4-neon", gemini_xhigh, 1'048'576, 65'536, Prices{3, 15, 0.15}},
    {"google", "gemini-4-argon", gemini, 1'048'576, 32'768, Prices{4, 20, 0.2}},
    {"google", "gemini-4-carbon", gemini, 1'048'576, 32'768, Prices{4, 20, 0.2}},
    {"google", "gemini-4-hydrogen", gemini_xhigh, 1'048'576, 65'536, Prices{1.5, 7.5, 0.075}},
    {"google", "gemini-3.8-flash", gemini, 1'048'576, 65'536, Prices{1.5, 7.5, 0.15}},

    {"deepseek", "deepseek-v4-pro", deepseek_pro, 1'000'000, 128'000, Prices{1.32, 3.96, 0.044}},
    {"deepseek", "deepseek-flash", three_efforts, 1'000'000, 128'000, Prices{0.3, 1.2, 0.006}},
    {"xai", "grok-4.7", grok, 500'000, 64'000, Prices{2, 6, 0.5, {}, PriceTier{200'000, 4, 12}}},
    {"zai", "glm-5.4", three_efforts, 1'000'000, 128'000, Prices{1.4, 4.4, 0.26}},
    {"qwen", "qwen4-max", on_or_off, 1'000'000, 32'768},
    {"mistral", "mistral-large-4", mistral_kind, 1'048'576, 64'000, Prices{0.7, 2.1, 0.07}},
    {"mistral", "mistral-large-latest", mistral_kind, 1'048'576, 64'000, Prices{0.7, 2.1, 0.07}},
    {"mistral", "mistral-5-flash", mistral_5, 1'048'576, 64'000, Prices{0.21, 0.6, 0.025}},
    {"mistral", "mistral-medium-latest", mistral_switch, 262'144, 64'000, Prices{1.5, 7.5, 0.15}},
    {"mistral", "mistral-small-latest", mistral_switch, 262'144, 64'000, Prices{0.15, 0.6, 0.015}},
    {"mistral", "codestral-latest", plain, 256'000, 4'096, Prices{0.3, 0.9, 0.03}},
    {"groq", "openai/gpt-oss-120b", gpt_oss, 131'072, 32'768, Prices{0.33, 0.71, 0.17}},
    {"cerebras", "gpt-oss-120b", gpt_oss, 131'072, 32'768, Prices{0.35, 0.75}},
    {"nvidia", "nvidia/nemotron-3-ultra-550b-a55b", on_or_off, 1'000'000, 32'768},

    {"", "claude-3", claude_3, 200'000, 8'192},
    {"", "claude-opus-4", claude_4, 200'000, 32'000},
    {"", "claude-sonnet-4", claude_4, 200'000, 32'000},
    {"", "claude-", claude, 200'000, 32'000},
    {"", "gpt-oss", gpt_oss, 131'072, 32'768},
    {"", "gpt-3", plain, 16'000, 4'096},
    {"", "gpt-4", gpt_4, 128'000, 16'384},
    {"", "gpt-5-chat", gpt_4, 128'000, 16'384},
    {"", "gpt-5", gpt_5, 272'000, 64'000},
    {"", "gpt-", gpt, 272'000, 64'000},
    {"", "o3", gpt_5, 200'000, 64'000},
    {"", "o4", gpt_5, 200'000, 64'000},
    {"", "gemini-2.5-pro", gemini_2_5_pro, 1'048'576, 65'536},
    {"", "gemini-2.5", gemini_2_5, 1'048'576, 65'536},
    {"", "gemini-2", gpt_4, 1'048'576, 8'192},
    {"", "gemini-", gemini, 1'048'576, 32'768},
    {"", "deepseek-v4", deepseek_pro, 128'000, 32'768},
    {"", "mistral-5", mistral_5, 262'144, 64'000},
};

// Gateways put the maker before the name, and some write claude-opus-4.6 for claude-opus-4-6.
std::string_view last_part(std::string_view id) { return id.substr(id.rfind('/') + 1); }
bool same_letter(char a, char b) { return (a == '.' ? '-' : a) == (b == '.' ? '-' : b); }

bool matches(const Row& row, std::string_view name) {
  const std::string_view start = last_part(row.id);
  if (!std::ranges::equal(start, name.substr(0, start.size()), same_letter)) return false;
  const std::string_view rest = name.substr(start.size());
  return row.provider.empty() || rest.empty() || rest.starts_with("-20");  // A dated snapshot is the same model.
}

}  // namespace

void describe_from_catalogue(Model& model) {
  const std::string name = lowercase(last_part(model.id));
  const auto* row = std::ranges::find_if(
      rows, [&](const Row& each) { return each.provider == model.provider && matches(each, name); });
  if (row != std::end(rows)) {
    model.prices = row->prices;
  } else {
    row = std::ranges::find_if(rows, [&](const Row& each) { return matches(each, name); });
    if (row == std::end(rows)) return;
  }
  model.context = row->context;
  model.max_output = row->max_output;
  model.abilities = row->kind.abilities;
  model.efforts = row->kind.efforts;
  model.quirks.cache_markers = row->kind.cache_markers;
  model.quirks.cache_options = row->kind.cache_options;
  model.quirks.thinking_budget = row->kind.thinking_budget;
  model.quirks.signed_calls = row->kind.signed_calls;
  if (model.provider == "openrouter")
    model.quirks.always_reasoning = row->kind.always_reasoning;  // It relays the demand.
}

std::vector<std::string_view> catalogue_ids(std::string_view provider) {
  std::vector<std::string_view> ids;
  for (const Row& row : rows) {
    if (row.provider == provider) ids.push_back(row.id);
  }
  return ids;
}

}  // namespace tenon::providers
