#include "tools/workspace/diff.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocol/types/text.hpp"

namespace tenon::tools {
namespace {

using Offset = std::ptrdiff_t;

constexpr Offset max_depth = 1024;
constexpr Offset max_steps = 16'000'000;
constexpr std::size_t context_lines = 3;
constexpr std::size_t large_file = std::size_t{256} << 10;
constexpr std::size_t max_shown = std::size_t{1} << 20;

// Myers' greedy search. Diagonal k holds the points where x - y = k, with x counting old lines and y new ones.
class Search {
 public:
  // Stops at the end of both, or else at the depth limit.
  Search(Lines before, Lines after, Offset& steps) : width_(std::ssize(before)), height_(std::ssize(after)) {
    for (Offset depth = 0; depth <= max_depth && steps < max_steps; ++depth) {
      for (Offset k = -depth; k <= depth; k += 2, ++steps) {
        Offset x = depth == 0 ? 0 : step_to(depth, k).x;
        for (; x >= 0 && x < width_ && x - k < height_ && before[x] == after[x - k]; ++steps) ++x;
        reach_.push_back(x);
        if (x >= 0 && 2 * x - k > 2 * best_.x - best_.k) best_ = {depth, k, x};
        if (x == width_ && x - k == height_) return;
      }
    }
  }

  // The single insertions and deletions on the way to the furthest point.
  std::vector<Change> path() const {
    std::vector<Change> changes;
    for (Offset depth = best_.depth, k = best_.k; depth > 0; --depth) {
      const auto [from, x] = step_to(depth, k);
      const Offset start = reach(depth - 1, from);
      changes.push_back({std::size_t(start), std::size_t(x), std::size_t(start - from), std::size_t(x - k)});
      k = from;
    }
    std::ranges::reverse(changes);
    return changes;
  }

  std::size_t old_lines() const { return best_.x; }
  std::size_t new_lines() const { return best_.x - best_.k; }

 private:
  struct Step {
    Offset from, x;  // x is negative where no step leads.
  };

  Offset reach(Offset depth, Offset k) const {
    return std::abs(k) > depth ? -1 : reach_[depth * (depth + 1) / 2 + (k + depth) / 2];
  }

  Step step_to(Offset depth, Offset k) const {
    const Offset above = reach(depth - 1, k + 1), left = reach(depth - 1, k - 1);
    const Step insertion{k + 1, above - k <= height_ ? above : -1};
    const Step deletion{k - 1, left >= 0 && left < width_ ? left + 1 : -1};
    return deletion.x > insertion.x ? deletion : insertion;
  }

  Offset width_, height_;
  std::vector<Offset> reach_;  // The furthest x on each diagonal, depth after depth.
  struct {
    Offset depth = 0, k = 0, x = 0;
  } best_;
};

void append_lines(std::string& out, char sign, Lines lines) {
  for (const std::string_view line : lines) {
    if (out.size() > max_shown) return;
    out.append(1, sign).append(line).append(line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
  }
}

std::string range(std::size_t begin, std::size_t end) {
  return fmt::format("{},{}", begin + (end > begin), end - begin);
}

Lines slice(Lines lines, std::size_t begin, std::size_t end) { return lines.subspan(begin, end - begin); }

// Leaves out what both start and end with, but for a little context.
void narrow(std::string& before, std::string& after) {
  constexpr std::size_t margin = 200;
  const std::size_t front = std::ranges::mismatch(before, after).in1 - before.begin();
  const std::size_t cut = head(before, front - std::min(front, margin)).size();
  before.erase(0, cut);
  after.erase(0, cut);
  const std::size_t back =
      std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend()).first - before.rbegin();
  const std::size_t end = tail(before, back - std::min(back, margin)).size();
  before.resize(before.size() - end);
  after.resize(after.size() - end);
}

}  // namespace

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (; !text.empty(); text.remove_prefix(lines.back().size())) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size()) + 1));
  }
  return lines;
}

std::vector<Change> diff_lines(Lines before, Lines after) {
  std::size_t x = std::ranges::mismatch(before, after).in1 - before.begin(), y = x;
  while (before.size() > x && after.size() > y && before.back() == after.back()) {
    before = before.first(before.size() - 1);
    after = after.first(after.size() - 1);
  }
  std::vector<Change> changes;
  const auto add = [&](const Change& next) {
    if (changes.empty() || changes.back().old_end != next.old_begin) changes.push_back(next);
    changes.back().old_end = next.old_end;
    changes.back().new_end = next.new_end;
  };
  for (Offset steps = 0; x < before.size() && y < after.size() && steps < max_steps;) {
    const Search search(before.subspan(x), after.subspan(y), steps);
    for (const Change& c : search.path()) add({x + c.old_begin, x + c.old_end, y + c.new_begin, y + c.new_end});
    x += search.old_lines();
    y += search.new_lines();
  }
  if (x < before.size() || y < after.size()) add({x, before.size(), y, after.size()});
  return changes;
}

std::vector<DiffHunk> hunks_of(std::span<const Change> changes, std::size_t old_lines) {
  std::vector<DiffHunk> hunks;
  for (auto first = changes.begin(); first != changes.end();) {
    auto last = first;
    while (last + 1 != changes.end() && last[1].old_begin - last->old_end <= 2 * context_lines) ++last;
    const std::size_t lead = std::min(context_lines, first->old_begin);
    const std::size_t trail = std::min(context_lines, old_lines - last->old_end);
    const Change lines{first->old_begin - lead, last->old_end + trail, first->new_begin - lead, last->new_end + trail};
    hunks.push_back({lines, {first, last + 1}});
    first = last + 1;
  }
  return hunks;
}

void append_hunk(std::string& out, const DiffHunk& hunk, Lines before, Lines after) {
  const Change& lines = hunk.lines;
  out += fmt::format("@@ -{} +{} @@\n", range(lines.old_begin, lines.old_end), range(lines.new_begin, lines.new_end));
  std::size_t at = lines.old_begin;
  for (const Change& change : hunk.changes) {
    append_lines(out, ' ', slice(before, at, change.old_begin));
    append_lines(out, '-', slice(before, change.old_begin, change.old_end));
    append_lines(out, '+', slice(after, change.new_begin, change.new_end));
    at = change.old_end;
  }
  append_lines(out, ' ', slice(before, at, lines.old_end));
}

FileDiff make_diff(std::string path, std::optional<std::string_view> before, std::string_view after) {
  const auto old_lines = split_lines(before.value_or("")), new_lines = split_lines(after);
  const bool large = std::max(before.value_or("").size(), after.size()) > large_file;
  std::string hunks, old_text(large ? "" : before.value_or("")), new_text(large ? "" : after);

  for (const DiffHunk& each : hunks_of(diff_lines(old_lines, new_lines), old_lines.size())) {
    append_hunk(hunks, each, old_lines, new_lines);
    const Change& hunk = each.lines;
    if (!large) continue;
    for (const std::string_view line : slice(old_lines, hunk.old_begin, hunk.old_end)) old_text += line;
    for (const std::string_view line : slice(new_lines, hunk.new_begin, hunk.new_end)) new_text += line;
  }

  if (std::max(old_text.size(), new_text.size()) > large_file) narrow(old_text, new_text);
  const auto shown = [](std::string_view text) { return to_utf8(std::string(head(text, max_shown))); };
  return {
      .path = to_utf8(std::move(path)),
      .old_text = before ? std::optional(shown(old_text)) : std::nullopt,
      .new_text = shown(new_text),
      .hunks = shown(hunks) + (hunks.size() > max_shown ? "\n\\ The rest of this diff is too large to show\n" : "")};
}

}  // namespace tenon::tools
