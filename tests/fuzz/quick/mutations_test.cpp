// The short version of scripts/fuzz, for every build: each target on its seeds, and on the same mutations of them.
#include <random>

#include <gtest/gtest.h>

#include "tests/fuzz/targets/target.hpp"

namespace tenon::fuzz {
namespace {

struct Stretch {
  std::string to(std::size_t size) const {
    std::string input = before;
    while (input.size() < before.size() + size) input += repeated;
    return input + after;
  }
  std::string before, repeated, after;
};

class Mutator {
 public:
  explicit Mutator(const std::vector<std::string>& seeds) : seeds_(seeds) {}

  std::string next() {
    std::string input = any_seed();
    for (std::size_t changes = 1 + below(3); changes > 0; --changes) {
      const std::size_t at = below(input.size() + 1), removed = below(2) * below(8);
      input.replace(at, removed, insertion());
    }
    return input;
  }

  Stretch stretch() {
    const std::string& seed = any_seed();
    const std::size_t at = below(seed.size()), size = 1 + below(1 + below(30));
    return {seed.substr(0, at), seed.substr(at, size), seed.substr(std::min(at + size, seed.size()))};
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
  Mutator mutator(target.seeds);
  for (int round = 0; round < 300; ++round) {
    const std::string input = mutator.next();
    ASSERT_NO_THROW(target.run(input)) << testing::PrintToString(input);
  }
}

// A stretch of a seed, repeated, as from a model that is stuck or in a generated file.
TEST_P(Fuzz, TakesTimeInProportionToLongInputs) {
  const Target& target = all_targets()[GetParam()];
  const auto seconds_for = [&](const Stretch& stretch, std::size_t size) {
    const std::string input = stretch.to(size);
    const std::clock_t start = std::clock();
    EXPECT_NO_THROW(target.run(input)) << testing::PrintToString(stretch.to(60));
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  };
  Mutator mutator(target.seeds);
  for (int round = 0, bad = 0; round < 60 && bad < 3; ++round) {
    const Stretch stretch = mutator.stretch();
    const double brief = seconds_for(stretch, 2'000), longer = seconds_for(stretch, 16'000);
    if (longer < 0.04 || longer < 24 * brief) continue;
    ++bad;
    ADD_FAILURE() << brief << " " << longer << testing::PrintToString(stretch.to(40));
  }
}

INSTANTIATE_TEST_SUITE_P(, Fuzz, testing::Range<std::size_t>(0, all_targets().size()),
                         [](const auto& each) { return std::string(all_targets()[each.param].name); });

}  // namespace
}  // namespace tenon::fuzz
