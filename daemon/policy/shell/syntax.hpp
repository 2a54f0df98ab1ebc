// A command's syntax tree, from tree-sitter's bash grammar.
#pragma once

#include <string_view>
#include <vector>

namespace tenon::policy {

struct Node {
  std::string_view type;
  std::string_view field;  // Its role in its parent.
  std::string_view text;
  bool named = false;  // Else it is punctuation or a keyword.
  std::vector<Node> children;
};

struct Syntax {
  Node root;
  bool doubtful = false;  // bash may read the command in another way.
};

// The tree views `command`.
Syntax parse_bash(std::string_view command);

}  // namespace tenon::policy
