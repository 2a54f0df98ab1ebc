#include "daemon/extensions/filling.hpp"

#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::extensions {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\n'; }

// What would be the placeholder if one started `text`.
std::string_view placeholder_at(std::string_view text) {
  const auto through = [&](std::string_view end) {
    constexpr std::size_t longest = 80;
    const std::size_t at = text.substr(0, longest).find(end);
    return text.substr(0, at == npos ? 1 : at + end.size());
  };
  if (text.starts_with("{{")) return through("}}");
  if (text.starts_with('{') || text.starts_with("${")) return through("}");
  if (text.starts_with("$ARGUMENTS[")) return through("]");
  return text.substr(0, text.find_first_not_of(name_characters, 1));
}

}  // namespace

std::vector<Piece> pieces_of(std::string_view prompt) {
  std::vector<Piece> pieces;
  std::size_t taken = 0;
  for (std::size_t at = prompt.find('!'); at != npos; at = prompt.find('!', std::max(at + 1, taken))) {
    const std::size_t next = prompt.find_first_not_of(" \t", at + 1);
    const bool is_block = at >= taken + 3 && prompt.substr(at - 3, 3) == "```" && next != npos && prompt[next] == '\n';
    const std::size_t start = is_block ? at - 3 : at;
    if ((!is_block && !prompt.substr(at).starts_with("!`")) || (start > 0 && !is_blank(prompt[start - 1]))) continue;
    const std::string_view closing = is_block ? "```" : "`";
    const std::size_t end = prompt.find(closing, at + 2);
    if (end == npos) continue;
    const std::string_view command = prompt.substr(at + 2, end - at - 2);
    if (trim(command).empty() || (!is_block && holds(command, "\n"))) continue;
    pieces.push_back({std::string(prompt.substr(taken, start - taken))});
    pieces.push_back({std::string(trim(command)), true});
    taken = end + closing.size();
  }
  pieces.push_back({std::string(prompt.substr(taken))});
  return pieces;
}

std::string take_argument(std::string_view& text) {
  text = trim(text);
  const bool opens = text.starts_with('"') || text.starts_with('\'');
  const std::size_t closing = opens ? text.find(text.front(), 1) : npos;
  const std::string_view word =
      closing == npos ? text.substr(0, text.find_first_of(" \t\r\n")) : text.substr(1, closing - 1);
  text = trim(text.substr(closing == npos ? word.size() : closing + 1));
  return std::string(word);
}

std::vector<std::string> words_of(std::string_view text) {
  constexpr std::size_t most = 100;
  std::vector<std::string> words;
  for (text = trim(text); !text.empty() && words.size() < most;) words.push_back(take_argument(text));
  return words;
}

void Placeholders::set_variable(std::string_view name, const std::string& value) {
  set(fmt::format("{{{{{}}}}}", name), value);
  set(fmt::format("{{{{ {} }}}}", name), value);
}

void Placeholders::set_arguments(const std::string& arguments, const std::vector<std::string>& names) {
  const auto add = [&](const std::string& written, const std::string& value) {
    set(written, value);
    of_arguments_.insert(written);
  };
  for (const char* written : {"$ARGUMENTS", "${ARGUMENTS}", "{{args}}", "{{ args }}"}) add(written, arguments);
  const std::vector<std::string> words = words_of(arguments);
  for (std::size_t n = 0; n < words.size(); ++n) {
    add(fmt::format("${}", n), words[n]);
    add(fmt::format("$ARGUMENTS[{}]", n), words[n]);
  }
  for (std::size_t n = 0; n < names.size(); ++n) add('$' + names[n], n < words.size() ? words[n] : "");
}

std::string Placeholders::fill(std::string_view text) {
  std::string filled;
  for (std::size_t at = 0; (at = text.find_first_of("${")) != npos;) {
    filled += text.substr(0, at);
    const bool is_escaped = at > 0 && text[at - 1] == '\\' && text[at] == '$';
    text.remove_prefix(at);
    const std::string_view written = placeholder_at(text);
    const auto found = values_.find(written);
    if (found == values_.end()) {
      filled += text.front();
      text.remove_prefix(1);
      continue;
    }
    added_ += found->second.size();
    if (added_ > max_filling)
      throw BadInput(fmt::format("the placeholders of this prompt would add over {} MiB to it", max_filling >> 20));
    if (is_escaped) filled.pop_back();
    filled += is_escaped ? found->first : found->second;
    took_arguments_ |= !is_escaped && of_arguments_.contains(written);
    text.remove_prefix(written.size());
  }
  return filled += text;
}

}  // namespace tenon::extensions
