// The literal text that every match of a pattern must have. No I/O.
#pragma once

#include <string>

#include "tools/search/indexed/dialect.hpp"
#include "tools/search/indexed/gram_filter.hpp"

namespace tenon::tools {

class Literals {
 public:
  static constexpr std::size_t longest = 64;
  using Choice = std::vector<std::string>;  // A match has one of these at least.

  explicit Literals(const Translation& pattern);

  bool empty() const { return choices_.empty(); }
  bool may_be_in(const GramFilter& filter) const;

  // The one that is quickest to look for. Only if there is any.
  const Choice& best() const { return choices_.front(); }

  const bool ignore_case;

 private:
  std::vector<Choice> choices_;
  std::vector<std::vector<GramFilter::Grams>> grams_;
};

// Walks through a text, from one place where a literal may start to the next. Both must outlive it.
class LiteralFinder {
 public:
  LiteralFinder(const Literals& literals, std::string_view text);

  // The first at or after `from`, which must never go back. npos if there is none.
  std::size_t next(std::size_t from);

 private:
  const Literals::Choice& literals_;
  std::string_view text_;
  char fold_;
  std::vector<std::size_t> places_;
};

}  // namespace tenon::tools
