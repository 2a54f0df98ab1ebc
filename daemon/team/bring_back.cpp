#include "daemon/team/bring_back.hpp"

#include <fmt/ranges.h>

#include "daemon/agent/gate.hpp"
#include "daemon/agent/own_call.hpp"
#include "daemon/hooks/effects.hpp"
#include "daemon/session/from_worker.hpp"
#include "daemon/undo/merge.hpp"
#include "daemon/undo/version.hpp"
#include "protocol/types/paths.hpp"
#include "protocol/types/text.hpp"
#include "tools/files/buffers.hpp"
#include "tools/workspace/diff.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::team {
namespace {

using tools::FileChange;

// The same change, to the file as it is in the project now. Throws Error.
FileChange rebased(const FileChange& change, const tools::Workspace& workspace) {
  const std::string name = to_utf8(change.path);
  FileChange made{workspace.absolute(change.path.native()), std::nullopt, change.after, change.mode};
  undo::Found found = undo::look(made.path, undo::largest_file);
  if (workspace.resolve(change.path.native()) != made.path || (found.version.exists() && !found.version.is_file()) ||
      !found.version.known()) {
    throw Error(name + " is no plain file in the project");
  }
  if (tools::buffers().find(made.path)) throw Error(name + " has unsaved changes in the user's editor");
  if (found.version.exists()) made.before = std::move(found.bytes);
  if (made.before == change.before || made.before == change.after) return made;
  std::optional<undo::Merged> merged;
  if (made.before && change.before && change.after)
    merged = undo::merge(*change.before, *made.before, *change.after, false);
  if (!merged || merged->conflict) {
    throw Error(
        fmt::format("{}{} has changed in the project too", name, merged ? fmt::format(":{}", *merged->conflict) : ""));
  }
  made.after = std::move(merged->bytes);
  return made;
}

std::vector<FileChange> rebased(const std::vector<FileChange>& changes, const tools::Workspace& workspace) {
  std::vector<FileChange> made;
  made.reserve(changes.size());
  for (const FileChange& change : changes) made.push_back(rebased(change, workspace));
  std::erase_if(made, [](const FileChange& change) { return change.before == change.after; });
  return made;
}

std::vector<FileDiff> diffs_of(const std::vector<FileChange>& changes) {
  const auto shown = [](const std::string& bytes) {
    return bytes.find('\0') == npos ? to_utf8(bytes) : fmt::format("({} bytes that are not text)\n", bytes.size());
  };
  std::vector<FileDiff> diffs;
  for (const FileChange& change : changes) {
    const auto before = change.before ? std::optional(shown(*change.before)) : std::nullopt;
    diffs.push_back(tools::make_diff(to_utf8(change.path), before, shown(change.after.value_or(""))));
  }
  return diffs;
}

// Only hooks look at the texts.
std::string arguments_of_edit(const std::vector<FileChange>& changes, bool with_texts) {
  json::array edits;
  for (const FileChange& change : changes) {
    const FileDiff diff = with_texts ? diffs_of({change}).at(0) : FileDiff();
    edits.push_back(json::object{{"path", to_utf8(change.path)},
                                 {"old_string", hooks::lines_marked('-', diff)},
                                 {"new_string", hooks::lines_marked('+', diff)}});
  }
  return serialize(json::object{{"edits", edits}});
}

ToolResult edit_with(const Errand& errand, const std::vector<FileChange>& changes, const std::string& names) {
  tools::Call edit{.intent = {ToolKind::edit, "Bring back " + summary(names, 120)}, .tool = "edit"};
  for (const FileChange& change : changes)
    edit.intent.paths.push_back(errand.session->workspace().absolute(change.path.native()));
  edit.preview = [&](tools::Context& context) { return diffs_of(rebased(changes, context.workspace)); };
  const auto run = [&](const auto& /*plain_edit*/, tools::Context& context) {
    const std::vector<fs::path> paths(edit.intent.paths.begin(), edit.intent.paths.end());
    const tools::FileLocks locks(paths);
    const std::vector<FileChange> made = rebased(changes, context.workspace);
    tools::commit(made, context.workspace.options().umask, context.workspace.witness);
    tools::buffers().files_changed();
    ToolResult result = ToolResult::ok("Changed in the project: " + names);
    result.diffs = diffs_of(made);
    return result;
  };
  edit.run = agent::Surrounded{run, agent::Arguments::fixed};  // Hooks have had their say on the texts in the worktree.
  const ToolCall call{.name = "edit", .arguments = arguments_of_edit(changes, !errand.config.hooks.empty())};
  return errand.call(*errand.session, call, edit);
}

}  // namespace

Worktree make_worktree(session::Session& session, const Home& home, const config::Config& config,
                       const std::stop_token& stop, const std::string& id) {
  const auto gate = session::on_loop([&] { return agent::Gate(session, home, config, true); });
  const fs::path project = session.workspace().options().root;
  // In other modes the rest of the repository is out of a session's reach, and so is its copy.
  const bool reaches_all = session::on_loop([&] { return session::rights_of(session)["mode"] == "bypass"; });
  const auto may_copy = [&](const fs::path& file) {
    return (!reaches_all && !is_inside(file, project)) || gate.may_read(file);
  };
  return Worktree::make(home, id.empty() ? random_id().substr(0, 8) : id, project, session.runner(), may_copy, stop);
}

BroughtBack bring_back(const Errand& errand, const Worktree& worktree) {
  const Worktree::Changes changes = worktree.changes(errand.session->runner());
  if (changes.empty()) return {"No file was changed.", true};
  std::vector<std::string> names;
  names.reserve(changes.files.size());
  for (const FileChange& change : changes.files) names.push_back(to_utf8(change.path));

  std::string words;
  if (!names.empty()) {
    const ToolResult result = edit_with(errand, changes.files, summary(fmt::to_string(fmt::join(names, ", ")), 2'000));
    words = text_of(result.content) + '\n';
    if (result.status != ToolStatus::completed) {
      return {fmt::format("Nothing was brought back: {}The work is kept in {}. `/worktree merge {}` tries again.",
                          words, to_utf8(worktree.folder()), worktree.id())};
    }
    worktree.settle(changes);
  }
  if (changes.others.empty()) return {std::string(trim(words)), true};
  return {fmt::format("{}Not brought back, as a link, a mode, a huge file or one outside the project: {}. See {}.",
                      words, summary(fmt::to_string(fmt::join(changes.others, ", ")), 1'000),
                      to_utf8(worktree.folder()))};
}

}  // namespace tenon::team
