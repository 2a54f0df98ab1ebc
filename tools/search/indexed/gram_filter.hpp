// Tells that a text cannot hold a literal, from under a twelfth of its size. No I/O.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace tenon::tools {

// A Bloom filter, with one bit for each, of all runs of four bytes. ASCII case does not matter.
// Runs of three would not do: a source file of some length has nearly all that identifiers are made of.
class GramFilter {
 public:
  static constexpr std::size_t gram_size = 4;
  using Grams = std::vector<std::uint32_t>;

  static Grams grams_of(std::string_view literal);

  GramFilter() = default;  // Of no text.
  explicit GramFilter(std::string_view text);

  bool may_hold(std::span<const std::uint32_t> grams) const {
    if (size_ == 0) return false;
    for (const std::uint32_t gram : grams) {
      const std::uint32_t bit = gram >> shift_;
      if ((words_[bit / 64 % size_] >> bit % 64 & 1) == 0) return false;
    }
    return true;
  }

  std::size_t bytes() const { return size_ * sizeof(std::uint64_t); }

 private:
  std::unique_ptr<std::uint64_t[]> words_;
  std::uint32_t size_ = 0;
  std::uint32_t shift_ = 0;
};

}  // namespace tenon::tools
