#pragma once

#include <map>
#include <set>

#include "protocol/types/session_methods.hpp"

namespace tenon::cli {

enum class Output { text, json, stream_json };

// Shows a turn: the reply on standard output, progress on standard error.
// A terminal gets text as it streams. A pipe gets only the last reply, once it is certain to be the last.
class TurnView {
 public:
  // With a schema, standard output gets nothing but JSON that fits it.
  TurnView(Output output, bool has_schema);
  // Shows every message, the user's too, wherever standard output leads.
  static TurnView of_everything();

  // The params of a session/update.
  void show(Peek params);
  void show_update(Peek update);
  void show_queue(const method::QueueChanged& queue);
  void show_answer(std::string_view text);  // Of a slash command.
  bool has_answer() const { return has_answer_; }
  void finish(const std::string& session, const TurnEnd& end);

  // Ends the line that streamed text has left open.
  void end_line();

 private:
  struct Call {
    std::string title;
    bool is_command = false;
    bool named = false;
  };

  void show_text(Peek update, bool replaces);
  void show_totals(const Usage& usage);
  void show_call(Peek update);
  void stream(int fd, std::string_view text);
  void progress(const std::string& line);

  Output output_;
  bool has_schema_;
  bool live_reply_;
  bool live_progress_;
  bool shows_prompts_ = false;
  bool has_answer_ = false;
  std::set<std::string> queued_;  // Those that have been shown.
  std::optional<int> open_line_;  // The descriptor that has one.
  std::string message_id_;
  std::string text_;
  bool text_shown_ = false;
  std::map<std::string, Call> calls_;  // Those without a result.
};

}  // namespace tenon::cli
