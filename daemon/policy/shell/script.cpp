#include "daemon/policy/shell/script.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "daemon/policy/shell/spelling.hpp"
#include "daemon/policy/shell/syntax.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::policy {
namespace {

constexpr int max_nesting = 4;
constexpr std::size_t max_rounds = 64;  // Of loops that are unrolled, one inside the other.

bool has_child(const Node& node, std::string_view type) {
  return std::ranges::count(node.children, type, &Node::type) > 0;
}

// Whether all of its output comes from its last part.
bool is_one_command(const Node& node) {
  if (node.type == "redirected_statement") return is_one_command(node.children.front());
  return node.type == "command";
}

class Reader {
 public:
  Reader(Script& script, int nesting) : script_(script), nesting_(nesting), certain_(nesting == 0) {}

  void read(std::string_view command) {
    const Syntax syntax = parse_bash(command);
    script_.opaque |= syntax.doubtful;
    visit(syntax.root);
  }

 private:
  void visit(const Node& node) {
    const std::string_view type = node.type;
    if (!node.named || type == "comment") return;
    if (type == "command") return command(node);
    if (type == "variable_assignment") return add({.assignments = {assignment(node)}});
    if (is_one_of(type, "word string raw_string ansi_c_string concatenation number simple_expansion expansion")) {
      return void(words_of(node));
    }
    const bool was_certain = certain_;
    certain_ &= is_one_of(type, "program list") && !has_child(node, "&");
    if (type == "declaration_command" || type == "unset_command") {
      declaration(node);
    } else if (type == "test_command") {
      test(node);
    } else if (type == "for_statement") {
      loop(node);
    } else if (type == "pipeline") {
      pipeline(node);
    } else if (type.ends_with("_redirect")) {
      if (script_.parts.empty()) add({});
      redirect(node, script_.parts.size() - 1);
    } else {
      compound(node);
    }
    certain_ = was_certain;
  }

  void compound(const Node& node) {
    script_.unusual |= !is_one_of(node.type,
                                  "program list subshell compound_statement redirected_statement negated_command "
                                  "if_statement elif_clause else_clause do_group variable_assignments "
                                  "command_substitution process_substitution");
    if (node.children.empty()) suspect(node.text);
    const std::size_t first = script_.parts.size();
    for (const Node& child : node.children) {
      if (child.type.ends_with("_redirect") && script_.parts.size() == first) add({});
      visit(child);
      certain_ &= node.type != "list";
    }
    if (node.type == "function_definition" && holds_any(node.text, "|&")) {
      const std::string_view name = node.children.at(node.children[0].named ? 0 : 1).text;
      script_.fork_bomb |= std::ranges::count(std::span(script_.parts).subspan(first), name, &Part::program) > 1 &&
                           std::ranges::all_of(std::span(script_.parts).subspan(first),
                                               [&](const Part& part) { return part.program() == name; });
    }
  }

  void command(const Node& node) {
    Part part;
    for (const Node& child : node.children) {
      if (child.type == "variable_assignment") {
        part.assignments.push_back(assignment(child));
      } else if (!child.type.ends_with("_redirect")) {
        append(part.words, words_of(child));
      }
    }
    add(std::move(part));
    const std::size_t index = script_.parts.size() - 1;
    for (const Node& child : node.children) {
      if (child.type.ends_with("_redirect")) redirect(child, index);
    }
  }

  void pipeline(const Node& node) {
    const Node* last = nullptr;
    for (const Node& child : node.children) {
      if (!child.named) continue;
      const std::size_t index = script_.parts.size();
      visit(child);
      if (last != nullptr && is_one_command(*last) && is_one_command(child) && script_.parts.size() == index + 1) {
        script_.parts[index].fed_by_last = !holds(child.text, "<") && !holds(last->text, "<");
      }
      if (last != nullptr && is_one_command(child) && script_.parts.size() == index + 1)
        script_.parts[index].has_input = true;
      last = &child;
    }
  }

  void redirect(const Node& node, std::size_t index) {
    std::string_view sign;
    bool has_file = false;
    bool expands = true;
    for (const Node& child : node.children) {
      if (!child.named) {
        sign = child.type;
        script_.parts[index].has_input |= sign.starts_with('<') && node.children[0].type != "file_descriptor";
      } else if (child.field == "destination" && !sign.ends_with('-') && !std::exchange(has_file, true)) {
        for (Word& file : words_of(child)) {
          if (sign.ends_with('&') && !file.varies && holds_only(file.text, "0123456789-")) continue;
          script_.parts[index].redirects.push_back({std::move(file), holds(sign, ">")});
        }
      } else if (child.field == "destination" || child.field == "argument") {  // As in: echo > file a b
        std::vector<Word> words = words_of(child);
        append(script_.parts[index].words, std::move(words));
      } else if (child.type == "heredoc_start") {
        expands = !holds_any(child.text, "'\"\\");
      } else if (child.type == "heredoc_body") {
        if (expands) heredoc(child);
      } else if (child.type.ends_with("_redirect")) {
        redirect(child, index);
      } else if (child.type != "file_descriptor" && child.type != "heredoc_end") {
        visit(child);
      }
    }
  }

  void heredoc(const Node& body) {
    const char* end = body.text.data();
    for (const Node& child : body.children) {
      if (child.type == "heredoc_content") continue;
      suspect({end, static_cast<std::size_t>(child.text.data() - end)});
      words_of(child);
      end = child.text.data() + child.text.size();
    }
    suspect({end, body.text.data() + body.text.size()});
  }

  std::string assignment(const Node& node) {
    const Node& name = node.children.at(0);
    script_.unusual |= name.type != "variable_name";
    if (name.type != "variable_name") visit(name);
    std::string text = std::string(name.text) + '=';
    if (node.children.back().field == "value") text += joined(words_of(node.children.back()));
    bound_.erase(std::string(name.text));
    return text;
  }

  void declaration(const Node& node) {
    Part part;
    for (const Node& child : node.children) {
      if (child.type == "variable_assignment") {
        part.assignments.push_back(assignment(child));
      } else if (child.named && child.type != "variable_name") {
        append(part.words, words_of(child));
      } else {
        part.words.push_back({std::string(child.text)});
      }
    }
    if (joined(part.words) == "export" && !part.assignments.empty()) part.words.clear();
    add(std::move(part));
  }

  void test(const Node& node) {
    Part part{{{"test"}}};
    add_terms(node, node.text.starts_with("[["), part.words);
    add(std::move(part));
  }

  void add_terms(const Node& node, bool is_keyword, std::vector<Word>& words) {
    for (const Node& child : node.children) {
      if (child.type.ends_with("ary_expression")) {
        add_terms(child, is_keyword, words);
      } else if (child.type == "test_operator") {
        script_.unusual |= is_keyword && is_one_of(child.text, "-eq -ne -lt -le -gt -ge");  // These evaluate.
        words.push_back({std::string(child.text)});
      } else if (child.named) {
        append(words, words_of(child));
      } else if (!is_one_of(child.text, "[ ] [[ ]] ! = == !=")) {
        (is_keyword ? script_.unusual : script_.opaque) |= !is_keyword || !is_one_of(child.text, "&& ||");
      }
    }
  }

  // A loop over known words is read once for each of them.
  void loop(const Node& node) {
    std::string name;
    std::vector<Word> values;
    for (const Node& child : node.children) {
      if (child.field == "variable") name = child.text;
      if (child.field == "value") append(values, words_of(child));
    }
    add({.assignments = {name + '='}});
    const auto is_known = [](const Word& word) {
      return !word.varies && !word.text.starts_with('~') && !holds_any(word.text, " \t\n") &&
             (!word.pattern.empty() || !holds_any(word.text, "*?["));
    };
    bound_.erase(name);
    if (node.text.starts_with("select") || values.empty() || rounds_ * values.size() > max_rounds ||
        script_.parts.size() > max_parts || !std::ranges::all_of(values, is_known)) {
      return visit(node.children.back());
    }
    const std::size_t outer = std::exchange(rounds_, rounds_ * values.size());
    for (const Word& value : values) {
      bound_[name] = value;
      visit(node.children.back());
    }
    bound_.erase(name);
    rounds_ = outer;
  }

  std::vector<Word> words_of(const Node& node) {
    Spelling spelling;
    spell(node, spelling);
    const bool is_commit = node.text.starts_with("$(git merge-base ") && node.type == "command_substitution" &&
                           !holds_any(node.text.substr(2), ";&|\n<>(`");
    if (node.type == "process_substitution" || is_commit) return {{std::string(node.text), "", true, true}};
    try {
      return spelling.words();
    } catch (const BadInput&) {
      return {{.text = std::string(node.text), .varies = true}};
    }
  }

  void spell(const Node& node, Spelling& spelling) {
    const std::string_view type = node.type;
    const std::string_view text = node.text;
    if (type == "concatenation" || type == "command_name") {
      for (const Node& child : node.children) {
        script_.opaque |= child.type == "$" && &child != &node.children.back();
        spell(child, spelling);
      }
    } else if (type == "string") {
      spell_string(node, spelling);
    } else if (type == "raw_string" && text.size() >= 2) {
      spelling.add_literal(text.substr(1, text.size() - 2));
    } else if (type == "ansi_c_string" && text.size() >= 3) {
      holds(text, "\\") ? spelling.add_varying(text) : spelling.add_literal(text.substr(2, text.size() - 3));
      script_.opaque |= holds(text, "\\'");
    } else if (type == "simple_expansion" || type == "expansion") {
      spell_variable(node, spelling);
    } else if (node.children.empty()) {
      if (!spelling.add_unquoted(text)) script_.opaque = true;
      suspect(text);
    } else {
      const bool was_certain = std::exchange(certain_, false);
      if (type != "brace_expression") compound(node);
      certain_ = was_certain;
      // Within backticks, quotes and backslashes mean something else.
      script_.opaque |= text.starts_with('`') && holds_any(text.substr(1, text.size() - 2), "`\\#");
      spelling.add_varying(text);
    }
  }

  void spell_string(const Node& node, Spelling& spelling) {
    const char* end = node.text.data() + 1;
    const auto add_text = [&](const char* until) {
      const std::string_view text(end, std::max(until, end));
      if (!spelling.add_double_quoted(text)) script_.opaque = true;
      suspect(text);
    };
    for (Node child : node.children) {
      if (!child.named || child.type == "string_content") continue;
      child.text.remove_prefix(std::min(child.text.find_first_of("$`"), child.text.size()));
      add_text(child.text.data());
      spell(child, spelling);
      end = child.text.data() + child.text.size();
    }
    add_text(node.text.data() + node.text.size() - 1);
  }

  void spell_variable(const Node& node, Spelling& spelling) {
    std::string_view name = trim(node.text);
    name.remove_prefix(name.starts_with("${") ? 2 : 1);
    if (node.type == "expansion" && name.ends_with('}')) name.remove_suffix(1);
    const bool has_fallback =
        (name.starts_with("HOME:?") || name.starts_with("HOME:-")) && !holds_any(name, "$`'\"\\(");
    if (name == "HOME" || has_fallback) return spelling.add_home();
    if (name == "?") return spelling.add_literal("$?");
    if (const auto value = bound_.find(name); value != bound_.end()) return spelling.add(value->second);
    spelling.add_varying(node.text);
    if (holds_only(name, name_characters) || is_one_of(name, "@ * # $ ! -")) return;
    script_.unusual = true;
    script_.opaque |= node.type != "expansion" || holds_any(name, "'\\(");
    suspect(name);
  }

  // The grammar misses some substitutions. What they seem to run is judged too.
  void suspect(std::string_view text) {
    for (std::size_t at = 0; (at = find_substitution(text)) != npos;) {
      script_.opaque = true;
      const bool backticks = text[at] == '`';
      text.remove_prefix(at + (backticks ? 1 : 2));
      const std::string_view inner = text.substr(0, text.find(backticks ? '`' : ')'));
      if (nesting_ < max_nesting) Reader(script_, nesting_ + 1).read(inner);
      text.remove_prefix(std::min(inner.size() + 1, text.size()));
    }
  }

  void add(Part part) {
    part.certain = certain_;
    script_.parts.push_back(std::move(part));
  }

  static void append(std::vector<Word>& words, std::vector<Word> more) {
    std::ranges::move(more, std::back_inserter(words));
  }

  Script& script_;
  int nesting_;
  bool certain_;
  std::size_t rounds_ = 1;
  std::map<std::string, Word, std::less<>> bound_;  // The variables of the loops that are being unrolled.
};

}  // namespace

std::string_view Part::program() const {
  if (words.empty()) return {};
  const std::string_view path = words[0].text;
  return path.substr(path.rfind('/') + 1);
}

bool Part::is_installed() const {
  if (words.empty() || words[0].varies) return false;
  const std::string_view folder = std::string_view(words[0].text).substr(0, words[0].text.rfind('/') + 1);
  return folder.empty() || is_one_of(folder, "/bin/ /usr/bin/");
}

Script split_command(std::string_view command) {
  Script script;
  Reader(script, 0).read(command);
  return script;
}

std::string joined(Words words) {
  std::string text;
  for (const Word& word : words) text.append(&word == words.data() ? "" : " ").append(word.text);
  return text;
}

}  // namespace tenon::policy
