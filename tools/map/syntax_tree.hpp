// tree-sitter, with a time limit and with nodes that know their text.
#pragma once

#include <chrono>
#include <memory>
#include <string_view>
#include <vector>

#include <tree_sitter/api.h>

namespace tenon::tools {

using SyntaxTree = std::unique_ptr<TSTree, decltype(&ts_tree_delete)>;

// Null if it takes too long.
SyntaxTree parse_in_time(const TSLanguage* grammar, std::string_view text, std::chrono::microseconds time);

// A node that is not there has no type, text or fields.
struct SyntaxNode {
  TSNode raw{};
  std::string_view source;

  explicit operator bool() const { return !ts_node_is_null(raw); }
  std::string_view type() const { return *this ? ts_node_type(raw) : ""; }
  std::size_t begin() const { return std::min<std::size_t>(ts_node_start_byte(raw), source.size()); }
  std::size_t end() const { return std::min<std::size_t>(ts_node_end_byte(raw), source.size()); }
  std::string_view text() const { return *this ? source.substr(begin(), end() - begin()) : ""; }

  SyntaxNode operator[](std::string_view field) const;
  std::vector<SyntaxNode> children() const;  // Those with names, but for comments.
};

class SyntaxCursor {
 public:
  explicit SyntaxCursor(TSNode root) : cursor_(ts_tree_cursor_new(root)) {}
  SyntaxCursor(const SyntaxCursor&) = delete;
  SyntaxCursor& operator=(const SyntaxCursor&) = delete;
  ~SyntaxCursor() { ts_tree_cursor_delete(&cursor_); }

  TSNode node() const { return ts_tree_cursor_current_node(&cursor_); }
  bool down() { return ts_tree_cursor_goto_first_child(&cursor_); }
  bool next() { return ts_tree_cursor_goto_next_sibling(&cursor_); }
  bool up() { return ts_tree_cursor_goto_parent(&cursor_); }

 private:
  TSTreeCursor cursor_;
};

}  // namespace tenon::tools
