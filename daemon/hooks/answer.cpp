#include "daemon/hooks/answer.hpp"

#include <ranges>
#include <set>

#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::hooks {
namespace {

std::string tidied(std::string_view text) {
  constexpr std::size_t longest = 10'000;
  const std::string all = printable(trim(text));
  return all.size() <= longest ? all : fmt::format("{}\n[The rest was cut]", first_words(all, longest));
}

// Nothing if it is no word for one.
std::optional<Decision> decision_named(Peek written) {
  const std::string word = lowercase(trim(written.text()));
  if (word == "allow" || word == "approve") return Decision::allow;
  if (word == "ask" || word == "defer") return Decision::ask;
  if (word == "deny" || word == "block") return Decision::deny;
  return written.value().is_null() || written.value() == "" ? std::optional(Decision::none) : std::nullopt;
}

// A tool's response, in any of its shapes.
std::string text_in(Peek response) {
  if (response.value().is_string()) return std::string(response.text());
  if (response["stdout"]) return std::string(response["stdout"].text()).append(response["stderr"].text());
  if (response["file"]["content"]) return text_in(response["file"]["content"]);
  if (response["content"]) return text_in(response["content"]);
  if (!response[0]["text"]) return serialize(response.value());
  std::string text;
  for (const json::value& block : response.items()) text.append(text.empty() ? "" : "\n") += Peek(block)["text"].text();
  return text;
}

std::string notice_about(const Hook& hook, std::string_view what, std::string_view detail) {
  return fmt::format("The {} in {} {}{}{}", title_of(hook), to_utf8(hook.file), what, detail.empty() ? "." : ": ",
                     printable(detail));
}

void take_decision(const Hook& hook, Peek said, Answer& answer) {
  const std::string& event = hook.event;
  const Peek specific = said["hookSpecificOutput"];
  const auto take = [&](Peek word, Peek reason, Peek input) {
    const std::optional<Decision> decision = decision_named(word);
    if (!decision)
      answer.notices.push_back(notice_about(hook, "gave an unknown decision", summary(serialize(word.value()), 80)));
    answer.decision = decision.value_or(Decision::none);
    answer.reason = tidied(reason.text());
    if (input.value().is_object()) answer.input = input.members();
  };
  if (event == "PermissionRequest") {
    const Peek decision = specific["decision"];
    take(decision["behavior"], decision["message"], decision["updatedInput"]);
    if (answer.decision == Decision::deny && decision["interrupt"].is_true()) answer.halt = answer.reason;
  } else if (event == "PreToolUse" && specific["permissionDecision"] &&
             decision_named(said["decision"]) != Decision::deny) {
    take(specific["permissionDecision"], specific["permissionDecisionReason"], specific["updatedInput"]);
  } else if (can_block(event)) {
    take(said["decision"], said["reason"], specific["updatedInput"]);
  }
}

void take_said(const Hook& hook, Peek said, Answer& answer) {
  const Peek specific = said["hookSpecificOutput"];
  take_decision(hook, said, answer);
  if (said["continue"].value() == false) answer.halt = tidied(said["stopReason"].text());
  if (std::string text = tidied(said["systemMessage"].text()); !text.empty()) answer.notices.push_back(std::move(text));
  if (std::string text = tidied(specific["additionalContext"].text()); !text.empty())
    answer.context.push_back(std::move(text));
  for (const char* key : {"updatedToolOutput", "updatedMCPToolOutput"}) {
    if (specific[key]) answer.output = text_in(specific[key]);
  }
}

// A guard that also logs a line must still hold. Nothing else is taken from such output, as it may quote a file.
void take_objection_amid(const Hook& hook, std::string_view output, Answer& answer) try {
  const std::size_t start = output.starts_with('{') ? 0 : output.find("\n{"), end = output.rfind('}');
  if (end == npos || start > end) return;
  const json::value said = parse_jsonc(output.substr(start, end + 1 - start));
  Answer meant;
  take_decision(hook, Peek(said), meant);
  if (meant.decision < Decision::ask) return;
  answer.decision = meant.decision;
  answer.reason = std::move(meant.reason);
} catch (const BadInput&) {
  return;  // It is only text.
}

}  // namespace

void Answer::add(Answer later) {
  // An allow is for the input that its hook saw or gave.
  if (later.input && decision == Decision::allow) decision = Decision::none;
  if (input && !later.input && later.decision == Decision::allow) later.decision = Decision::none;
  if (later.decision > decision) reason.clear();
  if (later.decision >= decision && !later.reason.empty()) reason.append(reason.empty() ? "" : "\n") += later.reason;
  decision = std::max(decision, later.decision);
  if (later.input) input = std::move(later.input);
  if (later.output) output = std::move(later.output);
  if (!halt) halt = std::move(later.halt);
  context.insert(context.end(), later.context.begin(), later.context.end());
  notices.insert(notices.end(), later.notices.begin(), later.notices.end());
}

Answer answer_of(const Hook& hook, const tools::Exit& exit) {
  Answer answer;
  const auto report = [&](std::string_view what, std::string_view detail) {
    answer.notices.push_back(notice_about(hook, what, detail));
  };
  const std::string_view output = exit.code ? trim(without_bom(exit.output)) : "";
  const bool prints_context = hook.event == "UserPromptSubmit" || hook.event == "SessionStart";
  json::value said;
  try {
    if (output.starts_with('{')) said = parse_json(output);
  } catch (const BadInput& error) {
    if (!prints_context) report("printed JSON that cannot be read", error.what());
  }
  take_said(hook, Peek(said), answer);
  if (said.is_null()) take_objection_amid(hook, output, answer);
  if (said.is_null() && exit.code == 0 && prints_context && !output.empty()) answer.context.push_back(tidied(output));

  if (exit.code == 2 && can_block(hook.event)) {
    if (answer.decision != Decision::deny || answer.reason.empty()) answer.reason = tidied(exit.errors);
    answer.decision = Decision::deny;
  } else if (!exit.failure.empty() && said.is_null()) {
    report(exit.failure, trim(final_words(trim(exit.errors), 500)));
  }
  if (answer.decision >= Decision::ask && answer.reason.empty())
    answer.reason = fmt::format("The {} gave no reason.", title_of(hook));
  if (answer.halt && answer.halt->empty()) answer.halt = fmt::format("The {} gave no reason.", title_of(hook));
  return answer;
}

std::map<std::string, std::string> variables_set_in(std::string_view listings) {
  std::set<std::string_view> before;
  std::map<std::string, std::string> changed;
  bool is_after = false;
  for (const auto piece : std::views::split(listings, '\0')) {
    const std::string_view entry(piece.begin(), piece.end());
    const std::string_view name = entry.substr(0, entry.find('='));
    is_after |= entry.empty();
    if (before.insert(entry).second && is_after && name != entry && !is_one_of(name, "_ SHLVL PWD OLDPWD"))
      changed[std::string(name)] = entry.substr(name.size() + 1);
  }
  return changed;
}

}  // namespace tenon::hooks
