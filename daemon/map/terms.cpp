#include "daemon/map/terms.hpp"

#include <algorithm>
#include <ranges>

#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "storage/words.hpp"
#include "tools/map/tags.hpp"

namespace tenon::map {
namespace {

constexpr std::size_t max_words = 64;

constexpr std::string_view filler =
    "a about after all also an and any are as at be been before but by can could did do does for from had has have how "
    "i if in into is it its me my of on or our please should so some than that the their them then there these they "
    "this to us was we were what when where which who why will with would you your";

std::string stem_of(std::string_view word) {
  std::string stem(word);
  const auto drop = [&](std::string_view ending) {
    const bool has_it = stem.size() >= ending.size() + 3 && stem.ends_with(ending);
    if (has_it) stem.resize(stem.size() - ending.size());
    return has_it;
  };
  if (!stem.ends_with("ss")) drop("s");
  std::ignore = drop("ing") || drop("ed") || drop("er") || drop("ion") || drop("e");
  if (stem.ends_with('y')) stem.back() = 'i';
  if (stem.size() > 3 && stem.back() == stem[stem.size() - 2]) stem.pop_back();
  return stem;
}

}  // namespace

std::vector<std::uint32_t> stems_of(std::string_view text) {
  const storage::Words words(text);
  std::vector<std::uint32_t> stems(words.pieces.size());
  for (std::size_t n = 0; n < stems.size(); ++n) stems[n] = tools::hash_name(stem_of(words.letters_of(n)));
  return stems;
}

std::vector<std::string> telling_words(std::string_view text) {
  std::vector<std::string> telling;
  std::vector<std::string> others;
  const std::string tokens = storage::Words(head(text, 20'000)).tokens();
  for (const auto token : std::views::split(tokens, ' ')) {
    std::string word(token.begin(), token.end());
    std::vector<std::string>& list = is_one_of(word, filler) ? others : telling;
    if (!word.empty() && list.size() < max_words && std::ranges::count(list, word) == 0)
      list.push_back(std::move(word));
  }
  return telling.empty() ? others : telling;
}

bool is_about_tests(const std::vector<std::string>& words) {
  return std::ranges::any_of(words, [](const std::string& word) { return stem_of(word) == "test"; });
}

}  // namespace tenon::map
