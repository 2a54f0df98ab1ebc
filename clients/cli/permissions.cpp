#include "clients/cli/permissions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include "clients/cli/console.hpp"
#include "clients/cli/place.hpp"
#include "protocol/types/permission_methods.hpp"
#include "protocol/types/text.hpp"

namespace tenon::cli {
namespace {

std::string here() { return to_utf8(working_folder()); }

std::vector<Parameter> session_parameters() {
  return {{"--allow", "Let calls run unasked, as in 'Bash(npm test *)' or 'Edit(src/**)'", "RULE", Times::many},
          {"--deny", "Refuse calls, as in 'Bash(git push *)' or 'Read(.env*)'", "RULE", Times::many},
          {"--add-dir", "Treat another folder as part of the project", "DIR", Times::many},
          {"--profile", "Use this profile of your settings", "NAME"}};
}

int list_rules(const Home& home, const Given& given) {
  const std::vector<method::RuleInfo> rules = Client::open(home).call(method::ListRules{here()}).rules;
  std::string lines;
  for (std::size_t n = 0; n < rules.size(); ++n) {
    if (n == 0 || rules[n].file != rules[n - 1].file) lines += rules[n].file + '\n';
    lines += fmt::format("  {:<8}{}{}\n", rules[n].list, rules[n].rule,
                         rules[n].active ? "" : "  (waits for `tenon trust`)");
    if (const auto& problem = rules[n].problem) lines += fmt::format("  {:<8}Broken: {}\n", "", *problem);
  }
  if (given.has("--json")) return print_json(to_json(rules));
  if (rules.empty()) print_error("There are no rules. To add one: tenon permissions allow 'Bash(make *)'\n");
  print(printable(lines));
  return 0;
}

int add_rules(const Home& home, const Given& given, const std::string& list) {
  method::AddRules params{here(), list, {}, given.has("--global")};
  for (const std::string& rule : given.all("RULE")) params.rules.push_back(to_utf8(rule));
  if (params.rules.empty())
    throw BadInput(fmt::format("name a rule, as in: tenon permissions {} 'Bash(make *)'", list));
  Client::open(home).call(params);
  print_error(params.everywhere ? "Saved for all projects.\n" : "Saved for this project.\n");
  return 0;
}

int remove_rule(const Home& home, const Given& given) {
  Client::open(home).call(method::RemoveRule{here(), to_utf8(given.text("RULE").value_or(""))});
  return 0;
}

int check_command(const Home& home, const Given& given) {
  method::CheckCommand params{here(), to_utf8(given.text("COMMAND").value_or("")), permission_settings(given)};
  if (const auto mode = given.text("--mode")) params.settings["mode"] = *mode;
  const auto result = Client::open(home).call(params);
  std::string text = result.verdict == "allow" ? "Runs" : (result.verdict == "ask" ? "Asks" : "Refused");
  if (result.sandbox != "none") text += result.sandbox == "writable" ? " in the sandbox" : " in the read-only sandbox";
  text += fmt::format(": {}.\n", result.why);
  if (!result.flags.empty()) text += fmt::format("It would run with {}.\n", result.flags);
  if (given.has("--json")) return print_json(to_json(result));
  print(printable(text));
  return 0;
}

std::string described(const method::ProjectTrust::Result& trust) {
  if (trust.settings.empty()) return "This folder has no settings that need trust.\n";
  return printable(fmt::format("These settings of this project are {}:\n  {}\n",
                               trust.state == "trusted" ? "trusted, until they change" : "not trusted",
                               fmt::join(trust.settings, "\n  ")));
}

int show_trust(const Home& home, const Given& given) {
  const auto trust = Client::open(home).call(method::ProjectTrust{here()});
  if (given.has("--json")) return print_json(to_json(trust));
  print(described(trust));
  return 0;
}

int set_trust(const Home& home, bool trust) {
  print(described(Client::open(home).call(method::ProjectTrust{here(), trust})));
  print(fmt::format("Language servers and formatters may {}run here.\n", trust ? "" : "not "));
  return 0;
}

int offer_trust(const Home& home, const Given& /*given*/) {
  if (::isatty(STDIN_FILENO) == 0) return set_trust(home, true);
  Client client = Client::open(home);
  const auto shown = client.call(method::ProjectTrust{here()});
  print(described(shown));
  if (shown.settings.empty() || shown.state == "trusted") return 0;
  if (!agrees("They can run programs, widen permissions or send your prompts elsewhere. Trust them?")) return 1;
  client.call(method::ProjectTrust{here(), true, shown.digest});
  return 0;
}

}  // namespace

std::vector<Parameter> with_permission_parameters(std::vector<Parameter> others) {
  for (Parameter& parameter : session_parameters()) others.push_back(std::move(parameter));
  others.push_back({"--trust", "Trust this project's settings as they are now, as `tenon trust` does"});
  return others;
}

method::NewSession::Settings permission_settings(const Given& given) {
  method::NewSession::Settings settings;
  for (const std::string list : {"allow", "deny"}) {
    for (const std::string& rule : given.all("--" + list)) settings[list] += to_utf8(rule) + '\n';
  }
  for (const std::string& folder : given.all("--add-dir"))
    settings["folders"] += to_utf8(working_folder() / folder) + '\n';
  if (const auto profile = given.text("--profile")) settings["profile"] = to_utf8(*profile);
  return settings;
}

// Otherwise the daemon asks, if someone is there.
void settle_trust(Client& client, const Given& given) {
  if (given.has("--trust")) client.call(method::ProjectTrust{here(), true});
}

Commands permission_commands() {
  const std::vector<Parameter> adding{
      {"RULE", "Such as 'Bash(npm test *)', 'Read(.env*)' or 'Edit(src/**)'", "", Times::many},
      {"--global", "For all projects"}};
  std::vector<Parameter> checking = session_parameters();
  checking.insert(checking.end(),
                  {{"COMMAND", "In quotes", "", Times::required}, {"--mode", "In this mode", "MODE"}, json_flag()});
  return {
      {"permissions", "List the rules that hold in this folder", list_rules, {json_flag()}},
      {"permissions allow", "Let calls run unasked",
       [](const Home& home, const Given& given) { return add_rules(home, given, "allow"); }, adding},
      {"permissions ask", "Ask before calls, in every mode",
       [](const Home& home, const Given& given) { return add_rules(home, given, "ask"); }, adding},
      {"permissions deny", "Refuse calls, in every mode",
       [](const Home& home, const Given& given) { return add_rules(home, given, "deny"); }, adding},
      {"permissions remove", "Remove a rule", remove_rule, {{"RULE", "As it is listed", "", Times::required}}},
      {"permissions check", "Show what would become of a shell command, without running it", check_command, checking},
      {"trust", "Let this project's settings take effect; at a terminal, it asks first", offer_trust},
      {"trust show", "Show the settings that need trust", show_trust, {json_flag()}},
      {"trust grant", "Trust them without a question",
       [](const Home& home, const Given&) { return set_trust(home, true); }},
      {"trust revoke", "Stop trusting them", [](const Home& home, const Given&) { return set_trust(home, false); }},
  };
}

}  // namespace tenon::cli
