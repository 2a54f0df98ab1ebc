#include "tools/search/indexed/line_matcher.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/text_file.hpp"

namespace tenon::tools {
namespace {

constexpr std::size_t max_backtracked_line = 4096;

std::size_t line_start(std::string_view text, std::size_t at) { return text.substr(0, at).rfind('\n') + 1; }

std::string_view line_from(std::string_view text, std::size_t start) {
  return text.substr(start, text.find('\n', start) - start);
}

// Turns matching lines, in order, into hits with their numbers and context. Its steps return false to stop.
class HitMaker {
 public:
  HitMaker(std::string_view text, int context, const std::function<bool(Hit)>& take)
      : text_(text), context_(context), take_(take) {}

  bool add_match(std::size_t start, std::size_t column) {
    if (!finish(start)) return false;
    std::size_t first = start;
    for (int n = 0; n < context_ && first > next_; ++n) first = line_start(text_, first - 1);
    for (; next_ < first; ++number_) next_ = text_.find('\n', next_) + 1;
    while (next_ < start) {
      if (!add_next(npos)) return false;
    }
    owed_ = context_;
    return add_next(column);
  }

  // Adds the context after the last match, as far as it lies before `end`.
  bool finish(std::size_t end) {
    for (; owed_ > 0 && next_ < end; --owed_) {
      if (!add_next(npos)) return false;
    }
    return true;
  }

 private:
  bool add_next(std::size_t column) {
    const std::string_view line = line_from(text_, next_);
    next_ += line.size() + 1;
    return take_({"", number_++, column == npos, shown_part(line, column == npos ? 0 : column)});
  }

  std::string_view text_;
  int context_, owed_ = 0;
  const std::function<bool(Hit)>& take_;
  std::size_t next_ = 0;  // The start of the line with this number.
  std::uint64_t number_ = 1;
};

}  // namespace

LineMatcher::LineMatcher(const Pattern& pattern, Translation translation, const Literals& literals)
    : translation_(std::move(translation)), literals_(literals), ends_lines_at_crlf_(pattern.ends_lines_at_crlf()) {
  RE2::Options options(RE2::Quiet);
  options.set_never_capture(true);
  options.set_case_sensitive(!translation_.ignore_case);
  ascii_ = std::make_shared<const RE2>(translation_.for_ascii, options);
  if (!ascii_->ok()) throw Error(ascii_->error());
}

std::size_t LineMatcher::find(std::string_view line) {
  if (ends_lines_at_crlf_ && line.ends_with('\r')) line.remove_suffix(1);
  if (ends_lines_at_crlf_ && line.find('\r') != npos) throw Error("versions of ripgrep differ on a CR within a line");
  if (translation_.only_ascii_literals || is_ascii(line)) {
    const re2::StringPiece whole(line.data(), line.size());
    re2::StringPiece match;
    if (!ascii_->Match(whole, 0, line.size(), RE2::UNANCHORED, &match, 1)) return npos;
    return match.data() - line.data();
  }
  if (line.size() > max_backtracked_line) throw Error("the line is too long to backtrack in");
  if (!unicode_) unicode_.emplace(translation_);
  return unicode_->find(line);
}

void LineMatcher::search(std::string_view text, int context, const std::function<bool(Hit)>& take) {
  std::optional<LiteralFinder> finder;
  if (!literals_.empty() && !(translation_.ignore_case && holds_twin_of_ascii(text))) {
    finder.emplace(literals_, text);
  }
  HitMaker hits(text, context, take);
  for (std::size_t from = 0; from < text.size();) {
    const std::size_t likely = finder ? finder->next(from) : from;
    if (likely == npos) break;
    const std::size_t start = line_start(text, likely);
    const std::string_view line = line_from(text, start);
    if (const std::size_t column = find(line); column != npos && !hits.add_match(start, column)) return;
    from = start + line.size() + 1;
  }
  hits.finish(text.size());
}

}  // namespace tenon::tools
