#include "daemon/agent/remarks.hpp"

#include <fmt/format.h>

#include "protocol/types/text.hpp"
#include "providers/format.hpp"
#include "providers/text_calls.hpp"

namespace tenon::agent {
namespace {

constexpr std::int64_t least_cached = 4'096;  // In tokens. Some models cache nothing shorter.
constexpr std::int64_t smallest_window = 256;

std::string cause_of_miss(const session::State& before, const AssistantMessage& reply, const providers::Model& model) {
  const session::State::Reply& last = before.last_reply;
  if (last.asked_of != reply.asked_of) return "each model has its own cache";
  if (before.prefix_seq > last.seq) return "the account changed, or earlier reasoning or media was dropped";
  if (before.effort_seq > last.seq) return "the effort changed";
  const std::int64_t minutes = (reply.time - last.time) / 60'000'000;
  if (minutes >= (model.cache == providers::CacheLifetime::extended ? 60 : 5)) {
    return fmt::format("it lapsed in the {} minutes since the last request", minutes);
  }
  return "the provider dropped it, though the prompt only grew";
}

// Without vendor, punctuation and tag: "anthropic/Claude-Haiku-4.5:free" is "claudehaiku45".
std::string bare_name(std::string_view id) {
  id.remove_prefix(id.rfind('/') + 1);
  std::string name = lowercase(id.substr(0, id.find(':')));
  std::erase_if(name, [](unsigned char c) { return std::isalnum(c) == 0; });
  if (name.ends_with("latest")) name.resize(name.size() - 6);
  return name;
}

}  // namespace

std::string remark_on_cache(const session::State& before, const AssistantMessage& reply,
                            const providers::Model& model) {
  const Usage& usage = reply.usage;
  const std::int64_t reusable = std::min(before.last_reply.input, usage.input);
  const bool cache_has_worked = before.usage.cached + before.usage.cache_write > 0;
  if (!cache_has_worked || model.cache == providers::CacheLifetime::off || reusable < least_cached ||
      usage.cached >= reusable / 2) {
    return "";
  }
  Usage hit = usage;
  hit.cached = reusable;
  hit.cache_write = std::min(usage.cache_write, usage.input - reusable);
  const double extra = providers::cost(model, usage).value_or(0) - providers::cost(model, hit).value_or(0);
  return fmt::format("Cache miss on {} tokens{}: {}.", reusable - usage.cached,
                     extra > 0 ? fmt::format(" (${:.4f} more)", extra) : "", cause_of_miss(before, reply, model));
}

bool is_another_model(std::string_view asked_id, std::string_view answered_id) {
  const std::string asked = bare_name(asked_id);
  const std::string got = bare_name(answered_id);
  // A date or a build number may follow, but one more digit is another version.
  const std::string_view rest = std::string_view(got).substr(std::min(asked.size(), got.size()));
  const bool is_snapshot = rest.size() >= 3 && rest.find_first_not_of("0123456789") == std::string_view::npos;
  return !got.empty() && got != asked && !(got.starts_with(asked) && is_snapshot);
}

std::string remark_on_images(const session::State& before, const providers::Model& model) {
  if (before.media_seq <= before.last_reply.seq || model.abilities.images) return "";
  return fmt::format(
      "An image or PDF was left out, as {} is not known to take it. `tenon models refresh` may know better.",
      model.name());
}

std::string remark_on_model(const session::State& before, const AssistantMessage& reply,
                            const providers::Model& model) {
  const bool said = reply.model == before.last_reply.model && reply.asked_of == before.last_reply.asked_of;
  if (said || !is_another_model(model.id, reply.model)) return "";
  return fmt::format("{} was asked for, but {} answered.", model.name(), summary(reply.model, 120));
}

std::string remark_on_text_call(const session::State& before, const AssistantMessage& reply,
                                const providers::Model& model) {
  const std::vector<ToolCall> calls = providers::find_text_calls(reply, before.prefix.tools, model.tools).calls;
  if (calls.empty()) return "";
  const std::string name = summary(calls[0].name, 64);
  if (model.tools != providers::ToolMode::native || model.recover_calls) {
    return fmt::format("The call to {} in this reply repeats text from a tool result, so it was not run.", name);
  }
  return fmt::format(
      "{} wrote a call to {} as text, so it was not run. To run such calls, set providers.{}.recover_calls to true in "
      "config.json.",
      model.name(), name, model.provider);
}

std::string remark_on_window(const session::State& before, const AssistantMessage& reply,
                             const providers::Model& model) {
  const std::int64_t input = reply.usage.input;
  // The other formats refuse what does not fit. A count below the smallest window is missing or made up.
  if (model.format->name != "openai-chat" || input < smallest_window) return "";
  const session::State::Reply& last = before.last_reply;
  const bool same_turn = last.seq > std::max(before.turn_seq, before.prefix_seq);
  const bool stopped_growing = same_turn && input <= last.input && before.text_bytes > last.text_bytes + 1'000;
  constexpr std::int64_t most_bytes_a_token = 7;
  if (!stopped_growing && input * most_bytes_a_token >= before.text_bytes) return "";
  return fmt::format(
      "{} read only {} tokens of a prompt of about {}, so it seems to have cut the rest without a word. {}",
      model.provider, input, std::max(before.text_bytes / 4, input + 1),
      model.provider == "ollama" ? "Raise OLLAMA_CONTEXT_LENGTH."
                                 : "Raise the server's context size, or start a new session.");
}

}  // namespace tenon::agent
