#include "daemon/policy/shell/spelling.hpp"

#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "tools/search/file_pattern.hpp"

namespace tenon::policy {
namespace {

// Whether a `$` with this after it stands for a value.
bool starts_expansion(std::string_view after) {
  return !after.empty() &&
         (holds_any(name_characters, after.substr(0, 1)) || holds_any("{[(*@#?$!-", after.substr(0, 1)));
}

Word word_of(const std::string& pattern, bool varies) {
  Word word{.varies = varies};
  if (pattern.starts_with("\\~")) word.text = "./";
  const std::string prefix = word.text;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char c = pattern[at];
    if (word.pattern.empty() && (c == '*' || c == '?' || (c == '[' && pattern.find(']', at) != npos))) {
      word.pattern = prefix + pattern;
    }
    if (c == '{' && !word.varies) {  // A range, such as {a..z}.
      word.varies = holds(std::string_view(pattern).substr(at, pattern.find_first_of("{}", at + 1) - at), "..");
    }
    if (c == '\\' && at + 1 < pattern.size()) ++at;
    word.text += pattern[at];
  }
  word.varies |= pattern.starts_with('~') && pattern != "~" && !pattern.starts_with("~/");
  return word;
}

}  // namespace

bool Spelling::add_unquoted(std::string_view text) {
  pattern_ += text;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\') {
      if (++at == text.size() || text[at] == '\n') return false;
    } else if (holds_any(" \t\r\n`'\";&|<>()", text.substr(at, 1)) ||
               (text[at] == '$' && starts_expansion(text.substr(at + 1)))) {
      return false;
    }
  }
  return true;
}

bool Spelling::add_double_quoted(std::string_view text) {
  bool plain = true;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\' && holds_any("$`\"\\\n", text.substr(at + 1, 1))) {
      if (text[++at] == '\n') continue;
    } else if (text[at] == '`' || text[at] == '"' ||
               (text[at] == '$' && (starts_expansion(text.substr(at + 1)) || text.substr(at + 1, 2) == "\\\n"))) {
      plain = false;
    }
    add_literal(text.substr(at, 1));
  }
  return plain;
}

void Spelling::add_literal(std::string_view text) {
  for (const char c : text) {
    if (holds_any("\\*?[]{},~", {&c, 1})) pattern_ += '\\';
    pattern_ += c;
  }
}

void Spelling::add_varying(std::string_view source) {
  add_literal(source);
  varies_ = true;
}

void Spelling::add_home() { pattern_.empty() ? void(pattern_ = "~") : add_varying("$HOME"); }

void Spelling::add(const Word& word) { word.pattern.empty() ? add_literal(word.text) : void(pattern_ += word.pattern); }

std::vector<Word> Spelling::words() const {
  std::vector<Word> words;
  for (const std::string& choice : tools::expand_braces(pattern_)) words.push_back(word_of(choice, varies_));
  return words;
}

std::size_t find_substitution(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == '`' || text.substr(at, 2) == "$(") return at;
  }
  return npos;
}

}  // namespace tenon::policy
