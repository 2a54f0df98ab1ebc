#include "protocol/types/undo_methods.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocol/types/text.hpp"

namespace tenon::method {
namespace {

template <class Item, class Line>
std::string some_of(const std::vector<Item>& items, const Line& line) {
  constexpr std::size_t most = 40;
  std::string text;
  for (std::size_t n = 0; n < std::min(items.size(), most); ++n) text += fmt::format("  {}\n", line(items[n]));
  return items.size() > most ? text + fmt::format("  and {} more\n", items.size() - most) : text;
}

}  // namespace

std::string name_in(std::string_view cwd, std::string_view path) {
  if (path.starts_with(cwd) && path.substr(cwd.size()).starts_with('/')) path.remove_prefix(cwd.size() + 1);
  if (std::ranges::none_of(path, [](unsigned char c) { return c < ' '; })) return std::string(path);
  std::string quoted;
  append_quoted(quoted, path);
  return quoted;
}

std::string remarks_text(std::string_view heading, const std::vector<FileRemark>& remarks, std::string_view cwd) {
  if (remarks.empty()) return "";
  return fmt::format("{}:\n", heading) + some_of(remarks, [&](const FileRemark& each) {
           return each.path.empty() ? each.reason : fmt::format("{}: {}", name_in(cwd, each.path), each.reason);
         });
}

std::string obstacles_text(const Revert::Result& result) {
  return remarks_text("Not covered by undo", result.uncovered, result.cwd) +
         remarks_text("Uncertain", result.uncertain, result.cwd) +
         remarks_text("In conflict with later changes", result.conflicts, result.cwd);
}

std::string kept_text(const KeepChanges::Result& result) {
  if (result.files == 0) return "There are no such changes.\n";
  return fmt::format("Kept the changes to {}.\n", counted(result.files, "file"));
}

std::string outcome_text(const Revert::Result& result, bool redo) {
  if (result.stopped) {
    std::string text = "Nothing was changed. To go on:\n";
    if (!result.uncertain.empty())
      text += "  --uncertain=include takes those changes too, --uncertain=leave does not\n";
    if (!result.conflicts.empty()) {
      text += "  --conflicts=keep spares the later changes, --conflicts=overwrite does not (which can be reversed)\n";
    }
    return text + "  or name single files\n";
  }
  if (!result.found) return redo ? "Nothing to redo.\n" : "Nothing to undo.\n";
  const char* verb = result.applied ? (redo ? "Redid" : "Undid") : (redo ? "Would redo" : "Would undo");
  const std::string what = result.turn
                               ? fmt::format("changes of turn {} ({})", *result.turn, result.prompt.value_or(""))
                               : "changes of several turns";
  if (result.files.empty()) {
    const bool spared = !result.conflicts.empty() || !result.uncertain.empty();
    return fmt::format("No file {} altered for the {}: {}.{}\n", result.applied ? "was" : "would be", what,
                       spared ? "those above were spared" : "all that undo covers is that way already",
                       result.applied && !redo ? " The next undo goes further back." : "");
  }
  return fmt::format("{} {}:\n", verb, what) + some_of(result.files, [&](const RevertedFile& file) {
           return fmt::format("{}  {}", name_of(file.action), name_in(result.cwd, file.path));
         });
}

std::string patch_text(const ReviewChanges::Result& review) {
  std::string text;
  for (const ChangedFile& file : review.files) {
    const std::string name = name_in(review.cwd, file.path);
    const auto side = [&](const char* prefix, bool exists) {
      return !exists ? "/dev/null" : name.starts_with('/') || name.starts_with('"') ? name : prefix + name;
    };
    const char* change = !file.oldMode ? "added" : !file.newMode ? "deleted" : "changed";
    const std::string mode = file.newMode.value_or(file.oldMode.value_or(""));
    const char* kind = mode.starts_with("4") ? "folder" : mode.starts_with("12") ? "link" : "file";
    text += fmt::format("# {}: {} {} [{}]\n", name, change, kind, file.id);
    if (file.oldMode && file.oldMode != mode) text += fmt::format("# mode {} -> {}\n", *file.oldMode, mode);
    if (file.uncertain) text += fmt::format("# uncertain: {}\n", *file.uncertain);
    if (file.conflict) text += fmt::format("# conflict: {}\n", *file.conflict);
    if (file.hidden) text += fmt::format("# not shown: {}\n", *file.hidden);
    if (file.hunks.empty()) continue;
    text += fmt::format("--- {}\n+++ {}\n", side("a/", file.oldMode.has_value()), side("b/", file.newMode.has_value()));
    for (const ChangedHunk& hunk : file.hunks) {
      const std::size_t end = hunk.text.find('\n');
      text += fmt::format("{} [{}]{}", hunk.text.substr(0, end), hunk.id, hunk.text.substr(end));
    }
  }
  return text;
}

}  // namespace tenon::method
