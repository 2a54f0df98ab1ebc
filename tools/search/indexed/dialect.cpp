#include "tools/search/indexed/dialect.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/format.h>

#include "protocol/types/text.hpp"

namespace tenon::tools {
namespace {

struct Shorthand {
  char letter;
  std::string_view ascii, unicode;
};

constexpr auto shorthands = std::to_array<Shorthand>({
    {'w', "0-9A-Za-z_", R"(\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\x{200C}\x{200D})"},
    {'d', "0-9", R"(\p{Nd})"},
    {'s', R"(\t-\r )", R"(\p{White_Space})"},
});

// In a class, it also keeps RE2's prefilter from spelling out the members as if there were no others.
constexpr std::string_view any_other = R"(\x{E080}-\x{E0FF})";

constexpr std::string_view word_letters = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

bool is_wide(std::string_view character) { return character.size() > 1; }

// U+3000 to U+9FFF and U+B000 to U+D7FF: kana, Han and most of Hangul.
bool surely_has_no_case(std::string_view character) {
  const auto lead = static_cast<unsigned char>(character[0]);
  return lead >= 0xE3 && lead <= 0xED && lead != 0xEA;
}

std::string stand_in(unsigned char byte) { return fmt::format("\\x{{E0{:X}}}", byte); }

std::string spelled(std::string_view character) {
  const bool is_plain = is_wide(character) || word_letters.find(character) != npos;
  return is_plain ? std::string(character) : fmt::format("\\x{{{:x}}}", static_cast<int>(character[0]));
}

// Each of its steps returns false for what it does not know.
class Translator {
 public:
  explicit Translator(const Pattern& pattern) : rest_(pattern.text), made_{.ignore_case = pattern.ignore_case} {}

  std::optional<Translation> run(bool literal) {
    if (!literal && take("(?i)")) made_.ignore_case = true;
    while (!rest_.empty()) {
      if (!(literal ? add_character(next()) : add_piece())) return std::nullopt;
    }
    if (depth_ != 0) return std::nullopt;
    if (made_.ignore_case) made_.only_ascii_literals = false;
    return std::move(made_);
  }

 private:
  static constexpr int max_depth = 40;

  bool take(std::string_view start) {
    const bool is_there = rest_.starts_with(start);
    if (is_there) rest_.remove_prefix(start.size());
    return is_there;
  }

  std::string take_all(std::string_view letters) {
    std::string taken(rest_.substr(0, rest_.find_first_not_of(letters)));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  // These two give one character, or nothing for one that cannot be sought.
  std::string next() {
    std::size_t size = std::min<std::size_t>(1, rest_.size());
    while (size < rest_.size() && (rest_[size] & 0xC0) == 0x80) ++size;
    std::string character(rest_.substr(0, size));
    rest_.remove_prefix(size);
    return character[0] == '\0' || character[0] == '\n' || character[0] == '\r' ? "" : character;
  }

  std::string next_escaped() {
    if (take("t")) return "\t";
    if (take("r")) return "\r";
    if (take("x")) {
      int code = 0;
      const char* const digits = rest_.data();
      if (rest_.size() < 2 || std::from_chars(digits, digits + 2, code, 16).ptr != digits + 2) return "";
      rest_.remove_prefix(2);
      return code <= 0 || code == '\n' || code >= 0x80 ? "" : std::string(1, static_cast<char>(code));
    }
    const std::string character = next();
    return std::string_view(R"(\.+*?()|[]{}^$#&-~)").find(character[0]) != npos ? character : "";
  }

  bool add(std::string_view ascii, std::string_view unicode, bool may_repeat) {
    const bool is_capital = ascii.size() == 1 && ascii[0] >= 'A' && ascii[0] <= 'Z';
    made_.for_ascii += ascii;
    made_.for_prefilter += is_capital ? stand_in(ascii[0]) : std::string(ascii);
    made_.for_unicode += unicode;
    may_repeat_ = may_repeat;
    return true;
  }

  bool add_character(const std::string& character) {
    if (character.empty()) return false;
    if (!is_wide(character)) return add(spelled(character), spelled(character), true);
    if (made_.ignore_case && !surely_has_no_case(character)) {
      return !holds_twin_of_ascii(character) && add_class(false, "", character);
    }
    std::string bytes = "(?:";
    for (const unsigned char byte : character) bytes += stand_in(byte);
    made_.only_ascii_literals = false;
    return add(bytes + ')', character, true);
  }

  bool add_class(bool negated, std::string_view ascii, std::string_view unicode) {
    made_.only_ascii_literals = false;
    if (negated) return add(fmt::format("[^{}\\n]", ascii), fmt::format("[^{}\\n]", unicode), true);
    return add(fmt::format("[{}{}]", ascii, any_other), fmt::format("[{}]", unicode), true);
  }

  bool add_piece() {
    if (take("\\")) return add_escape();
    if (take("[")) return add_brackets();
    if (take(".")) return add_class(true, "", "");
    if (take("(")) return open_group();
    if (take(")")) return depth_-- > 0 && add(")", ")", true);
    if (take("{")) return add_count();
    const std::string character = next();
    if (character == "*" || character == "+" || character == "?") return add_repetition(character);
    if (character == "|" || character == "^" || character == "$") return add(character, character, false);
    return add_character(character);
  }

  bool add_escape() {
    for (const auto& [letter, ascii, unicode] : shorthands) {
      if (take(std::string(1, letter))) return add_class(false, ascii, unicode);
      if (take(std::string(1, static_cast<char>(letter - 'a' + 'A')))) return add_class(true, ascii, unicode);
    }
    if (!take("b")) return add_character(next_escaped());
    // In ripgrep 13, a $ takes the CR of a CRLF along, after which no word ends.
    if (made_.for_ascii.ends_with('$') || made_.for_ascii.find(')', made_.for_ascii.find('$')) != npos) return false;
    made_.only_ascii_literals = false;
    return add("\\b", fmt::format("(?:(?<=[{0}])(?![{0}])|(?<![{0}])(?=[{0}]))", shorthands[0].unicode), false);
  }

  bool open_group() {
    std::string opening = "(";
    if (take("?:")) {
      opening = "(?:";
    } else if (take("?P<")) {
      const std::string name = take_all(word_letters);
      opening = "(?P<" + name + '>';
      if (name.empty() || name[0] <= '9' || !take(">") || made_.for_ascii.find(opening) != npos) return false;
    }
    return ++depth_ <= max_depth && add(opening, opening, false);
  }

  bool add_repetition(std::string how) {
    if (!may_repeat_) return false;
    if (take("?")) how += '?';
    return add(how, how, false);
  }

  // RE2 takes a number with a leading zero, or a long one, for plain text.
  bool add_count() {
    const auto is_number = [](const std::string& text) {
      return text.size() <= 3 && (text.size() < 2 || text[0] != '0');
    };
    const std::string least = take_all("0123456789");
    const std::string comma = take(",") ? "," : "";
    const std::string most = take_all("0123456789");
    return !least.empty() && is_number(least) && is_number(most) && take("}") &&
           add_repetition(fmt::format("{{{}{}{}}}", least, comma, most));
  }

  bool add_brackets() {
    const bool negated = take("^");
    std::string ascii, unicode;
    do {
      if (!add_member(ascii, unicode)) return false;
    } while (!take("]"));
    return add_class(negated, ascii, unicode);
  }

  bool add_member(std::string& ascii, std::string& unicode) {
    const auto has_range = [&] { return rest_.starts_with('-') && !rest_.starts_with("-]"); };
    for (const Shorthand& each : shorthands) {
      if (!take(std::string{'\\', each.letter})) continue;
      ascii += each.ascii;
      unicode += each.unicode;
      return !has_range();
    }
    const bool is_dash = rest_.starts_with('-');
    const std::string first = next_in_brackets();
    if (first.empty() || (is_dash && !unicode.empty() && !rest_.starts_with(']'))) return false;
    std::string member = spelled(first);
    if (has_range()) {
      if (rest_.starts_with("--")) return false;
      rest_.remove_prefix(1);
      const std::string last = next_in_brackets();
      if (last < first || is_wide(last) != is_wide(first)) return false;
      member += '-' + spelled(last);
    }
    unicode += member;
    if (!is_wide(first)) ascii += member;
    return !is_wide(first) || !made_.ignore_case;
  }

  // To ripgrep, classes may be nested, joined and subtracted.
  std::string next_in_brackets() {
    for (const std::string_view odd : {"[", "]", "&&", "--", "~~"}) {
      if (rest_.starts_with(odd)) return "";
    }
    return take("\\") ? next_escaped() : next();
  }

  std::string_view rest_;
  Translation made_;
  int depth_ = 0;
  bool may_repeat_ = false;
};

}  // namespace

std::optional<Translation> translate(const Pattern& pattern) {
  return is_utf8(pattern.text) ? Translator(pattern).run(pattern.literal) : std::nullopt;
}

std::string bytes_behind(std::string_view literal) {
  std::string bytes;
  for (std::size_t at = 0; at < literal.size(); ++at) {
    const bool stands_in = literal[at] == '\xEE' && at + 2 < literal.size();
    bytes += stands_in ? static_cast<char>((literal[at + 1] & 3) << 6 | (literal[at + 2] & 0x3F)) : literal[at];
    if (stands_in) at += 2;
  }
  return bytes;
}

bool holds_twin_of_ascii(std::string_view text) {
  return text.find("\xE2\x84\xAA") != npos || text.find("\xC5\xBF") != npos;
}

}  // namespace tenon::tools
