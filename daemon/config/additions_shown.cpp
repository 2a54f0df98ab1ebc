// Hooks and servers as a user is asked to trust them: no part of what they run may be hidden.
#include <fmt/format.h>

#include "daemon/config/additions.hpp"
#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::config {
namespace {

// JSON leaves DEL and the C1 controls as they are, and a terminal would obey or drop them.
std::string visible_json(const json::value& value) {
  std::string text;
  for (const char c : serialize(value)) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_c1 = text.ends_with('\xC2') && byte < 0xA0;
    if (is_c1) text.pop_back();
    text += is_c1 || byte == 0x7F ? fmt::format("\\u{:04x}", byte) : std::string(1, c);
  }
  return text;
}

std::string with_arguments(const std::string& program, const std::vector<std::string>& arguments) {
  std::string line = on_one_line(program);
  for (const std::string& each : arguments) {
    const bool is_plain = !each.empty() && !holds_any(each, " \t\"");
    line += ' ' + (is_plain ? on_one_line(each) : visible_json(json::string_view(each)));
  }
  return line;
}

}  // namespace

std::vector<std::string> Additions::lines() const {
  std::vector<std::string> all;
  if (hooks_are_off) all.emplace_back("turns all hooks off, yours too");
  for (const Hook& hook : hooks) {
    const std::string when = on_one_line(hook.matcher.empty() ? hook.event : hook.event + " of " + hook.matcher);
    all.push_back(hook.type == "command" ? fmt::format("on {}, runs: {}", when, command_line(hook))
                                         : fmt::format("on {}, has a hook of the type {}, which tenon does not run",
                                                       when, on_one_line(hook.type)));
  }
  for (const auto& [name, server] : servers) {
    std::string line = "the MCP server " + on_one_line(name);
    if (server.command) line += " runs: " + with_arguments(*server.command, server.args);
    if (server.url) line += " is at: " + on_one_line(*server.url);
    for (const auto& [label, values] : {std::pair("variables", &server.env), std::pair("headers", &server.headers)}) {
      if (!values->empty()) line += fmt::format(", with the {} {}", label, visible_json(to_json(*values)));
    }
    if (server.oauth) line += ", with the login " + visible_json(*server.oauth);
    all.push_back(std::move(line));
  }
  return all;
}

std::string on_one_line(const std::string& text) {
  return printable(text) == text && !holds(text, "\n") ? text : visible_json(json::string_view(text));
}

std::string command_line(const Hook& hook) {
  return with_arguments(hook.command, hook.args.value_or(std::vector<std::string>()));
}

}  // namespace tenon::config
