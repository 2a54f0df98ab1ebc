#include "daemon/agent/runaways.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "protocol/types/fd.hpp"
#include "protocol/types/text.hpp"

namespace tenon::agent {
namespace {

constexpr int max_repeats = 4;
constexpr int max_failures = 6;  // On one file, by one tool.
constexpr int max_mixed_failures = 4;
constexpr std::chrono::seconds long_enough_to_poll{2};

// Times, addresses and process ids differ between two runs that fail in the same way.
std::string without_numbers(std::string text) {
  std::erase_if(text, [](unsigned char c) { return std::isdigit(c) != 0; });
  return text;
}

std::string last_words(const Outcome& outcome) { return outcome.failure ? " It fails with: " + *outcome.failure : ""; }

}  // namespace

Outcome outcome_of(const ToolCall& call, const tools::Intent& intent, const ToolResult& result,
                   std::chrono::steady_clock::duration took) {
  const bool failed = result.status == ToolStatus::failed;
  const std::string text = text_of(result.content);
  return {summary(call.name, 40), intent,
          fingerprint(call.name + call.arguments) + fingerprint(failed ? without_numbers(text) : text),
          failed ? std::optional(summary(text, 200)) : std::nullopt, !failed && took >= long_enough_to_poll};
}

std::optional<Runaways::Finding> Runaways::after(const std::vector<Outcome>& outcomes) {
  for (const Outcome& outcome : outcomes) {
    ++counts_[outcome.tool].calls;
    counts_[outcome.tool].failed += outcome.failure ? 1 : 0;
  }
  const std::optional<Finding> repeat = repeated(outcomes);
  const std::optional<Finding> trouble = troubled(outcomes);
  return trouble && !(repeat && repeat->pauses) ? trouble : repeat;
}

// A cycle of several calls counts too, as none of them is new.
std::optional<Runaways::Finding> Runaways::repeated(const std::vector<Outcome>& outcomes) {
  std::map<std::string, const Outcome*> distinct;
  for (const Outcome& outcome : outcomes) {
    if (seen_.insert(outcome.signature).second) repeats_.clear();
    if (!outcome.waited) distinct[outcome.signature] = &outcome;
  }
  const Outcome* worst = nullptr;
  int times = 0;
  for (const auto& [signature, outcome] : distinct) {
    if (++repeats_[signature] <= times) continue;
    times = repeats_[signature];
    worst = outcome;
  }
  if (worst == nullptr || times < max_repeats - 1) return std::nullopt;
  return Finding{fmt::format("The same call has had the same result {} times: {}.{}", times,
                             summary(worst->intent.title, 120), last_words(*worst)),
                 times >= max_repeats};
}

std::optional<Runaways::Finding> Runaways::troubled(const std::vector<Outcome>& outcomes) {
  std::map<std::string, const Outcome*> failed;
  for (const Outcome& outcome : outcomes) {
    if (outcome.intent.kind == ToolKind::execute) {  // It counts for a file that is in trouble already.
      const std::string command = outcome.intent.command.value_or("");
      for (const auto& [path, trouble] : troubles_) {
        if (outcome.failure && command.find(fs::path(path).filename().native()) != std::string::npos)
          failed[path] = &outcome;
      }
      if (!outcome.failure)
        std::erase_if(troubles_, [&](const auto& each) { return command.find(each.first) != std::string::npos; });
      continue;
    }
    for (const std::string& given : outcome.intent.paths) {
      const fs::path path = fs::path(given).lexically_normal();
      if (outcome.failure && path.has_filename() && path != ".") {
        failed[path] = &outcome;
      } else if (outcome.intent.kind == ToolKind::edit) {
        troubles_.erase(path);
      }
    }
  }
  for (const auto& [path, outcome] : failed) {
    Trouble& trouble = troubles_[path];
    trouble.tools.insert(outcome->tool);
    if (++trouble.failures < (trouble.tools.size() > 1 ? max_mixed_failures : max_failures)) continue;
    return Finding{fmt::format("{} tries at {} have failed, with {}.{}", trouble.failures, summary(path, 200),
                               fmt::join(trouble.tools, " and "), last_words(*outcome)),
                   true};
  }
  return std::nullopt;
}

std::string Runaways::tally() const {
  std::vector<std::string> parts;
  parts.reserve(counts_.size());
  for (const auto& [tool, count] : counts_) {
    parts.push_back(
        fmt::format("{} {}{}", tool, count.calls, count.failed > 0 ? fmt::format(" ({} failed)", count.failed) : ""));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

void Runaways::forgive() {
  repeats_.clear();
  troubles_.clear();
}

}  // namespace tenon::agent
