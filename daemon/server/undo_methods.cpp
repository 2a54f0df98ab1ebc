#include "protocol/types/undo_methods.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "daemon/agent/commands.hpp"
#include "daemon/server/folders.hpp"
#include "daemon/server/later.hpp"
#include "daemon/server/parts.hpp"
#include "daemon/session/sessions.hpp"
#include "daemon/session/typed.hpp"
#include "daemon/undo/checkpoints.hpp"
#include "daemon/undo/telling.hpp"
#include "protocol/types/extension.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::server {
namespace {

using method::Revert;
using net::Task;
using undo::History;
using SessionPtr = std::shared_ptr<session::Session>;

Task<> with_history(const Parts& parts, SessionPtr session, std::function<void(History&)> work) {
  const undo::Subject subject = undo::subject_of(*session);
  co_await net::offload([&] { parts.checkpoints.with_history(subject, work); });
}

// A link that is named is meant itself, so only the folders above it are resolved. Blocks.
template <class Request>
Request resolved(Request request, const std::string& cwd) {
  for (std::string& named : request.paths) {
    fs::path path = (fs::path(cwd) / named).lexically_normal();
    if (!path.has_filename()) path = path.parent_path();
    std::error_code error;
    const fs::path folder = fs::weakly_canonical(path.parent_path(), error);
    named = error ? path : folder / path.filename();
  }
  return request;
}

std::string prompt_of(const session::Session& session, Seq turn) {
  std::string prompt;
  session.store().read(session.id(), {turn, turn}, [&](Seq /*seq*/, const Entry& entry) {
    if (const auto* message = std::get_if<UserMessage>(&entry)) prompt = summary(session::typed_text(*message), 60);
  });
  return prompt;
}

Task<method::FindChanges::Result> find(const Parts& parts, method::FindChanges request) {
  constexpr std::int64_t most_sessions = 500, hour = 3'600'000'000;
  method::FindChanges::Result result;
  for (fs::path folder = real_folder(request.cwd);; folder = folder.parent_path()) {
    const auto rows = parts.store.list(folder.native(), INT64_MAX, most_sessions);
    std::vector<std::string> ids(rows.size());
    std::ranges::transform(rows, ids.begin(), &storage::SessionRow::id);
    const auto times = co_await net::offload([&] { return parts.checkpoints.latest(folder, ids, request.undone); });
    std::multimap<std::int64_t, std::size_t, std::greater<>> newest;
    for (std::size_t n = 0; n < times.size(); ++n) newest.emplace(times[n], n);
    // A time in the future, from before the clock was set back, does not show which came last.
    const auto latest = newest.lower_bound(storage::now());
    for (const auto& [time, n] : newest) {
      if (time == 0 || (latest != newest.end() && latest->first - time > (request.undone ? 0 : hour))) break;
      result.sessions.push_back({rows[n].id, rows[n].title});
    }
    if (!rows.empty() || !folder.has_relative_path()) co_return result;
  }
}

Task<method::ListChanges::Result> list_changes(const Parts& parts, method::ListChanges request) {
  const SessionPtr session = parts.sessions.get(request.sessionId);
  method::ListChanges::Result result;
  co_await with_history(parts, session, [&](History& history) { result = history.list(); });
  for (method::ChangedTurn& turn : result.turns) turn.prompt = prompt_of(*session, turn.turn);
  co_return result;
}

Task<method::ReviewChanges::Result> review(const Parts& parts, method::ReviewChanges request) {
  const SessionPtr session = parts.sessions.get(request.sessionId);
  const std::string cwd = session->cwd();
  method::ReviewChanges::Result result;
  co_await with_history(parts, session, [&](History& history) { result = history.review(resolved(request, cwd)); });
  for (method::ChangedFile& file : result.files) {
    for (method::ChangedHunk& hunk : file.hunks) hunk.text = session->secrets.hidden(std::move(hunk.text));
  }
  co_return result;
}

Task<method::KeepChanges::Result> keep(const Parts& parts, method::KeepChanges request) {
  const SessionPtr session = parts.sessions.get(request.sessionId);
  const std::string cwd = session->cwd();
  method::KeepChanges::Result result;
  co_await with_history(parts, session, [&](History& history) { result.files = history.keep(resolved(request, cwd)); });
  session->tell_all(event::extension(method::ChangesUpdated{}));
  co_return result;
}

template <class Request>
Task<Revert::Result> revert(const Parts& parts, Request request) {
  constexpr bool redo = std::is_same_v<Request, method::RedoChanges>;
  const SessionPtr session = parts.sessions.get(request.sessionId);
  const bool whole = request.paths.empty() && request.ids.empty();
  if (request.all && !whole) throw BadInput("ask for all changes or name some, not both");
  if (whole && !request.dryRun && session->activity() != event::Activity::idle) {
    throw Error("this session's turn is still running. Interrupt it first, or name files or hunks.");
  }
  const std::string cwd = session->cwd();
  Revert::Result result;
  std::vector<undo::Outcome> outcomes;
  co_await with_history(parts, session, [&](History& history) {
    result = history.revert(resolved(request, cwd), redo);
    outcomes = std::move(history.outcomes);
    for (const auto& [move, lines] : outcomes) {
      if (const auto seen = session->workspace().seen_fingerprint(move.path)) {
        parts.checkpoints.told(request.sessionId, {move.path, *seen}, move.to.hash);
      }
    }
  });
  if (result.applied) undo::tell_of_revert(*session, outcomes, redo);
  if (const auto turn = result.turn) result.prompt = prompt_of(*session, *turn);
  co_return result;
}

template <auto Answer, class Method>
void later(const Parts& parts, Peer& /*peer*/, const Method& params, const Reply& reply) {
  answer_later(reply, [&parts, params](std::stop_token /*stop*/) -> Task<json::value> {
    co_return to_json(co_await Answer(parts, params));
  });
}

// Takes what is common to the slash commands, and returns the other options.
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

std::string fenced(std::string_view language, const std::string& text) {
  std::string fence = "```";
  while (text.find(fence) != std::string::npos) fence += fence;
  return fmt::format("{0}{1}\n{2}{0}", fence, language, printable(text));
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
  const Revert::Result result = co_await revert(parts, request);
  co_return fenced("", obstacles_text(result) + outcome_text(result, std::is_same_v<Request, method::RedoChanges>));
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
    text += fmt::format("{}: {} ({})\n", turn.turn, turn.prompt,
                        files == 0 ? "undone" : fmt::format("{} file{}", files, files == 1 ? "" : "s"));
  }
  co_return fenced("", text + "/revert N takes the files back to before turn N.\n");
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
  const auto result = co_await review(parts, request);
  const std::string text = patch_text(result) + remarks_text("Not covered", result.uncovered, result.cwd);
  co_return text.empty() ? "There are no such changes." : fenced("diff", text);
}

Task<std::string> keep_command(const Parts& parts, agent::Invocation call) {
  method::KeepChanges request;
  refuse_others(take_selection(call, request));
  co_return kept_text(co_await keep(parts, request));
}

}  // namespace

void add_undo_methods(Router& router, const Parts& parts) {
  using method::RedoChanges, method::UndoChanges;
  router.bind(parts, later<find, method::FindChanges>);
  router.bind(parts, later<list_changes, method::ListChanges>);
  router.bind(parts, later<review, method::ReviewChanges>);
  router.bind(parts, later<keep, method::KeepChanges>);
  router.bind(parts, later<revert<UndoChanges>, UndoChanges>);
  router.bind(parts, later<revert<RedoChanges>, RedoChanges>);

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
