// What tenon adds to ACP for sessions that last: history, the queue, branches and the context. Events come last.
#pragma once

#include "protocol/types/conversation.hpp"
#include "protocol/types/methods.hpp"

namespace tenon::method {

struct HistoryMessage {
  Seq seq = 0;
  std::vector<json::value> updates;  // As in session/update: the message, and the results of its calls.
  std::optional<TurnEnd> ended;      // If its turn ended after it, and not well.
};
BOOST_DESCRIBE_STRUCT(HistoryMessage, (), (seq, updates, ended))

// Gives a page of a session's messages.
struct History {
  static constexpr std::string_view name = "_tenon/history";
  std::string sessionId;
  std::optional<Seq> before;  // From an earlier result.
  int limit = 50;             // At most 1,000.
  bool onlyPrompts = false;   // The user's messages alone.

  struct Result {
    std::vector<HistoryMessage> messages;  // Newest first.
    std::optional<Seq> before;             // For the next page, if there is one.
    Seq last = 0;                          // The log's last entry. Resuming from the next leaves no gap.
  };
};
BOOST_DESCRIBE_STRUCT(History, (), (sessionId, before, limit, onlyPrompts))
BOOST_DESCRIBE_STRUCT(History::Result, (), (messages, before, last))

// From now on this connection gets `_tenon/sessions/*` and `_tenon/changes/updated` of every session.
struct WatchSessions {
  static constexpr std::string_view name = "_tenon/sessions/watch";
};
BOOST_DESCRIBE_STRUCT(WatchSessions, (), ())

// Leaves a session. Unlike `session/close`, it stops nothing.
struct Detach {
  static constexpr std::string_view name = "_tenon/detach";
  std::string sessionId;
};
BOOST_DESCRIBE_STRUCT(Detach, (), (sessionId))

// Interrupts the turn, withdraws the queue and ends the jobs. It is answered when nothing runs.
struct StopSession {
  static constexpr std::string_view name = "_tenon/stop";
  std::string sessionId;

  struct Result {
    bool wasRunning = false;
    std::vector<std::string> withdrawn;  // The text of each message that was waiting.
  };
};
BOOST_DESCRIBE_STRUCT(StopSession, (), (sessionId))
BOOST_DESCRIBE_STRUCT(StopSession::Result, (), (wasRunning, withdrawn))

// Changes or moves a message that waits.
struct EditQueued {
  static constexpr std::string_view name = "_tenon/queue/edit";
  std::string sessionId;
  std::string messageId;
  std::optional<std::string> text;
  std::optional<bool> steer;
  std::optional<int> position;  // From 0.
};
BOOST_DESCRIBE_STRUCT(EditQueued, (), (sessionId, messageId, text, steer, position))

// Withdraws a message that waits.
struct RemoveQueued {
  static constexpr std::string_view name = "_tenon/queue/remove";
  std::string sessionId;
  std::string messageId;
};
BOOST_DESCRIBE_STRUCT(RemoveQueued, (), (sessionId, messageId))

// Lets the held messages go, with this connection's environment.
struct SendQueued {
  static constexpr std::string_view name = "_tenon/queue/send";
  std::string sessionId;
};
BOOST_DESCRIBE_STRUCT(SendQueued, (), (sessionId))

// Replaces the to-do list, and tells the model.
struct SetTodos {
  static constexpr std::string_view name = "_tenon/todos/set";
  std::string sessionId;
  std::vector<Todo> todos;
};
BOOST_DESCRIBE_STRUCT(SetTodos, (), (sessionId, todos))

// Says what the session is for.
struct SetGoal {
  static constexpr std::string_view name = "_tenon/goal/set";
  std::string sessionId;
  std::string text;  // Empty for the first message again.
};
BOOST_DESCRIBE_STRUCT(SetGoal, (), (sessionId, text))

struct BranchInfo {
  int id = 0;
  std::string name;
  std::string firstLine;  // Of the first message that is its own.
  int parent = 0;         // The branch that it left, or 0.
  Seq from = 0;           // The last entry that it shares with that one.
  int messages = 0;       // Its own.
  bool current = false;
  bool deleted = false;
};
BOOST_DESCRIBE_STRUCT(BranchInfo, (), (id, name, firstLine, parent, from, messages, current, deleted))

// Lists a session's branches, deleted ones too.
struct ListBranches {
  static constexpr std::string_view name = "_tenon/branches/list";
  std::string sessionId;

  struct Result {
    std::vector<BranchInfo> branches;
  };
};
BOOST_DESCRIBE_STRUCT(ListBranches, (), (sessionId))
BOOST_DESCRIBE_STRUCT(ListBranches::Result, (), (branches))

// Makes another branch the current one. With `restoreFiles`, the files follow.
struct SwitchBranch {
  static constexpr std::string_view name = "_tenon/branches/switch";
  std::string sessionId;
  int id = 0;
  bool restoreFiles = false;
};
BOOST_DESCRIBE_STRUCT(SwitchBranch, (), (sessionId, id, restoreFiles))

// Names, hides or restores a branch.
struct EditBranch {
  static constexpr std::string_view name = "_tenon/branches/edit";
  std::string sessionId;
  int id = 0;
  std::optional<std::string> label;  // Its new name.
  std::optional<bool> deleted;
};
BOOST_DESCRIBE_STRUCT(EditBranch, (), (sessionId, id, label, deleted))

struct ForkOptions {
  // The copy ends before this message of the user's, or with this reply's turn. By default, with the last whole turn.
  std::optional<std::string> at;
};
BOOST_DESCRIBE_STRUCT(ForkOptions, (), (at))

struct ForkSession {
  static constexpr std::string_view name = "session/fork";
  std::string sessionId;
  std::optional<Meta<ForkOptions>> _meta;
};
BOOST_DESCRIBE_STRUCT(ForkSession, (), (sessionId, _meta))

// Leaves a message out of what the model is sent, or takes it back in. Clients are told by an event of the same name.
struct Omit {
  static constexpr std::string_view name = "_tenon/omit";
  std::string sessionId;
  std::string messageId;
  bool leftOut = true;
};
BOOST_DESCRIBE_STRUCT(Omit, (), (sessionId, messageId, leftOut))

struct ContextPart {
  std::string name;
  std::int64_t tokens = 0;  // An estimate.
};
BOOST_DESCRIBE_STRUCT(ContextPart, (), (name, tokens))

// Says what fills the model's window, in tokens.
struct ShowContext {
  static constexpr std::string_view name = "_tenon/window";
  std::string sessionId;

  struct Result {
    std::int64_t used = 0;
    std::int64_t size = 0;  // 0 before the first turn.
    std::vector<ContextPart> parts;
    std::optional<std::string> summary;  // Of the last compaction.
  };
};
BOOST_DESCRIBE_STRUCT(ShowContext, (), (sessionId))
BOOST_DESCRIBE_STRUCT(ShowContext::Result, (), (used, size, parts, summary))

// A session is new or has changed. It is as `session/list` has it.
struct SessionChanged : SessionInfo {
  static constexpr std::string_view name = "_tenon/sessions/changed";
};
BOOST_DESCRIBE_STRUCT(SessionChanged, (SessionInfo), ())

// A session was deleted.
struct SessionDeleted {
  static constexpr std::string_view name = "_tenon/sessions/deleted";
};
BOOST_DESCRIBE_STRUCT(SessionDeleted, (), ())

struct QueuedMessage {
  std::string messageId;
  std::string text;
  bool steer = false;
  std::optional<std::string> held;  // Why it is not sent by itself.
};
BOOST_DESCRIBE_STRUCT(QueuedMessage, (), (messageId, text, steer, held))

// All the messages that wait: on attaching, and at each change.
struct QueueChanged {
  static constexpr std::string_view name = "_tenon/queue";
  std::vector<QueuedMessage> messages;
};
BOOST_DESCRIBE_STRUCT(QueueChanged, (), (messages))

// The goal: on attaching, and at each change.
struct GoalChanged {
  static constexpr std::string_view name = "_tenon/goal";
  std::string text;
};
BOOST_DESCRIBE_STRUCT(GoalChanged, (), (text))

// The session is on another branch, so drop what is shown. With `replays` the new line follows; else load it.
struct LineChanged {
  static constexpr std::string_view name = "_tenon/line";
  int branch = 0;
  bool replays = false;
};
BOOST_DESCRIBE_STRUCT(LineChanged, (), (branch, replays))

// The user has asked, by a slash command in this client, to see another session.
struct OpenSession {
  static constexpr std::string_view name = "_tenon/open";
  std::string target;
  std::string cwd;
  std::string title;
};
BOOST_DESCRIBE_STRUCT(OpenSession, (), (target, cwd, title))

// The connection and its sessions go on with a newer daemon. What an editor has reported must be sent again.
struct DaemonUpgraded {
  static constexpr std::string_view name = "_tenon/daemon/upgraded";
  std::string version;
};
BOOST_DESCRIBE_STRUCT(DaemonUpgraded, (), (version))

}  // namespace tenon::method
