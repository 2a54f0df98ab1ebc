// The short version of scripts/fuzz, for every build: each target on its seeds, and on the same mutations of them.
// With --gtest_shuffle they are others each time.
#include <random>

#include <gtest/gtest.h>

#include "tests/fuzz/targets/target.hpp"

namespace tenon::fuzz {
namespace {

class Mutator {
 public:
  Mutator(const std::vector<std::string>& seeds, int chance) : seeds_(seeds), random_(chance) {}

  std::string next() {
    std::string input = any_seed();
    for (std::size_t changes = 1 + below(3); changes > 0; --changes) {
      const std::size_t at = below(input.size() + 1), removed = below(2) * below(8);
      input.replace(at, removed, insertion());
    }
    return input;
  }

  // A stretch of a seed is repeated, as by a model that is stuck or in a generated file.
  std::string next_long() {
    const std::string& seed = any_seed();
    const std::size_t at = below(seed.size()), size = 1 + below(1 + below(30));
    std::string input = seed.substr(0, at);
    while (input.size() < 5000) input += seed.substr(at, size);
    return input + seed.substr(at);
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }
  const std::string& any_seed() { return seeds_[below(seeds_.size())]; }

  std::string insertion() {
    constexpr std::array awkward{"", "\n", "\r", "\\", "\"", "\x1B", "\xFF", "😀", "\u0301", "-", "e999", "4294967296"};
    const std::string& seed = any_seed();
    const std::size_t from = below(seed.size());
    return below(2) == 0 ? awkward.at(below(awkward.size())) : seed.substr(from, below(24));
  }

  const std::vector<std::string>& seeds_;
  std::minstd_rand random_;
};

struct Fuzz : testing::TestWithParam<std::size_t> {};

TEST_P(Fuzz, HoldsOnSeedsAndMutations) {
  const Target& target = all_targets()[GetParam()];
  for (const std::string& seed : target.seeds) EXPECT_NO_THROW(target.run(seed)) << testing::PrintToString(seed);
  Mutator mutator(target.seeds, GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 1);
  for (int round = 0; round < 300; ++round) {
    const std::string input = round % 60 == 0 ? mutator.next_long() : mutator.next();
    ASSERT_NO_THROW(target.run(input)) << testing::PrintToString(input);
  }
}

INSTANTIATE_TEST_SUITE_P(, Fuzz, testing::Range<std::size_t>(0, all_targets().size()),
                         [](const auto& each) { return std::string(all_targets()[each.param].name); });

}  // namespace
}  // namespace tenon::fuzz
