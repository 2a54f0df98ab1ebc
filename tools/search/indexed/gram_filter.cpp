#include "tools/search/indexed/gram_filter.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace tenon::tools {
namespace {

std::uint32_t gram_at(const char* bytes) {
  std::uint32_t gram = 0;
  std::memcpy(&gram, bytes, sizeof gram);
  return static_cast<std::uint32_t>((gram | 0x20202020U) * std::uint64_t{0x9E3779B97F4A7C15} >> 32);
}

// A long file gets more bits for each gram, as a mistake about it costs more.
std::size_t filter_bytes(std::size_t grams, std::size_t text_size) {
  const std::size_t wanted = std::clamp(text_size / 24, grams / 2, grams * 4);
  return std::min(wanted, std::max<std::size_t>(text_size / 12, 128));
}

}  // namespace

GramFilter::Grams GramFilter::grams_of(std::string_view literal) {
  Grams grams;
  for (std::size_t at = 0; at + gram_size <= literal.size(); ++at) grams.push_back(gram_at(literal.data() + at));
  return grams;
}

// The grams go into a roomy set first, which shows how many there are, and that is folded to the size that they need.
GramFilter::GramFilter(std::string_view text) {
  if (text.size() < gram_size) return;
  const int width = std::clamp(static_cast<int>(std::bit_width(text.size())) + 2, 9, 21);
  const std::uint32_t shift = 32 - width;
  std::vector<std::uint64_t> set(std::size_t{1} << (width - 6));
  std::uint64_t* const roomy = set.data();
  for (const char *at = text.data(), *last = at + text.size() - gram_size; at <= last; ++at) {
    const std::uint32_t bit = gram_at(at) >> shift;
    roomy[bit / 64] |= std::uint64_t{1} << bit % 64;
  }
  std::size_t grams = 0;
  for (const std::uint64_t word : set) grams += std::popcount(word);

  const std::size_t size = std::clamp<std::size_t>(filter_bytes(grams, text.size()) / 8, 1, set.size());
  words_ = std::make_unique<std::uint64_t[]>(size);
  for (std::size_t from = 0; from < set.size(); from += size) {
    for (std::size_t n = 0, count = std::min(size, set.size() - from); n < count; ++n) words_[n] |= roomy[from + n];
  }
  size_ = static_cast<std::uint32_t>(size);
  shift_ = shift;
}

}  // namespace tenon::tools
