#include "tools/search/search.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "protocol/types/text.hpp"
#include "tools/search/by_ripgrep.hpp"
#include "tools/search/indexed/by_index.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::tools {
namespace {

constexpr std::size_t max_pattern = 32'000;
constexpr std::size_t max_names = 8;
constexpr std::size_t max_looked_at = 1000;

FilePattern wanted_files(const std::string& glob) { return FilePattern(glob.starts_with('!') ? "" : glob); }

// Nothing if the glob spells out a folder that is not there.
std::optional<SearchScope> scope_of(const Search& search, Context& context) {
  const fs::path target = context.workspace.resolve(search.start());
  std::error_code error;
  const fs::file_status status = fs::status(target, error);
  if (fs::is_directory(status)) return SearchScope{search, context, target, "", wanted_files(search.glob)};
  if (fs::is_regular_file(status)) {
    return SearchScope{search, context, target.parent_path(), target.filename(), FilePattern("")};
  }
  if (status.type() == fs::file_type::not_found && search.path.empty()) return std::nullopt;
  throw Error(fmt::format("Cannot search {}: {}. A path is relative to the project, and a glob to the path.",
                          summary(search.start(), 300),
                          error ? error.message() : "it is not a regular file or folder"));
}

// Making it does the search.
class Searched {
 public:
  explicit Searched(const SearchScope& scope)
      : scope_(scope),
        prefix_(scope.folder == scope.context.workspace.options().root
                    ? ""
                    : scope.context.workspace.display(scope.folder / "")) {
    const IndexedSearch indexed(scope);
    std::optional<Found> quickly = indexed.find();
    found_ = quickly ? std::move(*quickly) : find_by_ripgrep(scope, false);
    if (found_.hits.empty() && !found_.timed_out) {
      std::optional<LeftOut> known = indexed.left_out();
      left_out_ = known ? std::move(*known) : left_out_by_ripgrep(scope);
    }
    if (left_out_.everything && !prefix_.empty()) {  // The folder was named outright, so its files are wanted.
      found_ = find_by_ripgrep(scope, true);
      left_out_ = {};
    }
    indexed.prepare_next();  // Only now, so that it takes no time from this one.
  }

  const Found& found() const { return found_; }

  std::string listing() const {
    if (found_.hits.empty()) return "No matches.\n";
    const Search& search = scope_.search;
    const bool with_context = search.lines && search.context > 0;
    std::string text;
    auto hit = found_.hits.begin();
    for (const Hit* last = nullptr; hit != found_.hits.end(); last = &*hit++) {
      const bool gap = with_context && last && (last->path != hit->path || last->line + 1 != hit->line);
      std::string line = (gap ? "--\n" : "") + shown(hit->path);
      if (search.lines) line += fmt::format("{0}{1}{0}{2}", hit->is_context ? '-' : ':', hit->line, hit->text);
      if (last && text.size() + line.size() >= scope_.context.output_limit) break;
      text += line + '\n';
    }
    if (hit == found_.hits.end() && !found_.overflowed) return text;
    const auto left = std::count_if(hit, found_.hits.end(), [](const Hit& each) { return !each.is_context; });
    return text + fmt::format("[{} more {} left out. Narrow the pattern or path.]\n",
                              found_.overflowed ? "Many" : std::to_string(left),
                              search.lines ? "matching lines" : "files");
  }

  std::string notes() const {
    std::string text = note_on_ignored() + note_on_withheld();
    if (found_.timed_out) {
      text += fmt::format("[Stopped after {} s, so there may be more. Narrow the path.]\n",
                          SearchScope::time_limit.count());
    }
    if (!found_.unreadable.empty()) text += "[Not all could be read: " + found_.unreadable + "]\n";
    return text;
  }

 private:
  std::string shown(const std::string& path) const {
    std::string text = printable(prefix_ + path);
    std::ranges::replace(text, '\n', '?');
    return text;
  }

  // It must not depend on what those files hold, or a pattern could ask about that. So a search that finds something
  // else names only the files that are right in the folder.
  std::string note_on_withheld() const {
    std::set<std::string> paths = found_.withheld;
    paths.insert(left_out_.withheld.begin(), left_out_.withheld.end());
    std::error_code error;
    std::size_t seen = 0;
    for (fs::directory_iterator entry(scope_.folder, error), end;
         scope_.file.empty() && entry != end && ++seen < max_looked_at; entry.increment(error)) {
      if (!entry->is_symlink(error) && entry->is_regular_file(error) && !scope_.context.host.may_read(entry->path())) {
        paths.insert(entry->path().filename());
      }
    }
    std::vector<std::string> names;
    for (const std::string& path : paths) {
      if (scope_.wanted.matches(path)) names.push_back(shown(path));
    }
    return names.empty() ? "" : fmt::format("[Permissions left out {}.]\n", some_of(std::move(names)));
  }

  std::string note_on_ignored() const {
    std::vector<std::pair<std::ptrdiff_t, std::string>> by_depth;
    for (const std::string& path : left_out_.ignored) {
      const bool is_folder = path.ends_with('/');
      if (is_folder ? scope_.wanted.may_match_below(path) : scope_.wanted.matches(path)) {
        by_depth.emplace_back(std::ranges::count(path, '/') - (is_folder ? 1 : 0), shown(path));
      }
    }
    if (by_depth.empty()) return "";
    std::ranges::sort(by_depth);
    std::vector<std::string> names;
    names.reserve(by_depth.size());
    for (auto& [depth, name] : by_depth) names.push_back(std::move(name));
    return fmt::format("[Ignore rules left out {}. To search an ignored file or folder, give it as path.]\n",
                       some_of(std::move(names)));
  }

  const SearchScope& scope_;
  std::string prefix_;  // Turns a path in the folder into one for the model.
  Found found_;
  LeftOut left_out_;
};

}  // namespace

std::string some_of(std::vector<std::string> names) {
  const std::size_t count = names.size();
  names.resize(std::min(count, max_names));
  return fmt::format("{}{}", fmt::join(names, ", "),
                     count > names.size() ? fmt::format(" and {} more", count - names.size()) : "");
}

std::string Search::start() const {
  const std::string folder = wanted_files(glob).folder();
  if (folder.empty()) return path.empty() ? "." : path;
  return folder.starts_with("~/") ? folder : (fs::path(path) / folder).string();
}

Intent Search::intent(const std::string& action) const {
  if (pattern && pattern->text.size() > max_pattern) {
    throw BadInput(fmt::format("pattern is longer than {} bytes", max_pattern));
  }
  const std::string place = glob.empty() ? start() : (fs::path(path) / glob).string();
  return {ToolKind::search, action + ' ' + summary(place, 80), {start()}};
}

ToolResult Search::run(Context& call) const {
  const std::optional<SearchScope> scope = scope_of(*this, call);
  if (!scope) return ToolResult::ok(fmt::format("No matches: there is no folder {}", summary(start(), 300)));
  const Searched searched(*scope);
  std::string text = searched.listing() + searched.notes();
  text.pop_back();
  return ToolResult::ok(std::move(text));
}

Search::Files Search::files(Context& call) const {
  const std::optional<SearchScope> scope = scope_of(*this, call);
  if (!scope) return {};
  const Searched searched(*scope);
  Files listed{.whole = !searched.found().overflowed && !searched.found().timed_out, .notes = searched.notes()};
  for (const Hit& hit : searched.found().hits) listed.paths.push_back(scope->folder / hit.path);
  return listed;
}

}  // namespace tenon::tools
