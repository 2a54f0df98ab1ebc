#include <algorithm>
#include <csignal>
#include <span>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "clients/cli/command.hpp"
#include "clients/cli/console.hpp"
#include "clients/cli/place.hpp"
#include "clients/tui/start.hpp"
#include "protocol/rpc/message.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/version.hpp"

namespace {

using namespace tenon;
using namespace tenon::cli;

using Words = std::vector<std::string>;

constexpr int wrong_usage = 2;

class CommandLine {
 public:
  // Only the command that is named first gets its parameters, as setting all up would slow every start.
  explicit CommandLine(std::string_view first_word) {
    app.set_version_flag("--version", "tenon " + std::string(version()));
    app.require_subcommand(0, 1);
    for (const Command& command : commands_under(first_word)) add(command);
    if (is_command_) return;
    if (first_word == "--help" || first_word == "-h") {
      for (const Command& command : all_commands()) {
        if (command.path.find(' ') == std::string::npos) app.add_subcommand(command.path, command.help);
      }
    }
    const Command terminal = tui::command();
    action = terminal.action;
    for (const Parameter& parameter : terminal.parameters) add(app, parameter);
  }

  // CLI11 would split a word in brackets at its commas, so such a word gets an end that no argument can have.
  void parse(const Words& words) {
    Words reversed(words.rbegin(), words.rend());
    for (std::string& word : reversed) {
      if (word.starts_with('[') && word.ends_with(']')) word += '\0';
    }
    app.parse(std::move(reversed));
  }

  // One word that could be a command's name costs no money unless it follows "--".
  void refuse_mistyped_command(const Words& words) const {
    if (is_command_ || std::ranges::count(words, std::string_view("--")) > 0) return;
    const std::string prompt = given.text("PROMPT").value_or("");
    if (prompt.empty() ||
        lowercase(prompt).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != std::string::npos)
      return;
    throw BadInput(
        fmt::format("there is no command \"{0}\" here; `tenon --help` lists them.\nA prompt goes in quotes, and a "
                    "prompt of one word after --, as in: tenon -- {0}",
                    prompt));
  }

  CLI::App app{
      "tenon is a coding agent. With no command, it opens in this terminal.\nIts sessions live in a small daemon, "
      "which starts when it is needed.",
      "tenon"};
  int (*action)(const Home&, const Given&) = nullptr;
  Given given;

 private:
  void add(const Command& command) {
    is_command_ = true;
    const std::size_t space = command.path.find(' ');
    CLI::App* parent = space == std::string::npos ? &app : app.get_subcommand(command.path.substr(0, space));
    CLI::App* added = parent->add_subcommand(command.path.substr(space + 1), command.help);
    added->preparse_callback([this, chosen = command.action](std::size_t) { action = chosen; });  // Innermost last.
    if (command.action == nullptr) added->require_subcommand(1);
    for (const Parameter& parameter : command.parameters) add(*added, parameter);
  }

  void add(CLI::App& command, const Parameter& parameter) {
    const bool is_option = parameter.name.starts_with('-');
    const auto keep = [this, key = parameter.name.substr(0, parameter.name.find(','))](const CLI::results_t& values) {
      given.values[key].clear();
      for (const std::string& value : values) given.values[key].push_back(value.substr(0, value.find('\0')));
      return true;
    };
    if (is_option && parameter.value.empty()) {
      command.add_flag_callback(parameter.name, [keep] { keep({""}); }, parameter.help);
      return;
    }
    CLI::Option* option = command.add_option(parameter.name, keep, parameter.help)->type_name(parameter.value);
    option->required(parameter.times == Times::required);
    if (parameter.times == Times::many) option->expected(1, -1)->allow_extra_args(!is_option)->take_all();
    if (!parameter.choices.empty()) option->check(CLI::IsMember(parameter.choices));
  }

  bool is_command_ = false;
};

// The UI and the relay stay here, so that they outlast a drop. Any other command runs on that machine.
void take_host(Words& words) {
  if (!words.empty() && words[0].starts_with("--host=")) {
    words.insert(words.begin() + 1, words[0].substr(words[0].find('=') + 1));
  } else if (words.size() < 2 || words[0] != "--host") {
    return;
  }
  const std::string host = words[1];
  words.erase(words.begin(), words.begin() + 2);
  work_on(host);
  if (words.empty() || words[0] == "attach" || words[0] == "acp") return;
  if (!commands_under(words[0]).empty()) run_there(Host(host), words);
}

}  // namespace

int main(int argc, char** argv) try {
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  Words words(argv + 1, argv + argc);
  if (!words.empty() && words[0] == relayed_flag) words = take_relayed(std::span(words).subspan(1));
  take_host(words);
  CommandLine line(!words.empty() ? words[0] : (tui::has_terminal() ? "" : "--help"));
  try {
    line.parse(words);
  } catch (const CLI::ExtrasError& error) {
    line.refuse_mistyped_command(words);
    line.app.exit(error);
    return wrong_usage;
  } catch (const CLI::ParseError& error) {
    return line.app.exit(error) == 0 ? 0 : wrong_usage;
  }
  line.refuse_mistyped_command(words);
  if (line.action != nullptr && (!words.empty() || tui::has_terminal()))
    return line.action(Home(current_environment()), line.given);
  print(line.app.help());
  return 0;
} catch (const std::exception& error) {
  print_error("tenon: " + printable(error.what()) + '\n');
  return rpc::to_rpc_error(error).code == rpc::Code::invalid_params ? wrong_usage : 1;
}
