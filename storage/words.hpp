// Text as search sees it: words without case or accents, whatever stands between them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon::storage {

struct Words {
  enum class Kind : char {
    word,
    hump,   // Goes on from the piece before it, as "Case" in "camelCase".
    glyph,  // One character of a script that has no spaces.
  };
  struct Piece {
    std::size_t at = 0;     // In `letters`.
    std::size_t begin = 0;  // In the text.
    std::size_t end = 0;
    Kind kind = Kind::word;
  };

  explicit Words(std::string_view text);

  std::string_view letters_of(std::size_t piece) const;

  // For the index: each word and glyph, then the humps of the words that have any, a space apart.
  std::string tokens() const;

  std::string letters;  // Of all pieces, with nothing between.
  std::vector<Piece> pieces;
};

// What someone looks for. It has no syntax: a text fits if it holds each of the query's space-separated terms.
class Query {
 public:
  // Throws BadInput if it is too long, or has nothing to look for.
  explicit Query(std::string_view typed);

  const std::string& for_fts5() const { return for_fts5_; }
  const std::string& longest_for_fts5() const { return longest_for_fts5_; }  // That term is likely the rarest.
  bool fits(std::string_view text) const;

  // One line around the rarest term. Its second, fourth and so on pieces are the finds.
  std::vector<std::string> snippet(std::string_view text) const;

 private:
  struct Term {
    std::string letters;
    bool open_ended = false;  // It may be the start of a longer word.
  };
  using Find = std::pair<std::size_t, std::size_t>;  // Where it begins and ends in the text.

  static std::vector<Find> finds(const Term& term, const Words& words);

  std::vector<Term> terms_;
  std::string for_fts5_;
  std::string longest_for_fts5_;
};

// Printable, with one space for each run of white space.
std::string on_one_line(std::string_view text);

}  // namespace tenon::storage
