#include "daemon/context/mentions.hpp"

#include <algorithm>
#include <charconv>

#include "protocol/types/text.hpp"

namespace tenon::context {
namespace {

constexpr std::size_t max_mentions = 200;
constexpr std::size_t max_length = 4096;
constexpr std::string_view blanks = " \t\r\n";

bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool has = text.starts_with(prefix);
  if (has) text.remove_prefix(prefix.size());
  return has;
}

std::int64_t take_line(std::string_view& text) {
  int number = 0;
  text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), number).ptr - text.data());
  return std::max(number, 1);
}

// Takes :10, :10-20, :10:4 (a column), #L10-20, #L10-L20 or #L10:20 off the start.
Place take_range(std::string path, std::string_view& text) {
  const bool is_fragment = take_prefix(text, "#L");
  if (!is_fragment && !take_prefix(text, ":")) return {std::move(path)};
  const auto has_digit = [&] { return !text.empty() && text[0] >= '0' && text[0] <= '9'; };
  if (!has_digit()) return {std::move(path)};
  const std::int64_t first = take_line(text);
  std::int64_t last = first;
  if (take_prefix(text, "-L") || take_prefix(text, "-") || (is_fragment && take_prefix(text, ":"))) {
    last = has_digit() ? take_line(text) : last_line;
  } else if (take_prefix(text, ":")) {
    take_line(text);
  }
  return {std::move(path), std::min(first, last), std::max(first, last)};
}

bool drop_punctuation(std::string_view& word) {
  for (const std::string_view mark :
       {"'s", ".", ",", ";", ":", "!", "?", ")", "]", "}", "'", "\"", "*", "，", "。", "？"}) {
    if (!word.ends_with(mark)) continue;
    word.remove_suffix(mark.size());
    return true;
  }
  return false;
}

Readings read_word(std::string_view word) {
  Readings readings;
  do {
    if (word.find_first_not_of("./") == npos && word != "./") break;
    readings.push_back({std::string(word)});
    const std::size_t start = word.rfind("#L") != npos ? word.rfind("#L") : word.find(':');
    std::string_view rest = word.substr(std::min(start, word.size()));
    const Place place = take_range(std::string(word.substr(0, start)), rest);
    if (rest.empty() && place.first > 0 && !place.path.empty()) readings.push_back(place);
  } while (readings.size() < 8 && drop_punctuation(word));
  return readings;
}

// `text` follows the @.
Readings take_mention(std::string_view& text) {
  const bool quoted = text.starts_with('"') || text.starts_with('\'');
  const std::string_view ends = quoted ? text.substr(0, 1) : blanks;
  std::string word;
  std::size_t at = quoted ? 1 : 0;
  for (; at < std::min(text.size(), max_length) && ends.find(text[at]) == npos; ++at) {
    if (text[at] == '\\' && at + 1 < text.size() && (text[at + 1] == ends[0] || (quoted && text[at + 1] == '\\'))) ++at;
    word += text[at];
  }
  text.remove_prefix(at);
  if (!quoted) return read_word(word);
  if (!take_prefix(text, ends) || word.empty()) return {};
  return {take_range(std::move(word), text)};
}

Place place_of_link(std::string_view link) {
  std::string path;
  for (std::size_t at = 0; at < link.size() && link[at] != '?' && link[at] != '#'; ++at) {
    unsigned char byte = link[at];
    const char* digits = link.data() + at + 1;
    unsigned char coded = 0;
    if (byte == '%' && at + 2 < link.size() && std::from_chars(digits, digits + 2, coded, 16).ptr == digits + 2) {
      byte = coded;
      at += 2;
    }
    path += static_cast<char>(byte);
  }
  link.remove_prefix(std::min(link.rfind('#'), link.size()));
  return take_range(std::move(path), link);
}

// `text` follows "](file://". Not every client encodes the brackets in a name.
Readings take_link(std::string_view& text) {
  take_prefix(text, "localhost");
  const std::string_view start = text.substr(0, max_length), line = start.substr(0, start.find('\n'));
  Readings readings;
  for (std::size_t end = line.find(')'); end != npos && line.starts_with('/') && readings.size() < 8;
       end = line.find(')', end + 1))
    readings.push_back(place_of_link(line.substr(0, end)));
  return readings;
}

// Passes over what a message quotes: code, and what a client has attached. False if none starts here.
bool skip_quotation(std::string_view& text) {
  std::string_view end = "</attached>";
  if (text.starts_with('`')) {
    end = text.substr(0, text.find_first_not_of('`'));
    text.remove_prefix(end.size());
    if (end.size() < 3) {  // A lone backtick quotes nothing.
      const std::string_view near = text.substr(0, max_length);
      if (near.find(end) >= near.find('\n')) return true;
    }
  } else if (!text.starts_with("<attached uri=")) {
    return false;
  }
  const std::size_t found = text.find(end);
  text.remove_prefix(found == npos ? text.size() : found + end.size());
  return true;
}

}  // namespace

std::vector<Readings> mentions_in(std::string_view text) {
  const char* const start = text.data();
  std::vector<Readings> mentions;
  while (mentions.size() < max_mentions) {
    text.remove_prefix(std::min(text.find_first_of("@]`<"), text.size()));
    if (text.empty()) break;
    // After a letter or digit it is an address. Scripts without spaces have their own letters there.
    const char before = text.data() == start ? ' ' : text.data()[-1];
    const bool starts_word = (before & 0x80) != 0 || std::string_view(" \t\r\n([{\"',;*").find(before) != npos;
    Readings readings;
    if (starts_word && take_prefix(text, "@")) {
      readings = take_mention(text);
    } else if (take_prefix(text, "](file://")) {
      readings = take_link(text);
    } else if (!skip_quotation(text)) {
      text.remove_prefix(1);
    }
    if (!readings.empty()) mentions.push_back(std::move(readings));
  }
  return mentions;
}

std::string mention_of(std::string_view path) {
  const bool is_plain = path.find_first_of(" \t\r\n\"'\\") == npos && path.find_first_not_of("./") != npos;
  if (is_plain) return '@' + std::string(path);
  std::string mention = "@\"";
  for (const char each : path) mention.append(each == '"' || each == '\\' ? "\\" : "").append(1, each);
  return mention + '"';
}

}  // namespace tenon::context
