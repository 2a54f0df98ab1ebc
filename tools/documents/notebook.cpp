#include "tools/documents/notebook.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "protocol/types/error.hpp"
#include "protocol/types/json.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/diff.hpp"

namespace tenon::tools {
namespace {

std::string json_string(std::string_view text) {
  std::string json;
  append_quoted(json, text);
  return json;
}

}  // namespace

Notebook::Notebook(std::string_view text) : text_(text) {
  const std::vector<JsonSpan> members = spans_in(text);
  list_ = span_named(members, "cells");
  if (!list_.starts_with('[') || span_named(members, "nbformat") != "4")
    throw BadInput("it is no notebook of the format 4");
  const std::string_view minor = span_named(members, "nbformat_minor");
  has_ids_ = minor.size() > 1 || minor >= "5";

  for (const JsonSpan& item : spans_in(list_)) {
    Cell& cell = cells_.emplace_back(Cell{item.value, spans_in(item.value)});
    cell.type = span_text(span_named(cell.members, "cell_type"));
    cell.id = span_text(span_named(cell.members, "id"));
    const std::string_view source = span_named(cell.members, "source");
    if (cell.type.empty() || source.empty())
      throw BadInput(fmt::format("cell {} has no type or source", cells_.size()));
    cell.source = span_text(source);
  }

  std::string_view space = trim(text).substr(1);
  space = space.substr(0, space.find_first_not_of(" \t\r\n"));
  if (const std::size_t end = space.rfind('\n'); end != npos) {
    newline_ = space.find('\r') == npos ? "\n" : "\r\n";
    indent_ = space.substr(end + 1, 16);
  }
}

std::string Notebook::replaced(std::string_view piece, std::string_view by) const {
  return std::string(text_).replace(piece.data() - text_.data(), piece.size(), by);
}

std::string Notebook::line_break(int depth) const {
  std::string text(newline_);
  while (depth-- > 0) text += indent_;
  return text;
}

std::string Notebook::enclosed(std::string_view brackets, const std::vector<std::string>& items, int depth) const {
  if (items.empty()) return std::string(brackets);
  const std::string between = ',' + line_break(depth + 1);
  return fmt::format("{}{}{}{}{}", brackets[0], line_break(depth + 1), fmt::join(items, between), line_break(depth),
                     brackets[1]);
}

std::string Notebook::source_json(std::string_view source) const {
  std::vector<std::string> lines;
  for (const std::string_view line : split_lines(source)) lines.push_back(json_string(line));
  return enclosed("[]", lines, 3);
}

// With its keys in order, as Jupyter writes them.
std::string Notebook::cell_json(std::vector<JsonSpan> kept, std::string_view source, std::string_view type) const {
  const std::string type_json = json_string(type), lines = source_json(source);
  std::erase_if(kept, [&](const JsonSpan& member) {
    return member.key != "id" && member.key != "metadata" && (member.key != "attachments" || type == "code");
  });
  kept.insert(kept.end(), {{"cell_type", type_json}, {"source", lines}});
  if (type == "code") kept.insert(kept.end(), {{"execution_count", "null"}, {"outputs", "[]"}});
  std::ranges::sort(kept, {}, &JsonSpan::key);
  std::vector<std::string> members;
  members.reserve(kept.size());
  for (const auto& [key, value] : kept) members.push_back(fmt::format("\"{}\": {}", key, value));
  return enclosed("{}", members, 2);
}

std::string Notebook::with_source(std::size_t at, std::string_view source, std::string_view type) const {
  const Cell& cell = cells_.at(at);
  if (type != cell.type) return replaced(cell.whole, cell_json(cell.members, source, type));
  std::string text(text_);
  if (source == cell.source) return text;
  for (auto member = cell.members.rbegin(); member != cell.members.rend(); ++member) {
    const auto put = [&](std::string_view by) {
      text.replace(member->value.data() - text_.data(), member->value.size(), by);
    };
    if (member->key == "source") put(member->value.starts_with('"') ? json_string(source) : source_json(source));
    if (member->key == "outputs") put("[]");
    if (member->key == "execution_count") put("null");
  }
  return text;
}

std::string Notebook::with_new_cell(std::size_t at, std::string_view source, std::string_view type,
                                    std::string_view id) const {
  const std::string id_json = json_string(id);
  std::vector<JsonSpan> members{{"metadata", "{}"}};
  if (has_ids_) members.push_back({"id", id_json});
  const std::string cell = cell_json(std::move(members), source, type);
  if (cells_.empty()) return replaced(list_, enclosed("[]", {cell}, 1));
  if (at == 0) return replaced(cells_.front().whole.substr(0, 0), cell + ',' + line_break(2));
  const std::string_view before = cells_.at(at - 1).whole;
  return replaced(before.substr(before.size()), ',' + line_break(2) + cell);
}

std::string Notebook::without_cell(std::size_t at) const {
  const std::string_view cell = cells_.at(at).whole;
  if (cells_.size() == 1) return replaced(list_, "[]");
  if (at == 0) return replaced({cell.begin(), cells_[1].whole.begin()}, "");
  return replaced({cells_[at - 1].whole.end(), cell.end()}, "");
}

}  // namespace tenon::tools
