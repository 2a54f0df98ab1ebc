#include "daemon/undo/telling.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/session/sessions.hpp"
#include "protocol/net/loop.hpp"
#include "protocol/types/extension.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::undo {
namespace {

std::string some_of(std::vector<std::string> items, std::size_t most) {
  const std::size_t count = items.size();
  if (count > most) {
    items.resize(most);
    items.push_back(fmt::format("and {} more", count - most));
  }
  return to_utf8(fmt::to_string(fmt::join(items, ", ")));
}

}  // namespace

Subject subject_of(const session::Session& session) {
  return {session.id(), session.cwd(), session.workspace().options().umask};
}

Tell teller_for(session::Sessions& sessions) {
  return [&sessions](const std::string& id, const std::string& warning) {
    net::post([&sessions, id, warning] {
      const auto found = sessions.live().find(id);
      if (found == sessions.live().end()) return;
      found->second->tell_all(event::extension(method::ChangesUpdated{}));
      if (!warning.empty()) found->second->notify(warning);
    });
  };
}

void tell_of_outside_changes(session::Session& session, const std::set<std::string>& paths) {
  method::FilesChanged changed;
  std::vector<std::string> names;
  for (const std::string& path : paths) {
    if (!session.workspace().seen_fingerprint(path)) continue;  // It was read on another branch.
    changed.paths.push_back(path);
    names.push_back(method::name_in(session.cwd(), path));
  }
  if (names.empty()) return;
  session.inform(Note{"changed", fmt::format("Changed or deleted outside this session since you read them: {}. Read "
                                             "them again before you rely on them, and keep those changes.",
                                             some_of(names, 50))});
  session.audience.tell(event::extension(changed));
  session.notify("Changed outside this session: " + some_of(names, 5));
}

void tell_of_revert(session::Session& session, const std::vector<Outcome>& outcomes, bool redo) {
  session.tell_all(event::extension(method::ChangesUpdated{}));
  if (outcomes.empty()) return;
  std::vector<std::string> items;
  for (const auto& [move, lines] : outcomes) {
    std::string& item = items.emplace_back(method::name_in(session.cwd(), move.path.native()));
    if (!lines.empty()) item += fmt::format(" (only at lines {})", lines);
    if (!move.to.exists()) item += " (now removed)";
    if (!move.from.exists()) item += " (now back)";
  }
  const std::string files = some_of(items, 50);
  session.inform(Note{"undo", redo ? fmt::format("The user brought back your undone changes to: {}.", files)
                                   : fmt::format("The user rejected and undid your changes to: {}. Do not make them "
                                                 "again unless asked. Read these files again before you edit them.",
                                                 files)});
}

}  // namespace tenon::undo
