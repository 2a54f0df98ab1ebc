#include "tools/search/by_ripgrep.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocol/types/text.hpp"
#include "tools/search/indexed/by_index.hpp"
#include "tools/search/ripgrep.hpp"
#include "tools/workspace/repository.hpp"
#include "tools/workspace/text_file.hpp"

namespace tenon::tools {
namespace {

using RipgrepOptions = std::vector<std::string>;

RipgrepOptions exclusion_of(const Search& search) {
  return search.glob.starts_with('!') ? RipgrepOptions{"--glob=" + search.glob} : RipgrepOptions{};
}

RipgrepOptions options_for(const SearchScope& scope) {
  const Search& search = scope.search;
  RipgrepOptions options = exclusion_of(search);
  std::ranges::move(scope.wanted.ripgrep_options(), std::back_inserter(options));
  if (!search.pattern) {
    options.emplace_back("--files");
    return options;
  }
  options.insert(options.end(), {"--regexp", search.pattern->text});
  if (search.pattern->ignore_case) options.emplace_back("--ignore-case");
  if (search.pattern->literal) options.emplace_back("--fixed-strings");
  if (search.pattern->ends_lines_at_crlf()) options.emplace_back("--crlf");
  if (search.lines) {
    // ripgrep holds each file's matches in memory.
    options.insert(options.end(), {"--with-filename", "--line-number", "--column", "--no-context-separator",
                                   fmt::format("--context={}", search.context),
                                   fmt::format("--max-count={}", scope.far_too_much() / Hit::least_size + 1)});
  } else {
    options.emplace_back("--files-with-matches");
  }
  return options;
}

bool names_latin1(const fs::path& editorconfig) {
  return lowercase(read_git_file(editorconfig)).find("latin1") != npos;
}

// It is the one legacy encoding that .editorconfig can name.
bool may_have_latin1(const SearchScope& scope) {
  for (fs::path folder = scope.folder;; folder = folder.parent_path()) {
    if (names_latin1(folder / ".editorconfig")) return true;
    if (!folder.has_relative_path()) break;
  }
  if (!scope.file.empty()) return false;
  const auto below = IndexedSearch(scope).files_named(".editorconfig");
  return !below || std::ranges::any_of(*below, names_latin1);
}

class RipgrepSearch {
 public:
  explicit RipgrepSearch(const SearchScope& scope) : scope_(scope), ripgrep_(scope.context, scope.folder, scope.file) {}

  // Searching in parallel is quickest, but only a whole answer can be sorted. Where that is too much, matches abound,
  // so a search in order soon has enough.
  Found find(bool with_ignored) const {
    RipgrepOptions options = options_for(scope_);
    if (with_ignored) options.emplace_back("--no-ignore");
    Found found = collect(options, scope_.far_too_much());
    if (found.overflowed) {
      options.emplace_back("--sort=path");
      found = collect(options, 3 * scope_.context.output_limit);  // A hit may take a third of its size to show.
    } else if (scope_.search.pattern && scope_.search.pattern->is_beyond_ascii()) {
      const std::string own = lowercase(scope_.context.workspace.options().encoding);
      if (!own.empty()) search_again_in(own, options, found);
      if (own != "latin1" && (with_ignored || may_have_latin1(scope_))) search_again_in("latin1", options, found);
    }
    if (scope_.search.lines) split_at_cr(found);
    std::ranges::sort(found.hits, [](const Hit& a, const Hit& b) {
      return a.path == b.path ? a.line < b.line : path_comes_before(a.path, b.path);
    });
    return found;
  }

 private:
  // For the files that have this encoding, what is found so replaces what was found in their raw bytes.
  void search_again_in(const std::string& encoding, RipgrepOptions options, Found& found) const {
    options.push_back("--encoding=" + encoding);
    std::string last;
    bool has_it = false;
    try {
      for (Hit& hit : collect(options, scope_.far_too_much()).hits) {
        if (hit.path != last) {
          has_it = encoding_of(last = hit.path) == encoding;
          if (has_it) std::erase_if(found.hits, [&](const Hit& each) { return each.path == last; });
        }
        if (has_it) found.hits.push_back(std::move(hit));
      }
    } catch (const Cancelled&) {
      throw;
    } catch (const Error&) {
      found.unreadable = "ripgrep does not know the encoding " + encoding;
    }
  }

  std::string encoding_of(const std::string& path) const try {
    const Workspace& workspace = scope_.context.workspace;
    return TextFile(workspace, scope_.folder / path, load(workspace, scope_.folder / path).bytes).encoding();
  } catch (const Error&) {
    return "";  // Binary, or too large.
  }

  // To ripgrep, a file whose lines end in CR alone is one line.
  void split_at_cr(Found& found) const {
    std::vector<std::string> suspects;
    for (const Hit& hit : found.hits) {
      if (hit.line == 1 && hit.holds_cr) suspects.push_back(hit.path);
    }
    if (found.hits.empty() && !scope_.file.empty() && scope_.context.host.may_read(scope_.folder / scope_.file)) {
      suspects.push_back(scope_.file);
    }
    for (const std::string& path : suspects) {
      auto hits = hits_if_lines_end_in_cr(scope_, path);
      if (!hits) continue;
      std::erase_if(found.hits, [&](const Hit& each) { return each.path == path; });
      std::ranges::move(*hits, std::back_inserter(found.hits));
    }
  }

  Found collect(const RipgrepOptions& options, std::size_t most) const {
    Found found;
    HitReader reader(scope_.search.lines);
    std::size_t size = 0;
    Ripgrep::Outcome outcome = ripgrep_.run(options, SearchScope::time_limit, [&](std::string_view bytes) {
      for (Hit& hit : reader.read(bytes)) {
        hit.path.erase(0, 2);
        const bool same_file = !found.hits.empty() && found.hits.back().path == hit.path;
        if (!same_file && !scope_.wanted.matches(hit.path)) continue;
        if (!same_file && !scope_.context.host.may_read(scope_.folder / hit.path)) {
          if (!scope_.search.pattern) found.withheld.insert(hit.path);
          continue;
        }
        size += hit.size();
        found.hits.push_back(std::move(hit));
        found.overflowed = size > most;
        if (found.overflowed) return false;
      }
      return true;
    });
    found.timed_out = !outcome.finished && !found.overflowed;
    found.unreadable = std::move(outcome.unreadable);
    return found;
  }

  const SearchScope& scope_;
  Ripgrep ripgrep_;
};

}  // namespace

Found find_by_ripgrep(const SearchScope& scope, bool with_ignored) { return RipgrepSearch(scope).find(with_ignored); }

LeftOut left_out_by_ripgrep(const SearchScope& scope) {
  return Ripgrep(scope.context, scope.folder, scope.file).left_out(exclusion_of(scope.search));
}

}  // namespace tenon::tools
