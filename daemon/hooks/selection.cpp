#include "daemon/hooks/selection.hpp"

#include <algorithm>
#include <memory>
#include <set>

#include <fmt/format.h>
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "daemon/config/additions.hpp"
#include "daemon/config/guarded.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::hooks {
namespace {

// Nothing if the pattern is no regular expression.
std::optional<bool> is_found(const std::string& pattern, const std::string& text) {
  const auto bytes = [](const std::string& each) { return reinterpret_cast<PCRE2_SPTR>(each.c_str()); };
  int error = 0;
  PCRE2_SIZE offset = 0;
  const std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> code(
      pcre2_compile(bytes(pattern), pattern.size(), 0, &error, &offset, nullptr), pcre2_code_free);
  if (!code) return std::nullopt;
  const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(pcre2_match_data_create(1, nullptr),
                                                                                  pcre2_match_data_free);
  return pcre2_match(code.get(), bytes(text), text.size(), 0, 0, match.get(), nullptr) >= 0;
}

bool matches_all(std::string_view matcher) { return trim(matcher).empty() || trim(matcher) == "*"; }

bool is_matched(std::string matcher, const Event& event) {
  if (event.subject.empty() || matches_all(matcher)) return true;
  if (!holds_only(matcher, std::string(name_characters) + "-|, "))
    return is_found(matcher, event.subject).value_or(false);
  std::ranges::replace_if(matcher, [](char c) { return c == '|' || c == ','; }, ' ');
  return is_one_of(event.subject, matcher) ||
         std::ranges::any_of(event.aliases, [&](const std::string& alias) { return is_one_of(alias, matcher); });
}

}  // namespace

fs::path Selected::folder_above(fs::path folder) const {
  for (int n = 0; n < height; ++n) folder = folder.parent_path();
  return folder;
}

std::vector<Selected> select(const config::Config& config, const Event& event) {
  const auto likeness = [](const Selected& hook) {
    return std::tuple(hook.command, hook.args, hook.plugin, hook.async, hook.height);
  };
  std::set<decltype(likeness(Selected()))> taken;
  std::vector<Selected> selected;
  for (const Hook& hook : config.hooks) {
    if (hook.event != event.name || hook.type != "command" || !is_matched(hook.matcher, event)) continue;
    Selected candidate{hook, config::height_of(hook.file, *config.sources)};
    if (!hook.condition.empty() && (!event.meets || !event.meets(candidate))) continue;
    if (taken.insert(likeness(candidate)).second) selected.push_back(std::move(candidate));
  }
  return selected;
}

std::string problem_with(const Hook& hook) {
  const bool is_of_tool = is_one_of(hook.event, "PreToolUse PermissionRequest PostToolUse PostToolUseFailure");
  if (!is_of_tool && !can_block(hook.event) &&
      !is_one_of(hook.event, "SessionStart SessionEnd Notification PostCompact SubagentStart")) {
    return "tenon has no such event";
  }
  if (hook.type != "command")
    return fmt::format("its type is \"{}\", and tenon runs only commands", summary(hook.type, 40));
  if (!matches_all(hook.matcher) && !is_found(hook.matcher, "").has_value())
    return fmt::format("its matcher \"{}\" is no regular expression", summary(hook.matcher, 80));
  if (!hook.condition.empty() && !is_of_tool) return "\"if\" is only for the events of tools";
  return "";
}

bool can_block(std::string_view event) {
  return is_one_of(event, "UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure PreCompact Stop SubagentStop");
}

std::chrono::duration<double> time_limit_of(const Hook& hook) {
  constexpr double longest = 86'400;
  const double usual = hook.event == "UserPromptSubmit" || hook.event == "SessionEnd" ? 30 : 600;
  return std::chrono::duration<double>(hook.timeout > 0 ? std::min(hook.timeout, longest) : usual);
}

std::string title_of(const Hook& hook) {
  const std::string command = summary(config::command_line(hook), 80);
  return fmt::format("{} hook{}", summary(hook.event, 40), hook.command.empty() ? "" : " `" + command + '`');
}

}  // namespace tenon::hooks
