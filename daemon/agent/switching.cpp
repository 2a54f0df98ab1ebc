#include "daemon/agent/switching.hpp"

#include "daemon/session/branches.hpp"
#include "daemon/session/steering.hpp"
#include "daemon/undo/checkpoints.hpp"

namespace tenon::agent {

net::Task<> take_branch(session::Session& session, Branch branch, bool restore_files, undo::Checkpoints& checkpoints) {
  const session::Move move = session::move_to(session, branch.from);
  if (restore_files) co_await net::offload([&] { checkpoints.restore(session.id(), move.left, move.entered); });
  // What the user has just made of the to-do list is meant for the new try too.
  const bool keeps_todos = !session.state().branches.contains(branch.id) && session.state().own_todos_seq > branch.from;
  const std::vector<Todo> todos = session.state().todos;
  session.append(branch);
  if (keeps_todos) session::set_todos(session, todos);
  if (move.may_differ && !restore_files) {
    session.inform(Note{"branch",
                        "The user has moved to another branch of this conversation. Files may hold changes that were "
                        "made on the other one."});
  }
}

}  // namespace tenon::agent
