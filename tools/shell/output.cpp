#include "tools/shell/output.hpp"

#include <algorithm>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "protocol/types/text.hpp"

namespace tenon::tools {
namespace {

constexpr std::size_t live_piece = 4096;
constexpr std::size_t live_total = 1 << 20;
constexpr std::chrono::milliseconds live_interval{200};

// A line that carriage returns drew again and again is cut down to its first and last state.
std::string without_redraws(std::string_view line) {
  std::vector<std::string> states;
  for (std::size_t at = 0; at < line.size();) {
    const std::size_t end = std::min(line.find('\r', at), line.size());
    if (std::string state = printable(line.substr(at, end - at)); !trim(state).empty()) {
      states.push_back(std::move(state));
    }
    at = end + 1;
  }
  if (states.size() <= 4) return fmt::to_string(fmt::join(states, "\n"));
  return fmt::format("{}\n[{} redraws of this line left out]\n{}", states.front(), states.size() - 2, states.back());
}

std::string readable(std::string_view bytes) {
  std::string text;
  for (std::size_t found = 0; (found = bytes.find('\r')) != npos;) {
    const std::size_t start = bytes.rfind('\n', found) + 1;
    const std::size_t end = std::min(bytes.find('\n', found), bytes.size());
    text += printable(bytes.substr(0, start));
    text += without_redraws(bytes.substr(start, end - start));
    bytes.remove_prefix(end);
  }
  return text + printable(bytes);
}

// These cut between lines, unless that would lose most of the piece.
std::string_view first_lines(std::string_view text, std::size_t bytes) {
  const std::string_view piece = head(text, bytes);
  const std::size_t end = piece.rfind('\n') + 1;
  return piece.size() < text.size() && end > bytes / 2 ? piece.substr(0, end) : piece;
}

std::string_view last_lines(std::string_view text, std::size_t bytes) {
  const std::string_view piece = tail(text, bytes);
  const std::size_t end = piece.find('\n');
  return piece.size() < text.size() && end < bytes / 2 ? piece.substr(end + 1) : piece;
}

// Where a last character, escape code or CRLF starts that the next bytes may complete.
std::size_t unfinished_from(std::string_view bytes) {
  const std::string_view end = tail(bytes, 32);
  const auto is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
  if (const std::size_t escape = end.rfind('\x1B');
      escape != npos && std::ranges::none_of(end.substr(escape), [&](char c) { return is_letter(c) || c == '\n'; })) {
    return bytes.size() - end.size() + escape;
  }
  if (bytes.ends_with('\r')) return bytes.size() - 1;
  const std::size_t last = head(bytes, bytes.size() - 1).size();
  return is_utf8(bytes.substr(last)) ? bytes.size() : last;
}

}  // namespace

Excerpt::Excerpt(std::size_t limit) : limit_(limit), window_(std::max<std::size_t>(2 * limit, 128 << 10)) {}

void Excerpt::add(std::string_view bytes) {
  total_ += bytes.size();
  const std::string_view first = bytes.substr(0, window_ - start_.size());
  start_ += first;
  end_ += bytes.substr(first.size());
  if (end_.size() > 4 * window_) end_.erase(0, end_.size() - window_);
}

std::string Excerpt::text() const {
  const std::uint64_t dropped = total_ - start_.size() - end_.size();
  std::string start = readable(dropped == 0 ? start_ + end_ : start_);
  if (dropped == 0 && start.size() <= limit_) return start;

  // The end gets more room, as that is where failures are summed up.
  const std::string end = dropped == 0 ? "" : readable(end_);
  const std::string_view first = first_lines(start, limit_ / 3);
  const std::string_view last = last_lines(dropped == 0 ? start : end, limit_ - first.size());
  return fmt::format("{}{}[{} bytes left out; to see them, send the output to a file and search that]\n{}", first,
                     first.empty() || first.ends_with('\n') ? "" : "\n",
                     dropped + start.size() + end.size() - first.size() - last.size(), last);
}

void Backlog::add(std::string_view bytes) {
  bytes_ += bytes;
  if (bytes_.size() <= 2 * kept) return;
  const std::size_t excess = bytes_.size() - tail(bytes_, kept).size();
  bytes_.erase(0, excess);
  dropped_ += excess;
}

std::uint64_t Backlog::end() const {
  return dropped_ + (closed_ || bytes_.empty() ? bytes_.size() : unfinished_from(bytes_));
}

std::string Backlog::since(std::uint64_t place, std::size_t limit) const {
  const std::uint64_t from = std::clamp(place, dropped_, end());
  Excerpt excerpt(limit);
  excerpt.add(std::string_view(bytes_).substr(from - dropped_, end() - from));
  return (place < from ? fmt::format("[{} earlier bytes were not kept]\n", from - place) : "") + excerpt.text();
}

void add_note(std::string& output, std::string_view note) {
  output += fmt::format("{}[{}]", output.empty() || output.ends_with('\n') ? "" : "\n", note);
}

void LiveOutput::add(std::string_view bytes) {
  if (bytes.empty() || shown_ >= live_total) return;
  fresh_ = true;
  skipped_ |= pending_.size() + bytes.size() > live_piece;
  pending_ += tail(bytes, live_piece);
  pending_.erase(0, pending_.size() - tail(pending_, live_piece).size());
}

std::string LiveOutput::take(Clock::time_point now) {
  if (!std::exchange(fresh_, false)) return "";
  next_ = now + live_interval;
  const std::size_t finished = unfinished_from(pending_);
  std::string text = std::exchange(skipped_, false) ? "\n[…]\n" : "";
  text += tail(readable(std::string_view(pending_).substr(0, finished)), live_piece);
  pending_.erase(0, finished);
  shown_ += text.size();
  if (shown_ >= live_total) text += "\n[The end of the output is shown when the command finishes.]\n";
  return text;
}

}  // namespace tenon::tools
