#include "tools/search/replace_in_files.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"
#include "tools/files/buffers.hpp"
#include "tools/files/plan.hpp"
#include "tools/search/search.hpp"
#include "tools/search/substitution.hpp"

namespace tenon::tools {
namespace {

constexpr std::size_t max_replaced_files = 500;
constexpr std::size_t max_replaced_bytes = max_file_size;
constexpr std::size_t max_quoted_lines = 4000;  // In bytes, of a change that is made.

Search search_to_replace(const ReplaceInFiles& call) {
  return {.path = call.path->value_or(""),
          .glob = call.glob->value_or(""),
          .pattern = Pattern{*call.pattern, call.ignore_case.value_or(false), call.literal->value_or(false)}};
}

std::string count_of(std::size_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

// Making it finds the files and fills the plan.
class Replacing {
 public:
  Replacing(const ReplaceInFiles& call, Context& context)
      : call_(call),
        context_(context),
        search_(search_to_replace(call)),
        substitution_(search_.pattern.value(), *call.replacement, context.host.hidden_keys()),
        paths_(find_files()),
        plan_(context.workspace, paths_, Plan::Reading::needless) {
    std::set<const Plan::File*> done;  // A file may have several names.
    std::size_t bytes = 0;
    for (std::size_t n = 0; n < paths_.size(); ++n) {
      try {
        if (Plan::File& file = plan_.file(n); done.insert(&file).second) bytes += replace_in(file);
      } catch (const Cancelled&) {
        throw;
      } catch (const Error& error) {
        throw Error(fmt::format("No file was changed, because of {}: {}", shown(paths_[n]), error.what()));
      }
      if (bytes > max_replaced_bytes) throw_too_many();
    }
    if (!spared_.empty())
      notes_ += fmt::format("[Matches within a hidden key in {} were kept as they are.]\n", some_of(spared_));
    if (files_ == 0) throw Error(std::string(trim("Nothing to replace: no match would change.\n" + notes_)));
    if (!call.dry_run->value_or(false)) review_ = plan_.review(context);
  }

  const Plan& plan() const { return plan_; }
  std::string fingerprint_of_change() const { return fingerprint(fingerprints_); }

  std::string report(std::string_view verb, std::size_t limit) const {
    std::string text =
        fmt::format("{} {} in {}.\n", verb, count_of(matches_, "match", "matches"), count_of(files_, "file", "files"));
    auto line = lines_.begin();
    for (; line != lines_.end() && text.size() < limit; ++line)
      text += fmt::format("{}:{}:{}\n", line->path, line->line, line->text);
    if (line != lines_.end()) text += "[More changed lines left out.]\n";
    text += notes_;
    text.pop_back();
    const std::string_view review = first_words(review_, limit);
    return text.append(review).append(review.size() < review_.size() ? "\n[More of that is left out.]" : "");
  }

 private:
  std::string shown(const fs::path& path) const { return summary(context_.workspace.display(path), 300); }

  [[noreturn]] static void throw_too_many() {
    throw Error(fmt::format("No file was changed: the limit is {} files and {} MiB at once. Narrow the path or glob.",
                            max_replaced_files, max_replaced_bytes >> 20));
  }

  std::vector<std::string> find_files() {
    // A search passes over what may not be read unasked, so the user could not be shown the change.
    const fs::path start = context_.workspace.resolve(search_.start());
    if (!context_.host.may_read(start)) {
      throw Error(fmt::format("No file was changed: reading {} needs approval. Use edit there.", shown(start)));
    }
    Search::Files found = search_.files(context_);
    if (!found.whole || found.paths.size() > max_replaced_files) throw_too_many();
    add_unsaved(start, found.paths);
    notes_ = std::move(found.notes);
    std::vector<std::string> paths, held;
    for (const fs::path& path : found.paths) {
      const bool may_change = call_.dry_run->value_or(false) || context_.host.may_change(path);
      may_change ? paths.push_back(path) : held.push_back(shown(path));
    }
    if (!held.empty())
      notes_ += fmt::format("[Permissions kept the matches in {} as they are.]\n", some_of(std::move(held)));
    return paths;
  }

  // A search sees only the disk.
  void add_unsaved(const fs::path& start, std::vector<fs::path>& paths) const {
    const auto unsaved = buffers().stamps_in(start);
    if (unsaved.empty()) return;
    for (const fs::path& path : Search{search_.path, search_.glob}.files(context_).paths) {
      const auto buffer = unsaved.contains(path) ? buffers().find(path) : nullptr;
      if (!buffer || !buffer->text || std::ranges::count(paths, path) != 0) continue;
      if (substitution_.apply(*buffer->text, true, context_.stop).count > 0) paths.push_back(path);
    }
  }

  // Returns the new size of a file that changes.
  std::size_t replace_in(Plan::File& file) {
    Substitution::Result result = substitution_.apply(file.text, file.original.encoding_known(), context_.stop);
    if (result.spared > 0) spared_.push_back(shown(file.path));
    if (result.text == file.text) return 0;
    file.original.check_addition(*call_.replacement);
    fingerprints_ += fingerprint(file.path.native()) + fingerprint(result.text);
    ++files_;
    matches_ += result.count;
    for (Hit& line : result.lines) lines_.emplace_back(std::move(line)).path = shown(file.path);
    file.text = std::move(result.text);
    return file.text.size();
  }

  const ReplaceInFiles& call_;
  Context& context_;
  Search search_;
  Substitution substitution_;
  std::string notes_;
  std::vector<std::string> paths_;
  Plan plan_;
  std::size_t files_ = 0, matches_ = 0;
  std::vector<Hit> lines_;
  std::vector<std::string> spared_;
  std::string fingerprints_, review_;
};

}  // namespace

Intent ReplaceInFiles::intent() const {
  if (pattern->empty()) throw BadInput("pattern is empty");
  const bool only_shows = dry_run->value_or(false);
  Intent made = search_to_replace(*this).intent(
      fmt::format("{} {} with {} in", only_shows ? "Try replacing" : "Replace", summary(*pattern, 40),
                  replacement->empty() ? "nothing" : summary(*replacement, 40)));
  if (!only_shows) made.kind = ToolKind::edit;
  return made;
}

ToolResult ReplaceInFiles::run(Context& context) const {
  const Replacing replacing(*this, context);
  if (dry_run->value_or(false)) return ToolResult::ok(replacing.report("Would replace", context.output_limit));
  if (!previewed.empty() && previewed != replacing.fingerprint_of_change()) {
    throw Error("No file was changed, because the files changed while the user was asked. Call it again.");
  }
  return replacing.plan().carry_out(replacing.report("Replaced", std::min(max_quoted_lines, context.output_limit)));
}

std::vector<FileDiff> ReplaceInFiles::preview(Context& context) const {
  const Replacing replacing(*this, context);
  previewed = replacing.fingerprint_of_change();
  return replacing.plan().diffs();
}

}  // namespace tenon::tools
