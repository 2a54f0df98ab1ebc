// Servers' prompts, as slash commands.
#include <fmt/format.h>

#include "daemon/agent/commands.hpp"
#include "daemon/extensions/filling.hpp"
#include "daemon/mcp/servers.hpp"
#include "protocol/types/text.hpp"
#include "tools/mcp/content.hpp"
#include "tools/mcp/names.hpp"

namespace tenon::mcp {
namespace {

std::string hint_of(Peek prompt) {
  std::string hint;
  for (const json::value& each : prompt["arguments"].items()) {
    const std::string_view name = Peek(each)["name"].text();
    hint += Peek(each)["required"].is_true() ? fmt::format("{} ", name) : fmt::format("[{}] ", name);
  }
  return summary(hint, 200);
}

// A word or a quotation for each, in order. The last takes all that is left.
json::object arguments_for(Peek prompt, const std::string& command, std::string_view typed) {
  json::object arguments;
  const json::array& wanted = prompt["arguments"].items();
  for (const json::value& each : wanted) {
    const std::string_view all = trim(typed);
    std::string word = extensions::take_argument(typed);
    if (&each == &wanted.back() && !typed.empty()) word = all;
    if (!word.empty()) {
      arguments[Peek(each)["name"].text()] = word;
    } else if (Peek(each)["required"].is_true()) {
      throw BadInput(fmt::format("expected /{} {}", command, hint_of(prompt)));
    }
  }
  return arguments;
}

net::Task<std::vector<Content>> expand_prompt(Servers& servers, std::string name, std::string command,
                                              agent::Expansion expansion) {
  session::Session& session = expansion.session;
  const std::vector<Named> all = servers.of(session, expansion.rules.config);
  const auto named = std::ranges::find(all, name, &Named::name);
  if (named == all.end()) throw BadInput(fmt::format("there is no command /{}; /help lists them", command));
  Server& server = named->usable();
  const Caller caller{session.prompts.stop_token(), expansion.rules.unattended ? nullptr : &session};
  const auto wares = co_await server.current_wares(caller);
  const auto found = std::ranges::find(wares->prompts, command, [](const auto& each) { return lowercase(each.first); });
  if (found == wares->prompts.end())
    throw BadInput(fmt::format("there is no command /{}; `/mcp {}` lists that server's", command, name));

  const Peek prompt(found->second);
  json::object params{{"name", prompt["name"].value()},
                      {"arguments", arguments_for(prompt, command, expansion.argument)}};
  const json::value result = co_await server.request("prompts/get", std::move(params), caller);
  const auto hide = [secrets = server.secrets()](std::string text) { return secrets.hidden(std::move(text)); };
  std::vector<Content> content =
      co_await net::offload([&] { return tools::mcp::content_of(result, expansion.rules.output_limit, hide); });
  if (prompt["arguments"].items().empty() && !expansion.argument.empty())
    content.emplace_back(Text{"ARGUMENTS: " + expansion.argument});
  co_return content;
}

}  // namespace

void add_prompts(Servers& servers) {
  const auto list = [&servers](const agent::Situation& situation) {
    std::vector<event::Commands::Command> commands;
    if (!servers.has_prompts()) return commands;
    for (const Named& named : servers.of(situation.session, situation.config)) {
      if (!named.server) continue;
      for (const auto& [name, prompt] : named.server->known_wares()->prompts)
        commands.push_back({lowercase(name), summary(Peek(prompt)["description"].text(), 200), hint_of(Peek(prompt))});
    }
    return commands;
  };
  const auto find = [&servers](const agent::Situation& situation,
                               const std::string& command) -> std::optional<agent::SavedPrompt> {
    for (const auto& each : servers.declared(situation.session, situation.config)) {
      if (command.starts_with(lowercase(tools::mcp::prefix_of(each.first))))
        return agent::SavedPrompt{{command}, std::bind_front(expand_prompt, std::ref(servers), each.first, command)};
    }
    return std::nullopt;
  };
  agent::add_prompt_source({list, find});
}

}  // namespace tenon::mcp
