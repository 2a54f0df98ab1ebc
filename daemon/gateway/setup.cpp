#include "daemon/gateway/setup.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/config/jsonc.hpp"
#include "daemon/config/saving.hpp"
#include "daemon/gateway/platforms/platform.hpp"
#include "daemon/gateway/text/signatures.hpp"
#include "daemon/mcp/web.hpp"
#include "daemon/models/key_programs.hpp"
#include "daemon/policy/modes.hpp"
#include "daemon/policy/rules.hpp"
#include "daemon/server/folders.hpp"
#include "protocol/types/text.hpp"
#include "storage/credentials.hpp"

namespace tenon::gateway {
namespace {

const std::vector<Kind>& kinds() {
  static const std::vector<Kind> all{
      {"telegram", make_telegram, "https://api.telegram.org", {"bot token"}},
      {"slack", make_slack, "https://slack.com/api", {"bot token", "app-level token"}},
      {"discord", make_discord, "https://discord.com/api/v10", {"bot token"}},
      {"matrix", make_matrix, "", {"access token"}},
      {"whatsapp", make_whatsapp, "https://graph.facebook.com/v24.0", {"access token", "app secret"}, "verify token"},
      {"webhook", nullptr, "", {}, "signing secret"},
      {"openai", nullptr, "", {}, "API key"}};
  return all;
}

// With its kind in it, so that no platform is ever sent another's token.
std::string credential_name(const std::string& channel, const Kind& kind, std::string_view token) {
  return fmt::format("{}{} {} {}", storage::gateway_credential, channel, kind.name, token);
}

// Empty unless it was stored for the address that the channel has now.
std::string stored_token(const Home& home, const std::string& name, const config::Channel& channel,
                         std::string_view token) {
  storage::Credential stored = storage::read_credentials(home)[credential_name(name, kind_of(name, channel), token)];
  return stored.address == url_of(name, channel) ? stored.key.value_or("") : "";
}

std::string checked_token(std::string_view name, std::string_view given) try {
  std::string token = models::checked_key(given);
  if (token.size() < 16) throw BadInput("is too short to be one");
  return token;
} catch (const BadInput& error) {
  throw BadInput(fmt::format("nothing was stored, as the {} {}", name, error.what()));
}

}  // namespace

Terms::Terms(const Home& home, config::Channel channel, const Environment& environment) : settings(std::move(channel)) {
  try {
    folder = server::real_folder(settings.folder.value_or(""));
    config_ = config::load(home, server::existing_folder(folder), "", environment);
  } catch (const Error&) {
    problem_ = std::current_exception();
  }
}

const config::Config& Terms::config() const {
  if (problem_) std::rethrow_exception(problem_);
  return config_;
}

config::Gateway gateway_settings(const Home& home) {
  return config::load(home, home.config).gateway.value_or(config::Gateway{});
}

config::Channel channel_settings(const Home& home, const std::string& name) {
  auto found = gateway_settings(home).channels.extract(name);
  if (!found) throw Error(fmt::format("the channel {} is no longer in the settings", name));
  return std::move(found.mapped());
}

const Kind& kind_of(const std::string& name, const config::Channel& channel) {
  const std::string wanted = lowercase(channel.kind.value_or(name));
  std::vector<std::string_view> names;
  for (const Kind& kind : kinds()) {
    if (kind.name == wanted) return kind;
    names.push_back(kind.name);
  }
  throw BadInput(fmt::format("there is no kind \"{}\"; choose from {}", summary(wanted, 40), fmt::join(names, ", ")));
}

std::string url_of(const std::string& name, const config::Channel& channel) {
  const Kind& kind = kind_of(name, channel);
  if (kind.make == nullptr) return "";
  if (!channel.url && kind.url.empty()) throw BadInput("it needs its homeserver, as in --url https://matrix.example");
  const mcp::Url url(channel.url.value_or(std::string(kind.url)));
  if (!url.is_secure && !url.is_local) throw BadInput("its url must start with https://, as a token goes there");
  return url.origin + url.path;
}

std::vector<std::string> tokens_of(const Home& home, const std::string& name, const config::Channel& channel) {
  const Kind& kind = kind_of(name, channel);
  std::vector<std::string> tokens = kind.asked_for;
  if (!kind.made.empty()) tokens.push_back(kind.made);
  for (std::string& token : tokens) {
    std::string value = stored_token(home, name, channel, token);
    if (value.empty()) {
      throw BadInput(fmt::format("no {} is stored for {}: run `tenon gateway add {} --name {}`", token,
                                 kind.make != nullptr ? url_of(name, channel) : "it", kind.name, name));
    }
    token = std::move(value);
  }
  return tokens;
}

void check_channel(const std::string& name, const config::Channel& channel) {
  if (name.empty() || name.size() > 64 || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != npos)
    throw BadInput("a channel's name has up to 64 small letters, digits, - and _");
  url_of(name, channel);
  if (!fs::path(channel.folder.value_or("")).is_absolute()) throw BadInput("it needs a folder, as an absolute path");
  server::existing_folder(channel.folder.value_or(""));
  policy::mode_named(channel.mode.value_or("ask"));
  for (const auto* rules : {&channel.allow, &channel.deny}) std::ranges::for_each(*rules, policy::parse_rule);
  if (channel.session_at && !channel.session_at->starts_with('/'))
    throw BadInput("session_at is a JSON pointer, such as /pull_request/number");
}

method::AddChannel::Result add_channel(const Home& home, const method::AddChannel& request) {
  const std::string& name = request.channel;
  json::object changes = request.settings;
  const config::Channel former = gateway_settings(home).channels[name];
  if (!former.folder) changes.emplace("folder", request.cwd);
  json::value merged = to_json(former);
  for (const auto& [key, value] : changes) merged.as_object()[key] = value;
  const auto channel = from_json<config::Channel>(merged);
  check_channel(name, channel);
  const Kind& kind = kind_of(name, channel);
  if (former.folder && &kind != &kind_of(name, former))
    throw BadInput(fmt::format("{} is a channel of another kind; --name gives this one a name of its own", name));

  method::AddChannel::Result result;
  const auto is_due = [&](const std::string& token) {
    return request.newTokens || stored_token(home, name, channel, token).empty();
  };
  std::vector<std::string> due;
  std::ranges::copy_if(kind.asked_for, std::back_inserter(due), is_due);
  if (request.tokens.empty() && !due.empty()) return {std::move(due)};
  if (request.tokens.size() != due.size())
    throw BadInput(fmt::format("nothing was stored: expected a line each for the {}", fmt::join(due, " and the ")));
  if (!kind.made.empty() && is_due(kind.made))
    result.made[kind.made] = kind.name == "webhook" ? new_secret() : "tenon-" + random_id() + random_id() + random_id();

  std::map<std::string, std::string> tokens = result.made;
  for (std::size_t n = 0; n < due.size(); ++n) tokens[due[n]] = checked_token(due[n], request.tokens[n]);
  config::change_file(home.config_file(), [&](std::string text) {
    for (const auto& [key, value] : changes)
      text = config::with_value(std::move(text), {"gateway", "channels", name, std::string(key)}, value);
    return text;
  });
  for (const auto& [token, value] : tokens)
    storage::replace_credential(home, credential_name(name, kind, token),
                                storage::Credential{url_of(name, channel), value});
  return result;
}

void remove_channel(const Home& home, const std::string& name) {
  bool found = config::change_file(home.config_file(), [&](std::string text) {
    return config::without_value(std::move(text), {"gateway", "channels", name});
  });
  for (const auto& [stored, credential] : storage::read_credentials(home)) {
    if (!stored.starts_with(fmt::format("{}{} ", storage::gateway_credential, name))) continue;
    storage::replace_credential(home, stored, std::nullopt);
    found = true;
  }
  if (!found) throw NotFound(fmt::format("there is no channel {}; `tenon gateway` lists them", summary(name, 64)));
}

}  // namespace tenon::gateway
