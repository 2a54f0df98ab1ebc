#include "scripts/manual/syntax.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/ranges.h>

#include "clients/tui/start.hpp"
#include "daemon/config/schema.hpp"
#include "daemon/policy/modes.hpp"
#include "protocol/types/text.hpp"
#include "providers/vendor_table.hpp"

namespace tenon::manual {
namespace {

void add_keys(Peek schema, const std::string& prefix, Words& keys) {
  for (const auto& [key, member] : schema["properties"].members()) {
    if (key.starts_with('$')) continue;
    keys.push_back(prefix + std::string(key));
    add_keys(Peek(member), keys.back() + '.', keys);
  }
}

// The daemon checks these, so the command's table does not list them.
Words words_for(std::string_view name) {
  Words words;
  if (name == "MODE") {
    for (const policy::Mode& mode : policy::modes()) words.emplace_back(mode.name);
  } else if (name == "LEVEL") {
    boost::mp11::mp_for_each<boost::describe::describe_enumerators<providers::Effort>>(
        [&](auto effort) { words.emplace_back(effort.name); });
  } else if (name == "PROVIDER") {
    for (const providers::Vendor& vendor : providers::vendors()) words.emplace_back(vendor.name);
  } else if (name == "KEY") {
    const json::value schema = config::settings_schema();
    add_keys(Peek(schema), "", words);
  }
  return words;
}

Value value_named(const std::string& name, const Words& choices) {
  if (name.starts_with("FILE") || name == "PATH") return {name, Value::Kind::file};
  if (name == "DIR" || name == "OLD" || name == "NEW") return {name, Value::Kind::folder};
  const Words words = choices.empty() ? words_for(name) : choices;
  return {choices.empty() ? name : fmt::format("{}", fmt::join(choices, "|")),
          words.empty() ? Value::Kind::text : Value::Kind::word, words};
}

Syntax syntax_of(const cli::Command& command) {
  Syntax syntax{std::string(trim("tenon " + command.path)), command.help};
  for (const auto& [name, help, value, times, choices] : command.parameters) {
    const bool is_option = name.starts_with('-');
    Argument argument{{},
                      help,
                      value_named(is_option ? value : name, choices),
                      times == cli::Times::required,
                      times == cli::Times::many};
    if (is_option) argument.names.push_back(name.substr(0, name.find(',')));
    if (name.find(',') != std::string::npos) argument.names.push_back(name.substr(name.find(',') + 1));
    (is_option ? syntax.options : syntax.positionals).push_back(argument);
  }
  return syntax;
}

}  // namespace

std::string Argument::usage() const {
  const char* more = repeats ? "..." : "";
  if (names.empty()) return required || repeats ? value.name + more : '[' + value.name + ']';
  return fmt::format("{}{}{}", fmt::join(names, ", "), value.name.empty() ? "" : " ", value.name);
}

std::string Syntax::usage() const {
  std::string text = options.empty() ? path : path + " [OPTIONS]";
  for (const Argument& positional : positionals) text += ' ' + positional.usage();
  return text;
}

std::vector<Argument> Syntax::described_arguments() const {
  std::vector<Argument> all = positionals;
  std::erase_if(all, [](const Argument& each) { return each.help.empty(); });
  all.insert(all.end(), options.begin(), options.end());
  for (Argument& each : all) {
    if (each.repeats && !each.names.empty()) each.help += ". May be repeated";
  }
  return all;
}

std::vector<Syntax> command_line() {
  std::vector<Syntax> all{syntax_of(tui::command())};
  all[0].help = "Open the terminal UI";
  all[0].options.push_back({{"--version"}, "Print the version"});
  for (const cli::Command& command : cli::all_commands()) {
    const Syntax syntax = syntax_of(command);
    const std::size_t space = syntax.path.rfind(' ');
    std::ranges::find(all, syntax.path.substr(0, space), &Syntax::path)
        ->subcommands.push_back({syntax.path.substr(space + 1), syntax.help});
    all.push_back(syntax);
  }
  return all;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  boost::algorithm::replace_all(text, from, to);
  return text;
}

}  // namespace tenon::manual
