#include "daemon/extensions/front_matter.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "tools/arguments.hpp"

namespace tenon::extensions {
namespace {

constexpr std::size_t max_list_items = 500;

BadInput on_line(int line, std::string_view what) { return BadInput{fmt::format("on line {}: {}", line, what)}; }

bool starts_with_any(std::string_view text, std::string_view characters) {
  return holds_any(text.substr(0, 1), characters);
}

// Text from a web page has no-break spaces, which would become part of a tool's name.
std::string with_plain_spaces(std::string_view line) {
  std::string plain;
  for (std::size_t at = 0; (at = line.find("\u00A0")) != npos; line.remove_prefix(at + 2))
    plain.append(line.substr(0, at)) += ' ';
  return plain += line;
}

// Empty if the line starts no field.
std::string key_of(std::string_view line) {
  const std::string_view key = line.substr(0, line.find(':'));
  const bool is_key = key != line && !starts_with_any(key, " \t-") && !holds_any(key, "<>[]{}(),#");
  return is_key ? tools::plain_name(key) : "";
}

// Read as instructions, its front matter would restrict nothing.
void refuse_bad_opening(std::string_view line, std::string_view rest, int number) {
  const std::string_view next = take_line(rest);
  if (line.starts_with("```") ? trim(next) == "---" : holds_only(line, "-–—") && !key_of(next).empty())
    throw on_line(number, "front matter must start the file, with a line of \"---\"");
}

std::vector<std::string> items_of(std::string_view text) {
  std::vector<std::string> items{""};
  int depth = 0;
  for (const char c : text) {
    // "Bash (git *)" is one rule. As two, it would allow every command.
    if (c == '(' && items.back().empty() && items.size() > 1) items.pop_back();
    depth = std::max(0, depth + (c == '(' ? 1 : 0) - (c == ')' ? 1 : 0));
    if (depth > 0 || !holds(",; \t\n", {&c, 1})) {
      items.back() += c;
    } else if (!items.back().empty()) {
      items.emplace_back();
    }
  }
  if (items.back().empty()) items.pop_back();
  return items;
}

}  // namespace

std::string one_line(std::string_view text) {
  std::string line(trim(printable(text)));
  std::ranges::replace_if(line, [](char c) { return c == '\n' || c == '\t'; }, ' ');
  const auto doubled = std::ranges::unique(line, [](char a, char b) { return a == ' ' && b == ' '; });
  line.erase(doubled.begin(), doubled.end());
  return line;
}

Document::Document(std::string_view text) {
  std::string_view rest = text;
  int number = 1;
  std::string_view line = take_line(rest);
  for (; trim(line).empty() && !rest.empty(); ++number) line = take_line(rest);
  if (trim(line) != "---") {
    refuse_bad_opening(trim(line), rest, number);
    body = trim(text);
    return;
  }

  const int opening = number;
  const std::size_t last_closing = text.rfind("</example>");
  bool in_example = false;  // Agents' descriptions often hold unindented dialogues between such tags.
  while (!rest.empty()) {
    const std::string spaced = with_plain_spaces(take_line(rest));
    line = spaced;
    ++number;
    if (line.starts_with("---") && trim(line) == "---") {
      body = trim(rest);
      return;
    }
    if (std::string key = in_example ? "" : key_of(line); !key.empty()) {
      fields_.push_back({std::move(key), std::string(line.substr(line.find(':') + 1)), number});
    } else if (trim(line).empty() || (line.starts_with('#') && !in_example)) {
      if (!fields_.empty()) fields_.back().value += '\n';
    } else if (!fields_.empty() && (in_example || starts_with_any(line, " \t-<]}"))) {
      fields_.back().value.append("\n").append(line);
    } else {
      throw on_line(number, "expected \"key: value\", or the \"---\" that ends the front matter");
    }
    const std::size_t opened = line.rfind("<example>"), closed = line.rfind("</example>");
    if (closed != npos) in_example = false;
    if (opened != npos && (closed == npos || closed < opened))
      in_example = last_closing != npos && last_closing >= text.size() - rest.size();
  }
  throw on_line(opening, "no \"---\" ends the front matter that starts here");
}

const Document::Field* Document::find(std::string_view key) const {
  const Field* found = nullptr;
  for (const Field& field : fields_) {
    if (field.key != key) continue;
    if (found != nullptr) throw on_line(field.line, fmt::format("line {} has this key already", found->line));
    found = &field;
  }
  return found;
}

auto Document::parsed(std::string_view key) const {
  const Field* field = find(key);
  if (field == nullptr) return YAML::Node();
  const std::string_view value = trim(field->value);
  try {
    return YAML::Node(YAML::Load("key: " + field->value)["key"]);
  } catch (const YAML::Exception& error) {
    if (!starts_with_any(value, "\"'[{|>-")) return YAML::Node(std::string(value));  // It has an unquoted colon.
    const int lines = static_cast<int>(std::ranges::count(field->value, '\n'));
    throw on_line(field->line + std::clamp(error.mark.line, 0, lines), "this is not YAML: " + error.msg);
  }
}

BadInput Document::mistake(std::string_view key, std::string_view what) const {
  const Field* field = find(key);
  return on_line(field == nullptr ? 1 : field->line, what);
}

std::string Document::prose(std::string_view key) const {
  const Field* field = find(key);
  if (field == nullptr) return "";
  try {
    return one_line(starts_with_any(trim(field->value), "\"'|>") ? word(key) : field->value);
  } catch (const BadInput&) {  // Only its first words are quoted.
    return one_line(field->value);
  }
}

std::string Document::word(std::string_view key) const {
  const YAML::Node node = parsed(key);
  if (node.IsNull()) return "";
  if (!node.IsScalar()) throw mistake(key, "expected one value");
  return one_line(node.Scalar());
}

std::optional<bool> Document::flag(std::string_view key) const {
  const std::string value = lowercase(word(key));
  if (value.empty()) return std::nullopt;
  if (bool is_on = false; YAML::convert<bool>::decode(YAML::Node(value), is_on)) return is_on;
  throw mistake(key, "expected true or false");
}

std::optional<std::vector<std::string>> Document::list(std::string_view key) const {
  const YAML::Node node = parsed(key);
  if (node.IsNull()) return std::nullopt;
  std::string all = node.Scalar();  // In a list between brackets, YAML also splits at the commas in Bash(a, b).
  for (const auto& item : node) {
    if (node.IsMap() || !item.IsScalar()) throw mistake(key, "expected a list of names");
    all += (all.empty() ? "" : ", ") + item.Scalar();
  }
  std::vector<std::string> items = items_of(all);
  if (items.size() > max_list_items) throw mistake(key, fmt::format("a list may have {} items", max_list_items));
  return items;
}

std::optional<std::vector<std::string>> Document::switched_off(std::string_view key) const {
  const YAML::Node node = parsed(key);
  if (!node.IsMap()) return std::nullopt;
  std::vector<std::string> off;
  for (const auto& item : node) {
    if (!item.second.as<bool>(false)) off.push_back(item.first.Scalar());
  }
  return off;
}

}  // namespace tenon::extensions
