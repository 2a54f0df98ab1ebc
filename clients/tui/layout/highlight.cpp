#include "clients/tui/layout/highlight.hpp"

#include <algorithm>
#include <array>

#include "protocol/types/text.hpp"

namespace tenon::tui {

// Lists have a space on both sides of each word.
struct Language {
  std::string_view names;
  std::string_view comment;
  bool block_comments;
  std::string_view quotes;
  std::string_view long_quote;  // Of strings that span lines.
  std::string_view keywords;
};

namespace {

constexpr std::array<Language, 13> languages{{
    {" c h cc cpp cxx hpp c++ java kt kotlin cs csharp swift scala dart m zig proto ", "//", true, "\"'", R"(""")",
     " abstract auto bool boolean break case catch char class co_await co_return const constexpr continue default "
     "define delete do double else endif enum explicit extends extern false final float for fun func if ifdef ifndef "
     "implements import include inline int interface let long namespace new null nullptr override package pragma "
     "private protected public return short signed sizeof static struct switch template this throw true try typedef "
     "typename union unsigned using val var virtual void while "},
    {" js jsx mjs cjs javascript ts tsx typescript php ", "//", true, "\"'", "`",
     " as async await break case catch class const continue default delete do else enum export extends false finally "
     "for from function if implements import in instanceof interface let new null of private public readonly return "
     "static super switch this throw true try type typeof undefined var void while yield "},
    {" py pyi python ", "#", false, "\"'", R"(""")",
     " False None True and as assert async await break case class continue def del elif else except finally for from "
     "global if import in is lambda match nonlocal not or pass raise return self try while with yield "},
    {" rs rust ", "//", true, "\"", "",
     " Self as async await break const continue crate dyn else enum false fn for if impl in let loop match mod move "
     "mut pub ref return self static struct super trait true type unsafe use where while "},
    {" go golang ", "//", true, "\"'", "`",
     " break case chan const continue default defer else false for func go if import interface map nil package range "
     "return select struct switch true type var "},
    {" sh bash zsh shell console fish makefile make mk dockerfile cmake ", "#", false, "\"'", "",
     " case do done elif else esac exit export fi for function if in local return set source then until while "},
    {" rb ruby ex exs elixir pl perl ", "#", false, "\"'", "",
     " begin case class def defmodule do else elsif end ensure false if module my nil require rescue return self sub "
     "true unless use when while yield "},
    {" lua ", "--", false, "\"'", "",
     " and break do else elseif end false for function if in local nil not or repeat return then true until while "},
    {" sql ", "--", true, "\"'", "",
     " AND AS BY CREATE DELETE FROM GROUP INDEX INSERT INTO JOIN LIMIT NOT NULL ON OR ORDER SELECT SET TABLE UPDATE "
     "VALUES WHERE and as by create delete from group insert into join limit not null on or order select set table "
     "update values where "},
    {" json jsonc jsonl ", "//", true, "\"", "", " false null true "},
    {" yaml yml toml ini conf tf ", "#", false, "\"'", "", " false null true "},
    {" css scss html xml svg vue ", "", true, "\"", "", ""},
    {" diff patch ", "", false, "", "", ""},
}};

bool lists(std::string_view list, std::string_view word) {
  for (std::size_t at = list.find(word, 1); at != std::string_view::npos; at = list.find(word, at + 1)) {
    if (list[at - 1] == ' ' && list.substr(at + word.size()).starts_with(' ')) return true;
  }
  return false;
}

}  // namespace

Highlighter::Highlighter(std::string_view name) {
  const std::string last = lowercase(name.substr(name.find_last_of("./") + 1));
  const auto* found = std::ranges::find_if(languages, [&](const Language& each) { return lists(each.names, last); });
  if (found != languages.end()) language_ = found;
}

Line Highlighter::next(std::string_view source) {
  const std::string text = clean(source);
  if (language_ == nullptr || text.size() > 2'000) return Line(text);
  if (language_ == &languages.back())
    return Line(text, {text.starts_with('+') ? Ink::good : (text.starts_with('-') ? Ink::bad : Ink::plain)});
  Line line;
  for (std::size_t at = 0; at < text.size();) {
    const auto [length, ink] = token(text, at);
    line.add(std::string_view(text).substr(at, length), {ink});
    at += length;
  }
  if (closer_.size() == 1 && closer_ != language_->long_quote) closer_ = {};
  return line;
}

std::pair<std::size_t, Ink> Highlighter::until_closed(std::string_view rest, std::size_t from) {
  for (std::size_t at = from; at < rest.size(); ++at) {
    if (rest.substr(at).starts_with(closer_)) return {at + std::exchange(closer_, {}).size(), open_ink_};
    if (rest[at] == '\\' && open_ink_ == Ink::string) ++at;
  }
  return {rest.size(), open_ink_};
}

std::pair<std::size_t, Ink> Highlighter::token(std::string_view line, std::size_t at) {
  const std::string_view rest = line.substr(at);
  const auto starts = [&](std::string_view mark) { return !mark.empty() && rest.starts_with(mark); };
  const auto open = [&](std::string_view closer, Ink ink) {
    closer_ = closer;
    open_ink_ = ink;
    return until_closed(rest, closer.size());
  };
  if (!closer_.empty()) return until_closed(rest, 0);
  if (starts(language_->comment) && (rest[0] != '#' || at == 0 || line[at - 1] == ' '))
    return {rest.size(), Ink::comment};
  if (language_->block_comments && starts("/*")) return open("*/", Ink::comment);
  if (starts(language_->long_quote)) return open(language_->long_quote, Ink::string);
  if (const std::size_t quote = language_->quotes.find(rest[0]);
      quote != std::string_view::npos && rest.find(rest[0], 1) != std::string_view::npos) {
    return open(language_->quotes.substr(quote, 1), Ink::string);
  }
  const std::size_t length = std::ranges::find_if_not(rest, is_word_byte) - rest.begin();
  if (length == 0) return {1, Ink::plain};
  if (rest[0] >= '0' && rest[0] <= '9') return {length, Ink::number};
  if (lists(language_->keywords, rest.substr(0, length))) return {length, Ink::keyword};
  return {length, rest.substr(length).starts_with('(') ? Ink::call : Ink::plain};
}

}  // namespace tenon::tui
