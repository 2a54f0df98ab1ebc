// What a session tells and asks its clients. protocol/rpc/acp.hpp puts these into each version of ACP.
#pragma once

#include "protocol/types/conversation.hpp"

namespace tenon::event {

// Reasoning and text of one reply share its id.
struct Reply {
  std::string id;
  bool reasoning = false;
  std::string text;
  bool replaces = false;  // Else it is appended.
};

struct CallMade {
  std::string id;
  std::string tool;
  std::string title;
  ToolKind kind = ToolKind::other;
  std::vector<std::string> paths;  // Absolute.
  std::string arguments;           // JSON text.
};

struct CallStarted {
  std::string id;
};

struct CallOutput {
  std::string id;
  std::string added;
  std::string recent;  // The end of all output so far, for clients that can only replace.
};

struct Todos {
  std::vector<Todo> items;
};

struct ContextUse {
  std::int64_t used = 0;  // In tokens.
  std::int64_t size = 0;
  Usage session;  // All of it so far.
};

struct Notice {
  std::string text;
};

struct Title {
  std::string text;
};

struct Option {
  struct Choice {
    std::string value;
    std::string description;
  };
  std::string id;
  std::string name;
  std::string category;  // One of ACP's.
  std::string value;
  std::vector<Choice> choices;
};

struct Options {
  std::vector<Option> all;
};

BOOST_DEFINE_ENUM_CLASS(Activity, idle, running, requires_action)

struct State {
  Activity activity = Activity::idle;
  std::optional<TurnEnd> ended;
};

struct ReplayComplete {};

BOOST_DEFINE_ENUM_CLASS(CompactionStatus, in_progress, completed, failed, cancelled)

struct Compacting {
  std::string id;
  CompactionStatus status = CompactionStatus::in_progress;
  std::string text;  // The summary, or the error.
};

struct Commands {
  struct Command {
    std::string name;
    std::string description;
    std::string hint;  // What may follow its name.
  };
  std::vector<Command> all;
};

// What ACP has no update for. It goes out as a notification of its own: see protocol/types/extension.hpp.
struct Extension {
  std::string_view method;
  std::string params;  // The text of a JSON object.
};

using Event = std::variant<UserMessage, Reply, CallMade, CallStarted, CallOutput, ToolResult, Todos, ContextUse, Notice,
                           Title, Options, State, ReplayComplete, Compacting, Commands, Extension>;

BOOST_DEFINE_ENUM_CLASS(OfferKind, allow_once, allow_always, reject_once, reject_always)

// One way to answer a Permission or a Confirmation.
struct Offer {
  std::string id;
  std::string label;
  OfferKind kind = OfferKind::allow_once;
};

struct Answer {
  static constexpr std::string_view allow = "allow", reject = "reject";  // The ids of the plain yes and no.
  std::string choice;  // An offer's id, or whatever else a client sent.
  std::string text;    // What the user wrote: a reason, a hint, or the answer to an Inquiry.
};

// May this call run?
struct Permission {
  CallMade call;
  std::string details;  // What the title may not show in full: the command, or where a link leads.
  std::vector<FileDiff> diffs;
  std::vector<Offer> offers;
};

// The model's question to the user.
struct Inquiry {
  std::string call;
  std::string text;
  std::vector<std::string> choices;  // Suggestions: any text is an answer.
};

// tenon's own question, such as whether to go on past a limit.
struct Confirmation {
  std::string title;
  std::string details;
  std::string yes;            // What to call that answer. Beside it stands "Stop".
  std::vector<Offer> offers;  // If there are any, in place of those two.
};

using Question = std::variant<Permission, Confirmation, Inquiry>;

}  // namespace tenon::event
