// The references of the command line, the settings, the slash commands and the tools.
#include <fmt/ranges.h>
#include <unistd.h>

#include "daemon/agent/commands.hpp"
#include "daemon/config/schema.hpp"
#include "daemon/server/instance.hpp"
#include "daemon/server/server.hpp"
#include "protocol/types/error.hpp"
#include "scripts/manual/manual.hpp"
#include "scripts/manual/syntax.hpp"
#include "tools/toolbox.hpp"

namespace tenon::manual {
namespace {

std::string row(Words cells) {
  for (std::string& cell : cells) cell = replaced(replaced(cell, "|", "\\|"), "\n", " ");
  return fmt::format("| {} |\n", fmt::join(cells, " | "));
}

std::string table(const Words& headings) { return '\n' + row(headings) + row(Words(headings.size(), "---")); }

std::string code(std::string_view text) { return fmt::format("`{}`", text); }

// Outside code, Markdown would take these for emphasis or HTML.
std::string prose(std::string_view text) {
  std::string escaped;
  bool in_code = false;
  for (const char letter : text) {
    if (letter == '`') in_code = !in_code;
    if (!in_code && (letter == '*' || letter == '<' || letter == '\\')) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string type_of(Peek schema) {
  Words choices;
  for (const json::value& choice : schema["enum"].items()) choices.push_back(code(Peek(choice).text()));
  if (!choices.empty()) return fmt::format("{}", fmt::join(choices, ", "));
  return schema["items"] ? "list of " + type_of(schema["items"]) + 's' : std::string(schema["type"].text());
}

std::string default_of(Peek value) {
  if (!value) return "";
  return value.value().is_bool() ? serialize(value.value()) : fmt::to_string(value.number());
}

std::string setting_rows(Peek schema, const std::string& prefix) {
  std::string rows;
  for (const auto& [name, value] : schema["properties"].members()) {
    const Peek setting(value);
    const std::string key = prefix + std::string(name);
    if (!setting["description"]) throw Error("the setting " + key + " needs a description in daemon/config/schema.cpp");
    rows += row({code(key), type_of(setting), default_of(setting["default"]), prose(setting["description"].text())});
    rows += setting_rows(setting, key + '.') + setting_rows(setting["additionalProperties"], key + ".*.");
  }
  return rows;
}

std::string argument_rows(Peek schema, const std::string& prefix) {
  std::string rows;
  for (const auto& [name, value] : schema["properties"].members()) {
    const Peek argument(value);
    const std::string key = prefix + std::string(name);
    const bool required = std::ranges::count(schema["required"].items(), json::value(name)) > 0;
    rows += row({code(required ? key : key + '?'), type_of(argument), prose(argument["description"].text())});
    rows += argument_rows(argument["items"], key + "[].");
  }
  return rows;
}

// Its slash commands and some tools are registered as it starts.
void run_a_daemon_once() {
  static bool has_run = false;
  if (std::exchange(has_run, true)) return;
  std::string folder = fs::temp_directory_path() / "tenon-manual-XXXXXX";
  if (::mkdtemp(folder.data()) == nullptr) throw_errno("cannot make " + folder);
  const Home home(Environment{{"TENON_HOME", folder}});
  server::serve(home, server::become_the_daemon(home), server::Lifetime::until_stopped, server::stop_when_unused);
  fs::remove_all(folder);
}

}  // namespace

std::string page_heading(std::string_view title, std::string_view source) {
  return fmt::format("# {}\n\n<!-- Generated from {} by the build target `references`. -->\n\n", title, source);
}

std::string commands_page() {
  std::string page = page_heading("Command reference", "clients/cli") +
                     "Each also takes `--help`. [The command line](../cli.md) has output and exit status.\n";
  for (const Syntax& syntax : command_line()) {
    page += fmt::format("\n## {}\n\n{}.\n\n    {}\n", syntax.path, prose(syntax.help), syntax.usage());
    const std::vector<Argument> arguments = syntax.described_arguments();
    if (!arguments.empty()) page += table({"Argument", "Meaning"});
    for (const Argument& argument : arguments) page += row({code(argument.usage()), prose(argument.help)});
  }
  return page;
}

std::string settings_page() {
  const json::value schema = config::settings_schema();
  return page_heading("Settings reference", "daemon/config/schema.cpp") +
         "[Configuration](../configuration.md) says where settings go. A dot leads into an object, and `*` is a name "
         "that you choose.\n" +
         table({"Key", "Type", "Default", "Meaning"}) + setting_rows(Peek(schema), "");
}

std::string slash_commands_page() {
  run_a_daemon_once();
  std::string page = page_heading("Slash commands", "the daemon's commands") +
                     "The daemon [carries these out](../sessions.md#slash-commands), so every client has them. Each "
                     "client adds its own, and those for\n[tests and git](../git.md) have their own page.\n" +
                     table({"Command", "What it does"});
  for (const auto& [name, description, hint] : agent::own_commands().all)
    page += row({code(fmt::format("/{}{}{}", name, hint.empty() ? "" : " ", hint)), prose(description)});
  return page;
}

std::string tools_page() {
  run_a_daemon_once();
  std::map<std::string, ToolSpec> all;
  for (const auto editing : {tools::Editing::replacements, tools::Editing::patches}) {
    for (const ToolSpec& spec : tools::tool_specs(editing)) all[spec.name] = spec;
  }
  for (const auto placing : {tools::Placing::shelf, tools::Placing::door}) {
    for (const ToolSpec& spec : tools::tool_specs(placing)) all[spec.name] = spec;
  }
  std::string page = page_heading("Tool reference", "the tools' structs") +
                     "This is what the model is told. An argument with `?` may be left out. [File tools](../tools.md) "
                     "and\n[commands](../commands.md) and [searches](../search.md) say how they behave.\n";
  for (const auto& [name, spec] : all) {
    const json::value schema = parse_json(spec.schema);
    page += fmt::format("\n## {}\n\n{}\n", name, replaced(prose(spec.description), "\n", "  \n")) +
            table({"Argument", "Type", "Meaning"}) + argument_rows(Peek(schema), "");
  }
  return page;
}

}  // namespace tenon::manual
