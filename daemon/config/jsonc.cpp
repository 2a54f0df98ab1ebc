#include "daemon/config/jsonc.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::config {
namespace {

constexpr std::string_view blanks = " \t\r\n";

// How a file is laid out.
struct Style {
  std::string newline = "\n";
  std::string step = "  ";
};

// In one line if there is no style.
std::string rendered(const json::value& value, const Style* style, const std::string& indent) {
  if (value.is_double()) return fmt::to_string(value.get_double());
  if (!value.is_structured()) return serialize(value);
  const bool breaks = style != nullptr && !Peek(value).members().empty();
  const std::string inner = breaks ? indent + style->step : indent;
  std::vector<std::string> items;
  for (const json::value& item : Peek(value).items()) items.push_back(rendered(item, nullptr, ""));
  for (const auto& member : Peek(value).members()) {
    items.push_back(fmt::format("{}: {}", serialize(member.key()), rendered(member.value(), style, inner)));
  }
  if (value.is_array()) return fmt::format("[{}]", fmt::join(items, ", "));
  if (!breaks) return fmt::format("{{{}}}", fmt::join(items, ", "));
  const std::string next = style->newline + inner;
  return fmt::format("{{{}{}{}{}}}", next, fmt::join(items, ',' + next), style->newline, indent);
}

// Past blanks and comments.
std::size_t skip(std::string_view text, std::size_t at) {
  for (;;) {
    at = std::min(text.find_first_not_of(blanks, at), text.size());
    if (text.substr(at, 2) == "//") {
      at = text.find_first_of("\r\n", at);
    } else if (const std::size_t end = text.substr(at, 2) == "/*" ? text.find("*/", at + 2) : npos; end != npos) {
      at = end + 2;
    } else {
      return at;
    }
  }
}

std::size_t start_of(std::string_view text) { return skip(text, text.size() - without_bom(text).size()); }

// A value's place in the text.
struct Span {
  std::string key;
  std::size_t from = 0;  // Its key, if it has one.
  std::size_t start = 0;
  std::size_t end = 0;
  std::size_t comma = npos;
  std::vector<Span> children;
};

Span scan(std::string_view text, std::size_t at) {
  Span span{.from = at, .start = at};
  if (text[at] == '"') {
    for (++at; text[at] != '"';) at += text[at] == '\\' ? 2 : 1;
  } else if (text[at] == '{' || text[at] == '[') {
    for (at = skip(text, at + 1); text[at] != '}' && text[at] != ']';) {
      Span child = scan(text, at);
      if (text[span.start] == '{') {
        const json::value key = parse_json(text.substr(at, child.end - at));
        child = scan(text, skip(text, skip(text, child.end) + 1));
        child.key = Peek(key).text();
        child.from = at;
      }
      at = skip(text, child.end);
      if (text[at] == ',') at = skip(text, (child.comma = at) + 1);
      span.children.push_back(std::move(child));
    }
  } else {
    at = text.find_first_of(" \t\r\n,]}/", at) - 1;
  }
  span.end = at + 1;
  return span;
}

// The second would take the first's place, deny rules and all.
void refuse_repeated_keys(std::string_view text, const Span& span) {
  std::set<std::string_view> seen;
  for (const Span& child : span.children) {
    if (text[span.start] == '{' && !seen.insert(child.key).second) {
      throw BadInput(fmt::format("on line {}: \"{}\" is there twice; merge the two",
                                 1 + std::ranges::count(text.substr(0, child.from), '\n'), summary(child.key, 80)));
    }
    refuse_repeated_keys(text, child);
  }
}

class Editor {
 public:
  explicit Editor(std::string text) : text_(std::move(text)) {
    if (holds(text_, "\r\n")) style_.newline = "\r\n";
    if (start_of(text_) == text_.size()) {
      text_ += (without_bom(text_).empty() || text_.ends_with('\n') ? "" : style_.newline) + "{}" + style_.newline;
    }
    root_ = scan(text_, start_of(text_));
    if (!root_.children.empty() && starts_line(root_.children[0].from) && !indent_at(root_.children[0].from).empty()) {
      style_.step = indent_at(root_.children[0].from);
    }
  }

  // The deepest value on the way, and its parent.
  struct Found {
    const Span* parent = nullptr;
    const Span* span = nullptr;
    std::span<const std::string> missing;
  };

  Found find(const Keys& keys) const {
    Found found{nullptr, &root_, keys};
    for (; !found.missing.empty() && text_[found.span->start] == '{'; found.missing = found.missing.subspan(1)) {
      const auto& members = found.span->children;  // Of two with one key, the last counts.
      const auto member = std::find_if(members.rbegin(), members.rend(),
                                       [&](const Span& each) { return each.key == found.missing[0]; });
      if (member == members.rend()) break;
      found.parent = found.span;
      found.span = &*member;
    }
    return found;
  }

  std::string set(const Keys& keys, const json::value& value) {
    const auto [parent, span, missing] = find(keys);
    if (!missing.empty() && text_[span->start] == '{') {
      return append(*span, serialize(json::string_view(missing[0])) + ": ", nested(missing.subspan(1), value));
    }
    const Style* style = starts_line(span->from) ? &style_ : nullptr;
    return text_.replace(span->start, span->end - span->start,
                         rendered(nested(missing, value), style, indent_at(span->from)));
  }

  std::string append(const Span& parent, const std::string& label, const json::value& value) {
    const Span* last = parent.children.empty() ? nullptr : &parent.children.back();
    const std::size_t close = parent.end - 1;
    if (last != nullptr && !starts_line(close))
      return text_.insert(last->end, ", " + label + rendered(value, nullptr, ""));

    const std::string outer = indent_at(parent.start);
    const std::string indent = last != nullptr && starts_line(last->from) ? indent_at(last->from) : outer + style_.step;
    std::string added = style_.newline + indent + label + rendered(value, &style_, indent);
    if (last != nullptr && last->comma != npos) added += ',';
    if (!starts_line(close)) added += style_.newline + outer;
    text_.insert(text_.find_last_not_of(blanks, close - 1) + 1, added);
    if (last != nullptr && last->comma == npos) text_.insert(last->end, ",");
    return text_;
  }

  std::string remove(const Span& parent, const Span& child) {
    if (child.comma != npos) text_.erase(child.comma, 1);
    std::size_t from = child.from;
    std::size_t to = text_.find_first_not_of(" \t\r", child.end);
    if (starts_line(from) && text_[to] == '\n') {
      from -= indent_at(from).size();
      ++to;
    } else if (text_[to] == '\n') {
      to = child.end;
    }
    text_.erase(from, to - from);
    if (child.comma == npos && parent.children.size() > 1) {
      const std::size_t comma = parent.children[parent.children.size() - 2].comma;
      text_.erase(comma, text_.find_first_not_of(' ', comma + 1) == from ? from - comma : 1);
    }
    return text_;
  }

  json::value value_of(const Span& span) const { return parse_jsonc(text_.substr(span.start, span.end - span.start)); }

 private:
  std::string indent_at(std::size_t at) const {
    const std::size_t line = text_.rfind('\n', at) + 1;
    return text_.substr(line, text_.find_first_not_of(" \t", line) - line);
  }

  bool starts_line(std::size_t at) const { return text_.rfind('\n', at) + 1 + indent_at(at).size() == at; }

  std::string text_;
  Style style_;
  Span root_;
};

}  // namespace

json::object parse_settings(std::string_view text) {
  require_utf8(text);  // Also of comments alone, which a setting may join.
  if (start_of(text) == text.size()) return {};
  json::value settings = parse_jsonc(text);
  if (!settings.is_object()) throw BadInput("on line 1: expected an object, as in {\"mode\": \"auto\"}");
  refuse_repeated_keys(text, scan(text, start_of(text)));
  return std::move(settings.get_object());
}

std::vector<std::string> lines_of(const json::object& settings) {
  std::vector<std::string> lines;
  for (const auto& [keys, value] : leaves_of(settings))
    lines.push_back(dotted(keys) + " = " + rendered(value, nullptr, ""));
  return lines;
}

std::string pretty(const json::value& value) {
  const Style style;
  return rendered(value, &style, "");
}

std::string with_value(std::string text, const Keys& keys, const json::value& value) {
  return Editor(std::move(text)).set(keys, value);
}

std::string without_value(std::string text, const Keys& keys) {
  for (;;) {
    Editor editor(text);
    const auto [parent, span, missing] = editor.find(keys);
    if (!missing.empty() || parent == nullptr) return text;
    text = editor.remove(*parent, *span);
  }
}

std::string with_item(std::string text, const Keys& list, const json::value& item) {
  Editor editor(text);
  const auto [parent, span, missing] = editor.find(list);
  if (!missing.empty() || text[span->start] != '[') return editor.set(list, json::array(1, item));
  for (const Span& child : span->children) {
    if (editor.value_of(child) == item) return text;
  }
  return editor.append(*span, "", item);
}

std::string without_item(std::string text, const Keys& list, const json::value& item) {
  for (;;) {
    Editor editor(text);
    const Editor::Found found = editor.find(list);
    const auto& items = found.span->children;
    const auto child = std::ranges::find_if(items, [&](const Span& each) { return editor.value_of(each) == item; });
    if (!found.missing.empty() || child == items.end()) return text;
    text = editor.remove(*found.span, *child);
  }
}

}  // namespace tenon::config
