#include <ranges>

#include <fmt/format.h>
#include <unistd.h>

#include "clients/cli/client.hpp"
#include "clients/cli/command.hpp"
#include "clients/cli/console.hpp"
#include "protocol/types/gateway_methods.hpp"
#include "protocol/types/text.hpp"

namespace tenon::cli {
namespace {

// Returns the exit status: 1 if something keeps a channel from working.
int show_channels(const method::GatewayStatus::Result& status) {
  std::string text;
  for (const method::ChannelStatus& channel : status.channels) {
    text += fmt::format("{}{}: {}, in {}, mode {}\n", channel.name,
                        channel.kind == channel.name ? "" : " (" + channel.kind + ")", channel.state, channel.folder,
                        channel.mode);
    if (channel.address) text += fmt::format("  {}\n", *channel.address);
    for (const std::string& problem : channel.problems) text += fmt::format("  {}\n", problem);
    if (channel.stranger) {
      text +=
          fmt::format("  {} wrote, and was not heard. `tenon gateway add {}{} --sender ID` lists a sender.\n",
                      *channel.stranger, channel.kind, channel.kind == channel.name ? "" : " --name " + channel.name);
    }
  }
  print(printable(text));
  if (status.channels.empty()) print_error("There is no channel. `tenon gateway add KIND` sets one up.\n");
  if (!status.channels.empty() && !status.on) print_error("The gateway is off. `tenon gateway start` turns it on.\n");
  return std::ranges::all_of(status.channels, [](const auto& each) { return each.problems.empty(); }) ? 0 : 1;
}

int gateway_status(const Home& home, const Given& given) {
  const auto status = Client::open(home).call(method::GatewayStatus{});
  if (!given.has("--json")) return show_channels(status);
  return print_json(to_json(status));
}

template <bool on>
int switch_gateway(const Home& home, const Given& /*given*/) {
  return show_channels(Client::open(home).call(method::SwitchGateway{on}));
}

std::vector<std::string> tokens_given(const std::vector<std::string>& names) {
  std::vector<std::string> tokens;
  if (::isatty(STDIN_FILENO) != 0) {
    for (const std::string& name : names) tokens.push_back(ask_unseen(fmt::format("The {} (not shown): ", name)));
    return tokens;
  }
  const std::string piped = to_utf8(read_all(STDIN_FILENO, "the tokens", 65'536));
  for (const auto line : std::views::split(without_bom(piped), '\n')) {
    if (const std::string_view token = trim({line.begin(), line.end()}); !token.empty()) tokens.emplace_back(token);
  }
  if (tokens.size() < names.size())
    throw BadInput(fmt::format("the {} is missing: pipe the tokens in, one a line", names[tokens.size()]));
  return tokens;
}

int add_channel(const Home& home, const Given& given) {
  const std::string kind = lowercase(given.text("KIND").value_or(""));
  method::AddChannel request{given.text("--name").value_or(kind), fs::current_path()};
  request.newTokens = given.has("--new-tokens");
  request.settings["kind"] = kind;
  if (const auto folder = given.text("--folder")) request.settings["folder"] = fs::absolute(*folder).native();
  for (const auto& [option, key] :
       {std::pair("--mode", "mode"), std::pair("--model", "model"), std::pair("--url", "url"),
        std::pair("--prompt", "prompt"), std::pair("--session-at", "session_at")}) {
    if (const auto value = given.text(option)) request.settings[key] = *value;
  }
  for (const auto& [option, key] :
       {std::pair("--sender", "senders"), std::pair("--allow", "allow"), std::pair("--deny", "deny")}) {
    if (given.has(option)) request.settings[key] = to_json(given.all(option));
  }

  Client client = Client::open(home);
  auto added = client.call(request);
  if (!added.needed.empty()) {
    request.tokens = tokens_given(added.needed);
    added = client.call(request);
  }
  for (const auto& [name, token] : added.made) print(fmt::format("The {}, shown only this once: {}\n", name, token));
  return show_channels(client.call(method::SwitchGateway{true}));
}

int remove_channel(const Home& home, const Given& given) {
  Client::open(home).call(method::RemoveChannel{given.text("NAME").value_or("")});
  print("The channel and its tokens are removed. Its sessions stay.\n");
  return 0;
}

}  // namespace

Commands gateway_commands() {
  return {
      {"gateway", "Let chat bots, webhooks and OpenAI clients start sessions", gateway_status, {json_flag()}},
      {"gateway status", "Say how each channel is doing", gateway_status, {json_flag()}},
      {"gateway add",
       "Set a channel up or change it, and turn the gateway on. Tokens are asked for, or piped in",
       add_channel,
       {{"KIND", "", "", Times::required, {"telegram", "slack", "discord", "matrix", "whatsapp", "webhook", "openai"}},
        {"--name", "The channel's; by default its kind", "NAME"},
        {"--sender", "Someone whom the bot hears. Name them all", "ID", Times::many},
        {"--folder", "Where its sessions work; for a new channel, by default here", "DIR"},
        {"--mode", "What runs unasked; by default ask", "MODE"},
        {"--model", "As PROVIDER/ID", "MODEL"},
        {"--allow", "Let calls that fit this rule run unasked", "RULE", Times::many},
        {"--deny", "Refuse calls that fit this rule", "RULE", Times::many},
        {"--url", "The Matrix homeserver, or another address for a platform's API", "URL"},
        {"--prompt", "What a webhook asks for; the request's body is attached", "TEXT"},
        {"--session-at", "The value in a webhook's body that names its session", "POINTER"},
        {"--new-tokens", "Replace the stored tokens"}}},
      {"gateway remove", "Remove a channel and its tokens", remove_channel, {{"NAME", "", "", Times::required}}},
      {"gateway start", "Turn it on, also after restarts, and read its settings again", switch_gateway<true>},
      {"gateway stop", "Turn it off", switch_gateway<false>},
  };
}

}  // namespace tenon::cli
