#include "daemon/policy/shell/syntax.hpp"

#include <algorithm>
#include <chrono>
#include <memory>
#include <ranges>
#include <string>

#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "tools/map/syntax_tree.hpp"

extern "C" const TSLanguage* tree_sitter_bash();

namespace tenon::policy {
namespace {

constexpr int max_depth = 400;
constexpr std::chrono::seconds max_parse_time{1};

// Where the grammar and bash are known to part ways without an error. Each function says whether they agree.

// The grammar passes over a carriage return, an escaped space, and a line break in the middle of a word.
bool is_plain_gap(std::string_view gap, const Node& parent) {
  if (is_one_of(parent.type, "concatenation variable_assignment")) return gap.empty();
  const bool in_one_line = is_one_of(parent.type,
                                     "command command_name declaration_command unset_command file_redirect "
                                     "herestring_redirect redirected_statement test_command");
  if (parent.type == "heredoc_redirect" && trim(gap) == "2>&1") return true;  // See mask_around_heredocs.
  if (gap.starts_with("\\\n\\\n")) return false;
  if (gap == "\\\n") return !in_one_line && parent.type != "heredoc_redirect";
  for (std::size_t at = 0; at < gap.size(); ++at) {
    if (gap.substr(at, 2) == "\\\n") {
      ++at;
    } else if (gap[at] != ' ' && gap[at] != '\t' && (gap[at] != '\n' || in_one_line)) {
      return false;
    }
  }
  return true;
}

bool is_word(const Node& node) { return is_one_of(node.field, "name argument destination"); }

bool has_plain_gaps(const Node& node) {
  if ((node.children.empty() && node.type != "program") || node.type == "string" || node.type == "heredoc_body")
    return true;
  const char* end = node.text.data();
  const Node* last = nullptr;
  for (const Node& child : node.children) {
    if (child.text.data() < end) return false;
    const std::string_view gap(end, child.text.data() - end);
    const bool joins = last != nullptr && ((is_word(*last) && is_word(child)) || child.type == "comment" ||
                                           last->type == "variable_assignment");
    if (!is_plain_gap(gap, node) || (gap.empty() && joins && (child.named || is_word(child)))) return false;
    if (child.type == "comment" && last != nullptr && gap.ends_with("\\\n") && !holds_any(gap, " \t")) return false;
    if (node.type == "compound_statement" && last != nullptr && last->type == "{" && gap.empty()) return false;
    end = child.text.data() + child.text.size();
    last = &child;
  }
  return is_plain_gap({end, node.text.data() + node.text.size()}, node);
}

// The grammar also takes a line that is indented, or only starts with the delimiter, for the end.
bool ends_at_delimiter(const Node& heredoc, std::string_view command) {
  const auto start = std::ranges::find(heredoc.children, "heredoc_start", &Node::type);
  const Node& end = heredoc.children.back();
  if (start == heredoc.children.end() || end.type != "heredoc_end") return false;
  std::string delimiter(start->text);
  std::erase_if(delimiter, [](char c) { return c == '\'' || c == '"' || c == '\\'; });
  if (delimiter.empty() || !holds_only(delimiter, name_characters)) return false;
  const bool strips_tabs = std::ranges::count(heredoc.children, "<<-", &Node::type) > 0;
  for (const auto piece :
       std::views::split(command.substr(start->text.data() - command.data()), '\n') | std::views::drop(1)) {
    std::string_view line(piece.begin(), piece.end());
    if (line.ends_with('\\') && delimiter == start->text) return false;
    if (strips_tabs) line.remove_prefix(std::min(line.find_first_not_of('\t'), line.size()));
    if (line == delimiter) return line.data() == end.text.data();
  }
  return false;
}

// The grammar trips over `- <<E`, `<<E 2>&1 |` and `<<E; a`. It is shown text of the same length that means as much.
void mask_around_heredocs(std::string& text) {
  for (std::size_t at = text.find(" <<"); at != std::string::npos; at = text.find(" <<", at + 1)) {
    if (at > 1 && text.compare(at - 2, 2, " -") == 0) text[at - 1] = '%';
    const std::size_t start = text.find_first_not_of("- ", at + 3);
    const std::size_t end = text.find_first_of(" ;\n", start);
    if (end == std::string::npos || text[start] == '<') continue;
    if (text.compare(end, 7, " 2>&1 |") == 0) text.replace(end, 5, 5, ' ');
    if (text.compare(end, 2, "; ") == 0 && holds_any("'\"", text.substr(end - 1, 1))) text.replace(end, 2, "&&");
  }
}

class Converter {
 public:
  Converter(std::string_view command, TSNode root) : command_(command), cursor_(ts_tree_cursor_new(root)) {}
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;
  ~Converter() { ts_tree_cursor_delete(&cursor_); }

  Node convert(int depth = 0) {
    const TSNode raw = ts_tree_cursor_current_node(&cursor_);
    const char* field = ts_tree_cursor_current_field_name(&cursor_);
    const std::size_t start = std::min<std::size_t>(ts_node_start_byte(raw), command_.size());
    Node node{ts_node_type(raw), field != nullptr ? field : "",
              depth == 0 ? command_ : command_.substr(start, ts_node_end_byte(raw) - start), ts_node_is_named(raw)};
    if (depth < max_depth && ts_tree_cursor_goto_first_child(&cursor_)) {
      do node.children.push_back(convert(depth + 1));
      while (ts_tree_cursor_goto_next_sibling(&cursor_));
      ts_tree_cursor_goto_parent(&cursor_);
    }
    doubtful |= depth == max_depth || !has_plain_gaps(node) ||
                (node.type == "heredoc_redirect" && (node.children.empty() || !ends_at_delimiter(node, command_)));
    return node;
  }

  bool doubtful = false;

 private:
  std::string_view command_;
  TSTreeCursor cursor_;
};

}  // namespace

Syntax parse_bash(std::string_view command) {
  // To bash every byte past ASCII is plain text, while the grammar knows Unicode's spaces.
  std::string ascii(command);
  std::ranges::replace_if(ascii, [](char c) { return (c & 0x80) != 0; }, '%');
  mask_around_heredocs(ascii);

  const tools::SyntaxTree tree = tools::parse_in_time(tree_sitter_bash(), ascii, max_parse_time);
  if (!tree) return {.doubtful = true};

  const TSNode root = ts_tree_root_node(tree.get());
  Converter converter(command, root);
  Node converted = converter.convert();
  return {std::move(converted), converter.doubtful || ts_node_has_error(root)};
}

}  // namespace tenon::policy
