#pragma once

#include <map>

#include "protocol/types/conversation.hpp"
#include "protocol/types/json.hpp"

namespace tenon::cli {

enum class Output { text, json, stream_json };

// Shows a turn: the reply on standard output, progress on standard error.
// A terminal gets text as it streams. A pipe gets only the last reply, once it is certain to be the last.
class TurnView {
 public:
  // With a schema, standard output gets nothing but JSON that fits it.
  TurnView(Output output, bool has_schema);

  // The params of a session/update.
  void show(Peek params);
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
  std::optional<int> open_line_;  // The descriptor that has one.
  std::string message_id_;
  std::string text_;
  bool text_shown_ = false;
  std::map<std::string, Call> calls_;  // Those without a result.
};

}  // namespace tenon::cli
