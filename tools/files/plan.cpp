#include "tools/files/plan.hpp"

#include <fmt/ranges.h>
#include <sys/stat.h>

#include "protocol/types/text.hpp"
#include "tools/files/buffers.hpp"
#include "tools/files/placeholder.hpp"
#include "tools/files/title.hpp"
#include "tools/workspace/diff.hpp"
#include "tools/workspace/replace.hpp"

namespace tenon::tools {
namespace {

std::vector<fs::path> resolve_all(const Workspace& workspace, const std::vector<std::string>& paths) {
  std::vector<fs::path> resolved;
  resolved.reserve(paths.size());
  for (const std::string& path : paths) resolved.push_back(workspace.resolve(path));
  return resolved;
}

[[noreturn]] void throw_unsaved(const std::string& name) {
  throw Error(name +
              " has unsaved changes in the user's editor, which this would lose. Ask the user to save it first.");
}

std::vector<FileDiff> diffs_of(const std::deque<Plan::File>& files) {
  std::vector<FileDiff> diffs;
  for (const Plan::File& file : files) {
    const auto before = file.bytes ? std::optional<std::string_view>(file.original.text()) : std::nullopt;
    const auto after = file.exists ? std::optional<std::string_view>(file.text) : std::nullopt;
    if (before != after) diffs.push_back(make_diff(file.path, before, file.text));
  }
  return diffs;
}

std::size_t times_in(std::string_view text, std::string_view part) {
  std::size_t times = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != npos; at += part.size()) ++times;
  return times;
}

// Hard links have the same.
std::string identity_of(const fs::path& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 ? fmt::format("{}:{}", status.st_dev, status.st_ino) : path.string();
}

// Only a file that was formatted stays so, or lines would change that nobody has edited. Returns what to report.
std::string format_planned(Plan::File& file, const std::string& before, const Context& context) try {
  const auto formatted = [&](const std::string& text) {
    const std::optional<std::string> made = context.format(file.path, text);
    return made ? with_endings_of(text, with_lf(*made)) : text;
  };
  std::string text = formatted(file.text);
  if (text == file.text) return "";
  if (!before.empty() && formatted(before) != before)
    return fmt::format("\n{} was not formatted, as that would change more than this edit.", file.name);
  const std::string hunks = make_diff("", file.text, text).hunks;
  file.text = std::move(text);
  if (hunks.size() > max_quoted_diff)
    return fmt::format("\nThe formatter changed much of {}. Read it before you edit it again.", file.name);
  return fmt::format("\nThe formatter then changed {}:\n{}", file.name, hunks);
} catch (const Cancelled&) {
  throw;
} catch (const Error& error) {
  return fmt::format("\n{} was not formatted: {}", file.name, error.what());
}

}  // namespace

void Plan::File::check_current() const {
  if (outdated) {
    throw Error(name + " changed since you read it. Read it again, without offset or limit, and keep that change.");
  }
}

void Plan::File::replace_all(std::string_view content) {
  check_current();
  original.check_addition(content);
  text = with_endings_of(original.text(), content);
  exists = true;
}

Plan::Plan(const Workspace& workspace, const std::vector<std::string>& paths, Reading reading)
    : workspace_(workspace), paths_(resolve_all(workspace, paths)), reading_(reading), locks_(paths_) {}

Plan::File& Plan::file(std::size_t n) {
  const fs::path& path = paths_[n];
  File*& known = by_identity_[path];
  if (known != nullptr) return *known;
  File*& same = by_identity_[identity_of(path)];
  if (same != nullptr) return *(known = same);

  std::string name = workspace_.display(path);
  if (!is_utf8(path.native())) throw Error(name + " has a path that is not UTF-8. Use bash for it.");
  Current current = load_current(workspace_, path);
  auto& [kind, bytes] = static_cast<Loaded&>(current);
  if (current.unsaved == Current::Unsaved::unknown) throw_unsaved(name);
  if (kind == Loaded::Kind::folder) throw Error(name + " is a folder. Name a file.");
  check_writable(path);

  const TextFile original(workspace_, path, bytes);
  const auto seen = workspace_.seen_fingerprint(path);
  const bool is_unread = !seen && !bytes.empty();
  if (is_unread && reading_ == Reading::needed) throw Error(name + " exists, and you have not read it. Read it first.");
  const bool outdated = is_unread || (kind == Loaded::Kind::file && seen && seen != fingerprint(bytes));
  auto existing = kind == Loaded::Kind::file ? std::optional(std::move(bytes)) : std::nullopt;
  known = same = &files_.emplace_back(File{path, std::move(name), std::move(existing), original, outdated,
                                           current.unsaved == Current::Unsaved::shown, original.text()});
  return *known;
}

std::string Plan::review(const Context& context) {
  std::string report;
  for (File& file : files_) {
    const TextFile& original = (file.moved_from != nullptr ? *file.moved_from : file).original;
    if (!file.exists || file.text == original.text() || file.path.extension() == ".ipynb") continue;
    refuse_placeholders(file.name, original.text(), file.text);
    if (context.format && original.encoding_known()) report += format_planned(file, original.text(), context);
  }
  return report;
}

void Plan::check_keys(const Context& context) const {
  for (const std::string& key : context.host.hidden_keys()) {
    for (const File& file : files_) {
      const std::size_t before = times_in(file.original.text(), key);
      if (before == 0 || times_in(file.text, key) >= before) continue;
      throw Error(
          fmt::format("Nothing was changed: this would also change a key in {} that is hidden from you. "
                      "Match more of the text around what you mean.",
                      file.name));
    }
  }
}

std::vector<FileChange> Plan::changes() const {
  std::vector<FileChange> changes;
  for (const File& file : files_) {
    FileChange& change = changes.emplace_back(FileChange{file.path, file.bytes});
    if (file.unsaved && !file.exists) throw_unsaved(file.name);
    if (file.unsaved) change.after = file.text;
    if (file.unsaved || !file.exists) continue;
    const File& source = file.moved_from != nullptr ? *file.moved_from : file;
    std::string bytes = source.original.encode(file.text);
    if (bytes.size() > max_file_size) {
      throw Error(
          fmt::format("{} would be over the limit of {} MiB. Use bash for it.", file.name, max_file_size >> 20));
    }
    change.after = std::move(bytes);
    if (&source != &file && source.bytes) change.mode = static_cast<mode_t>(fs::status(source.path).permissions());
  }
  return changes;
}

std::vector<FileDiff> Plan::diffs() const {
  changes();  // Nobody is asked to approve what cannot be written.
  return diffs_of(files_);
}

ToolResult Plan::carry_out(std::string report) const {
  std::vector<FileChange> all = changes();
  for (const File& file : files_) {
    if (!file.unsaved) continue;
    report += fmt::format(
        "\n{} is unsaved in the user's editor. The change went there, and commands will see it once the user saves.",
        file.name);
  }
  ToolResult result = ToolResult::ok(std::move(report));
  result.diffs = diffs_of(files_);
  for (std::size_t n = 0; n < all.size(); ++n) {
    // An outdated file stays so, or a later write would drop the change that the model never saw.
    if (const auto& bytes = all[n].after; bytes && !files_[n].outdated) {
      result.seen.push_back({all[n].path, fingerprint(*bytes)});
    }
  }
  make(std::move(all));
  return result;
}

// Editors come first, as they are the likelier to refuse.
void Plan::make(std::vector<FileChange> all) const {
  std::vector<FileChange> on_disk;
  std::vector<const File*> replaced;
  try {
    for (std::size_t n = 0; n < all.size(); ++n) {
      const File& file = files_[n];
      if (!file.unsaved) {
        on_disk.push_back(std::move(all[n]));
      } else if (file.text != file.bytes) {
        buffers().replace(file.path, file.name, file.bytes.value_or(""), file.text);
        replaced.push_back(&file);
      }
    }
    if (!on_disk.empty()) commit(on_disk, workspace_.options().umask, workspace_.witness);
  } catch (const Error& error) {
    std::string message = error.what();
    for (const File* file : replaced) {
      try {
        buffers().replace(file->path, file->name, file->text, file->bytes.value_or(""));
      } catch (const Error&) {
        message += fmt::format(" But {} keeps its change in the editor.", file->name);
      }
    }
    throw Error(message);
  }
}

Intent intent_to_edit(const std::vector<std::string>& paths) {
  std::vector<std::string> distinct;
  for (const std::string& path : paths) {
    check_file_path(path);
    if (std::ranges::count(distinct, path) == 0) distinct.push_back(path);
  }
  return {ToolKind::edit, title_of("Edit", fmt::to_string(fmt::join(distinct, ", "))), std::move(distinct)};
}

void check_file_path(std::string_view path) {
  if (path.empty()) throw BadInput("path is missing");
  if (path.ends_with('/')) throw BadInput("path: expected a file, not a folder");
}

}  // namespace tenon::tools
