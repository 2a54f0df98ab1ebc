#include "daemon/fetch/html/tree.hpp"

#include <array>

#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::fetch {
namespace {

constexpr std::size_t max_depth = 1'000;
constexpr std::size_t max_tree_size = std::size_t{512} << 20;

// A set of tags, from their names.
class Tags {
 public:
  explicit Tags(std::string_view names) {
    any_word(names, [&](std::string_view name) {
      members_.at(gumbo_tagn_enum(name.data(), name.size())) = true;
      return false;
    });
  }
  bool has(GumboTag tag) const { return members_[tag]; }

 private:
  std::array<bool, GUMBO_TAG_LAST + 1> members_{};
};

[[noreturn]] void refuse_nesting() { throw Error(fmt::format("its elements nest more than {} deep", max_depth)); }

// The parser takes time that grows with the square of the depth, so the tags alone must show the worst cases first.
// Those that are often left open without nesting do not count.
void check_tags(std::string_view html) {
  static const Tags uncounted(
      "a area base body br col colgroup dd dt embed frame head hr html img input li link meta option p param rp "
      "rt source tbody td tfoot th thead tr track wbr");
  std::vector<GumboTag> open;
  for (std::size_t at = 0; (at = html.find('<', at)) != npos && ++at < html.size();) {
    const bool closes = html[at] == '/';
    const std::string_view rest = html.substr(at + (closes ? 1 : 0), 12);
    const std::string_view name = rest.substr(0, rest.find_first_of(" \t\r\n/>"));
    const GumboTag tag = gumbo_tagn_enum(name.data(), name.size());
    if (html.substr(at).starts_with("!--")) {
      at = html.find("-->", at);
    } else if (!closes && (tag == GUMBO_TAG_SCRIPT || tag == GUMBO_TAG_STYLE)) {
      at = html.find(fmt::format("</{}", rest.substr(0, 5)), at);
    } else if (closes) {
      const auto found = std::find(open.rbegin(), open.rend(), tag);
      if (found != open.rend()) open.erase(std::prev(found.base()), open.end());
    } else if (std::isalpha(static_cast<unsigned char>(html[at])) != 0 && !uncounted.has(tag)) {
      at = html.find('>', at);
      if (at == npos || tag != GUMBO_TAG_UNKNOWN || html[at - 1] != '/') open.push_back(tag);  // As SVG's <path/>.
      if (open.size() > 4 * max_depth) refuse_nesting();
    }
  }
}

void check_depth(Node node, std::size_t depth) {
  if (depth > max_depth) refuse_nesting();
  for (const Node child : children_of(node)) check_depth(child, depth + 1);
}

const GumboAttribute* find_attribute(Node node, std::string_view name) {
  if (node->type != GUMBO_NODE_ELEMENT) return nullptr;
  const GumboVector& all = node->v.element.attributes;
  for (const void* item : std::span(all.data, all.length)) {
    const auto* each = static_cast<const GumboAttribute*>(item);
    if (each->name[0] == name[0] && each->name == name) return each;
  }
  return nullptr;
}

bool has_attribute(Node node, std::string_view name) { return find_attribute(node, name) != nullptr; }

std::string_view own_language(Node node) {
  std::string_view language;
  any_word(attribute(node, "class"), [&](std::string_view name) {
    for (const std::string_view start : {"language-", "lang-", "highlight-source-", "highlight-"}) {
      if (language.empty() && name.starts_with(start)) language = name.substr(start.size());
    }
    return !language.empty();
  });
  return is_one_of(language, "default none") || holds_any(language, "`\n\t") ? "" : language;
}

void append_text(Node node, std::string& text) {
  for (const Node child : children_of(node)) {
    if (is_unseen(child)) continue;
    if (tag_of(child) == GUMBO_TAG_BR || (is_block(child) && !text.empty() && !text.ends_with('\n'))) text += '\n';
    text += own_text(child);
    append_text(child, text);
  }
}

}  // namespace

HtmlTree::HtmlTree(std::string_view html) {
  check_tags(html);
  GumboOptions options = kGumboDefaultOptions;
  options.max_errors = 0;
  options.userdata = this;
  options.deallocator = [](void* /*tree*/, void* /*block*/) {};
  options.allocator = [](void* tree, std::size_t size) {
    auto& self = *static_cast<HtmlTree*>(tree);
    self.allocated_ += size;
    if (self.allocated_ > max_tree_size) throw Error("parsing it would take more than 512 MB");
    return self.memory_.allocate(size, alignof(void*));
  };
  root_ = gumbo_parse_with_options(&options, html.empty() ? "" : html.data(), html.size())->root;
  check_depth(root_, 0);
}

std::string_view own_text(Node node) {
  const bool is_text =
      node->type == GUMBO_NODE_TEXT || node->type == GUMBO_NODE_WHITESPACE || node->type == GUMBO_NODE_CDATA;
  return is_text ? node->v.text.text : "";
}

std::string_view attribute(Node node, std::string_view name) {
  const GumboAttribute* found = find_attribute(node, name);
  return found == nullptr ? "" : found->value;
}

int heading_level(Node node) {
  const GumboTag tag = tag_of(node);
  return tag >= GUMBO_TAG_H1 && tag <= GUMBO_TAG_H6 ? tag - GUMBO_TAG_H1 + 1 : 0;
}

bool is_block(Node node) {
  static const Tags blocks(
      "address article aside blockquote caption center dd details div dl dt fieldset figcaption figure footer form h1 "
      "h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre section summary table td th tr ul");
  return blocks.has(tag_of(node));
}

bool is_link(Node node) { return tag_of(node) == GUMBO_TAG_A && has_attribute(node, "href"); }

bool is_unseen(Node node) {
  static const Tags unseen("audio canvas datalist head iframe noscript object script select style svg title video");
  if (node->type != GUMBO_NODE_ELEMENT) return node->type == GUMBO_NODE_COMMENT || node->type == GUMBO_NODE_TEMPLATE;
  if (unseen.has(tag_of(node)) || (tag_of(node) == GUMBO_TAG_BUTTON && heading_level(node->parent) == 0)) return true;
  if (node->v.element.attributes.length == 0 || attribute(node, "role") == "tabpanel") return false;
  const std::string_view style = attribute(node, "style");
  return (has_attribute(node, "hidden") && attribute(node, "hidden") != "until-found") ||
         attribute(node, "aria-hidden") == "true" || holds(style, "display:none") || holds(style, "display: none") ||
         is_one_of("linenos", attribute(node, "class"));
}

bool is_furniture(Node node) {
  const GumboTag tag = tag_of(node);
  return tag == GUMBO_TAG_NAV || (tag == GUMBO_TAG_FOOTER && tag_of(node->parent) == GUMBO_TAG_BODY) ||
         is_one_of(attribute(node, "role"), "navigation search contentinfo dialog");
}

Node main_part(Node root) {
  const auto is_main = [](Node each) {
    return (tag_of(each) == GUMBO_TAG_MAIN || attribute(each, "role") == "main") && !is_unseen(each);
  };
  const Node first = find_below(root, is_main);
  if (first == nullptr) return root;
  const auto is_another = [&](Node each) {
    Node above = each;
    if (!is_main(each)) return false;
    while (above != nullptr && above != first) above = above->parent;
    return above == nullptr;
  };
  return find_below(root, is_another) == nullptr ? first : root;
}

std::string text_below(Node node) {
  std::string text(own_text(node));
  append_text(node, text);
  return text;
}

std::vector<Node> listings_in(Node pre) {
  std::vector<Node> listings;
  for (const Node child : children_of(pre)) {
    if (is_unseen(child)) continue;
    if (tag_of(child) == GUMBO_TAG_CODE && !own_language(child).empty()) {
      listings.push_back(child);
    } else if (!trim(text_below(child)).empty()) {
      return {pre};
    }
  }
  return listings.size() > 1 ? listings : std::vector<Node>{pre};
}

std::string_view language_of(Node pre) {
  const Node code = find_tag(pre, GUMBO_TAG_CODE);
  for (const Node node : std::array<Node, 4>{code, pre, pre->parent, pre->parent->parent}) {
    if (node != nullptr && !own_language(node).empty()) return own_language(node);
  }
  return "";
}

}  // namespace tenon::fetch
