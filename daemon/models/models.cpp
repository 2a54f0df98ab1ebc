#include "daemon/models/models.hpp"

#include "providers/errors.hpp"

namespace tenon::models {

net::Task<Ready> Models::resolve(std::string name, const Caller& caller) {
  if (is_local(name, caller.config)) co_return co_await local_.resolve(std::move(name), caller);
  co_return Ready{providers::resolve_model(name, caller.environment, caller.config.providers)};
}

net::Task<std::string> Models::find_one(const Caller& caller) {
  if (const auto name = usual(caller.config, caller.environment)) co_return *name;
  if (const auto name = co_await local_.offer(caller)) co_return *name;
  throw Error(
      "no model is set up. Export a provider's key, such as ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY,\n"
      "or name a model on a local server, as in: tenon run --model ollama/qwen3 \"Hello\"");
}

void Models::remember(const std::string& /*name*/) { std::ignore = std::tie(home_, store_, http_); }

std::string Models::checked_name(const std::string& name, const config::Config& config) {
  if (is_local(name, config)) return full_local_name(name);
  try {
    return providers::resolve_model(name, {}, config.providers).name();
  } catch (const providers::ProviderError&) {
    return name;  // The name is good. Its key is looked for when a turn starts.
  }
}

std::optional<std::string> Models::usual(const config::Config& config, const Environment& environment) {
  return config.model ? config.model : providers::default_model(environment, config.providers);
}

std::vector<std::string> Models::suggestions(const config::Config& config, const Environment& environment) {
  return providers::suggested_models(environment, config.providers);
}

}  // namespace tenon::models
