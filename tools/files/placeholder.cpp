#include "tools/files/placeholder.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tools/arguments.hpp"
#include "tools/workspace/diff.hpp"

namespace tenon::tools {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t longest_placeholder = 200;
constexpr std::array comment_marks{"//"sv, "/*"sv, "#"sv, "<!--"sv, "--"sv, ";"sv, "%"sv};

constexpr std::string_view pointing_words = "existing rest remaining remainder previous original other unchanged same";
constexpr std::string_view keeping_words = "unchanged same omitted brevity before untouched elided";
constexpr std::string_view code_words =
    "code file function functions method methods class classes implementation implementations logic content contents "
    "import imports body component module script test tests fields properties config configuration styles "
    "definitions cases lines routes handlers document everything";
constexpr std::string_view filling_words =
    "the of all your my keep leave as is are it this remain remains stay stays go goes here for and else above below";

enum class Elision : char { none, dots, words };

struct Remark {
  std::string_view text;
  bool is_comment = false;
  bool follows_code = false;
};

// The line's comment, or else all of it.
Remark remark_in(std::string_view line) {
  line = trim(line);
  for (std::size_t at = 0; at < line.size() && line[at] != '"' && line[at] != '\'' && line[at] != '`'; ++at) {
    for (const std::string_view mark : comment_marks) {
      const bool may_start_here = at == 0 || (mark != ";" && mark != "%" && (line[at - 1] == ' ' || mark == "/*"));
      if (!may_start_here || !line.substr(at).starts_with(mark)) continue;
      const std::string_view text = line.substr(at + mark.size());
      return {text.substr(0, std::min(text.find("*/"), text.find("-->"))), true, at > 1};
    }
  }
  return {line};
}

// Nothing if it holds more than words.
std::optional<std::vector<std::string>> words_of_remark(std::string_view text) {
  std::vector<std::string> words(1);
  for (const char each : lowercase(text)) {
    if ((each >= 'a' && each <= 'z') || (each >= '0' && each <= '9') || each == '_') {
      words.back() += each;
    } else if (" \t.,:-/()[]…"sv.find(each) == npos) {
      return std::nullopt;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  std::erase_if(words, [](const std::string& word) { return word.empty() || is_among(word, filling_words); });
  return words;
}

Elision elision_in(std::string_view line) {
  if (line.size() > longest_placeholder) return Elision::none;
  auto [text, is_comment, follows_code] = remark_in(line);
  constexpr std::string_view wrapping = " \t/#*_()[]";
  text.remove_prefix(std::min(text.find_first_not_of(wrapping), text.size()));
  text = text.substr(0, text.find_last_not_of(wrapping) + 1);
  const bool opens = text.starts_with("...") || text.starts_with("…");
  const bool closes = text.ends_with("...") || text.ends_with("…");
  const bool is_bracketed = trim(line).starts_with('[') || trim(line).starts_with('(');
  // Outside a comment, "...rest" spreads an array, and plain words are prose.
  if (!is_comment && !(opens && closes) && !text.starts_with("... ") && !text.starts_with("… ") && !is_bracketed)
    return Elision::none;
  if (text == "..." || text == "…") return is_comment && !follows_code ? Elision::dots : Elision::none;

  const std::vector<std::string> words = words_of_remark(text).value_or(std::vector<std::string>());
  if (words.empty() || words.size() > 8) return Elision::none;
  const auto count = [&](std::string_view among) {
    return std::ranges::count_if(words, [&](const std::string& word) { return is_among(word, among); });
  };
  const bool points = is_among(words.front(), pointing_words), keeps = is_among(words.back(), keeping_words);
  const bool names_code = count(code_words) > 0;
  const bool has_only_these = std::ranges::all_of(words, [](const std::string& word) {
    return is_among(word, pointing_words) || is_among(word, keeping_words) || is_among(word, code_words);
  });

  bool elides = false;
  if (opens && closes) {
    elides = points || keeps;
  } else if (opens || closes) {
    elides = (points && (keeps || (names_code && words.size() <= 3))) || (keeps && (names_code || words.size() == 1));
  } else {  // "Other methods" heads a section, and "same as before" explains a line.
    const bool is_the_code = words.size() == 2 && words[1] == "code" && is_among(words[0], "existing rest");
    const bool is_the_rest = words.size() > 1 && words[0] == "rest" && keeps;
    elides = is_the_code || is_the_rest || words.back() == "brevity" || (has_only_these && keeps && names_code);
  }
  return elides ? Elision::words : Elision::none;
}

// The lines of `after` from the first that differs to the last.
std::string_view changed_part(std::string_view before, std::string_view after) {
  constexpr std::size_t step = 128;
  std::size_t start = 0, end = 0;
  const std::size_t most = std::min(before.size(), after.size());
  while (start + step <= most && before.substr(start, step) == after.substr(start, step)) start += step;
  while (start + end + step <= most &&
         before.substr(before.size() - end - step, step) == after.substr(after.size() - end - step, step))
    end += step;
  const std::size_t first = after.rfind('\n', start) + 1;
  return after.substr(first, after.find('\n', std::max(first, after.size() - end)) - first);
}

// A manual may well shorten its examples.
bool is_example(std::string_view file_name, Lines above) {
  const auto is_fence = [](std::string_view line) { return trim(line).starts_with("```"); };
  const std::string name = lowercase(file_name);
  return (name.ends_with(".md") || name.ends_with(".mdx")) && std::ranges::count_if(above, is_fence) % 2 == 1;
}

// Those with words that are no comment, and have not just moved.
std::size_t count_lost(const DiffHunk& hunk, std::size_t place, Lines before, Lines after) {
  constexpr std::size_t reach = 2;  // A blank line or a brace may lie between.
  std::set<std::string_view> kept;
  for (std::size_t n = hunk.lines.new_begin; n < hunk.lines.new_end; ++n) {
    const std::string_view line = trim(after[n]);
    kept.insert(line);
    if (const Remark remark = remark_in(line); remark.follows_code) {  // Or have only gained a comment.
      const std::string_view code = line.substr(0, remark.text.data() - line.data());
      kept.insert(trim(code.substr(0, code.find_last_of(" \t") + 1)));
    }
  }
  std::size_t lost = 0;
  for (const Change& change : hunk.changes) {
    if (place + reach < change.new_begin || place > change.new_end + reach) continue;
    lost += std::ranges::count_if(before.subspan(change.old_begin, change.old_end - change.old_begin), [&](auto line) {
      const Remark remark = remark_in(line = trim(line));
      const bool is_code = !remark.is_comment || remark.follows_code || line.starts_with("#include");
      return is_code && line.find_first_not_of("{}()[];, ") != npos && !kept.contains(line);
    });
  }
  return lost;
}

}  // namespace

bool is_placeholder(std::string_view line) { return elision_in(line) == Elision::words; }

void refuse_placeholders(std::string_view file_name, std::string_view before, std::string_view after) {
  const auto elides = [](std::string_view line) { return elision_in(line) != Elision::none; };
  if (before.empty() || std::ranges::none_of(split_lines(changed_part(before, after)), elides)) return;

  const std::vector<std::string_view> old_lines = split_lines(before), new_lines = split_lines(after);
  for (const DiffHunk& hunk : hunks_of(diff_lines(old_lines, new_lines), old_lines.size())) {
    for (const Change& change : hunk.changes) {
      const Lines replaced = Lines(old_lines).subspan(change.old_begin, change.old_end - change.old_begin);
      const bool shrinks = change.new_end - change.new_begin < replaced.size();
      if (!shrinks && std::ranges::any_of(replaced, is_placeholder)) continue;  // The file had one there already.
      for (std::size_t n = change.new_begin; n < change.new_end; ++n) {
        const Elision elision = elision_in(new_lines[n]);
        if (elision == Elision::none || is_example(file_name, Lines(new_lines).first(n))) continue;
        const std::size_t lost = count_lost(hunk, n, old_lines, new_lines);
        if (lost < (elision == Elision::dots ? 3U : 1U)) continue;
        throw Error(fmt::format(
            "No file was changed. \"{}\" would take the place of {} of {}, from line {}: nothing fills a placeholder "
            "in. Write the text out, or edit only what changes. If you do mean to remove it, add the comment in a "
            "second edit.",
            summary(trim(new_lines[n]), 100), lost == 1 ? "a line" : fmt::format("{} lines", lost), file_name,
            change.old_begin + 1));
      }
    }
  }
}

}  // namespace tenon::tools
