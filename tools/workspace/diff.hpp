#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "protocol/types/conversation.hpp"

namespace tenon::tools {

using Lines = std::span<const std::string_view>;

// Each line keeps its newline.
std::vector<std::string_view> split_lines(std::string_view text);

// The old lines [old_begin, old_end) became the new lines [new_begin, new_end).
struct Change {
  std::size_t old_begin = 0, old_end = 0, new_begin = 0, new_end = 0;
};

// In order, and the fewest possible up to about a thousand changed lines. Past that they get coarser, at bounded cost.
std::vector<Change> diff_lines(Lines before, Lines after);

// Changes that lie close together, and their lines with three more on each side.
struct DiffHunk {
  Change lines;
  std::vector<Change> changes;
};
std::vector<DiffHunk> hunks_of(std::span<const Change> changes, std::size_t old_lines);

// In the unified format, from its "@@". Stops once `out` has 1 MiB.
void append_hunk(std::string& out, const DiffHunk& hunk, Lines before, Lines after);

// For display. Each of its texts is cut after 1 MiB, which the hunks then say.
FileDiff make_diff(std::string path, std::optional<std::string_view> before, std::string_view after);

}  // namespace tenon::tools
