#include "tools/search/indexed/candidates.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

#include <fmt/format.h>

#include "protocol/types/text.hpp"
#include "tools/search/indexed/by_index.hpp"
#include "tools/search/indexed/file_reader.hpp"
#include "tools/search/indexed/line_matcher.hpp"

namespace tenon::tools {
namespace {

constexpr std::size_t candidates_for_a_thread = 32;
constexpr std::size_t skimmed_past = 512 << 10;  // Blocks that stay in the cache are much quicker to look through.
constexpr std::size_t max_search_threads = 12;

// For one thread. It throws Error where only ripgrep can tell.
class FileSearcher {
 public:
  struct Result {
    std::vector<Hit> hits;
    std::size_t size = 0;
    int error = 0;
    bool lines_end_in_cr = false;
  };

  FileSearcher(const SearchScope& scope, const Translation& translation, const Literals& literals)
      : scope_(scope),
        pattern_(scope.search.pattern.value()),
        literals_(literals),
        is_beyond_ascii_(pattern_.is_beyond_ascii()),
        reader_(scope.context.workspace, scope.folder),
        matcher_(pattern_, translation, literals) {}

  Result search(const std::string& path, bool only_if_lines_end_in_cr = false) {
    FileReader::Text file = reader_.read(path, only_if_lines_end_in_cr ? max_file_size : skimmed_past);
    if (file.too_large && !only_if_lines_end_in_cr && may_match_large_file()) {
      file = reader_.read(path);
      if (file.too_large) throw Error("it is too large to hold");
    }
    std::string_view text = file.bytes;
    Result result{.error = file.error, .lines_end_in_cr = lines_end_in_cr(text) && !pattern_.seeks_cr()};
    if (only_if_lines_end_in_cr && !result.lines_end_in_cr) return result;
    if (is_beyond_ascii_ && !is_utf8(text)) text = reader_.decoded(path, text);
    std::string with_lf;
    if (result.lines_end_in_cr) {
      with_lf = text;
      std::ranges::replace(with_lf, '\r', '\n');
      text = with_lf;
    }
    const bool lines = scope_.search.lines;
    matcher_.search(text, lines ? scope_.search.context : 0, [&](Hit hit) {
      if (result.hits.empty() && !scope_.context.host.may_read(scope_.folder / path)) return false;
      if (!lines) hit = {};
      hit.path = path;
      result.size += result.hits.emplace_back(std::move(hit)).size();
      return lines && result.size <= scope_.far_too_much();
    });
    return result;
  }

 private:
  bool may_match_large_file() {
    return is_beyond_ascii_ || reader_.any_block(Literals::longest, [&](std::string_view block) {
      if (scope_.context.stop.stop_requested()) throw Cancelled();
      return LiteralFinder(literals_, block).next(0) != npos || (literals_.ignore_case && holds_twin_of_ascii(block));
    });
  }

  const SearchScope& scope_;
  const Pattern& pattern_;
  const Literals& literals_;
  bool is_beyond_ascii_;
  FileReader reader_;
  LineMatcher matcher_;
};

}  // namespace

// Threads take the files in order and finish each, so whenever they stop, all up to some file are done.
std::optional<Found> search_candidates(const SearchScope& scope, const Translation& translation,
                                       const Literals& literals, const std::vector<std::string>& paths) {
  const auto deadline = std::chrono::steady_clock::now() + SearchScope::time_limit;
  std::vector<FileSearcher::Result> results(paths.size());
  std::atomic<std::size_t> next = 0, size = 0;
  std::atomic<bool> needs_ripgrep = false;
  const auto goes_on = [&] {
    return size <= scope.far_too_much() && !needs_ripgrep && !scope.context.stop.stop_requested() &&
           std::chrono::steady_clock::now() < deadline;
  };
  const auto work = [&] {
    try {
      FileSearcher searcher(scope, translation, literals);
      for (std::size_t n = 0; goes_on() && (n = next++) < paths.size();)
        size += (results[n] = searcher.search(paths[n])).size;
    } catch (const std::exception&) {
      needs_ripgrep = true;
    }
  };
  {
    std::size_t threads = std::min(paths.size() / candidates_for_a_thread, max_search_threads);
    if (threads > 1) threads = std::min<std::size_t>(threads, std::thread::hardware_concurrency());
    std::vector<std::jthread> helpers;
    while (helpers.size() + 1 < threads) helpers.emplace_back(work);
    work();
  }
  if (scope.context.stop.stop_requested()) throw Cancelled();
  if (needs_ripgrep) return std::nullopt;

  Found found{.overflowed = size > scope.far_too_much()};
  found.timed_out = !found.overflowed && next < paths.size();
  for (std::size_t n = 0; n < paths.size(); ++n) {
    std::ranges::move(results[n].hits, std::back_inserter(found.hits));
    if (results[n].error != 0 && found.unreadable.empty()) found.unreadable = failure_at(paths[n], results[n].error);
  }
  return found;
}

std::optional<std::vector<Hit>> hits_if_lines_end_in_cr(const SearchScope& scope, const std::string& path) try {
  const std::optional<Translation> translation = translate(scope.search.pattern.value());
  if (!translation) return std::nullopt;
  const Literals literals(*translation);
  FileSearcher::Result result = FileSearcher(scope, *translation, literals).search(path, true);
  return result.lines_end_in_cr ? std::optional(std::move(result.hits)) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

std::string failure_at(std::string_view path, int error) {
  return summary(fmt::format("{}: {} (os error {})", path, std::generic_category().message(error), error), 200);
}

}  // namespace tenon::tools
