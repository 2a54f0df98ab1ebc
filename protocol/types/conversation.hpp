// The entries of a session's log. What clients show and what the model is sent are both derived from these.
// They are stored as described here, so a name once released never changes. All their text is valid UTF-8.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <boost/describe.hpp>

namespace tenon {

// An entry's place in its session's log, from 1.
using Seq = std::int64_t;

struct Text {
  static constexpr std::string_view type = "text";
  std::string text;
};
BOOST_DESCRIBE_STRUCT(Text, (), (text))

// An image or a PDF.
struct Media {
  static constexpr std::string_view type = "media";
  std::string mime;
  std::string data;  // Base64.
};
BOOST_DESCRIBE_STRUCT(Media, (), (mime, data))

using Content = std::variant<Text, Media>;

// The text parts, a line apart.
std::string text_of(const std::vector<Content>& content);

struct Usage {
  std::int64_t input = 0;        // The whole prompt, with what was read from the cache or written to it.
  std::int64_t cached = 0;       // Read from the cache.
  std::int64_t cache_write = 0;  // Written to the cache.
  std::int64_t output = 0;       // Reasoning included.
  double cost = 0;               // In US dollars, of the replies whose price is known.
  std::int64_t unpriced = 0;     // The number of the others.

  Usage& operator+=(const Usage& other);
};
BOOST_DESCRIBE_STRUCT(Usage, (), (input, cached, cache_write, output, cost, unpriced))

// Why a reply or a turn ended.
BOOST_DEFINE_ENUM_CLASS(Stop, end, tool_calls, length, refusal, limit, cancelled, error)

struct ToolSpec {
  std::string name;
  std::string description;
  std::string schema;  // JSON text, so that its bytes never change.
};
BOOST_DESCRIBE_STRUCT(ToolSpec, (), (name, description, schema))

// What every request starts with. A later prefix replaces it, and voids the provider's own form of earlier replies.
struct Prefix {
  static constexpr std::string_view type = "prefix";
  std::string model;    // As "provider/id".
  std::string account;  // Changes with the address or key, to which signed reasoning is tied.
  std::string system;
  std::vector<ToolSpec> tools;
  Seq media_from = 0;  // Images and PDFs before this entry are left out, because the provider refused one.
};
BOOST_DESCRIBE_STRUCT(Prefix, (), (model, account, system, tools, media_from))

struct UserMessage {
  static constexpr std::string_view type = "user";
  std::string id;
  std::vector<Content> content;
  std::optional<std::string> idempotency_key;
  bool steers = false;  // It entered a turn that was under way, and starts none.
};
BOOST_DESCRIBE_STRUCT(UserMessage, (), (id, content, idempotency_key, steers))

// What tenon tells the model in the user's turn, such as the date. Clients do not show it.
struct Note {
  static constexpr std::string_view type = "note";
  std::string topic;  // A note replaces the last one on its topic.
  std::string text;
};
BOOST_DESCRIBE_STRUCT(Note, (), (topic, text))

struct ToolCall {
  std::string id;  // Unique in the session, once logged.
  std::string name;
  std::string arguments;               // The text of a JSON object: "{}" where the model's was unusable.
  std::optional<std::string> problem;  // Why it must not run, in words for the model.
};
BOOST_DESCRIBE_STRUCT(ToolCall, (), (id, name, arguments, problem))

struct AssistantMessage {
  static constexpr std::string_view type = "assistant";
  std::string id;
  std::string model;     // As the provider named it.
  std::string asked_of;  // As "provider/id".
  std::string reasoning;
  std::string text;
  std::vector<ToolCall> calls;
  std::string native;  // The provider's own blocks as JSON text, or empty where the fields above say it all.
  Usage usage;
  Stop stop = Stop::end;
  std::int64_t time = 0;  // When it ended, in microseconds since 1970.
};
BOOST_DESCRIBE_STRUCT(AssistantMessage, (), (id, model, asked_of, reasoning, text, calls, native, usage, stop, time))

struct FileDiff {
  std::string path;                     // Absolute.
  std::optional<std::string> old_text;  // Absent for a new file. Of a large file, only the part that changed.
  std::string new_text;
  std::string hunks;  // In the unified format, from the first "@@".
};
BOOST_DESCRIBE_STRUCT(FileDiff, (), (path, old_text, new_text, hunks))

// The model knows this file as it was with these bytes.
struct SeenFile {
  std::string path;  // Absolute, with links resolved.
  std::string fingerprint;
};
BOOST_DESCRIBE_STRUCT(SeenFile, (), (path, fingerprint))

BOOST_DEFINE_ENUM_CLASS(TodoStatus, pending, in_progress, completed)

struct Todo {
  std::string content;
  TodoStatus status = TodoStatus::pending;
};
BOOST_DESCRIBE_STRUCT(Todo, (), (content, status))

BOOST_DEFINE_ENUM_CLASS(ToolKind, read, search, edit, execute, think, fetch, switch_mode, other)
BOOST_DEFINE_ENUM_CLASS(ToolStatus, pending, in_progress, completed, failed, cancelled)

struct ToolResult {
  static constexpr std::string_view type = "result";
  std::string call;  // The id of the call that it answers.
  ToolStatus status = ToolStatus::completed;
  std::vector<Content> content;  // For the model.
  std::vector<FileDiff> diffs;
  std::vector<SeenFile> seen;
  std::optional<std::vector<Todo>> todos;  // The new to-do list.

  // These make `text` valid UTF-8.
  static ToolResult ok(std::string text);
  static ToolResult failure(std::string text);
  static ToolResult interrupted(std::string text);
};
BOOST_DESCRIBE_STRUCT(ToolResult, (), (call, status, content, diffs, seen, todos))

// The user's answer to a request for permission.
struct Approval {
  static constexpr std::string_view type = "approval";
  std::string call;
  bool allowed = false;
};
BOOST_DESCRIBE_STRUCT(Approval, (), (call, allowed))

struct Setting {
  static constexpr std::string_view type = "setting";
  std::string name;
  std::string value;
};
BOOST_DESCRIBE_STRUCT(Setting, (), (name, value))

struct TurnEnd {
  static constexpr std::string_view type = "turn_end";
  Stop stop = Stop::end;
  std::optional<std::string> error;
  Usage usage;                        // Summed over the turn.
  std::optional<std::string> output;  // JSON text that fits the prompt's schema, if it had one.
};
BOOST_DESCRIBE_STRUCT(TurnEnd, (), (stop, error, usage, output))

// The to-do list as the user has edited it.
struct TodoList {
  static constexpr std::string_view type = "todos";
  std::vector<Todo> items;
};
BOOST_DESCRIBE_STRUCT(TodoList, (), (items))

// From here on the model is sent `hand_over`, then the line from `keep_from`. Clients still show all of it.
struct Compaction {
  static constexpr std::string_view type = "compaction";
  std::string summary;    // As the model wrote it.
  std::string hand_over;  // The summary, with what must survive whatever that says.
  Seq keep_from = 0;
};
BOOST_DESCRIBE_STRUCT(Compaction, (), (summary, hand_over, keep_from))

// The one entry whose parent is not the entry before it. The session's line is the chain of its last entry's parents.
struct Branch {
  static constexpr std::string_view type = "branch";
  int id = 0;    // A session starts on branch 1.
  Seq from = 0;  // Its parent.
};
BOOST_DESCRIBE_STRUCT(Branch, (), (id, from))

struct BranchLabel {
  static constexpr std::string_view type = "branch_label";
  int id = 0;
  std::string name;
  bool deleted = false;
};
BOOST_DESCRIBE_STRUCT(BranchLabel, (), (id, name, deleted))

// Leaves a message out of what the model is sent, or takes it back in.
struct Omission {
  static constexpr std::string_view type = "omission";
  std::string message;
  bool left_out = true;
};
BOOST_DESCRIBE_STRUCT(Omission, (), (message, left_out))

using Entry = std::variant<Prefix, UserMessage, Note, AssistantMessage, ToolResult, Approval, Setting, TurnEnd,
                           TodoList, Compaction, Branch, BranchLabel, Omission>;

}  // namespace tenon
