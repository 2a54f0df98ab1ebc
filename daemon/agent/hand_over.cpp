#include "daemon/agent/hand_over.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/library/digest.hpp"
#include "daemon/session/steering.hpp"
#include "daemon/session/window.hpp"
#include "protocol/types/codec.hpp"
#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"
#include "tools/shell/runner.hpp"

namespace tenon::agent {
namespace {

using session::bytes_of, session::Placed;

constexpr std::int64_t bytes_a_token = 3;  // On the safe side.
constexpr std::int64_t media_size = 5'000;
constexpr int most_messages = 12;

std::int64_t count_media(const std::vector<Content>& content) {
  return std::ranges::count_if(content, [](const Content& part) { return std::holds_alternative<Media>(part); });
}

std::int64_t size_in_tail(const Placed& placed, Seq last_reply) {
  const std::int64_t bytes = bytes_of(placed.entry);
  if (const auto* message = std::get_if<UserMessage>(&placed.entry))
    return bytes + media_size * count_media(message->content);
  const auto* result = std::get_if<ToolResult>(&placed.entry);
  if (result == nullptr) return bytes;
  if (placed.seq < last_reply) return std::min<std::int64_t>(bytes, session::pruned_result_size);
  return bytes + media_size * count_media(result->content);
}

void add_section(std::string& text, std::string_view title, std::string_view body) {
  if (!trim(body).empty()) text += fmt::format("\n\n# {}\n{}", title, trim(body));
}

}  // namespace

HandOver::HandOver(const session::Session& session, std::int64_t window)
    : session_(session),
      share_(std::clamp<std::int64_t>((window * bytes_a_token - bytes_of(session.state().prefix)) / 6, 1'000, 50'000)),
      keep_from_(session.state().last + 1) {
  session::read_window(session.store(), session.id(), session.state(), [&](Seq seq, const Entry& entry) {
    if (seq > 0) entries_.push_back({seq, entry});
  });
  choose_tail();
}

// The latest entries stay as they are, but never more than half, and never a result without its call.
// A message that has had no reply yet always does.
void HandOver::choose_tail() {
  const session::State& state = session_.state();
  std::int64_t total = 0;
  for (const Placed& placed : entries_) total += bytes_of(placed.entry);
  std::int64_t room = std::min<std::int64_t>(static_cast<std::int64_t>(share_), total / 2);
  for (auto placed = entries_.rbegin(); placed != entries_.rend(); ++placed) {
    room -= size_in_tail(*placed, state.last_reply.seq);
    const bool is_unanswered = state.in_turn && std::holds_alternative<UserMessage>(placed->entry) &&
                               placed->seq >= std::max(state.turn_seq, state.last_reply.seq);
    const bool fits = room >= 0 && std::next(placed) != entries_.rend();
    if (is_unanswered || (fits && !std::holds_alternative<ToolResult>(placed->entry))) keep_from_ = placed->seq;
  }
}

bool HandOver::can_help(std::int64_t window) const {
  const session::State& state = session_.state();
  const Seq turn = state.in_turn ? state.turn_seq : state.last + 1;
  bool any_can_go = state.in_turn && state.compaction && state.compaction_seq < turn;
  std::int64_t staying = bytes_of(state.prefix);
  for (const auto& [seq, entry] : entries_) {
    const bool is_message = std::holds_alternative<UserMessage>(entry);
    if (is_message && seq >= turn) staying += bytes_of(entry);
    any_can_go = any_can_go || std::holds_alternative<AssistantMessage>(entry) || (is_message && seq < turn);
  }
  return any_can_go && staying / 4 < window;
}

std::string HandOver::transcript() const {
  constexpr std::size_t brief = session::pruned_result_size;
  std::string text;
  for (const auto& [seq, entry] : entries_) {
    if (const auto* message = std::get_if<UserMessage>(&entry)) {
      text += fmt::format("[user] {}\n", shortened(text_of(message->content), share_));
    } else if (const auto* note = std::get_if<Note>(&entry)) {
      text += fmt::format("[tenon] {}\n", shortened(note->text, brief));
    } else if (const auto* result = std::get_if<ToolResult>(&entry)) {
      text += fmt::format("[result, {}] {}\n", name_of(result->status), shortened(text_of(result->content), brief));
    } else if (const auto* reply = std::get_if<AssistantMessage>(&entry)) {
      if (!reply->text.empty()) text += fmt::format("[agent] {}\n", shortened(reply->text, share_));
      for (const ToolCall& call : reply->calls)
        text += fmt::format("[call] {} {}\n", call.name, shortened(call.arguments, brief));
    }
  }
  return text;
}

// Those of a turn under way are whole, whatever their size.
std::string HandOver::latest_messages() const {
  const session::State& state = session_.state();
  std::string all;
  int count = 0;
  session_.store().read_line_backwards(session_.id(), keep_from_, [&](Seq seq, const Entry& entry) {
    const auto* message = std::get_if<UserMessage>(&entry);
    if (message == nullptr || state.omitted.contains(message->id)) return true;
    std::string text = text_of(message->content);
    if (!state.in_turn || seq < state.turn_seq) {
      if (count > 0 && (count >= most_messages || all.size() + text.size() > share_)) return false;
      text = shortened(text, share_);
    }
    const std::string_view lost = count_media(message->content) > 0 ? "\n[Its attachments are gone.]" : "";
    all = fmt::format("<message>\n{}{}\n</message>\n{}", text, lost, all);
    ++count;
    return true;
  });
  return all;
}

std::string HandOver::text(std::string_view summary, std::string_view pinned) const {
  const session::State& state = session_.state();
  std::string jobs, rules;
  for (const tools::Job& job : session_.runner().jobs())
    jobs += fmt::format("- Job {}: {}\n", job.id, tenon::summary(job.command, 200));
  for (const auto& [topic, note] : state.notes) {
    if (session::is_lasting(topic)) rules += note + '\n';
  }

  std::string text =
      "Earlier messages were compacted to make room. Go on from this, and read files again where you need them.";
  add_section(text, "The session's goal",
              state.setting("goal").empty() ? shortened(state.goal(), share_ / 2) : state.goal());
  add_section(text, "Your summary", shortened(summary, share_));
  add_section(text, "Memory", library::memory_digest(session_.store(), session_.cwd(), share_ / 2));
  add_section(text, "Rules that still hold", rules);
  add_section(text, "Pinned files", shortened(pinned, share_));
  add_section(text, "To-do list", session::todo_lines(state.todos));
  add_section(text, "Jobs that still run", jobs);
  add_section(text, "The user's messages before this point, word for word; the latest is last", latest_messages());
  return text;
}

}  // namespace tenon::agent
