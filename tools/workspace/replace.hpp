// Finds and replaces text, with no I/O. Line endings in the old and new text stand for the file's own.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon::tools {

struct Replaced {
  std::string text;
  std::vector<std::size_t> offsets;  // Where the matches start, in the text as it was.
  bool tolerant = false;             // They differ from the old text in typographic punctuation or trailing blanks.
};

// Only bytes within a match change, and there only in lines that differ between the old and the new text.
// Throws Error, quoting the nearest lines or naming those of the matches, unless there is one match, or some and `all`.
Replaced replace_text(std::string_view text, std::string_view old_text, std::string_view new_text, bool all);

// `content` with the line endings of `text`, which it is to replace. Content that has a CRLF is taken as it is.
std::string with_endings_of(std::string_view text, std::string_view content);

// Line for line, without what a match may overlook: CRs, trailing blanks and typographic punctuation.
std::string comparable(std::string_view text);

// Each CRLF becomes LF.
std::string with_lf(std::string_view text);

}  // namespace tenon::tools
