#include "storage/words.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include <fmt/format.h>
#include <utf8proc.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::storage {
namespace {

using Code = utf8proc_int32_t;
using Kind = Words::Kind;

constexpr std::size_t longest_query = 500;
constexpr std::size_t shortest_stem = 4;  // Bytes. Anything shorter starts too many words.
constexpr std::size_t snippet_lead = 50;
constexpr std::size_t snippet_size = 180;

enum class Role : char { gap, lower, upper, glyph, mark };

bool within(Code code, Code first, Code last) { return code >= first && code <= last; }

Role role_in_ascii(Code code) {
  if (within(code, 'a', 'z') || within(code, '0', '9')) return Role::lower;
  return within(code, 'A', 'Z') ? Role::upper : Role::gap;
}

// Thai and Lao, Myanmar, Hangul, Khmer, then Han and kana.
bool is_unspaced(Code code) {
  return within(code, 0xE00, 0xEFF) || within(code, 0x1000, 0x109F) || within(code, 0x1100, 0x115F) ||
         within(code, 0x1780, 0x17FF) || within(code, 0x2E80, 0x9FFF) || within(code, 0x20000, 0x3FFFF);
}

Role role_of(Code folded) {
  const Code category = utf8proc_category(folded);
  if (within(category, UTF8PROC_CATEGORY_MN, UTF8PROC_CATEGORY_ME) || within(folded, 0x1160, 0x11FF)) return Role::mark;
  if (category == UTF8PROC_CATEGORY_SO && folded >= 0x1F000) return Role::glyph;  // An emoji.
  if (!within(category, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_NO)) return Role::gap;
  return is_unspaced(folded) ? Role::glyph : Role::lower;
}

// Accents, Hebrew and Arabic vowel signs, and variation selectors. Other marks make another letter.
bool is_optional_mark(Code code) {
  return within(code, 0x300, 0x36F) || within(code, 0x591, 0x5C7) || within(code, 0x64B, 0x652) ||
         within(code, 0xFE00, 0xFE0F);
}

// Unicode does not take these apart.
Code without_stroke(Code code) {
  constexpr std::u32string_view stroked = U"øłđħı";
  const std::size_t at = stroked.find(static_cast<char32_t>(code));
  return at == std::u32string_view::npos ? code : static_cast<unsigned char>("oldhi"[at]);
}

// Appends what is searched for of a character beyond ASCII.
Role fold(Code code, std::string& letters) {
  std::array<Code, 20> parts{};
  constexpr int options = UTF8PROC_CASEFOLD | UTF8PROC_COMPAT | UTF8PROC_DECOMPOSE;
  const auto count =
      utf8proc_decompose_char(code, parts.data(), parts.size(), static_cast<utf8proc_option_t>(options), nullptr);
  const Role role = role_of(parts[0]);
  if (role == Role::gap) return role;
  for (std::ptrdiff_t n = 0; n < std::min(count, std::ssize(parts)); ++n) {
    const Role part = role_of(parts[n]);
    if (part == Role::gap || (part == Role::mark && is_optional_mark(parts[n]))) continue;
    std::array<utf8proc_uint8_t, 4> bytes{};
    const auto size = utf8proc_encode_char(without_stroke(utf8proc_tolower(parts[n])), bytes.data());
    letters.append(reinterpret_cast<const char*>(bytes.data()), size);
  }
  return role == Role::lower && utf8proc_category(code) == UTF8PROC_CATEGORY_LU ? Role::upper : role;
}

// A quick way to rule out most titles, which are short, and ASCII but for an ellipsis.
bool surely_lacks(std::string_view text, std::string_view letters) {
  if (text.ends_with("…")) text.remove_suffix(std::string_view("…").size());
  std::array<char, 256> own;
  if (text.size() > own.size()) return false;
  char* end = own.data();
  for (const char c : text) {
    if ((c & 0x80) != 0) return false;
    const char lower = static_cast<char>(c | 0x20);
    if ((c >= '0' && c <= '9') || (lower >= 'a' && lower <= 'z')) *end++ = lower;
  }
  return std::string_view(own.data(), end).find(letters) == std::string_view::npos;
}

// With a space before each piece, or only before those that start a word.
std::string spelled(const Words& words, bool humps_apart) {
  std::string out;
  for (std::size_t n = 0; n < words.pieces.size(); ++n) {
    if (humps_apart || words.pieces[n].kind != Kind::hump) out += ' ';
    out += words.letters_of(n);
  }
  return out;
}

}  // namespace

Words::Words(std::string_view text) {
  letters.reserve(text.size());
  pieces.reserve(text.size() / 4);
  Role last = Role::gap;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    const std::size_t at = letters.size();
    Code code = static_cast<unsigned char>(text[begin]);
    Role role = role_in_ascii(code);
    end = begin + 1;
    if (role != Role::gap) {
      letters += static_cast<char>(role == Role::upper ? code - 'A' + 'a' : code);
    } else if (code >= 0x80) {
      const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data()) + begin;
      if (const auto size = utf8proc_iterate(bytes, std::ssize(text.substr(begin)), &code); size > 0) {
        end = begin + size;
        role = fold(code, letters);
      }
    }
    if (role == Role::gap || (role == Role::mark && last == Role::gap)) {
      letters.resize(at);
      last = Role::gap;
      continue;
    }
    if (role == Role::glyph) {
      pieces.push_back({at, begin, end, Kind::glyph});
    } else if (role != Role::mark && (last == Role::gap || last == Role::glyph)) {
      pieces.push_back({at, begin, end, Kind::word});
    } else if (role == Role::upper && (last == Role::lower || (end < text.size() && within(text[end], 'a', 'z')))) {
      pieces.push_back({at, begin, end, Kind::hump});
    }
    pieces.back().end = end;
    if (role != Role::mark) last = role;
  }
}

std::string_view Words::letters_of(std::size_t piece) const {
  const std::size_t end = piece + 1 < pieces.size() ? pieces[piece + 1].at : letters.size();
  return std::string_view(letters).substr(pieces[piece].at, end - pieces[piece].at);
}

std::string Words::tokens() const {
  std::string out = spelled(*this, false);
  for (std::size_t n = 0; n < pieces.size(); ++n) {
    if (pieces[n].kind == Kind::hump || (n + 1 < pieces.size() && pieces[n + 1].kind == Kind::hump)) {
      out.append(" ").append(letters_of(n));
    }
  }
  return out;
}

Query::Query(std::string_view typed) {
  if (typed.size() > longest_query) throw BadInput(fmt::format("a search may have up to {} bytes", longest_query));
  for (std::size_t size = 0; !typed.empty(); typed.remove_prefix(std::min(size + 1, typed.size()))) {
    size = std::min({typed.find_first_of(" \t\r\n"), typed.find("\u3000"), typed.size()});
    const Words words(typed.substr(0, size));
    if (words.pieces.empty()) continue;
    // FTS5 reads every use of an open-ended word, which it need not do for the common words in a path.
    const bool is_one_word =
        words.pieces[0].kind == Kind::word &&
        std::ranges::count(words.pieces, Kind::hump, &Words::Piece::kind) + 1 == std::ssize(words.pieces);
    const bool open_ended = is_one_word && words.letters.size() >= shortest_stem;
    terms_.push_back({words.letters, open_ended});

    // Only letters and spaces stand between the quotes, so nothing typed is taken for FTS5's syntax.
    const std::string whole = spelled(words, false);
    const std::string apart = spelled(words, true);
    const std::string_view star = open_ended ? "*" : "";
    const std::string term = whole == apart ? fmt::format(R"("{}"{})", whole, star)
                                            : fmt::format(R"(("{0}"{2} OR "{1}"{2}))", whole, apart, star);
    for_fts5_.append(for_fts5_.empty() ? "" : " AND ").append(term);
    if (term.size() > longest_for_fts5_.size()) longest_for_fts5_ = term;
  }
  if (terms_.empty()) throw BadInput("a search needs a letter or a digit; punctuation is not indexed");
}

std::vector<Query::Find> Query::finds(const Term& term, const Words& words) {
  std::vector<Find> found;
  for (std::size_t at = 0; (at = words.letters.find(term.letters, at)) != std::string::npos; ++at) {
    const std::size_t end = at + term.letters.size();
    const auto first = std::ranges::lower_bound(words.pieces, at, {}, &Words::Piece::at);
    const auto after = std::ranges::lower_bound(words.pieces, end, {}, &Words::Piece::at);
    const bool ends_with_piece = end == (after == words.pieces.end() ? words.letters.size() : after->at);
    if (first != words.pieces.end() && first->at == at && (ends_with_piece || term.open_ended)) {
      found.emplace_back(first->begin, std::prev(after)->end);
    }
  }
  return found;
}

bool Query::fits(std::string_view text) const {
  if (surely_lacks(text, terms_.front().letters)) return false;
  const Words words(text);
  return std::ranges::none_of(terms_, [&](const Term& term) { return finds(term, words).empty(); });
}

std::vector<std::string> Query::snippet(std::string_view text) const {
  const Words words(text);
  std::vector<Find> all;
  std::size_t centre = 0;
  std::size_t fewest = std::string::npos;
  for (const Term& term : terms_) {
    const std::vector<Find> found = finds(term, words);
    if (!found.empty() && found.size() < fewest) std::tie(centre, fewest) = std::pair(found[0].first, found.size());
    all.insert(all.end(), found.begin(), found.end());
  }
  std::ranges::sort(all);

  const std::size_t start = centre - tail(text.substr(0, centre), snippet_lead).size();
  const std::size_t stop = start + head(text.substr(start), snippet_size).size();
  std::vector<std::string> pieces;
  std::size_t done = start;
  const auto take = [&](std::size_t end) {
    pieces.push_back(on_one_line(text.substr(done, end - done)));
    done = end;
  };
  for (const auto& [begin, end] : all) {
    if (begin < done || begin >= stop) continue;
    take(begin);
    take(std::min(end, stop));
  }
  take(stop);
  if (start > 0) pieces.front().insert(0, "…");
  if (stop < text.size()) pieces.back() += "…";
  return pieces;
}

std::string on_one_line(std::string_view text) {
  std::string line;
  for (const char c : printable(text)) {
    if (c != ' ' && c != '\n' && c != '\t') {
      line += c;
    } else if (!line.ends_with(' ')) {
      line += ' ';
    }
  }
  return line;
}

}  // namespace tenon::storage
