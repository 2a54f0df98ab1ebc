#include "daemon/library/memory_tool.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/agent/call_host.hpp"
#include "daemon/library/notes.hpp"
#include "daemon/library/project.hpp"
#include "daemon/session/from_worker.hpp"
#include "protocol/types/text.hpp"
#include "storage/memory.hpp"
#include "storage/words.hpp"

namespace tenon::library {
namespace {

constexpr std::size_t largest_recall = 8'000;

}  // namespace

tools::Intent MemoryTool::intent() const {
  const std::string words = storage::on_one_line(text.value_or(""));
  if (action == MemoryAction::recall) return {ToolKind::search, "Recall " + (words.empty() ? "notes" : words)};
  if (action == MemoryAction::forget) return {ToolKind::think, fmt::format("Forget note {}", id.value_or(0))};
  if (id.value_or(0) != 0) return {ToolKind::think, fmt::format("Change note {}: {}", id.value_or(0), words)};
  return {ToolKind::think, fmt::format("Remember{}: {}", user->value_or(false) ? " for all projects" : "", words)};
}

ToolResult MemoryTool::run(tools::Context& context) const {
  session::Session& session = agent::CallHost::of(context).session;
  const std::string project =
      session::on_loop([&] { return memory_project(session.store().database(), session.cwd()); });
  if (action != MemoryAction::recall) return ToolResult::ok(session::on_loop([&] { return write(session, project); }));

  Notes notes = session::on_loop([&] { return storage::Memory(session.store().database(), project).notes(); });
  if (const std::int64_t first = id.value_or(0); first != 0) {
    const std::int64_t end = std::max(first, last.value_or(0));
    std::erase_if(notes, [&](const method::MemoryNote& note) { return note.id < first || note.id > end; });
  }
  if (text && !trim(*text).empty()) notes = matching(std::move(notes), *text, regex.value_or(false));
  return ToolResult::ok(notes.empty() ? "No note fits."
                                      : folded(notes, std::min(context.output_limit, largest_recall)));
}

std::string MemoryTool::write(session::Session& session, const std::string& project) const {
  if (!session.state().setting("parent").empty()) {
    throw Error("Refused: a sub-agent cannot change the memory. Put what should be remembered in your report.");
  }
  storage::Memory memory(session.store().database(), project);
  const std::int64_t which = id.value_or(0);  // Some models send 0 for what they mean to leave out.
  if (last.value_or(0) > which) throw BadInput("Only recall takes a range. Give one id at a time.");
  if (action == MemoryAction::forget) return "Forgot: " + memory.remove(which);

  const std::string note = text.value_or("");
  refuse_keys(session.secrets, note);
  if (which == 0) return fmt::format("Saved as note {}.", memory.add(note, user->value_or(false)));
  memory.edit(which, note);
  return "Changed.";
}

}  // namespace tenon::library
