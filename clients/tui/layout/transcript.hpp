// Turns a session's updates into lines: finished ones, which are given once, and the live ones after them.
// It keeps only what is under way.
#pragma once

#include "clients/tui/layout/cards.hpp"
#include "clients/tui/layout/markdown.hpp"

namespace tenon::tui {

class Transcript {
 public:
  explicit Transcript(Detail detail = Detail::folded) : detail_(detail) {}

  int columns = 80;

  void update(Peek update);

  // A block from elsewhere. It waits for the end of a reply that is streaming.
  void note(Lines lines);
  void note(std::string_view text, Ink ink) { note(lines_of(text, {ink})); }

  // Finishes whatever is under way.
  void close();

  Lines take_finished();
  Lines live(std::string_view spinner, bool with_calls = true);

  const std::string& last_reply() const { return reply_.text; }
  const Call* running_command() const;
  std::string_view doing() const;

 private:
  struct Message {
    std::string id;
    std::string text;
    bool open = false;
  };

  void add_block(Lines lines, bool is_short_card = false);
  void extend(Message& message, std::string_view id, std::string_view text);
  void replace(Message& message, std::string_view id, std::string_view text);
  void add_reply_lines(Lines lines);
  void close_messages();
  void update_call(Peek update);
  void update_compaction(Peek update);

  Detail detail_;
  Lines finished_;
  std::vector<Lines> notes_;
  Message thought_, reply_;
  MarkdownStream stream_;
  std::vector<Call> calls_;
  bool reply_begun_ = false;  // Some of its lines are finished.
  bool after_short_card_ = false;
  bool compacting_ = false;
};

}  // namespace tenon::tui
