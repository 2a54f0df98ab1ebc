#include "tools/map/syntax_tree.hpp"

namespace tenon::tools {

// tree-sitter 0.25 changed the way to set a limit.
SyntaxTree parse_in_time(const TSLanguage* grammar, std::string_view text, std::chrono::microseconds time) {
  const std::unique_ptr<TSParser, decltype(&ts_parser_delete)> parser(ts_parser_new(), ts_parser_delete);
  ts_parser_set_language(parser.get(), grammar);
#if TREE_SITTER_LANGUAGE_VERSION < 15
  ts_parser_set_timeout_micros(parser.get(), time.count());
  return {ts_parser_parse_string(parser.get(), nullptr, text.data(), static_cast<std::uint32_t>(text.size())),
          ts_tree_delete};
#else
  using Clock = std::chrono::steady_clock;
  Clock::time_point deadline = Clock::now() + time;
  const auto read = [](void* whole, std::uint32_t from, TSPoint /*place*/, std::uint32_t* size) {
    const std::string_view all = *static_cast<std::string_view*>(whole);
    const std::string_view rest = all.substr(std::min<std::size_t>(from, all.size()));
    *size = static_cast<std::uint32_t>(rest.size());
    return rest.data();
  };
  const auto is_late = [](TSParseState* state) {
    return Clock::now() > *static_cast<Clock::time_point*>(state->payload);
  };
  return {ts_parser_parse_with_options(parser.get(), nullptr, {&text, read, TSInputEncodingUTF8}, {&deadline, is_late}),
          ts_tree_delete};
#endif
}

SyntaxNode SyntaxNode::operator[](std::string_view field) const {
  if (!*this) return {};
  return {ts_node_child_by_field_name(raw, field.data(), static_cast<std::uint32_t>(field.size())), source};
}

std::vector<SyntaxNode> SyntaxNode::children() const {
  std::vector<SyntaxNode> all;
  if (!*this) return all;
  SyntaxCursor cursor(raw);
  for (bool more = cursor.down(); more; more = cursor.next()) {
    const TSNode child = cursor.node();
    if (ts_node_is_named(child) && !ts_node_is_extra(child)) all.push_back({child, source});
  }
  return all;
}

}  // namespace tenon::tools
