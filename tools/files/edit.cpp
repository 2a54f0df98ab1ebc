#include "tools/files/edit.hpp"

#include <fmt/ranges.h>

#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"
#include "tools/files/folder.hpp"
#include "tools/files/plan.hpp"
#include "tools/workspace/diff.hpp"
#include "tools/workspace/excerpt.hpp"
#include "tools/workspace/replace.hpp"

namespace tenon::tools {
namespace {

constexpr std::size_t max_edits = 200;

// Both forms of the arguments as one list, with a path for each item.
struct EditList {
  explicit EditList(const Edit& edit) : items(edit.edits->value_or(std::vector<Replacement>())) {
    if (items.empty()) {
      if (!edit.old_string) throw BadInput("old_string is missing");
      if (!edit.new_string) throw BadInput("new_string is missing");
      items.push_back({.old_string = *edit.old_string, .new_string = *edit.new_string});
    } else if (!edit.old_string.value_or("").empty() || !edit.new_string.value_or("").empty()) {
      throw BadInput("give either edits, or old_string and new_string");
    }
    if (items.size() > max_edits) throw BadInput(fmt::format("edits: expected at most {}", max_edits));
    for (Replacement& item : items) {
      paths.push_back(item.path && !item.path->empty() ? *item.path : edit.path.value_or(""));
      if (!item.replace_all) item.replace_all = *edit.replace_all;
    }
  }

  std::vector<Replacement> items;
  std::vector<std::string> paths;
};

// In GBK or Shift JIS, the second byte of a character may look like a letter.
bool may_split_character(std::string_view bytes, std::size_t offset) {
  return offset > 0 && (bytes[offset - 1] & 0x80) != 0 && static_cast<unsigned char>(bytes[offset]) >= '0';
}

// Returns what to report.
std::string apply_to(const Replacement& item, Plan::File& file) {
  file.original.check_addition(item.new_string);
  Replaced replaced = replace_text(file.text, item.old_string, item.new_string, item.replace_all.value_or(false));
  if (file.outdated && (replaced.tolerant || replaced.offsets.size() > 1)) {
    throw Error("The file changed since you read it. Read it again, without offset or limit.");
  }
  if (!file.original.encoding_known() &&
      std::ranges::any_of(replaced.offsets, [&](std::size_t at) { return may_split_character(file.text, at); })) {
    throw Error(
        fmt::format("old_string may start within a character, as the file is not UTF-8. {}", name_the_encoding));
  }

  const std::size_t count = replaced.offsets.size();
  std::string report =
      fmt::format("Edited {} {} line {}.", file.name, count > 1 ? fmt::format("in {} places, from", count) : "at",
                  line_at(file.text, replaced.offsets.front()));
  if (file.outdated) report += " It had changed since you read it, and that change was kept.";
  if (replaced.tolerant) {
    report += " old_string was not exact: it matched by ignoring typographic punctuation and trailing whitespace.\n";
    report += first_words(make_diff("", file.text, replaced.text).hunks, max_quoted_diff);
  }
  file.text = std::move(replaced.text);
  return report;
}

// Returns what to report.
std::string fill(Plan& plan, const EditList& list, const Context& context) {
  std::vector<std::string> reports;
  bool changes = false;
  for (std::size_t n = 0; n < list.items.size(); ++n) {
    if (context.stop.stop_requested()) throw Cancelled();
    try {
      Plan::File& file = plan.file(n);
      if (!file.bytes) throw_missing(context.workspace, file.path);
      reports.push_back(apply_to(list.items[n], file));
      changes = changes || file.text != file.original.text();
    } catch (const Error& error) {
      if (list.items.size() == 1) throw;
      throw Error(
          fmt::format("No file was changed, because edits[{}] on {} failed: {}", n, list.paths[n], error.what()));
    }
  }
  if (!changes) throw Error("This would change nothing: the file already has new_string there.");
  plan.check_keys(context);
  return std::string(
      first_words(fmt::format("{}{}", fmt::join(reports, "\n"), plan.review(context)), context.output_limit));
}

}  // namespace

Intent Edit::intent() const { return intent_to_edit(EditList(*this).paths); }

ToolResult Edit::run(Context& context) const {
  const EditList list(*this);
  Plan plan(context.workspace, list.paths);
  return plan.carry_out(fill(plan, list, context));
}

std::vector<FileDiff> Edit::preview(Context& context) const {
  const EditList list(*this);
  Plan plan(context.workspace, list.paths);
  fill(plan, list, context);
  return plan.diffs();
}

}  // namespace tenon::tools
