// The slash commands that show, keep and take back changes. They say in words what the methods answer.
#include <algorithm>
#include <charconv>
#include <span>

#include <fmt/format.h>

#include "daemon/agent/commands.hpp"
#include "daemon/server/undo_methods.hpp"
#include "protocol/types/markdown.hpp"
#include "protocol/types/text.hpp"

namespace tenon::server {
namespace {

using net::Task;

// Takes what is common to all of them, and returns the other options.
std::vector<std::string_view> take_selection(const agent::Invocation& call, method::ChangeSelection& selection) {
  constexpr std::size_t id_size = 12;
  selection.sessionId = call.session->id();
  std::vector<std::string_view> options;
  for (std::string_view rest = call.argument; !rest.empty();) {
    const std::string_view word = agent::take_word(rest);
    if (word == "--turn") {
      const std::string_view number = agent::take_word(rest);
      if (std::from_chars(number.begin(), number.end(), selection.turn.emplace()).ptr != number.end() ||
          number.empty()) {
        throw BadInput("--turn takes a number");
      }
    } else if (word.starts_with("--")) {
      options.push_back(word);
    } else {
      const bool is_id = word.size() == id_size && word.find_first_not_of("0123456789abcdef") == std::string::npos;
      (is_id ? selection.ids : selection.paths).emplace_back(word);
    }
  }
  return options;
}

void refuse_others(std::span<const std::string_view> options) {
  if (!options.empty()) throw BadInput(fmt::format("there is no option {}", summary(options[0], 40)));
}

template <class Request, bool and_later = false>
Task<std::string> revert_command(const Parts& parts, agent::Invocation call) {
  Request request;
  request.andLater = and_later;
  std::vector<std::string_view> options = take_selection(call, request);
  const auto given = [&](std::string_view option) { return std::erase(options, option) != 0; };
  request.all = given("--all");
  request.dryRun = given("--dry-run");
  if (given("--uncertain=include")) request.uncertain = method::IfUncertain::include;
  if (given("--uncertain=leave")) request.uncertain = method::IfUncertain::leave;
  if (given("--conflicts=keep")) request.conflicts = method::IfConflict::keep;
  if (given("--conflicts=overwrite")) request.conflicts = method::IfConflict::overwrite;
  refuse_others(options);
  const method::Revert::Result result = co_await revert_changes(parts, request);
  co_return fenced(
      printable(obstacles_text(result) + outcome_text(result, std::is_same_v<Request, method::RedoChanges>)));
}

Task<std::string> checkpoints_command(const Parts& parts, agent::Invocation call) {
  constexpr std::size_t most = 20;
  method::ListChanges request{call.session->id()};
  std::vector<method::ChangedTurn> turns = (co_await list_changes(parts, std::move(request))).turns;
  if (turns.empty()) co_return "No turn has changed a file.";
  turns.resize(std::min(turns.size(), most));
  std::string text;
  for (const method::ChangedTurn& turn : turns) {
    const int files = turn.pending + turn.kept;
    text += fmt::format("{}: {} ({})\n", turn.turn, turn.prompt, files == 0 ? "undone" : counted(files, "file"));
  }
  co_return fenced(printable(text) + "/revert N takes the files back to before turn N.\n");
}

Task<std::string> revert_to_command(const Parts& parts, agent::Invocation call) {
  if (!call.argument.empty() && !call.argument.starts_with("--")) {
    std::string_view rest = call.argument;
    const std::string_view number = agent::take_word(rest);
    method::ListChanges request{call.session->id()};
    const auto listed = co_await list_changes(parts, std::move(request));
    if (std::ranges::none_of(listed.turns, [&](const auto& each) { return std::to_string(each.turn) == number; }))
      throw BadInput(fmt::format("there is no checkpoint {}; /checkpoints lists them", summary(number, 40)));
    call.argument.insert(0, "--turn ");
  }
  co_return co_await revert_command<method::UndoChanges, true>(parts, std::move(call));
}

Task<std::string> diff_command(const Parts& parts, agent::Invocation call) {
  method::ReviewChanges request;
  std::vector<std::string_view> options = take_selection(call, request);
  request.undone = std::erase(options, "--undone") != 0;
  refuse_others(options);
  const auto result = co_await review_changes(parts, request);
  const std::string text = patch_text(result) + remarks_text("Not covered", result.uncovered, result.cwd);
  co_return text.empty() ? "There are no such changes." : fenced(printable(text), "diff");
}

Task<std::string> keep_command(const Parts& parts, agent::Invocation call) {
  method::KeepChanges request;
  refuse_others(take_selection(call, request));
  co_return kept_text(co_await keep_changes(parts, request));
}

}  // namespace

void add_undo_commands(const Parts& parts) {
  using method::RedoChanges, method::UndoChanges;
  const auto add = [&parts](const char* name, const char* description, const char* hint, auto answer) {
    agent::add_command(
        {name, description, hint, [&parts, answer](agent::Invocation call) { return answer(parts, std::move(call)); }});
  };
  add("diff", "Show the pending changes to files", "[--turn N] [--undone] [PATH...]", diff_command);
  add("checkpoints", "List the turns that changed files", "", checkpoints_command);
  add("revert", "Take the files back to before a turn", "[N]", revert_to_command);
  add("keep", "Accept pending changes", "[PATH or ID...]", keep_command);
  add("undo", "Take back the last turn's changes to files, or some", "[--turn N] [--all] [PATH or ID...]",
      revert_command<UndoChanges>);
  add("redo", "Bring back what was last undone", "[--turn N] [--all] [PATH or ID...]", revert_command<RedoChanges>);
}

}  // namespace tenon::server
