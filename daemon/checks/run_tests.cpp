#include "daemon/checks/run_tests.hpp"

#include <fmt/format.h>

#include "daemon/agent/own_call.hpp"
#include "daemon/checks/detection.hpp"
#include "daemon/checks/digest.hpp"
#include "daemon/config/config.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::checks {
namespace {

constexpr std::size_t max_output = std::size_t{8} << 20;
constexpr std::size_t max_digest = 12'000;

std::vector<std::string> commands_of(const RunTests& call, const tools::Workspace& workspace,
                                     const config::Config& config) {
  if (const std::string command = call.command->value_or(""); !trim(command).empty()) return {command};
  const fs::path folder = workspace.resolve(call.workdir->value_or("."));
  if (!config.checks.empty() && folder == workspace.options().root) return config.checks;
  std::vector<std::string> found = checks_in(folder, Building::in_place);
  if (!found.empty()) return found;
  throw Error(fmt::format(
      "tenon found no tests or checks in {}. Give the command, or a package's folder as workdir. The setting checks "
      "names them for good.",
      folder.native()));
}

std::string_view verdict_on(ToolStatus status, std::string_view output) {
  if (status != ToolStatus::completed) return output.starts_with("Refused") ? "Not run" : "Failed";
  return output.find("[The user sent it to the background]") == npos ? "Passed" : "Not finished";
}

}  // namespace

tools::Intent RunTests::intent() const {
  const std::string given = summary(command->value_or(""), 100);
  tools::Intent intent{ToolKind::other, given.empty() ? "Run the tests and checks" : "Check with " + given};
  if (!workdir->value_or("").empty()) intent.paths.push_back(workdir->value_or(""));
  return intent;
}

ToolResult RunTests::run(tools::Context& context) const {
  const agent::CallHost& host = agent::CallHost::of(context);
  return run_in(host.session, host.rules);
}

ToolResult RunTests::run_in(session::Session& session, const agent::CallRules& rules) const {
  const std::vector<std::string> commands = commands_of(*this, session.workspace(), rules.config);
  const std::size_t room = std::min(rules.output_limit / commands.size(), max_digest);
  bool is_shortened = false;
  const auto digested = [&](const auto& run, tools::Context& context) {
    tools::Context wide = context;
    wide.output_limit = max_output;
    ToolResult result = run(wide);
    std::string& text = std::get<Text>(result.content.at(0)).text;
    const bool failed = result.status != ToolStatus::completed;
    std::string shorter = digest(text, failed, room);
    is_shortened |= failed && shorter.size() < text.size() * 9 / 10;
    text = std::move(shorter);
    return result;
  };

  json::object arguments{{"timeout", timeout->value_or(0) > 0 ? timeout->value_or(0) : 600}};
  if (!workdir->value_or("").empty()) arguments["workdir"] = workdir->value_or("");
  if (outside->value_or(false)) arguments["outside"] = true;
  std::string text;
  bool all_passed = true, goes_on = true;
  for (const std::string& each : commands) {
    if (!goes_on) {
      text += fmt::format("Not run: {}\n", each);
      continue;
    }
    arguments["command"] = each;
    const ToolResult result = agent::run_own_call(session, rules, "bash", arguments, digested);
    const std::string output = text_of(result.content);
    const std::string_view verdict = verdict_on(result.status, output);
    text += fmt::format("{}: {}\n{}\n\n", verdict, each, trim(output));
    all_passed &= verdict == "Passed";
    goes_on = verdict == "Passed" || (verdict == "Failed" && !is_build(each));
  }
  if (is_shortened) text += "[Passes, progress, warnings and libraries' frames were left out. bash shows all.]";
  return (all_passed ? ToolResult::ok : ToolResult::failure)(std::string(trim(text)));
}

}  // namespace tenon::checks
