#include "daemon/gateway/text/pieces.hpp"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>

#include "protocol/types/text.hpp"

namespace tenon::gateway {
namespace {

std::string_view first_piece(std::string_view text, std::size_t room, std::string_view escaped) {
  std::size_t size = 0;
  for (std::size_t used = 0; size < text.size(); ++size) {
    used += escaped.find(text[size]) == npos ? 1 : 2;
    if (used > room) break;
  }
  if (size == text.size()) return text;
  const std::string_view most = head(text, size);
  for (const std::string_view gap : {"\n\n", "\n", " "}) {
    if (const std::size_t at = most.rfind(gap); at != npos && at >= most.size() / 2)
      return most.substr(0, at + gap.size());
  }
  return most;
}

// Discord takes such a word as it is, and a backslash would become part of it.
bool is_plain_address(std::string_view word) {
  return (word.starts_with("https://") || word.starts_with("http://")) && word.find_first_of("\\*`|<>[]@") == npos;
}

// <https://a.example|label>, <#C1|general> or <@U1>, without the brackets.
std::string slack_reference(std::string_view inside) {
  const std::size_t bar = inside.find('|');
  if (bar == npos) return std::string(inside);
  const std::string target(inside.substr(0, bar)), label(inside.substr(bar + 1));
  return target.ends_with(label) ? label : label + " (" + target + ")";  // Slack links a typed a.py by itself.
}

bool is_name_letter(char c) {
  return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

}  // namespace

std::vector<std::string> split(std::string_view text, std::size_t room, std::string_view escaped) {
  std::vector<std::string> pieces;
  while (!text.empty()) text.remove_prefix(pieces.emplace_back(first_piece(text, room, escaped)).size());
  return pieces;
}

std::string for_discord(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, std::min(text.find_first_of(" \t\n"), text.size() - 1) + 1);
    const bool is_address = is_plain_address(word);
    for (const char c : word) out.append(!is_address && discord_markup.find(c) != npos ? "\\" : "") += c;
    text.remove_prefix(word.size());
  }
  return out;
}

std::string for_slack(std::string_view text) {
  std::string out;
  for (const char c : text) out += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string(1, c);
  return out;
}

std::string from_slack(std::string_view text, std::string_view self) {
  const std::string whole = without(std::string(text), "<@" + std::string(self) + ">");
  std::string out;
  for (text = whole; !text.empty();) {
    const std::size_t start = text.find('<'), end = text.find('>', start);
    out += text.substr(0, end == npos ? npos : start);
    if (end == npos) break;
    out += slack_reference(text.substr(start + 1, end - start - 1));
    text.remove_prefix(end + 1);
  }
  for (const auto& [entity, letter] : {std::pair("&lt;", "<"), std::pair("&gt;", ">"), std::pair("&amp;", "&")})
    boost::replace_all(out, entity, letter);
  return out;
}

std::string for_whatsapp(std::string_view text) {
  std::string out(text);
  if (text.find_first_of("*_~`") == npos) return out;
  boost::replace_all(out, "`", "`\u200B");  // A space of no width, so that no three end it early.
  return "```" + out + "```";
}

std::vector<Stretch> names_in(std::string_view text) {
  std::vector<Stretch> names;
  std::size_t offset = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '@') {
      const std::string_view rest = text.substr(at + 1);
      const auto letters = static_cast<std::size_t>(std::ranges::find_if_not(rest, is_name_letter) - rest.begin());
      if (letters > 0) names.push_back({offset, letters + 1});
    }
    const auto byte = static_cast<unsigned char>(text[at]);
    offset += byte >= 0xF0 ? 2 : (byte & 0xC0) == 0x80 ? 0 : 1;
  }
  return names;
}

std::string without(std::string text, std::string_view word) {
  boost::replace_all(text, std::string(word), "");
  return std::string(trim(text));
}

}  // namespace tenon::gateway
