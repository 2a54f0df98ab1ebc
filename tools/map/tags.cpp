#include "tools/map/tags.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "protocol/types/error.hpp"
#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "tools/map/headings.hpp"
#include "tools/map/imports.hpp"

namespace tenon::tools {
namespace {

constexpr std::chrono::seconds max_parse_time{5};
constexpr std::size_t max_nesting = 16;

constexpr std::string_view nameless_functions =
    "arrow_function function_expression generator_function func_literal lambda_expression";

// Down through pointers, scopes and type arguments. `through` is told of each node on the way.
template <class Through>
SyntaxNode innermost_name(SyntaxNode node, Through through) {
  for (int steps = 0; node && steps < 32; ++steps) {
    const std::string_view type = node.type();
    through(type);
    SyntaxNode inner = node["declarator"] ? node["declarator"] : node["name"];
    if (type == "member_expression") inner = node["property"];
    if (type == "generic_type" || type == "reference_type") inner = node["type"];
    if (!inner && (type.ends_with("_declarator") || is_one_of(type, "type generic_type"))) {
      const std::vector<SyntaxNode> children = node.children();
      if (!children.empty()) inner = children.front();
    }
    if (!inner) break;
    node = inner;
  }
  const std::string_view type = node.type();
  const bool is_name = type.ends_with("identifier") || type.ends_with("_name") ||
                       is_one_of(type, "word nested_namespace_specifier primitive_type");
  return is_name && !node.text().empty() ? node : SyntaxNode();
}

SyntaxNode given_to(const SyntaxNode& node) { return node["value"] ? node["value"] : node["right"]; }

// Nothing unless the node is such a definition.
SyntaxNode name_by(const Definition& definition, const SyntaxNode& node) {
  using enum Definition::Needs;
  if (definition.needs == body && !node["body"]) return {};
  if (definition.needs == value && !node["value"]) return {};
  if (definition.needs == function && !is_one_of(given_to(node).type(), nameless_functions)) return {};
  bool is_function = false;  // And no pointer to one.
  const SyntaxNode name = innermost_name(node[definition.name], [&](std::string_view type) {
    if (type.ends_with("_declarator")) is_function = type == "function_declarator";
  });
  return definition.needs == prototype && !is_function ? SyntaxNode() : name;
}

// Of the code before a node, without comments.
std::size_t end_before(const SyntaxNode& node) {
  SyntaxNode before = node;
  do before.raw = ts_node_prev_sibling(before.raw);
  while (before && ts_node_is_extra(before.raw));
  return before ? before.end() : node.begin();
}

// From the start of the name's line, so with "export const" and without annotations. A value's is left out.
std::string signature_of(const SyntaxNode& node, const SyntaxNode& name, const Definition& definition) {
  const std::size_t line = name.begin() - std::min<std::size_t>(ts_node_start_point(name.raw).column, name.begin());
  std::size_t begin = line;
  if (line < node.begin()) {
    const std::string_view lead = node.source.substr(line, node.begin() - line);
    if (lead.size() > 60 || lead.find_first_of("{};,(") != npos) begin = node.begin();
  }
  const bool is_given = definition.needs == Definition::Needs::function;
  const SyntaxNode body = (is_given ? given_to(node) : node)["body"];
  std::size_t end = body ? end_before(body) : node.end();
  if (definition.kind == SymbolKind::value) {
    SyntaxNode declarator = node["declarator"];
    if (declarator["value"]) declarator = declarator["declarator"];
    end = declarator ? declarator.end() : name.end();
  } else if (definition.kind == SymbolKind::function && !is_given) {
    if (node["declarator"]) end = node["declarator"].end();
    if (node.type() == "preproc_function_def" && node["parameters"]) end = node["parameters"].end();
  }
  std::string_view text = first_words(node.source.substr(begin, std::max(end, name.end()) - begin), 4 * max_signature);
  if (!body) text = text.substr(0, text.find('{', name.end() - begin));
  if (text.ends_with(';')) text.remove_suffix(1);
  std::string signature = abridged(squeezed(text), max_signature);
  if (signature.starts_with('}')) signature.insert(0, "typedef {…");
  return signature;
}

// The grammar takes `class API Name {` for a function, and loses its members. Spaces keep every offset.
std::string with_class_macros_blanked(std::string_view text) {
  static const auto* const heading = new RE2(R"(\b(?:class|struct|union)\s+((?:[A-Z][A-Z0-9_]+(?:\([^()\n]*\))?\s+)+?))"
                                             R"((\w+)(?:::\w+)*(?:\s+final)?\s*(?:\{|:[^:])|\b(Q_OBJECT)\b)",
                                             RE2::Latin1);
  std::string blanked(text);
  re2::StringPiece rest(text.data(), text.size()), macros, name, in_body;
  while (RE2::FindAndConsume(&rest, *heading, &macros, &name, &in_body)) {
    if (name == "final") continue;  // Then the class's own name is in capitals.
    for (const char& c : macros.empty() ? in_body : macros) blanked[&c - text.data()] = c == '\n' ? c : ' ';
  }
  return blanked;
}

}  // namespace

// What each type of a grammar's nodes is to us.
struct Tagger::Dialect {
  struct Role {
    std::vector<const Definition*> definitions;
    bool is_name = false;
    bool imports = false;
    bool has_locals = false;
  };

  explicit Dialect(const Language& language) : family(language.family), grammar(language.grammar()) {
    roles.resize(ts_language_symbol_count(grammar.get()));
    for (std::size_t n = 0; n < roles.size(); ++n) {
      const auto symbol = static_cast<TSSymbol>(n);
      if (ts_language_symbol_type(grammar.get(), symbol) != TSSymbolTypeRegular) continue;
      const std::string_view type = ts_language_symbol_name(grammar.get(), symbol);
      for (const Definition& definition : language.definitions) {
        if (is_one_of(type, definition.nodes)) roles[n].definitions.push_back(&definition);
      }
      roles[n].is_name = type == "command_name" || (type.find("identifier") != npos && !type.starts_with("scoped") &&
                                                    !type.starts_with("qualified") && !type.starts_with("nested"));
      roles[n].imports = is_one_of(type, language.imports);
      roles[n].has_locals = is_one_of(type, nameless_functions) || type == "for_statement";
    }
  }

  Family family;
  std::shared_ptr<const TSLanguage> grammar;
  std::vector<Role> roles;
};

// It does not recurse, as a tree may be of any depth.
class Tagger::Walk {
 public:
  Walk(const Dialect& dialect, std::string_view text) : dialect_(dialect), text_(text) {}

  Tags through(TSNode root) && {
    SyntaxCursor cursor(root);
    for (int depth = 0; depth >= 0;) {
      visit({cursor.node(), text_}, depth);
      if (cursor.down()) {
        ++depth;
        continue;
      }
      while (depth >= 0 && !cursor.next()) depth = cursor.up() ? depth - 1 : -1;
    }
    std::ranges::sort(names_);
    for (const std::uint32_t name : names_) {
      if (tags_.mentions.empty() || tags_.mentions.back().name != name) tags_.mentions.push_back({name});
      ++tags_.mentions.back().count;
    }
    tags_.mentions.shrink_to_fit();
    tags_.symbols.shrink_to_fit();
    return std::move(tags_);
  }

 private:
  struct Scope {
    int depth = -1;
    int symbol = -1;
    bool is_local = false;
    bool has_values = true;  // A type's fields and a function's variables are too many to list.
  };

  void visit(const SyntaxNode& node, int depth) {
    while (scopes_.back().depth >= depth) scopes_.pop_back();
    const TSSymbol type = ts_node_symbol(node.raw);
    if (type >= dialect_.roles.size()) return;  // An error.
    const Dialect::Role& role = dialect_.roles[type];
    if (role.is_name && node.begin() != defined_at_) names_.push_back(hash_name(node.text()));
    if (role.imports) std::ranges::move(imports_in(node, dialect_.family), std::back_inserter(tags_.imports));
    if (role.has_locals && !scopes_.back().is_local) scopes_.push_back({depth, scopes_.back().symbol, true, false});
    if (scopes_.size() > max_nesting) return;
    for (const Definition* definition : role.definitions) {
      if (define(*definition, node, depth)) break;
    }
  }

  bool define(const Definition& definition, const SyntaxNode& node, int depth) {
    const Scope outer = scopes_.back();
    const SymbolKind kind = definition.kind;
    if (kind == SymbolKind::value && !outer.has_values) return false;
    if (definition.needs == Definition::Needs::prototype && outer.is_local) return false;  // As in `File file(path);`.
    const SyntaxNode name = name_by(definition, node);
    if (!name) return false;
    if (kind == SymbolKind::value && node["value"]["function"].text() == "require") return false;

    const TSPoint end = ts_node_end_point(node.raw);
    const int first = static_cast<int>(ts_node_start_point(node.raw).row) + 1;
    tags_.symbols.push_back({summary(name.text(), max_signature), signature_of(node, name, definition), kind,
                             outer.symbol, first,
                             std::max(first, static_cast<int>(end.row) + (end.column > 0 ? 1 : 0))});
    if (kind != SymbolKind::extension) defined_at_ = name.begin();
    scopes_.push_back({depth, static_cast<int>(tags_.symbols.size()) - 1, kind == SymbolKind::function,
                       kind == SymbolKind::space && outer.has_values});
    return true;
  }

  const Dialect& dialect_;
  std::string_view text_;
  Tags tags_;
  std::vector<Scope> scopes_{Scope{}};
  std::vector<std::uint32_t> names_;
  std::size_t defined_at_ = npos;
};

std::optional<Tags> Tagger::tags_of(std::string_view path, std::string_view text) {
  const Language* language = language_of(path, text);
  if (language == nullptr) {
    return is_one_of(ending_of(path), "md mdx markdown") ? std::optional(Tags{headings_of(text)}) : std::nullopt;
  }
  std::shared_ptr<const Dialect>& dialect = dialects_[language];
  if (!dialect) dialect = std::make_shared<const Dialect>(*language);
  const bool is_c = language->family == Family::c;
  const std::string blanked = is_c ? with_class_macros_blanked(text) : "";
  const SyntaxTree tree = parse_in_time(dialect->grammar.get(), is_c ? blanked : text, max_parse_time);
  if (!tree) throw Error("It takes more than 5 s to parse. Use grep on it.");
  return Walk(*dialect, text).through(ts_tree_root_node(tree.get()));
}

}  // namespace tenon::tools
