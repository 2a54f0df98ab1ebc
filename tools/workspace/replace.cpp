#include "tools/workspace/replace.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>

#include <fmt/ranges.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/diff.hpp"
#include "tools/workspace/excerpt.hpp"
#include "tools/workspace/text_file.hpp"

namespace tenon::tools {
namespace {

constexpr std::size_t max_listed = 20;
constexpr std::size_t max_matches = 1'000'000;

// What may differ between the old text and its match.
enum class Leeway : char { none, line_endings, typography };

struct Unit {
  std::size_t length;  // In the text.
  std::string_view plain;
};

constexpr auto typography = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"‘", "'"},
    {"’", "'"},
    {"‚", "'"},
    {"“", "\""},
    {"”", "\""},
    {"„", "\""},
    {"‐", "-"},
    {"‑", "-"},
    {"‒", "-"},
    {"–", "-"},
    {"—", "-"},
    {"−", "-"},
    {"…", "..."},
    {"\u00A0", " "},
    {"\u2009", " "},
    {"\u202F", " "},
});

bool has_crlf(std::string_view text) { return text.find("\r\n") != npos; }

// What `text` starts with, and how it counts when compared.
Unit first_unit(std::string_view text, Leeway leeway) {
  if (leeway == Leeway::none) return {text.size(), text};
  const bool loose = leeway == Leeway::typography;
  const std::size_t blanks = loose ? std::min(text.find_first_not_of(" \t"), text.size()) : 0;
  for (const std::string_view ending : {"\n", "\r\n"}) {
    if (text.substr(blanks).starts_with(ending)) return {blanks + ending.size(), "\n"};
  }
  if (loose && (text[0] & 0x80) != 0) {
    for (const auto& [fancy, plain] : typography) {
      if (text.starts_with(fancy)) return {fancy.size(), plain};
    }
  }
  const std::string_view same = text.substr(0, loose ? std::max<std::size_t>(blanks, 1) : text.find('\r', 1));
  return {same.size(), same};
}

// A text in the form that is compared, and the way back to its own offsets.
class Folded {
 public:
  Folded(std::string_view original, Leeway leeway) {
    for (std::size_t at = 0; at < original.size();) {
      const Unit unit = first_unit(original.substr(at), leeway);
      if (unit.plain != original.substr(at, unit.length)) {
        swaps_.push_back({text.size(), text.size() + unit.plain.size(), at + unit.length});
      }
      text += unit.plain;
      at += unit.length;
    }
  }

  // Nothing for an offset within what stands for one character.
  std::optional<std::size_t> original_offset(std::size_t offset) const {
    const auto next = std::ranges::lower_bound(swaps_, offset, {}, &Swap::begin);
    if (next == swaps_.begin()) return offset;
    if (offset < next[-1].end) return std::nullopt;
    return next[-1].original_end + (offset - next[-1].end);
  }

  std::string text;

 private:
  struct Swap {
    std::size_t begin, end, original_end;
  };
  std::vector<Swap> swaps_;
};

struct Match {
  std::size_t begin, end;
};

// Unless `all`, matches may overlap, as that too is ambiguous, and only the first few are found.
std::vector<Match> find_matches(std::string_view text, std::string_view old_text, Leeway leeway, bool all) {
  const Folded haystack(text, leeway);
  const std::string needle = Folded(old_text, leeway).text;
  std::vector<Match> matches;
  for (std::size_t at = 0; all || matches.size() <= max_listed;) {
    const char* start = haystack.text.data();
    const void* found = ::memmem(start + at, haystack.text.size() - at, needle.data(), needle.size());
    if (found == nullptr) break;
    at = static_cast<const char*>(found) - start;
    const auto begin = haystack.original_offset(at), end = haystack.original_offset(at + needle.size());
    if (begin && end) matches.push_back({*begin, *end});
    if (matches.size() > max_matches) throw Error("old_string matches in over a million places. Use bash for this.");
    at += begin && end && all ? needle.size() : 1;
  }
  return matches;
}

// What stands between newlines: one more than there are newlines.
std::vector<std::string_view> pieces(std::string_view text) {
  std::vector<std::string_view> found = split_lines(text);
  for (std::string_view& line : found) line.remove_suffix(line.ends_with('\n') ? 1 : 0);
  if (text.empty() || text.ends_with('\n')) found.emplace_back();
  return found;
}

// The step from an old text to a new one, which can be taken wherever the old one matched.
class Rewrite {
 public:
  Rewrite(std::string_view old_text, std::string_view new_text) : lines_(pieces(new_text)) {
    const auto old_lines = pieces(old_text);
    std::size_t old_at = 0;
    const auto keep_until = [&](std::size_t line) {
      while (origins_.size() < line) origins_.push_back({old_at++, true});
    };
    for (const Change& change : diff_lines(old_lines, lines_)) {
      keep_until(change.new_begin);
      for (; origins_.size() < change.new_end; ++old_at) {
        origins_.push_back({std::min(old_at, std::max<std::size_t>(change.old_end, 1) - 1), false});
      }
      old_at = change.old_end;
    }
    keep_until(lines_.size());
  }

  // `last_is_crlf` is about the line in which `matched` ends.
  void append(std::string& out, std::string_view matched, bool last_is_crlf) const {
    const auto real = pieces(matched);
    for (std::size_t n = 0; n < lines_.size(); ++n) {
      std::string_view was = real.at(origins_[n].line);
      const bool last = origins_[n].line + 1 == real.size();
      const bool crlf = last ? last_is_crlf : was.ends_with('\r');
      was.remove_suffix(crlf && !last ? 1 : 0);
      const bool own_cr = !origins_[n].kept && lines_[n].ends_with('\r');
      out += origins_[n].kept ? was : lines_[n];
      if (n + 1 < lines_.size()) out += crlf && !own_cr ? "\r\n" : "\n";
    }
  }

 private:
  struct Origin {
    std::size_t line;  // The old line that a new one equals, replaces or follows.
    bool kept;
  };
  std::vector<std::string_view> lines_;
  std::vector<Origin> origins_;
};

// Tells how the line at an offset ends, for offsets in rising order. An unfinished line counts as the one before it.
class Endings {
 public:
  explicit Endings(std::string_view text) : text_(text), last_(text.rfind('\n')), newline_(text.find('\n')) {}

  bool is_crlf(std::size_t offset) {
    if (newline_ < offset && newline_ != last_) newline_ = std::min(text_.find('\n', offset), last_);
    return newline_ != npos && newline_ > 0 && text_[newline_ - 1] == '\r';
  }

 private:
  std::string_view text_;
  std::size_t last_, newline_;
};

[[noreturn]] void throw_ambiguous(std::string_view text, const std::vector<Match>& matches) {
  std::vector<std::size_t> lines;
  lines.reserve(matches.size());
  for (const Match& match : matches) lines.push_back(line_at(text, match.begin));
  throw Error(fmt::format(
      "old_string matches in more than one place, at lines {}{}. Add surrounding lines to it, or set replace_all.",
      fmt::join(lines, ", "), matches.size() > max_listed ? " and maybe more" : ""));
}

Replaced replace_matches(std::string_view text, const std::vector<Match>& matches, std::string_view old_text,
                         std::string_view new_text, Leeway leeway) {
  const std::string old_lf = with_lf(old_text), new_lf(has_crlf(old_text) ? with_lf(new_text) : new_text);
  const Rewrite rewrite(old_lf, new_lf);
  Endings endings(text);
  Replaced replaced{.tolerant = leeway == Leeway::typography};
  std::size_t done = 0;
  for (const auto [begin, end] : matches) {
    replaced.offsets.push_back(begin);
    replaced.text += text.substr(done, begin - done);
    if (leeway == Leeway::none) {
      replaced.text += new_text;
    } else {
      rewrite.append(replaced.text, text.substr(begin, end - begin), endings.is_crlf(end));
    }
    if (replaced.text.size() > 2 * max_file_size) throw Error("The file would grow too large. Use bash for this.");
    done = end;
  }
  replaced.text += text.substr(done);
  return replaced;
}

}  // namespace

Replaced replace_text(std::string_view text, std::string_view old_text, std::string_view new_text, bool all) {
  if (old_text.empty()) throw Error("old_string is empty. Quote the text to replace, or use write for a whole file.");
  for (const Leeway leeway : {Leeway::none, Leeway::line_endings, Leeway::typography}) {
    if (leeway == Leeway::none && old_text.find('\r') == npos) continue;  // Only who spells out a CR means the bytes.
    if (leeway == Leeway::typography && trim(old_text).empty()) continue;
    const std::vector<Match> matches = find_matches(text, old_text, leeway, all);
    if (matches.size() > 1 && !all) throw_ambiguous(text, matches);
    if (!matches.empty()) return replace_matches(text, matches, old_text, new_text, leeway);
  }
  throw Error("old_string was not found. " + describe_nearest(text, old_text));
}

std::string with_endings_of(std::string_view text, std::string_view content) {
  if (!has_crlf(text) || has_crlf(content)) return std::string(content);
  std::string out;
  Rewrite(with_lf(text), content).append(out, text, Endings(text).is_crlf(text.size()));
  return out;
}

std::string comparable(std::string_view text) { return Folded(text, Leeway::typography).text; }

std::string with_lf(std::string_view text) { return Folded(text, Leeway::line_endings).text; }

}  // namespace tenon::tools
