#include "daemon/library/notes.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <set>
#include <span>

#include <fmt/format.h>
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "daemon/session/secrets.hpp"
#include "protocol/types/text.hpp"
#include "storage/words.hpp"

namespace tenon::library {
namespace {

using method::MemoryNote;

constexpr std::size_t fold_size = 130;  // Bytes.
constexpr std::size_t most_folds = 8;
constexpr std::size_t samples_per_fold = 16;  // So that a digest costs the same however much is folded.

constexpr std::string_view filler =
    " about after also always been before does each every from have into must never only over should some than that "
    "their them then there these they this used user uses using what when where which while will with without your ";

class Regex {
 public:
  explicit Regex(const std::string& pattern) {
    int error = 0;
    std::size_t offset = 0;
    code_.reset(pcre2_compile(bytes_of(pattern), pattern.size(), PCRE2_UTF | PCRE2_UCP | PCRE2_CASELESS, &error,
                              &offset, nullptr));
    if (!code_) fail(error);
    pcre2_set_match_limit(limits_.get(), 100'000);
  }

  bool finds(const std::string& text) const {
    const int status = pcre2_match(code_.get(), bytes_of(text), text.size(), 0, 0, match_.get(), limits_.get());
    if (status < PCRE2_ERROR_NOMATCH) fail(status);
    return status >= 0;
  }

 private:
  template <class T>
  using Owned = std::unique_ptr<T, void (*)(T*)>;

  static PCRE2_SPTR bytes_of(const std::string& text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

  [[noreturn]] static void fail(int error) {
    std::array<PCRE2_UCHAR, 256> text{};
    pcre2_get_error_message(error, text.data(), text.size());
    throw BadInput(fmt::format("cannot use the regular expression: {}", reinterpret_cast<const char*>(text.data())));
  }

  Owned<pcre2_code> code_{nullptr, pcre2_code_free};
  Owned<pcre2_match_data> match_{pcre2_match_data_create(1, nullptr), pcre2_match_data_free};
  Owned<pcre2_match_context> limits_{pcre2_match_context_create(nullptr), pcre2_match_context_free};
};

// As a JSON string that closes no tag around it.
std::string as_data(std::string_view text) {
  std::string quoted;
  append_quoted(quoted, text);
  for (std::size_t at = 0; (at = quoted.find("</", at)) != std::string::npos;) quoted.insert(++at, "\\");
  return quoted;
}

std::string line_of(const MemoryNote& note) { return fmt::format("#{} {}\n", note.id, as_data(note.text)); }

// Words, and runs of glyphs, as they are written.
std::set<std::string> topics_of(std::string_view text) {
  using Kind = storage::Words::Kind;
  const std::vector<storage::Words::Piece> pieces = storage::Words(text).pieces;
  std::set<std::string> topics;
  for (auto first = pieces.begin(), next = first; first != pieces.end(); first = next) {
    const Kind goes_on = first->kind == Kind::glyph ? Kind::glyph : Kind::hump;
    std::size_t end = first->end;
    for (++next; next != pieces.end() && next->begin == end && next->kind == goes_on; ++next) end = next->end;
    std::string word = lowercase(head(text.substr(first->begin, end - first->begin), 24));
    if (word.size() >= 4 && filler.find(' ' + word + ' ') == std::string_view::npos) topics.insert(std::move(word));
  }
  return topics;
}

std::string fold_of(std::span<const MemoryNote> notes) {
  std::map<std::string, int> counts;
  const std::size_t stride = notes.size() / samples_per_fold + 1;
  for (std::size_t n = 0; n < notes.size(); n += stride) {
    for (const std::string& topic : topics_of(notes[n].text)) ++counts[topic];
  }
  std::vector<std::pair<std::string, int>> ranked(counts.begin(), counts.end());
  std::ranges::sort(ranked, std::greater(), [](const auto& each) {
    return std::tuple(each.second, each.first.size(), std::string_view(each.first));
  });
  std::string line = fmt::format("#{}-{} ({} folded)", notes.front().id, notes.back().id, notes.size());
  for (const auto& [topic, count] : ranked) {
    if (line.size() + topic.size() + 2 <= fold_size) line.append(" ").append(topic);
  }
  return line + '\n';
}

}  // namespace

Notes matching(Notes notes, const std::string& query, bool regex) {
  if (regex) {
    const Regex pattern(query);
    std::erase_if(notes, [&](const MemoryNote& note) { return !pattern.finds(note.text); });
  } else {
    const storage::Query words(query);
    std::erase_if(notes, [&](const MemoryNote& note) { return !words.fits(note.text); });
  }
  return notes;
}

std::string folded(const Notes& notes, std::size_t limit) {
  std::string newest;
  std::size_t rest = 0;
  const auto show_newest = [&](std::size_t room) {
    newest.clear();
    for (rest = notes.size(); rest > 0; --rest) {
      const std::string line = line_of(notes[rest - 1]);
      if (newest.size() + line.size() > room) break;
      newest.insert(0, line);
    }
  };
  show_newest(limit);
  if (rest == 0 || limit < fold_size) return newest;

  std::size_t folds = std::clamp<std::size_t>(std::min(limit / 4 / fold_size, rest / 4), 1, most_folds);
  show_newest(limit - folds * fold_size);
  for (; rest > 0; --folds) {  // Each takes twice the share of the one after it.
    const std::size_t count = std::min(rest, std::max<std::size_t>(rest / ((std::size_t{1} << folds) - 1), 4));
    rest -= count;
    newest.insert(0, fold_of(std::span(notes).subspan(rest, count)));
  }
  return newest;
}

void refuse_keys(const session::Secrets& secrets, std::string_view text) {
  if (secrets.are_in(text) || secrets.are_in(storage::on_one_line(text))) {
    throw BadInput("this note holds a key, so it was not saved. Note where the key is kept instead.");
  }
}

}  // namespace tenon::library
