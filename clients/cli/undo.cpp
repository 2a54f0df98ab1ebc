#include <algorithm>

#include <fmt/format.h>
#include <unistd.h>

#include "clients/cli/client.hpp"
#include "clients/cli/command.hpp"
#include "clients/cli/console.hpp"
#include "clients/cli/finding.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/undo_methods.hpp"

namespace tenon::cli {
namespace {

using method::IfConflict, method::IfUncertain;

bool can_ask(const Given& given) { return !given.has("--json") && is_attended(); }

// Throws Error at the end of the input.
std::string ask_choice(std::string_view question) {
  print_error(question);
  const std::optional<std::string> line = typed_line();
  if (!line) throw Error("no answer, so nothing was changed");
  return lowercase(*line);
}

enum class IfSeveral : char { ask, take_newest };

// Empty if no session here has such changes.
std::string session_of(Client& client, const Given& given, bool undone, IfSeveral if_several) {
  if (const auto named = given.text("SESSION")) return *named;
  const auto found = client.call(method::FindChanges{to_utf8(fs::current_path()), undone}).sessions;
  if (found.size() < 2) return found.empty() ? "" : found[0].sessionId;
  std::string list;
  for (std::size_t n = 0; n < found.size(); ++n) {
    list += fmt::format("  {}. {}  {}\n", n + 1, found[n].sessionId, printable(found[n].title));
  }
  if (if_several == IfSeveral::take_newest) {
    print_error("Several sessions have changed files here. This is about the first:\n" + list);
    return found[0].sessionId;
  }
  if (!can_ask(given))
    throw Error("several sessions have changed files here. Name one; the latest is first:\n" +
                list.substr(0, list.size() - 1));
  const std::string answer = ask_choice("Several sessions have changed files here:\n" + list + "Which one? [1] ");
  for (std::size_t n = 0; n < found.size(); ++n) {
    if (answer.empty() || answer == std::to_string(n + 1) || answer == found[n].sessionId) return found[n].sessionId;
  }
  throw Error("that is none of them, so nothing was changed");
}

void select(method::ChangeSelection& selection, const Given& given) {
  selection.turn = given.number("--turn", 1, std::numeric_limits<int>::max());
  selection.ids = given.all("--id");
  for (const std::string& path : given.all("--file")) {
    if (path.empty()) throw BadInput("--file needs a path");
    selection.paths.push_back(to_utf8(fs::absolute(path)));
  }
}

// With no session that has changes, the folder's last can still say what is not covered.
template <class Method>
typename Method::Result call_on(Client& client, Method& request) {
  if (request.sessionId.empty()) {
    for_each_session(client, fs::current_path(), [&](const method::SessionInfo& session) {
      request.sessionId = session.sessionId;
      return false;
    });
  }
  if (!request.sessionId.empty()) return client.call(request);
  if constexpr (std::is_base_of_v<method::ChangeSelection, Method>) {
    if (request.turn || !request.ids.empty())
      throw Error("there is no session in this folder, so there is no such turn or id");
  }
  return {};
}

template <class Result>
void print_result(const Given& given, const std::string& session, const Result& result, const std::string& text) {
  if (!given.has("--json")) return print(text);
  json::value object = to_json(result);
  if (!session.empty()) object.as_object()["session_id"] = session;
  print_json(object);
}

std::string coloured(std::string_view patch) {
  if (::isatty(STDOUT_FILENO) == 0) return printable(patch);
  std::string text;
  for (std::size_t end = 0; !patch.empty(); patch.remove_prefix(std::min(end + 1, patch.size()))) {
    const std::string_view line = patch.substr(0, end = patch.find('\n'));
    const Style style = line.starts_with('+')   ? Style::green
                        : line.starts_with('-') ? Style::red
                        : line.starts_with('#') ? Style::yellow
                                                : Style::dim;
    text += (line.starts_with(' ') ? printable(line) : styled(style, line)) + '\n';
    end = line.size();
  }
  return text;
}

int list(Client& client, const Given& given) {
  method::ListChanges request{session_of(client, given, false, IfSeveral::take_newest)};
  const auto result = call_on(client, request);
  std::string text = result.turns.empty() ? "No turn has changed files.\n" : " turn  pending  kept  undone  prompt\n";
  for (const method::ChangedTurn& turn : result.turns) {
    text += fmt::format("{:5}  {:7}  {:4}  {:6}  {}\n", turn.turn, turn.pending, turn.kept, turn.undone, turn.prompt);
  }
  print_result(given, request.sessionId, result,
               printable(text + remarks_text("No copy is kept of", result.skipped, result.cwd)));
  return 0;
}

int diff(const Home& home, const Given& given) {
  method::ReviewChanges request;
  select(request, given);
  request.undone = given.has("--undone");
  Client client = Client::open(home);
  if (given.has("--list")) return list(client, given);
  request.sessionId = session_of(client, given, request.undone, IfSeveral::take_newest);
  const auto result = call_on(client, request);
  print_result(given, request.sessionId, result, coloured(patch_text(result)));
  if (given.has("--json")) return 0;
  if (result.files.empty()) print_error(request.undone ? "Nothing has been undone.\n" : "No changes are pending.\n");
  print_error(printable(remarks_text("Not covered", result.uncovered, result.cwd)));
  return 0;
}

int keep(const Home& home, const Given& given) {
  method::KeepChanges request;
  select(request, given);
  Client client = Client::open(home);
  request.sessionId = session_of(client, given, false, IfSeveral::ask);
  const auto result = call_on(client, request);
  print_result(given, request.sessionId, result, kept_text(result));
  return 0;
}

// False if the user stops.
bool settle(method::Revert& request, const method::Revert::Result& plan) {
  if (!plan.uncertain.empty() && !request.uncertain) {
    const std::string answer = ask_choice("The uncertain changes: [i]nclude them, [l]eave them, or [s]top? [s] ");
    if (!answer.starts_with('i') && !answer.starts_with('l')) return false;
    request.uncertain = answer.starts_with('i') ? IfUncertain::include : IfUncertain::leave;
  }
  if (!plan.conflicts.empty() && !request.conflicts) {
    const std::string answer = ask_choice("The later changes: [k]eep them, [o]verwrite them, or [s]top? [s] ");
    if (!answer.starts_with('k') && !answer.starts_with('o')) return false;
    request.conflicts = answer.starts_with('k') ? IfConflict::keep : IfConflict::overwrite;
  }
  return true;
}

template <class Request>
int revert(const Home& home, const Given& given) {
  constexpr bool redo = std::is_same_v<Request, method::RedoChanges>;
  Request request;
  select(request, given);
  request.all = given.has("--all");
  if (const auto choice = given.text("--uncertain")) request.uncertain = from_json<IfUncertain>(json::value(*choice));
  if (const auto choice = given.text("--conflicts")) request.conflicts = from_json<IfConflict>(json::value(*choice));
  Client client = Client::open(home);
  request.sessionId = session_of(client, given, redo, IfSeveral::ask);

  request.dryRun = true;
  auto result = call_on(client, request);
  if (!given.has("--json")) print_error(printable(obstacles_text(result)));
  if (result.found && !given.has("--dry-run") && (!result.stopped || (can_ask(given) && settle(request, result)))) {
    request.dryRun = false;
    const std::string known = obstacles_text(result);
    result = client.call(request);
    if (result.stopped && !given.has("--json") && obstacles_text(result) != known) {
      print_error(printable(obstacles_text(result)));
    }
  }
  const std::string text = printable(outcome_text(result, redo));
  print_result(given, request.sessionId, result, result.stopped ? "" : text);
  if (result.stopped && !given.has("--json")) print_error(text);
  return result.stopped ? 1 : 0;
}

std::vector<Parameter> selecting(std::initializer_list<Parameter> more) {
  std::vector<Parameter> parameters{
      {"SESSION", "By default the one that last changed files in this folder"},
      {"--turn", "Only this turn's changes; `tenon diff --list` numbers them", "N"},
      {"--file", "Only this file or folder", "PATH", Times::many},
      {"--id", "Only this file or hunk, as `tenon diff` shows it in brackets", "ID", Times::many}};
  parameters.insert(parameters.end(), more);
  parameters.push_back(json_flag());
  return parameters;
}

std::vector<Parameter> reverting(std::string all) {
  return selecting({{"--all", std::move(all)},
                    {"--dry-run,-n", "Say what would happen, and change nothing"},
                    {"--uncertain",
                     "What to do with changes that may be somebody else's",
                     "HOW",
                     Times::optional,
                     {"include", "leave"}},
                    {"--conflicts",
                     "What to do with later changes to the same lines",
                     "HOW",
                     Times::optional,
                     {"keep", "overwrite"}}});
}

}  // namespace

Commands undo_commands() {
  return {
      {"diff", "Show a session's pending changes to files", diff,
       selecting({{"--undone", "Show what can be redone"},
                  {"--list", "List the turns that changed files, and the files that undo does not cover"}})},
      {"keep", "Accept pending changes, which takes them out of the diff", keep, selecting({})},
      {"undo", "Take back the last turn's changes to files, or some files or hunks", revert<method::UndoChanges>,
       reverting("All pending changes")},
      {"redo", "Bring back what was last undone", revert<method::RedoChanges>, reverting("All that was undone")},
  };
}

}  // namespace tenon::cli
