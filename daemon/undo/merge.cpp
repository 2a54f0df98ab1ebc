#include "daemon/undo/merge.hpp"

#include <algorithm>
#include <array>

#include "protocol/types/text.hpp"

namespace tenon::undo {
namespace {

using namespace std::string_view_literals;
using tools::Lines;

// Empty for a binary file.
std::string_view newline_of(std::string_view bytes) {
  constexpr auto wide = std::to_array<std::pair<std::string_view, std::string_view>>({{"\xFF\xFE\0\0"sv, "\n\0\0\0"sv},
                                                                                      {"\0\0\xFE\xFF"sv, "\0\0\0\n"sv},
                                                                                      {"\xFF\xFE", "\n\0"sv},
                                                                                      {"\xFE\xFF", "\0\n"sv}});
  for (const auto& [mark, newline] : wide) {
    if (bytes.starts_with(mark)) return newline;
  }
  if (bytes.find('\0') != npos) return "";
  return bytes.find('\n') == npos && bytes.find('\r') != npos ? "\r" : "\n";
}

// One side of a merge, as it is walked through.
struct Side {
  Side(Lines base, Lines lines) : lines(lines), changes(tools::diff_lines(base, lines)) {}

  const tools::Change* next() const { return taken < changes.size() ? &changes[taken] : nullptr; }

  // Where a line of the base is on this side, if it lies past the changes taken so far.
  std::size_t place_of(std::size_t line) const {
    return taken == 0 ? line : line - changes[taken - 1].old_end + changes[taken - 1].new_end;
  }

  Lines lines;
  std::vector<tools::Change> changes;
  std::size_t taken = 0;
};

// Neighbours do not overlap, but two insertions in one place do.
bool overlaps(const tools::Change* change, std::size_t begin, std::size_t end) {
  return change != nullptr && (change->old_begin < end || (change->old_end == begin && begin == end));
}

}  // namespace

std::optional<std::vector<std::string_view>> lines_of(std::string_view bytes) {
  const std::string_view newline = newline_of(bytes);
  if (newline.empty()) return std::nullopt;
  std::vector<std::string_view> lines;
  for (; !bytes.empty(); bytes.remove_prefix(lines.back().size())) {
    std::size_t end = bytes.find(newline);
    while (end != npos && end % newline.size() != 0) end = bytes.find(newline, end + 1);
    lines.push_back(end == npos ? bytes : bytes.substr(0, end + newline.size()));
  }
  return lines;
}

std::string with_changes(Lines before, Lines after, std::span<const tools::Change> changes) {
  std::string bytes;
  std::size_t at = 0;
  for (const tools::Change& change : changes) {
    for (; at < change.old_begin; ++at) bytes += before[at];
    for (std::size_t line = change.new_begin; line < change.new_end; ++line) bytes += after[line];
    at = change.old_end;
  }
  for (; at < before.size(); ++at) bytes += before[at];
  return bytes;
}

std::optional<Merged> merge(std::string_view base, std::string_view ours, std::string_view theirs, bool theirs_win) {
  const auto base_lines = lines_of(base), our_lines = lines_of(ours), their_lines = lines_of(theirs);
  if (!base_lines || !our_lines || !their_lines) return std::nullopt;
  const std::string_view our_newline = newline_of(ours), their_newline = newline_of(theirs);
  if (our_newline.size() != their_newline.size()) return Merged{std::string(theirs_win ? theirs : ours), 1};

  Side us(*base_lines, *our_lines), them(*base_lines, *their_lines);
  Merged merged;
  bool lines_joined = false;
  const auto emit = [&](Lines lines) {
    for (const std::string_view line : lines) {
      lines_joined |=
          !merged.bytes.empty() && !merged.bytes.ends_with(our_newline) && !merged.bytes.ends_with(their_newline);
      merged.bytes += line;
    }
  };
  const auto range = [](const tools::Change* change) {
    return change != nullptr ? std::pair(change->old_begin, change->old_end) : std::pair(npos, npos);
  };

  std::size_t at = 0;
  while (us.next() != nullptr || them.next() != nullptr) {
    Side& first = range(us.next()) <= range(them.next()) ? us : them;
    auto [begin, end] = range(first.next());
    const std::size_t our_start = us.place_of(begin), their_start = them.place_of(begin);
    const std::size_t taken_by_us = us.taken, taken_by_them = them.taken;
    for (Side* side = &first; side != nullptr;) {
      end = std::max(end, side->changes[side->taken++].old_end);
      side = overlaps(us.next(), begin, end) ? &us : overlaps(them.next(), begin, end) ? &them : nullptr;
    }
    const Lines our_part = us.lines.subspan(our_start, us.place_of(end) - our_start);
    const Lines their_part = them.lines.subspan(their_start, them.place_of(end) - their_start);
    const bool we_changed = us.taken != taken_by_us, they_changed = them.taken != taken_by_them;
    if (we_changed && they_changed && !merged.conflict && !std::ranges::equal(our_part, their_part)) {
      merged.conflict = our_start + 1;
    }
    emit(Lines(*base_lines).subspan(at, begin - at));
    emit(they_changed && (!we_changed || theirs_win) ? their_part : our_part);
    at = end;
  }
  emit(Lines(*base_lines).subspan(at));

  // One side added lines after what the other made a last line without an ending.
  if (lines_joined) return Merged{std::string(theirs_win ? theirs : ours), merged.conflict.value_or(our_lines->size())};
  return merged;
}

}  // namespace tenon::undo
