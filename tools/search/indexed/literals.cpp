#include "tools/search/indexed/literals.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>

#include <re2/filtered_re2.h>

#include "protocol/types/text.hpp"

namespace tenon::tools {
namespace {

constexpr std::size_t max_atoms = 128;

std::size_t shortest_of(const Literals::Choice& choice) {
  return std::ranges::min(choice, {}, &std::string::size).size();
}

// RE2's prefilter says only whether a match is possible, given which of its atoms a text has. Asking that for each
// file would take too long, so this finds sets of atoms that cannot all be missing.
std::vector<Literals::Choice> choices_in(const std::string& pattern) {
  re2::FilteredRE2 prefilter(GramFilter::gram_size);
  RE2::Options options(RE2::Quiet);
  options.set_never_capture(true);
  int id = 0;
  if (prefilter.Add(pattern, options, &id) != RE2::NoError) return {};
  std::vector<std::string> atoms;
  prefilter.Compile(&atoms);
  if (atoms.size() > max_atoms) return {};
  for (std::string& atom : atoms) atom = bytes_behind(atom);
  const auto may_match = [&](const std::vector<int>& present) {
    std::vector<int> patterns;
    prefilter.AllPotentials(present, &patterns);
    return !patterns.empty();
  };

  std::vector<int> left(atoms.size()), used;
  std::iota(left.begin(), left.end(), 0);
  std::ranges::sort(left, {}, [&](int atom) { return atoms[atom].size(); });  // So the long ones are chosen first.
  std::vector<Literals::Choice> choices;
  while (!left.empty() && !may_match(used)) {
    std::vector<int> present = used, spare;
    Literals::Choice choice;
    for (const int atom : left) {
      present.push_back(atom);
      if (!may_match(present)) {
        spare.push_back(atom);
        continue;
      }
      present.pop_back();
      used.push_back(atom);
      choice.push_back(atoms[atom].substr(0, Literals::longest));
    }
    if (choice.empty()) break;
    if (shortest_of(choice) >= GramFilter::gram_size) choices.push_back(std::move(choice));
    left = std::move(spare);
  }
  return choices;
}

// `fold` is 0, or the bit that makes a letter small. That makes some other pairs of bytes alike too.
bool is_at(const char* text, std::string_view literal, char fold) {
  return std::ranges::all_of(literal, [&](char byte) { return (*text++ | fold) == (byte | fold); });
}

// Tests three of its bytes at sixteen places at once.
std::size_t find_literal(std::string_view text, std::string_view literal, std::size_t from, char fold) {
  using Block = char __attribute__((vector_size(16)));
  if (text.size() < literal.size()) return npos;
  const std::size_t last = literal.size() - 1, middle = last / 2, end = text.size() - last;
  const auto repeated = [&](std::size_t n) { return Block{} + static_cast<char>(literal[n] | fold); };
  const Block firsts = repeated(0), middles = repeated(middle), lasts = repeated(last);
  const auto block_at = [&](std::size_t at) {
    Block block;
    std::memcpy(&block, text.data() + at, sizeof block);
    return block | fold;
  };
  for (; from + sizeof(Block) <= end; from += sizeof(Block)) {
    const auto likely =
        (block_at(from) == firsts) & (block_at(from + middle) == middles) & (block_at(from + last) == lasts);
    const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(likely);
    if ((halves[0] | halves[1]) == 0) continue;
    const auto places = std::bit_cast<std::array<char, sizeof(Block)>>(likely);
    for (std::size_t n = 0; n < places.size(); ++n) {
      if (places[n] != 0 && is_at(text.data() + from + n, literal, fold)) return from + n;
    }
  }
  for (; from < end; ++from) {
    if (is_at(text.data() + from, literal, fold)) return from;
  }
  return npos;
}

}  // namespace

Literals::Literals(const Translation& pattern)
    : ignore_case(pattern.ignore_case), choices_(choices_in(pattern.for_prefilter)) {
  std::ranges::sort(choices_, std::greater(), [](const Choice& each) { return shortest_of(each) * 16 / each.size(); });
  for (const Choice& choice : choices_) {
    std::ranges::transform(choice, std::back_inserter(grams_.emplace_back()), GramFilter::grams_of);
  }
}

bool Literals::may_be_in(const GramFilter& filter) const {
  return std::ranges::all_of(grams_, [&](const std::vector<GramFilter::Grams>& choice) {
    return std::ranges::any_of(choice, [&](const GramFilter::Grams& grams) { return filter.may_hold(grams); });
  });
}

LiteralFinder::LiteralFinder(const Literals& literals, std::string_view text)
    : literals_(literals.best()), text_(text), fold_(literals.ignore_case ? 0x20 : 0) {
  places_.reserve(literals_.size());
  for (const std::string& literal : literals_) places_.push_back(find_literal(text, literal, 0, fold_));
}

std::size_t LiteralFinder::next(std::size_t from) {
  for (std::size_t n = 0; n < places_.size(); ++n) {
    if (places_[n] < from) places_[n] = find_literal(text_, literals_[n], from, fold_);
  }
  return std::ranges::min(places_);
}

}  // namespace tenon::tools
