#include "tools/search/indexed/by_index.hpp"

#include <algorithm>
#include <cerrno>

#include "protocol/types/text.hpp"
#include "tools/search/indexed/candidates.hpp"
#include "tools/search/indexed/catalogue.hpp"
#include "tools/workspace/ignore.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::tools {
namespace {

constexpr std::size_t few_candidates = 256;  // They are read before ripgrep has started.

// The glob after a "!" is like a line of .gitignore. Nothing if ripgrep may read it in another way.
std::optional<IgnorePatterns> exclusion_in(const std::string& glob) {
  IgnorePatterns patterns;
  if (!glob.starts_with('!')) return patterns;
  const auto braces = std::ranges::count(glob, '{');
  if (glob.find_first_of("[\\!# \t\r\n", 1) != npos || braces > 1 || braces != std::ranges::count(glob, '}')) return {};
  const std::vector<std::string> choices = expand_braces(glob.substr(1));
  for (const std::string& choice : choices) {
    const bool is_anchored_alike = choice.find('/') != npos || glob.find('/') == npos;
    if (choice.empty() || choice.find_first_of("{}") != npos || !is_anchored_alike) return {};
    patterns.add(choice);
  }
  return patterns;
}

}  // namespace

IndexedSearch::IndexedSearch(const SearchScope& scope) : scope_(scope) {
  const Workspace::Options& options = scope.context.workspace.options();
  root_ = options.root / "";
  const std::string folder = scope.folder / "";
  // A whole home is no project, and would take too many of the user's watches.
  const bool holds_home = root_ == "/" || (options.home / "").native().starts_with(root_);
  if (!scope.file.empty() || holds_home || !folder.starts_with(root_)) return;
  prefix_ = folder.substr(root_.size());
  index_ = scope.context.workspace.index();
  catalogue_ = index_->kept<Catalogue>();
}

template <class Visit>
bool IndexedSearch::each_entry(const std::optional<std::string>& reading_rules, const Visit& visit) const {
  const std::optional<IgnorePatterns> exclusion = index_ ? exclusion_in(scope_.search.glob) : std::nullopt;
  if (!exclusion) return false;
  bool any_searched = false;
  catalogue_->with_files(*index_, root_, reading_rules, [&](FileList& files) {
    std::string skipped = "/";
    for (FileList::Entry& entry : files.below(prefix_)) {
      if (entry.role == FileList::Role::none) continue;
      const std::string_view path = files.path(entry).substr(prefix_.size());
      if (!exclusion->empty()) {
        if (path.starts_with(skipped)) continue;
        if (exclusion->verdict(path, entry.kind == Index::Kind::folder).value_or(false)) {
          skipped.assign(path) += '/';
          continue;
        }
      }
      any_searched = any_searched || entry.role == FileList::Role::searched;
      visit(entry, path);
    }
  });
  return any_searched;
}

std::optional<Found> IndexedSearch::find() const {
  if (!index_) return std::nullopt;
  if (scope_.context.stop.stop_requested()) throw Cancelled();
  return scope_.search.pattern ? find_content(*scope_.search.pattern) : find_names();
}

std::optional<Found> IndexedSearch::find_names() const {
  Found found;
  std::size_t size = 0;
  const bool is_known = each_entry({}, [&](const FileList::Entry& entry, std::string_view path) {
    if (entry.role == FileList::Role::closed && found.unreadable.empty()) found.unreadable = failure_at(path, EACCES);
    if (entry.role != FileList::Role::searched || found.overflowed || !scope_.wanted.matches(path)) return;
    if (scope_.context.host.may_read(scope_.folder / path)) {
      size += found.hits.emplace_back(Hit{std::string(path)}).size();
      found.overflowed = size > scope_.far_too_much();
    } else {
      found.withheld.emplace(path);
    }
  });
  return is_known ? std::optional(std::move(found)) : std::nullopt;
}

std::optional<Found> IndexedSearch::find_content(const Pattern& pattern) const {
  const std::optional<Translation> translation = translate(pattern);
  if (!translation) return std::nullopt;
  const Literals literals(*translation);
  if (literals.empty()) return std::nullopt;

  const bool is_beyond_ascii = pattern.is_beyond_ascii();
  std::vector<std::string> candidates;
  std::size_t files = 0, unfiltered = 0;
  std::string closed;
  const bool is_known = each_entry({}, [&](const FileList::Entry& entry, std::string_view path) {
    if (entry.role == FileList::Role::closed && closed.empty()) closed = path;
    if (entry.role != FileList::Role::searched) return;
    ++files;
    const bool filter_tells = entry.content == FileList::Content::filtered ||
                              (entry.content == FileList::Content::legacy && !is_beyond_ascii);
    if (!filter_tells) ++unfiltered;
    if ((!filter_tells || literals.may_be_in(entry.filter)) && scope_.wanted.matches(path))
      candidates.emplace_back(path);
  });
  // ripgrep looks for many literals in one pass, where this takes one for each.
  const std::size_t work = candidates.size() * (1 + literals.best().size() / 4);
  if (!is_known || (work > few_candidates && (work > files || unfiltered > files / 2))) return std::nullopt;

  std::optional<Found> found = search_candidates(scope_, *translation, literals, candidates);
  if (found && !closed.empty()) found->unreadable = failure_at(closed, EACCES);
  return found;
}

// What the host said is kept, as asking it of every file takes longer than the search. Only this note rests on it.
std::optional<LeftOut> IndexedSearch::left_out() const {
  if (!index_) return std::nullopt;
  const Host& host = scope_.context.host;
  LeftOut left;
  const bool is_known = each_entry(host.reading_rules(), [&](FileList::Entry& entry, std::string_view path) {
    if (entry.role == FileList::Role::ignored) {
      left.ignored.push_back(std::string(path) + (entry.kind == Index::Kind::folder ? "/" : ""));
    }
    if (entry.role != FileList::Role::searched) return;
    if (!entry.may_read) entry.may_read = host.may_read(scope_.folder / path);
    if (entry.may_read == false) left.withheld.emplace_back(path);
  });
  return is_known ? std::optional(std::move(left)) : std::nullopt;
}

std::optional<std::vector<fs::path>> IndexedSearch::files_named(std::string_view name) const {
  if (!index_ || !index_->is_watched()) return std::nullopt;
  std::vector<fs::path> paths;
  bool any = false;
  index_->list(prefix_, [&](const Index::Entry& entry) {
    any = true;
    if (entry.path.substr(entry.path.rfind('/') + 1) == name) paths.emplace_back(root_ + std::string(entry.path));
  });
  return any ? std::optional(std::move(paths)) : std::nullopt;
}

void IndexedSearch::prepare_next() const {
  if (index_) catalogue_->prepare(index_, root_, scope_.search.pattern.has_value());
}

}  // namespace tenon::tools
