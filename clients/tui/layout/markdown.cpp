#include "clients/tui/layout/markdown.hpp"

#include <algorithm>
#include <memory>

#include <cmark-gfm-core-extensions.h>
#include <cmark-gfm.h>
#include <fmt/format.h>

#include "clients/tui/layout/highlight.hpp"
#include "clients/tui/layout/table.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tui {
namespace {

constexpr int deepest = 24;

std::string_view view(const char* text) { return text != nullptr ? text : ""; }
bool is_a(cmark_node* node, std::string_view type) { return view(cmark_node_get_type_string(node)) == type; }

std::vector<cmark_node*> children(cmark_node* node) {
  std::vector<cmark_node*> all;
  for (cmark_node* child = cmark_node_first_child(node); child != nullptr; child = cmark_node_next(child))
    all.push_back(child);
  return all;
}

// A link's definition would change lines that are printed already, so it is kept as text by a byte that clean() drops.
std::unique_ptr<cmark_node, void (*)(cmark_node*)> parse(std::string_view source) {
  std::string text;
  for (const char byte : source) {
    if (byte == ':' && text.ends_with(']')) text += '\1';
    text += byte;
  }
  cmark_gfm_core_extensions_ensure_registered();
  const std::unique_ptr<cmark_parser, void (*)(cmark_parser*)> parser(
      cmark_parser_new(CMARK_OPT_STRIKETHROUGH_DOUBLE_TILDE), cmark_parser_free);
  for (const char* name : {"table", "strikethrough", "autolink", "tasklist"})
    cmark_parser_attach_syntax_extension(parser.get(), cmark_find_syntax_extension(name));
  cmark_parser_feed(parser.get(), text.data(), text.size());
  return {cmark_parser_finish(parser.get()), cmark_node_free};
}

class Renderer {
 public:
  // `continues`: other blocks came before this text.
  Renderer(std::string_view source, int columns, bool continues) : source_(split_lines(source)), columns_(columns) {
    const auto document = parse(source);
    for (cmark_node* node : children(document.get())) {
      // Of a table, the parser may give the line of the paragraph before it.
      if (follows_blank(node) && !is_a(node, "table")) last_start = {cmark_node_get_start_line(node) - 1, lines.size()};
      wants_gap_ = continues || !lines.empty();
      block(node, 0);
    }
    if (source.ends_with("\n\n")) settled = lines.size();
  }

  Lines lines;
  std::size_t settled = 0;  // The lines before the last block that could still change.
  struct {
    int source_line = 0;
    std::size_t line = 0;
  } last_start;  // From where the text can be parsed alone.

 private:
  bool follows_blank(cmark_node* node) const {
    const int line = cmark_node_get_start_line(node);
    return line > 1 && line - 2 < std::ssize(source_) && trim(source_[line - 2]).empty();
  }

  void start_leaf() {
    settled = lines.size();
    if (std::exchange(wants_gap_, false)) lines.emplace_back();
  }

  void put(const Line& content) {
    Line& line = lines.emplace_back(std::exchange(lead_, margin_));
    line.hang = margin_.spans;
    line.flow = content.flow;
    line.add(content);
  }

  void leaf(const Lines& content) {
    start_leaf();
    for (const Line& line : content) put(line);
  }

  static void inlines(cmark_node* parent, Style style, std::string_view link, Lines& out, int depth) {
    for (cmark_node* node : children(parent)) {
      const auto inside = [&](unsigned mark) { inlines(node, {style.ink, style.marks | mark}, link, out, depth + 1); };
      if (depth > deepest) return static_cast<void>(out.back().add("…"));
      switch (cmark_node_get_type(node)) {
        case CMARK_NODE_TEXT:
        case CMARK_NODE_HTML_INLINE: out.back().add(view(cmark_node_get_literal(node)), style, link); break;
        case CMARK_NODE_CODE: out.back().add(view(cmark_node_get_literal(node)), {Ink::code, style.marks}, link); break;
        case CMARK_NODE_SOFTBREAK:
        case CMARK_NODE_LINEBREAK: out.emplace_back(); break;
        case CMARK_NODE_EMPH: inside(italic); break;
        case CMARK_NODE_STRONG: inside(bold); break;
        case CMARK_NODE_LINK:
        case CMARK_NODE_IMAGE: hyperlink(node, style, out, depth); break;
        default: inside(struck);
      }
    }
  }

  // Where a link leads is always shown, and only the web can be clicked.
  static void hyperlink(cmark_node* node, Style style, Lines& out, int depth) {
    const std::string_view url = view(cmark_node_get_url(node));
    const std::string_view link = url.starts_with("https://") || url.starts_with("http://") ? url : "";
    Lines label(1);
    inlines(node, {Ink::link, style.marks | underlined}, link, label, depth + 1);
    for (const Line& part : label) out.back().add(part);
    const std::string text = label[0].text();
    const bool says_where = label.size() == 1 && (url == text || url == "http://" + text || url == "mailto:" + text);
    if (!says_where && !url.empty()) out.back().add(fmt::format(" ({})", url), {Ink::dim});
  }

  static Lines text_of(cmark_node* node, Style style) {
    Lines content(1);
    inlines(node, style, {}, content, 0);
    return content;
  }

  // With no margin, and wrapped by the terminal, so that it can be copied as it is.
  void code(cmark_node* node) {
    start_leaf();
    if (lead_ != margin_) put({});
    const std::string_view info = view(cmark_node_get_fence_info(node));
    Highlighter highlighter(info.substr(0, info.find(' ')));
    for (const std::string_view source : split_lines(view(cmark_node_get_literal(node)))) {
      Line& line = lines.emplace_back(highlighter.next(source));
      line.flow = Flow::terminal;
      line.fill = Paper::block;
    }
    settled = lines.size();
  }

  void grid(cmark_node* node) {
    std::vector<Lines> rows;
    for (cmark_node* row : children(node)) {
      const Style style{Ink::plain, rows.empty() ? bold : 0};
      Lines& cells = rows.emplace_back();
      for (cmark_node* cell : children(row)) cells.push_back(text_of(cell, style)[0]);
    }
    const auto* alignments = cmark_gfm_extensions_get_table_alignments(node);
    leaf(table(rows, std::string(alignments, alignments + cmark_gfm_extensions_get_table_columns(node)),
               columns_ - margin_.width()));
  }

  void nested(cmark_node* node, const Line& marker, const Line& margin, int depth) {
    const Line outer = margin_;
    lead_.add(marker);
    margin_.add(margin);
    const std::vector<cmark_node*> blocks = children(node);
    if (blocks.empty() || depth > deepest) leaf({Line(blocks.empty() ? "" : "…")});
    for (std::size_t n = 0; n < blocks.size() && depth <= deepest; ++n) {
      if (n > 0) wants_gap_ = follows_blank(blocks[n]) && !is_a(blocks[n], "table");
      block(blocks[n], depth + 1);
    }
    lead_ = margin_ = outer;
  }

  void list(cmark_node* node, int depth) {
    const bool numbered = cmark_node_get_list_type(node) == CMARK_ORDERED_LIST;
    int number = cmark_node_get_list_start(node);
    for (cmark_node* item : children(node)) {
      if (item != cmark_node_first_child(node)) wants_gap_ = follows_blank(item);
      std::string marker = numbered ? fmt::format("{}. ", number++) : (depth == 0 ? "• " : "◦ ");
      if (is_a(item, "tasklist")) marker = cmark_gfm_extensions_get_tasklist_item_checked(item) ? "✓ " : "○ ";
      nested(item, Line(marker, {Ink::dim}), Line(repeated(" ", width_of(marker))), depth);
    }
  }

  void block(cmark_node* node, int depth) {
    if (is_a(node, "table")) return grid(node);
    switch (cmark_node_get_type(node)) {
      case CMARK_NODE_HEADING:
        return leaf(text_of(node, {cmark_node_get_heading_level(node) <= 2 ? Ink::accent : Ink::plain, bold}));
      case CMARK_NODE_CODE_BLOCK: return code(node);
      case CMARK_NODE_HTML_BLOCK: return leaf(lines_of(view(cmark_node_get_literal(node))));
      case CMARK_NODE_THEMATIC_BREAK: return leaf({Line(repeated("─", 40), {Ink::dim}, Flow::clip)});
      case CMARK_NODE_BLOCK_QUOTE: return nested(node, Line("│ ", {Ink::dim}), Line("│ ", {Ink::dim}), depth);
      case CMARK_NODE_LIST: return list(node, depth);
      default: return leaf(text_of(node, {}));
    }
  }

  std::vector<std::string_view> source_;
  int columns_;
  Line lead_;  // The margin of the next line, with any bullet.
  Line margin_;
  bool wants_gap_ = false;
};

}  // namespace

Lines markdown(std::string_view text, int columns) {
  MarkdownStream stream;
  stream.add(text);
  return stream.rest(columns);
}

void MarkdownStream::add(std::string_view piece) {
  std::ranges::copy_if(piece, std::back_inserter(source_), [](char byte) {
    return static_cast<unsigned char>(byte) >= ' ' || byte == '\n' || byte == '\t';
  });
  has_new_line_ = has_new_line_ || piece.find('\n') != std::string_view::npos;
  rest_columns_ = 0;
}

Lines MarkdownStream::take_settled(int columns) {
  if (!std::exchange(has_new_line_, false)) return {};
  const Renderer whole(std::string_view(source_).substr(0, source_.rfind('\n') + 1), columns, continues_);
  if (whole.settled <= given_) return {};
  Lines settled(whole.lines.begin() + given_, whole.lines.begin() + whole.settled);
  std::size_t start = 0;
  for (int line = 0; line < whole.last_start.source_line; ++line) start = source_.find('\n', start) + 1;
  source_.erase(0, start);
  given_ = whole.settled - whole.last_start.line;
  continues_ = continues_ || whole.last_start.line > 0;
  rest_columns_ = 0;
  return settled;
}

const Lines& MarkdownStream::rest(int columns) {
  if (std::exchange(rest_columns_, columns) == columns) return rest_;
  rest_ = Renderer(source_, columns, continues_).lines;
  rest_.erase(rest_.begin(), rest_.begin() + std::min(given_, rest_.size()));
  return rest_;
}

}  // namespace tenon::tui
