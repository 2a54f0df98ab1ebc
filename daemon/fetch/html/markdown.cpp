#include "daemon/fetch/html/markdown.hpp"

#include <cstdlib>
#include <utility>

#include <fmt/format.h>

#include "daemon/fetch/html/table.hpp"
#include "daemon/fetch/html/writer.hpp"
#include "daemon/fetch/url.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::fetch {
namespace {

using Flat = MarkdownWriter::Flat;

class Renderer {
 public:
  Renderer(std::string_view base, std::string_view fragment, bool with_furniture)
      : base_(base), fragment_(fragment), with_furniture_(with_furniture) {}

  Document render(Node top) {
    children(top);
    return {.text = out_.take(), .start = start_};
  }

 private:
  void children(Node parent) {
    for (const Node child : children_of(parent)) node(child);
  }

  void node(Node at) {
    if (at->type != GUMBO_NODE_ELEMENT) return out_.text(own_text(at));
    if (is_block(at) && tag_of(at) != GUMBO_TAG_LI) out_.line();
    note_anchor(at);
    if (is_unseen(at) || (!with_furniture_ && is_furniture(at))) return;
    if (out_.flat == Flat::cell && needs_lines(at)) return below_row_.push_back(at);
    if (const int level = heading_level(at); level > 0) return heading(at, level);
    switch (tag_of(at)) {
      case GUMBO_TAG_A: return link(at);
      case GUMBO_TAG_B:
      case GUMBO_TAG_STRONG: return marked(at, "**", "**");
      case GUMBO_TAG_I:
      case GUMBO_TAG_EM: return marked(at, "*", "*");
      case GUMBO_TAG_DEL:
      case GUMBO_TAG_S: return marked(at, "~~", "~~");
      case GUMBO_TAG_SUP: return marked(at, "^", "");
      case GUMBO_TAG_CODE:
      case GUMBO_TAG_KBD:
      case GUMBO_TAG_SAMP:
      case GUMBO_TAG_TT: return code(at);
      case GUMBO_TAG_PRE: return listings(at);
      case GUMBO_TAG_BR: return out_.line();
      case GUMBO_TAG_HR: return out_.paragraph();
      case GUMBO_TAG_IMG: return image(at);
      case GUMBO_TAG_MATH: return formula(at);
      case GUMBO_TAG_UL:
      case GUMBO_TAG_OL: return list(at);
      case GUMBO_TAG_LI:
      case GUMBO_TAG_DD: return indented(at, "- ", "  ");
      case GUMBO_TAG_DT: return term(at);
      case GUMBO_TAG_BLOCKQUOTE: return quotation(at);
      case GUMBO_TAG_TABLE: return table(at);
      default: return is_block(at) ? block(at) : children(at);
    }
  }

  void note_anchor(Node at) {
    if (fragment_.empty() || (attribute(at, "id") != fragment_ && attribute(at, "name") != fragment_)) return;
    start_ = out_.position();
    fragment_ = {};
  }

  void block(Node at) {
    out_.paragraph();
    children(at);
    out_.paragraph();
  }

  void heading(Node at, int level) {
    if (out_.flat != Flat::no) return block(at);
    out_.paragraph();
    out_.open(std::string_view("###### ").substr(6 - level));
    out_.flat = Flat::heading;
    children(at);
    out_.flat = Flat::no;
    out_.close("");
    out_.paragraph();
  }

  // A mark cannot reach from one block into another.
  void marked(Node at, std::string_view opening, std::string_view closing) {
    if (out_.flat == Flat::no && find_below(at, is_block) != nullptr) return children(at);
    out_.open(opening);
    children(at);
    out_.close(closing);
  }

  void code(Node at) {
    if (find_below(at, is_block) != nullptr) return children(at);
    const bool was_in_code = std::exchange(in_code_, true);
    std::string words;
    for (const Node child : children_of(at)) {
      if (is_link(child) || find_below(child, is_link) != nullptr) {
        out_.code(std::exchange(words, {}));
        is_link(child) ? node(child) : code(child);
      } else if (!is_unseen(child)) {
        words += tag_of(child) == GUMBO_TAG_BR ? " " : text_below(child);
      }
    }
    out_.code(words);
    in_code_ = was_in_code;
  }

  void listings(Node pre) {
    for (const Node each : listings_in(pre)) out_.code_block(language_of(each), text_below(each));
  }

  // Empty for one that leads nowhere.
  std::string target_of(std::string_view link) const {
    link = trim(link);
    if (link.starts_with('#')) return link.size() > 1 && !holds_any(link, " \n") ? std::string(link) : "";
    const std::string scheme = lowercase(link.substr(0, 11));
    if (link.empty() || scheme == "javascript:" || scheme.starts_with("data:")) return "";
    return resolve_link(base_, link).value_or("");
  }

  void link(Node at) {
    const std::string target = in_link_ ? "" : target_of(attribute(at, "href"));
    if (target.starts_with('#') && is_one_of(trim(text_below(at)), "# ¶ § 🔗 \u200B")) return;
    if (target.empty()) return in_code_ ? code(at) : children(at);
    in_link_ = true;
    if (out_.flat == Flat::no && find_below(at, is_block) != nullptr) {
      children(at);
      out_.word(fmt::format("<{}>", target));
      out_.paragraph();
    } else {
      out_.open("[");
      in_code_ ? code(at) : children(at);
      out_.close(fmt::format("]({})", target));
    }
    in_link_ = false;
  }

  void image(Node at) {
    const std::string target = in_link_ ? "" : target_of(attribute(at, "src"));
    out_.open(target.empty() ? "" : "![");
    out_.text(attribute(at, "alt"));
    out_.close(target.empty() ? "" : fmt::format("]({})", target));
  }

  void formula(Node at) {
    const Node source = find_below(at, [](Node each) { return attribute(each, "encoding") == "application/x-tex"; });
    out_.open("$");
    out_.text(text_below(source != nullptr ? source : at));
    out_.close("$");
  }

  void indented(Node at, std::string first, std::string rest) {
    out_.indent(std::move(first), std::move(rest));
    note_anchor(at);
    children(at);
    out_.outdent();
  }

  void list(Node at) {
    const bool is_nested = tag_of(at->parent) == GUMBO_TAG_LI;
    if (!is_nested) out_.paragraph();
    const bool counts = tag_of(at) == GUMBO_TAG_OL;
    const std::string start(attribute(at, "start").substr(0, 9));
    long number = start.empty() ? 1 : std::strtol(start.c_str(), nullptr, 10);
    bool is_first = true;
    for (const Node item : children_of(at)) {
      if (tag_of(item) != GUMBO_TAG_LI || is_unseen(item)) {
        node(item);
        continue;
      }
      if (!std::exchange(is_first, false)) out_.next_item();
      const std::string bullet = counts ? fmt::format("{}. ", number++) : "- ";
      indented(item, bullet, std::string(bullet.size(), ' '));
    }
    if (!is_nested) out_.paragraph();
  }

  void term(Node at) {
    out_.paragraph();
    children(at);
    out_.line();
  }

  void quotation(Node at) {
    out_.paragraph();
    indented(at, "> ", "> ");
    out_.paragraph();
  }

  void table(Node at) {
    const std::vector<Row> rows = out_.flat == Flat::no ? grid_of(at) : std::vector<Row>();
    if (rows.empty()) return block(at);
    if (const Node caption = find_tag(at, GUMBO_TAG_CAPTION)) block(caption);
    const bool has_head = is_head(rows[0]);
    const Row head = has_head ? rows[0] : Row(rows[0].size());
    bool is_open = false;
    for (const Row& cells : rows) {
      if (!std::exchange(is_open, true)) head_row(head);
      if (!has_head || &cells != rows.data()) row(cells);
      for (const Node part : std::exchange(below_row_, {})) {  // The table starts again after it.
        node(part);
        is_open = false;
      }
    }
    out_.paragraph();
  }

  void head_row(const Row& cells) {
    out_.paragraph();
    row(cells);
    for (std::size_t n = 0; n < cells.size(); ++n) out_.word("| --- ");
    out_.word("|");
    out_.line();
  }

  void row(const Row& cells) {
    out_.word("|");
    for (const Node cell : cells) {
      out_.flat = Flat::cell;
      if (cell != nullptr) node(cell);
      out_.flat = Flat::no;
      out_.space();
      out_.word("|");
    }
    out_.line();
  }

  MarkdownWriter out_;
  std::string_view base_;
  std::string_view fragment_;
  std::size_t start_ = 0;
  std::vector<Node> below_row_;  // What the cells of this row cannot hold.
  bool with_furniture_;
  bool in_link_ = false;
  bool in_code_ = false;
};

}  // namespace

Document markdown_of(std::string_view html, std::string_view url, std::string_view fragment) {
  const HtmlTree tree(html);
  const Node head = find_tag(tree.root(), GUMBO_TAG_HEAD);
  const Node base = head != nullptr ? find_tag(head, GUMBO_TAG_BASE) : nullptr;
  const std::string base_url = resolve_link(url, base != nullptr ? attribute(base, "href") : "").value_or("");

  Document page = Renderer(base_url, fragment, false).render(main_part(tree.root()));
  if (page.text.empty()) page = Renderer(base_url, fragment, true).render(tree.root());
  if (const Node title = head != nullptr ? find_tag(head, GUMBO_TAG_TITLE) : nullptr) {
    MarkdownWriter line;
    line.text(text_below(title));
    page.title = summary(line.take(), 200);
  }
  return page;
}

}  // namespace tenon::fetch
