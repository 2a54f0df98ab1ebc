// How the Language Server Protocol writes messages, files and places in a text. No I/O.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "protocol/types/fd.hpp"
#include "protocol/types/json.hpp"

namespace tenon::lsp {

std::string framed(std::string_view message);

// Cuts a stream into messages. What a server prints between them is skipped.
class Frames {
 public:
  void feed(std::string_view bytes) { buffer_ += bytes; }
  std::optional<std::string> next();  // Throws Error past a limit.

 private:
  std::string buffer_;
  std::optional<std::size_t> length_;  // Of the message whose header has been read.
};

std::string uri_of(const fs::path& file);
fs::path file_of(std::string_view uri);  // Empty unless it names a file here.

// A text as a server gets it: valid UTF-8 with the same positions, and no line break that servers disagree about.
std::string for_server(std::string_view text);

// Positions count lines from 0, and UTF-16 units within a line. A byte that is no UTF-8 counts as one unit.
class Positions {
 public:
  explicit Positions(std::string_view text);  // Which must outlive it.

  std::size_t lines() const { return starts_.size(); }
  std::string_view line(std::size_t index) const;  // Without its ending. Empty past the last.

  std::size_t offset_of(Peek position) const;  // One past its line's or the text's end stands for that end.
  json::object position_of(std::size_t offset) const;

 private:
  std::string_view text_;
  std::vector<std::size_t> starts_{0};
};

// From a WorkspaceEdit. Throws Error if it does more than edit files.
using EditsByFile = std::map<fs::path, json::array>;
EditsByFile edits_by_file(Peek workspace_edit);

// Applies a list of TextEdit. Every other byte stays. Throws Error if one is malformed, or they overlap.
std::string with_edits(std::string_view text, const json::array& edits);

// Where `word` next stands, and not as a part of a longer name.
std::size_t find_word(std::string_view text, std::string_view word, std::size_t from = 0);
// "size" for "list.size()" and for "List::size".
std::string_view last_name(std::string_view symbol);

}  // namespace tenon::lsp
