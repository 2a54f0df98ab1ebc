#include "tools/files/apply_patch.hpp"

#include <fmt/ranges.h>

#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"
#include "tools/files/folder.hpp"
#include "tools/files/plan.hpp"
#include "tools/workspace/diff.hpp"
#include "tools/workspace/patch.hpp"
#include "tools/workspace/replace.hpp"

namespace tenon::tools {
namespace {

// Each file's path, followed by the one that it moves to, if any.
std::vector<std::string> paths_of(const std::vector<FilePatch>& patches) {
  std::vector<std::string> paths;
  for (const FilePatch& patch : patches) {
    paths.emplace_back(patch.path);
    if (!patch.move_to.empty()) paths.emplace_back(patch.move_to);
  }
  return paths;
}

// A patch and the plan that it fills.
class Patching {
 public:
  Patching(std::string_view input, const Context& context)
      : patches_(parse_patch(input)), workspace_(context.workspace), plan(workspace_, paths_of(patches_)) {
    for (const FilePatch& patch : patches_) {
      if (context.stop.stop_requested()) throw Cancelled();
      try {
        report.append(report.empty() ? "" : "\n").append(take(patch));
      } catch (const Error& error) {
        throw Error(fmt::format("No file was changed. {}: {}", patch.path, error.what()));
      }
    }
    if (!changes_) throw Error("This patch would change nothing.");
    report += plan.review(context);
    report.resize(first_words(report, context.output_limit).size());
  }

 private:
  // These return what to report.
  std::string take(const FilePatch& patch) {
    Plan::File& file = plan.file(next_path_++);
    if (patch.kind == FilePatch::Kind::add) {
      const bool existed = file.exists;
      file.replace_all(patch.content);
      changes_ = changes_ || !file.bytes || file.text != file.original.text();
      return fmt::format("{} {}.", existed ? "Replaced" : "Created", file.name);
    }
    if (!file.exists) throw_missing(workspace_, file.path);
    if (patch.kind == FilePatch::Kind::update) return update(patch, file);
    file.check_current();
    remove(patch.path, file);
    return fmt::format("Deleted {}.", file.name);
  }

  std::string update(const FilePatch& patch, Plan::File& file) {
    for (const Hunk& hunk : patch.hunks) {
      for (const auto [mark, text] : hunk.lines) {
        if (mark == '+') file.original.check_addition(text);
      }
    }
    Patched patched = apply_hunks(file.text, patch.hunks);
    std::string notes = file.outdated ? " It had changed since you read it, and that change was kept." : "";
    if (patched.tolerant) {
      file.check_current();
      notes += " The context was not exact: it matched by ignoring typographic punctuation and trailing whitespace.\n";
      notes += first_words(make_diff("", file.text, patched.text).hunks, max_quoted_diff);
    }
    changes_ = changes_ || patched.text != file.text;
    file.text = std::move(patched.text);

    Plan::File& target = patch.move_to.empty() ? file : plan.file(next_path_++);
    if (&target == &file) return fmt::format("Updated {}.{}", file.name, notes);
    if (target.exists) throw Error(target.name + " exists. Delete it first, or move to another name.");
    target.exists = true;
    target.outdated = file.outdated;
    target.text = file.text;
    target.moved_from = file.moved_from != nullptr ? file.moved_from : &file;
    remove(patch.path, file);
    return fmt::format("Moved {} to {}.{}", file.name, target.name, notes);
  }

  // A plan follows links, so it would remove another name than the one that was meant.
  void remove(std::string_view path, Plan::File& file) {
    std::error_code missing;
    if (fs::is_symlink(workspace_.absolute(path), missing) || workspace_.resolve(path) != file.path) {
      throw Error("It is a link. Use bash to move or delete it.");
    }
    file.exists = false;
    file.text.clear();
    changes_ = true;
  }

  std::vector<FilePatch> patches_;
  const Workspace& workspace_;
  std::size_t next_path_ = 0;
  bool changes_ = false;

 public:
  Plan plan;
  std::string report;
};

}  // namespace

Intent ApplyPatch::intent() const { return intent_to_edit(paths_of(parse_patch(*input))); }

ToolResult ApplyPatch::run(Context& context) const {
  Patching patching(*input, context);
  return patching.plan.carry_out(std::move(patching.report));
}

std::vector<FileDiff> ApplyPatch::preview(Context& context) const { return Patching(*input, context).plan.diffs(); }

}  // namespace tenon::tools
