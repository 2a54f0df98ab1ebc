// Three-way merges of lines, on bytes, so that every encoding and line ending stays as it is. No I/O.
#pragma once

#include <optional>

#include "tools/workspace/diff.hpp"

namespace tenon::undo {

// Lines end as the text's own do: in LF, in CR alone, or in the LF of UTF-16 or UTF-32. Nothing for a binary file.
std::optional<std::vector<std::string_view>> lines_of(std::string_view bytes);

// `before` with some of the changes that lead to `after`.
std::string with_changes(tools::Lines before, tools::Lines after, std::span<const tools::Change> changes);

struct Merged {
  std::string bytes;
  std::optional<std::size_t> conflict;  // The first line of `ours` that both changed, from 1.
};

// Makes in `ours` the changes that lead from `base` to `theirs`. Nothing if one is binary.
std::optional<Merged> merge(std::string_view base, std::string_view ours, std::string_view theirs, bool theirs_win);

}  // namespace tenon::undo
