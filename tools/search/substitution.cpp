#include "tools/search/substitution.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/replace.hpp"
#include "tools/workspace/text_file.hpp"

namespace tenon::tools {
namespace {

constexpr std::size_t max_substituted_line = 20'000;  // A regex may take the square of this in steps.
constexpr std::size_t max_changed_lines_kept = 200;

Translation translation_for_replacing(const Pattern& pattern) {
  if (std::optional<Translation> translation = translate(pattern)) return std::move(*translation);
  throw BadInput(
      "pattern must match within one line, and may use only . [a-z] [^a-z] \\w \\d \\s \\W \\D \\S \\b ^ $ | ( ) (?: ) "
      "(?P<name> ) * + ? {n,m} and a leading (?i). Put a backslash only before one of \\.+*?()|[]{}^$, or set literal");
}

std::vector<std::size_t> offsets_within(const std::vector<std::string>& keys, std::string_view line) {
  std::vector<std::size_t> offsets;
  for (const std::string& key : keys) {
    for (std::size_t at = 0; (at = line.find(key, at)) != npos; at += key.size()) {
      for (std::size_t n = 1; n < key.size(); ++n) offsets.push_back(at + n);
    }
  }
  std::ranges::sort(offsets);
  return offsets;
}

}  // namespace

Substitution::Substitution(const Pattern& pattern, std::string_view replacement, std::vector<std::string> keys)
    : pattern_(pattern),
      matcher_(translation_for_replacing(pattern)),
      replacement_(with_lf(replacement)),
      keys_(std::move(keys)) {
  for (const char byte : replacement_) with_crlf_.append(byte == '\n' ? "\r" : "") += byte;
  for (std::size_t group = 1; group <= std::min<std::size_t>(matcher_.groups(), 9); ++group) {
    if (replacement_.find(fmt::format("\\{}", group)) != npos) {
      throw BadInput(fmt::format("write ${0} for a group in the replacement, not \\{0}", group));
    }
  }
}

Substitution::Result Substitution::apply(std::string_view text, bool encoding_known,
                                         const std::stop_token& stop) const {
  bool is_crlf = false;
  Result result;
  std::uint64_t number = 0;
  for (std::string_view rest = text; !rest.empty();) {
    if (stop.stop_requested()) throw Cancelled();
    ++number;
    const std::string_view whole = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
    rest.remove_prefix(whole.size());
    std::string_view line = whole.substr(0, whole.find('\n'));
    if (whole.ends_with('\n')) is_crlf = line.ends_with('\r');
    if (line.ends_with('\r') && !pattern_.seeks_cr()) line.remove_suffix(1);

    const std::size_t start = result.text.size();
    try {
      const auto [made, spared] = replace_in(line, is_crlf ? with_crlf_ : replacement_, encoding_known, result.text);
      result.count += made;
      result.spared += spared;
    } catch (const Error& error) {
      throw Error(fmt::format("line {}: {}", number, error.what()));
    }
    const std::string_view now = std::string_view(result.text).substr(start);
    if (now != line && result.lines.size() < max_changed_lines_kept) {
      result.lines.push_back({"", number, false, shown_part(now, std::ranges::mismatch(now, line).in1 - now.begin())});
    }
    result.text += whole.substr(line.size());
  }
  return result;
}

UnicodePattern::Replaced Substitution::replace_in(std::string_view line, std::string_view replacement,
                                                  bool encoding_known, std::string& out) const {
  if (!pattern_.literal && line.size() > max_substituted_line) {
    throw Error(fmt::format("it has over {} bytes, so only a literal pattern can be replaced", max_substituted_line));
  }
  if (encoding_known || is_ascii(line))
    return matcher_.replace(line, replacement, pattern_.literal, offsets_within(keys_, line), out);
  // A byte that looks like a letter may be half of a character.
  if (matcher_.find(to_utf8(std::string(line))) != npos) {
    throw Error(fmt::format("it is not UTF-8, so a match may start within a character. {}", name_the_encoding));
  }
  out += line;
  return {};
}

}  // namespace tenon::tools
