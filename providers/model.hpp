#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "protocol/types/conversation.hpp"
#include "protocol/types/json.hpp"

namespace tenon::providers {

class Courier;
struct Format;

BOOST_DEFINE_ENUM_CLASS(Effort, none, minimal, low, medium, high, xhigh, max)

// A set of efforts, one bit each.
using Efforts = unsigned;
constexpr Efforts only(Effort effort) { return 1U << static_cast<unsigned>(effort); }
constexpr Efforts between(Effort low, Effort high) { return 2 * only(high) - only(low); }

// How long the provider is asked to keep a prompt: its usual minutes, or an hour and more.
BOOST_DEFINE_ENUM_CLASS(CacheLifetime, off, brief, extended)

// How calls and results travel: in the format's own fields, or as text for a model or server that lacks those.
BOOST_DEFINE_ENUM_CLASS(ToolMode, native, xml, json)

// What a whole request costs once its prompt has more than `above` tokens. Cache prices rise as the input's does.
struct PriceTier {
  std::int64_t above = 0;
  double input = 0;
  double output = 0;

  bool operator==(const PriceTier&) const = default;
};
BOOST_DESCRIBE_STRUCT(PriceTier, (), (above, input, output))

// US dollars per million tokens. Without a price of their own, cached tokens cost as much as other input.
struct Prices {
  double input = 0;
  double output = 0;
  std::optional<double> cache_read;
  std::optional<double> cache_write;
  std::optional<PriceTier> long_prompt;

  bool operator==(const Prices&) const = default;
};
BOOST_DESCRIBE_STRUCT(Prices, (), (input, output, cache_read, cache_write, long_prompt))

struct Abilities {
  bool images = false;
  bool pdfs = false;
  bool reasoning = false;

  bool operator==(const Abilities&) const = default;
};

// The fields with which a Chat Completions server is told to reason.
enum class ReasoningSwitch : std::uint8_t {
  effort,           // reasoning_effort
  thinking,         // thinking.type and reasoning_effort
  object,           // reasoning.effort, or reasoning.enabled
  object_enabled,   // reasoning.enabled
  enable_thinking,  // enable_thinking
  chat_template,    // chat_template_kwargs.enable_thinking
  absent,
};

// Where a vendor or a model departs from the plainest form of its format.
struct Quirks {
  // The vendor's.
  std::string_view key_header;      // Takes the bare key, in place of the format's own header.
  std::string_view session_header;  // Keeps a session on the machine that has its cache.
  ReasoningSwitch reasoning_switch = ReasoningSwitch::effort;
  bool eager_arguments = false;        // Streams a call's arguments only when asked to.
  bool cache_key = false;              // Takes prompt_cache_key.
  bool max_completion_tokens = false;  // Chat: the name for max_tokens.
  bool no_stream_options = false;      // Chat: refuses that field, and reports usage unasked.
  bool no_user_after_tool = false;     // Chat: a reply must stand between them.
  bool nine_character_ids = false;     // Chat: for calls, letters and digits only.
  bool always_reasoning = false;       // Chat: every reply needs reasoning_content.
  bool keep_thinking = false;          // Chat: forgets earlier reasoning unless told not to.
  bool passes_cache_markers = false;   // Chat: hands them on to a model that needs them.
  bool reports_cost = false;           // Chat: its usage has what it bills, in US dollars.

  // The model's.
  bool cache_markers = false;    // Caches only what is marked.
  bool cache_options = false;    // Takes prompt_cache_options, not prompt_cache_retention.
  bool thinking_budget = false;  // Takes a number of tokens, not an effort.
  bool signed_calls = false;     // Gemini 3 and later: calls have ids and signatures, and results may hold media.

  bool operator==(const Quirks&) const = default;
};

// Everything needed to talk to one model with one account.
struct Model {
  std::string provider;
  std::string id;
  const Format* format = nullptr;
  std::shared_ptr<const Courier> courier;  // Carries its requests, for a model that is not reached over HTTP.

  std::string base_url;  // Without a final slash.
  std::string key;       // May be empty for a local server.
  std::string key_variable;
  std::string key_command;  // If not empty, the caller runs it and puts what it prints in `key`.

  std::int64_t context = 128'000;  // In tokens, as is max_output.
  std::int64_t max_output = 8'192;
  Abilities abilities;
  std::optional<Prices> prices;
  Quirks quirks;
  ToolMode tools = ToolMode::native;
  bool recover_calls = false;  // In native mode, a reply that is a call written as text counts as one.

  Efforts efforts = between(Effort::low, Effort::high);  // Those that it takes.
  std::optional<Effort> effort;                          // The one wished for. Without it, the model reasons as usual.
  CacheLifetime cache = CacheLifetime::brief;
  std::chrono::seconds idle_timeout{300};

  std::map<std::string, std::string> headers;  // Added to each request. Names are lowercase.
  json::object body;                           // Merged into each request. A null removes a field.

  std::string name() const { return provider + "/" + id; }
  bool operator==(const Model&) const = default;
};

// The effort nearest to `wish` that the model takes, if there is a wish and the model takes any.
std::optional<Effort> nearest_effort(const Model& model, std::optional<Effort> wish);

// Whether it is of a family that is trained on apply_patch, whoever serves it.
bool writes_patches(const Model& model);

// In US dollars, or nothing where the prices are unknown. Tiers go by the prompt, so pass one request's usage.
std::optional<double> cost(const Model& model, const Usage& usage);

}  // namespace tenon::providers
