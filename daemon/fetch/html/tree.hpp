// A page as gumbo parses it, and what its elements mean to a reader.
#pragma once

#include <algorithm>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gumbo.h>

namespace tenon::fetch {

using Node = const GumboNode*;

class HtmlTree {
 public:
  // The text must outlive it. Throws Error for a page that nests too deeply or would take too much memory.
  explicit HtmlTree(std::string_view html);

  Node root() const { return root_; }

 private:
  std::pmr::monotonic_buffer_resource memory_;
  std::size_t allocated_ = 0;
  Node root_ = nullptr;
};

inline GumboTag tag_of(Node node) { return node->type == GUMBO_NODE_ELEMENT ? node->v.element.tag : GUMBO_TAG_LAST; }

inline std::span<const Node> children_of(Node node) {
  if (node->type != GUMBO_NODE_ELEMENT) return {};
  const GumboVector& children = node->v.element.children;
  return {reinterpret_cast<const Node*>(children.data), children.length};
}

// The first below `node` that passes the test, or null.
template <class Test>
Node find_below(Node node, const Test& test) {
  for (const Node child : children_of(node)) {
    if (const Node found = test(child) ? child : find_below(child, test)) return found;
  }
  return nullptr;
}

inline Node find_tag(Node node, GumboTag tag) {
  return find_below(node, [tag](Node each) { return tag_of(each) == tag; });
}

// Empty for what is no text.
std::string_view own_text(Node node);
std::string_view attribute(Node node, std::string_view name);

int heading_level(Node node);  // 0 for what is no heading.
bool is_block(Node node);
bool is_link(Node node);

// Scripts, controls, line numbers and what is hidden.
bool is_unseen(Node node);
// Menus, search forms and the site's footer.
bool is_furniture(Node node);

// The whole page, unless it marks one part as its content.
Node main_part(Node root);

// All that is seen of it, with its white space, and with a line break for each <br> and block.
std::string text_below(Node node);

// The <pre> itself, or each of several versions of an example that it holds for a reader to switch between.
std::vector<Node> listings_in(Node pre);

// As the classes of a listing and those around it name it. May be empty.
std::string_view language_of(Node pre);

}  // namespace tenon::fetch
