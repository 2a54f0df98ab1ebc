#include "daemon/hooks/patch_forms.hpp"

#include <ranges>

#include <fmt/format.h>

#include "tools/workspace/patch.hpp"

namespace tenon::hooks {
namespace {

using tools::FilePatch;
using tools::Hunk;

// The hunk's lines but those with this mark.
std::string lines_without(char left_out, const Hunk& hunk) {
  std::string text;
  for (const auto& [mark, line] : hunk.lines) {
    if (mark != left_out) text.append(line) += '\n';
  }
  return text;
}

std::string marked(char mark, std::string_view text) {
  if (text.empty()) return "";
  if (text.ends_with('\n')) text.remove_suffix(1);
  std::string lines;
  for (const auto line : std::views::split(text, '\n')) ((lines += mark).append(line.begin(), line.end())) += '\n';
  return lines.empty() ? std::string{mark, '\n'} : lines;
}

std::string hunk_with(const Hunk& hunk, Peek input) {
  std::string text = hunk.anchors.empty() ? "@@\n" : "";
  for (const std::string_view anchor : hunk.anchors) text += fmt::format("@@ {}\n", anchor);
  const std::string_view before = input["old_string"].text(), after = input["new_string"].text();
  if (before == lines_without('+', hunk) && after == lines_without('-', hunk)) {
    for (const auto& [mark, line] : hunk.lines) text += fmt::format("{}{}\n", mark, line);
  } else {
    text += marked('-', before) + marked('+', after);
  }
  return hunk.at_end ? text + "*** End of File\n" : text;
}

}  // namespace

std::vector<Form> forms_of_patch(std::string_view patch) {
  std::vector<Form> forms;
  for (const FilePatch& file : tools::parse_patch(patch)) {
    if (file.kind == FilePatch::Kind::add) {
      forms.push_back({"Write", {{"file_path", file.path}, {"content", file.content}}});
      continue;
    }
    std::string added;
    for (const Hunk& hunk : file.hunks.empty() ? std::vector<Hunk>(1) : file.hunks) {
      const std::string after = lines_without('-', hunk);
      forms.push_back(
          {"Edit", {{"file_path", file.path}, {"old_string", lines_without('+', hunk)}, {"new_string", after}}});
      added += after;
    }
    if (!file.move_to.empty()) forms.push_back({"Write", {{"file_path", file.move_to}, {"content", added}}});
  }
  return forms;
}

std::string patch_with(std::string_view patch, const std::vector<Form>& forms) {
  std::string text = "*** Begin Patch\n";
  auto form = forms.begin();
  for (const FilePatch& file : tools::parse_patch(patch)) {
    const json::value first = form->input;
    const std::string_view path = Peek(first)["file_path"].text();
    std::string hunks;
    for (const Hunk& hunk : file.hunks) hunks += hunk_with(hunk, Peek(json::value((form++)->input)));
    if (file.hunks.empty()) ++form;

    if (file.kind == FilePatch::Kind::add) {
      text += fmt::format("*** Add File: {}\n{}", path, marked('+', Peek(first)["content"].text()));
      continue;
    }
    text += fmt::format("*** {} File: {}\n", file.kind == FilePatch::Kind::remove ? "Delete" : "Update", path);
    if (!file.move_to.empty())
      text += fmt::format("*** Move to: {}\n", Peek(json::value((form++)->input))["file_path"].text());
    text += hunks;
  }
  return text + "*** End Patch\n";
}

}  // namespace tenon::hooks
