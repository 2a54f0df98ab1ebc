// Moving about in a session's tree of messages. What throws here has changed nothing.
#pragma once

#include "daemon/session/session.hpp"
#include "protocol/types/session_methods.hpp"

namespace tenon::session {

struct Placed {
  Seq seq = 0;
  Entry entry;
};

// Empty unless it is a message.
std::string_view id_of(const Entry& entry);

// The user's message that this one is, or answers. For an empty id, the last one.
Placed find_prompt(const Session& session, std::string_view id);

// The entry to go on from to be as before this message, and before the notes that came with it.
Seq point_before(const Session& session, Seq message);

// Where a fork ends: before a message of the user's, after the whole turn of a reply, or else after the last whole
// turn.
Seq fork_point(const Session& session, const std::optional<std::string>& message);

// The turns, by their first entries, that a move of the line to `tip` would leave and enter. Oldest first.
struct Move {
  std::vector<Seq> left, entered;
  bool may_differ = false;  // Some of them edited files or ran commands.
};
Move move_to(const Session& session, Seq tip);

std::vector<method::BranchInfo> list_branches(const Session& session);

// By number or name. Throws NotFound.
int find_branch(const Session& session, std::string_view name);

void label_branch(Session& session, int id, const std::optional<std::string>& name, std::optional<bool> deleted);

void omit(Session& session, std::string_view message, bool left_out);

// Copies the line up to `tip` into the empty log of another session, with today's settings.
void copy_line(const Session& session, Seq tip, const std::string& target);

}  // namespace tenon::session
