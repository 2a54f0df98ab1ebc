#include "clients/tui/layout/transcript.hpp"

#include <algorithm>

#include "protocol/types/text.hpp"

namespace tenon::tui {

void Transcript::update(Peek update) {
  const std::string_view kind = update["sessionUpdate"].text(), id = update["messageId"].text();
  if (kind == "agent_message_chunk" || kind == "agent_thought_chunk") {
    extend(kind == "agent_message_chunk" ? reply_ : thought_, id, update["content"]["text"].text());
  } else if (kind == "agent_message" || kind == "agent_thought") {
    replace(kind == "agent_message" ? reply_ : thought_, id, text_in(update["content"]));
  } else if (kind == "user_message") {
    close_messages();
    add_block(prompt_card(text_in(update["content"]), detail_));
  } else if (kind == "tool_call_update" || kind == "tool_call_content_chunk") {
    update_call(update);
  } else if (kind == "compaction_update") {
    update_compaction(update);
  } else if (kind == "notice") {
    note(update["title"].text(), Ink::warning);
  }
}

void Transcript::add_block(Lines lines, bool is_short_card) {
  if (lines.empty()) return;
  if (!std::exchange(after_short_card_, is_short_card) || !is_short_card) finished_.emplace_back();
  append(finished_, std::move(lines));
}

void Transcript::note(Lines lines) {
  if (reply_.open && reply_begun_) return notes_.push_back(std::move(lines));
  add_block(std::move(lines));
}

void Transcript::extend(Message& message, std::string_view id, std::string_view text) {
  if (text.empty()) return;
  if (!message.open || message.id != id) close_messages();
  if (message.id != id) message = {std::string(id)};
  message.open = true;
  message.text += text;
  if (&message == &reply_) stream_.add(text);
}

// After a reconnection it is the same text again, or more of it. After a failed try it is less.
void Transcript::replace(Message& message, std::string_view id, std::string_view text) {
  if (message.id != id) return extend(message, id, text);
  if (text.starts_with(message.text)) return extend(message, id, text.substr(message.text.size()));
  const bool is_printed = &message == &reply_ && (reply_begun_ || !reply_.open);
  if (&message == &reply_) stream_ = {};
  message.text.clear();
  close_messages();
  if (is_printed) add_block({Line("The reply above was taken back.", {Ink::warning})});
  extend(message, id, text);
}

void Transcript::add_reply_lines(Lines lines) {
  if (lines.empty()) return;
  std::exchange(reply_begun_, true) ? append(finished_, std::move(lines)) : add_block(std::move(lines));
}

void Transcript::close_messages() {
  if (std::exchange(thought_.open, false) && !trim(thought_.text).empty())
    add_block(thought_card(thought_.text, detail_), detail_ == Detail::folded);
  if (std::exchange(reply_.open, false)) add_reply_lines(stream_.rest(columns));
  stream_ = {};
  reply_begun_ = false;
  for (Lines& lines : std::exchange(notes_, {})) add_block(std::move(lines));
}

void Transcript::update_call(Peek update) {
  auto call = std::ranges::find(calls_, update["toolCallId"].text(), &Call::id);
  if (call == calls_.end()) {
    if (!update["title"]) return;
    close_messages();
    call = calls_.emplace(calls_.end());
  }
  if (update["sessionUpdate"].text() != "tool_call_update")
    return call->add_output(update["content"]["content"]["text"].text());
  call->update(update);
  if (!call->is_over()) return;
  Lines card = call_card(*call, detail_);
  const bool is_short = card.size() == 1;
  add_block(std::move(card), is_short);
  calls_.erase(call);
}

void Transcript::update_compaction(Peek update) {
  const std::string_view status = update["status"].text();
  close_messages();
  compacting_ = status == "in_progress";
  if (status == "failed") note(update["error"].text(), Ink::warning);
  if (status != "completed") return;
  note("Compacted. /summary shows what the model keeps.", Ink::dim);
  if (detail_ == Detail::whole) note(markdown(text_in(update["summary"]), columns));
}

void Transcript::close() {
  close_messages();
  for (const Call& call : std::exchange(calls_, {})) add_block(running_card(call, "○"));
  compacting_ = false;
}

Lines Transcript::take_finished() {
  add_reply_lines(stream_.take_settled(columns));
  return std::exchange(finished_, {});
}

Lines Transcript::live(std::string_view spinner, bool with_calls) {
  Lines lines;
  if (thought_.open) {
    lines = wrap(thought_card(tail(thought_.text, 1'000), Detail::whole), columns);
    keep_last(lines, 3);
  }
  if (reply_.open) lines = stream_.rest(columns);
  for (std::size_t n = 0; with_calls && n < calls_.size(); ++n) append(lines, running_card(calls_[n], spinner));
  if (!lines.empty() && !reply_begun_) lines.emplace(lines.begin());
  for (const Lines& note : notes_) {
    lines.emplace_back();
    append(lines, note);
  }
  return lines;
}

const Call* Transcript::running_command() const {
  const auto found = std::ranges::find_if(calls_, [](const Call& call) {
    return call.kind == "execute" && (call.status == "in_progress" || !call.output.empty());
  });
  return found == calls_.end() ? nullptr : &*found;
}

std::string_view Transcript::doing() const {
  if (compacting_) return "Compacting";
  if (thought_.open) return "Thinking";
  return reply_.open ? "Writing" : "Working";
}

}  // namespace tenon::tui
