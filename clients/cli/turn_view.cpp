#include "clients/cli/turn_view.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "clients/cli/console.hpp"
#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"

namespace tenon::cli {
namespace {

// Of a failed call: a command's last line has its status, and the other tools name the cause first.
std::string_view cause_of(std::string_view text, bool is_command) {
  text = trim(text);
  return is_command ? text.substr(text.rfind('\n') + 1) : text;
}

}  // namespace

TurnView::TurnView(Output output, bool has_schema)
    : output_(output),
      has_schema_(has_schema),
      live_reply_(output == Output::text && !has_schema && ::isatty(STDOUT_FILENO) != 0),
      live_progress_(::isatty(STDERR_FILENO) != 0) {}

TurnView TurnView::of_everything() {
  TurnView view(Output::text, false);
  view.live_reply_ = view.shows_prompts_ = true;
  return view;
}

void TurnView::show_queue(const method::QueueChanged& queue) {
  for (const auto& [id, text, steer, held] : queue.messages) {
    if (!queued_.insert(id + held.value_or("")).second) continue;
    const std::string why = held ? fmt::format(" (held: {}; `/queue send` sends it)", summary(*held, 200)) : "";
    progress(
        styled(Style::dim, fmt::format("{}: {}{}", steer ? "After this step" : "Queued", summary(text, 200), why)));
  }
}

void TurnView::show_answer(std::string_view text) {
  text_ = text;
  text_shown_ = false;
  has_answer_ = true;
}

void TurnView::show(Peek params) {
  if (output_ == Output::stream_json) print(serialize(params.value()) + '\n');
  show_update(params["update"]);
}

void TurnView::show_update(Peek update) {
  const std::string_view kind = update["sessionUpdate"].text();
  if (kind == "agent_message_chunk" || kind == "agent_message") {
    show_text(update, kind == "agent_message");
  } else if (kind == "tool_call_update") {
    show_call(update);
  } else if (kind == "tool_call_content_chunk" && live_progress_) {
    stream(STDERR_FILENO, update["content"]["content"]["text"].text());
  } else if (kind == "user_message" && shows_prompts_) {
    end_line();
    for (const json::value& block : update["content"].items()) {
      const Peek text = Peek(block)["text"];
      print(fmt::format("> {}\n", text ? printable(trim(text.text())) : "(attachment)"));
    }
  } else if (kind == "compaction_update" && update["status"].text() == "in_progress") {
    progress(styled(Style::dim, "Compacting the conversation..."));
  } else if (kind == "compaction_update" && update["status"].text() == "completed") {
    progress(styled(Style::dim, "Compacted. `/summary` shows what was handed over."));
  } else if (kind == "notice") {
    progress(styled(Style::yellow, update["title"].text()));
  } else if (kind == "plan_update") {
    for (const json::value& entry : update["plan"]["entries"].items()) {
      const std::string_view status = Peek(entry)["status"].text();
      const char mark = status == "completed" ? 'x' : (status == "pending" ? ' ' : '>');
      progress(styled(Style::dim, fmt::format("  [{}] {}", mark, summary(Peek(entry)["content"].text(), 200))));
    }
  }
}

void TurnView::show_text(Peek update, bool replaces) {
  if (replaces || update["messageId"].text() != message_id_) {
    end_line();
    message_id_ = update["messageId"].text();
    text_.clear();
    text_shown_ = live_reply_;
  }
  const std::string_view text = (replaces ? update["content"][0] : update["content"])["text"].text();
  text_ += text;
  if (live_reply_) stream(STDOUT_FILENO, text);
}

void TurnView::show_call(Peek update) {
  const std::string id(update["toolCallId"].text());
  const std::string_view status = update["status"].text();
  if (update["title"]) {
    if (!std::exchange(text_shown_, true) && !trim(text_).empty()) progress(printable(trim(text_)));
    calls_[id] = {std::string(update["title"].text()), update["kind"].text() == "execute"};
    if (calls_.size() > 1) return;  // It is named when its time comes.
  }
  const auto found = calls_.find(id);
  if (found == calls_.end()) return;
  Call& call = found->second;
  if (!std::exchange(call.named, true)) progress(styled(Style::green, "•") + " " + printable(call.title));
  if (status == "pending" || status == "in_progress") return;
  if (status != "completed") {
    const std::string_view text = update["content"][0]["content"]["text"].text();
    progress(styled(Style::red, "  " + summary(cause_of(text, call.is_command), 300)));
  }
  calls_.erase(found);
}

void TurnView::finish(const std::string& session, const TurnEnd& end) {
  end_line();
  if (end.output) text_ = *end.output;
  if (output_ == Output::text) {
    const bool due = has_schema_ ? end.output.has_value() : !text_shown_ && !text_.empty();
    if (due) print(printable(text_) + (text_.ends_with('\n') ? "" : "\n"));
    return show_totals(end.usage);
  }
  const Usage& usage = end.usage;
  json::object result{{"session_id", session.empty() ? json::value() : json::value(session)},
                      {"text", text_},
                      {"stop", name_of(end.stop)},
                      {"usage",
                       {{"input", usage.input},
                        {"cached", usage.cached},
                        {"cache_write", usage.cache_write},
                        {"output", usage.output}}}};
  if (usage.unpriced == 0) result["cost"] = usage.cost;
  if (end.output) result["output"] = parse_json(*end.output);
  if (end.error) result["error"] = to_utf8(*end.error);
  print(serialize(result) + '\n');
}

void TurnView::show_totals(const Usage& usage) {
  if (!live_progress_ || usage.input == 0) return;
  progress(styled(Style::dim, fmt::format("{} tokens in ({}% cached), {} out, {}", usage.input,
                                          100 * usage.cached / usage.input, usage.output,
                                          usage.unpriced == 0 ? fmt::format("${:.4f}", usage.cost)
                                                              : "price unknown (try `tenon models refresh`)")));
}

void TurnView::stream(int fd, std::string_view text) {
  if (text.empty()) return;
  fd == STDOUT_FILENO ? print(printable(text)) : print_error(styled(Style::dim, text));
  open_line_ = text.ends_with('\n') ? std::nullopt : std::optional(fd);
}

void TurnView::end_line() {
  if (open_line_) std::exchange(open_line_, std::nullopt) == STDOUT_FILENO ? print("\n") : print_error("\n");
}

void TurnView::progress(const std::string& line) {
  end_line();
  print_error(line + '\n');
}

}  // namespace tenon::cli
