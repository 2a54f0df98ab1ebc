#include "daemon/browser/likeness.hpp"

#include <algorithm>
#include <set>

#include "tools/shelf.hpp"

namespace tenon::browser {
namespace {

// Whether two that are so alike to a third cannot be told apart. One that is the very same beats all that are not.
bool is_close(double score, double best) { return score >= best || (best < 1 && score > best - 0.1); }

struct Overlap {
  double share = 1;    // Of all the words, those that both texts have.
  bool nested = true;  // Words were only added, or only removed.
};

Overlap overlap(const std::string& one, const std::string& other) {
  if (one == other) return {};
  const auto words = [](const std::string& text) {
    const std::vector<std::string> all = tools::search_words(text);
    return std::set(all.begin(), all.end());
  };
  const std::set<std::string> a = words(one), b = words(other);
  const std::size_t both = std::ranges::count_if(a, [&](const std::string& word) { return b.contains(word); });
  if (both == 0) return {0, false};
  return {static_cast<double>(both) / static_cast<double>(a.size() + b.size() - both),
          both == std::min(a.size(), b.size())};
}

// From 0, for one that it cannot be, to 1.
double likeness(const Element& old, const Element& present) {
  const bool same_node = old.ref == present.ref;
  if (old.role != present.role || (!same_node && old.address != present.address)) return 0;
  const bool same_key = old.key == present.key;
  // "Delete all" is not "Delete", unless something else says that it is the same control.
  const double name = overlap(old.name, present.name).share;
  const bool is_identified = same_node || (same_key && !old.key.empty());
  if (name == 0 || (name < 1 && !is_identified) || (old.name.empty() && !same_key && !same_node)) return 0;
  // Nor is one row's button another's. A node that lives on may be in a row whose clock ticks.
  const Overlap around = overlap(old.around, present.around);
  const bool needs_its_place = old.in_item || present.in_item || !is_identified;
  if (needs_its_place && !around.nested && !(same_node && around.share > 0.5)) return 0;
  return (2 * name + 2 * around.share + (same_key ? 1 : 0)) / 5;
}

}  // namespace

std::vector<const Element*> find_again(const Element& wanted, std::span<const Element> before,
                                       std::span<const Element> now) {
  std::vector<std::pair<double, const Element*>> alike;
  for (const Element& each : now) {
    if (const double score = likeness(wanted, each); score > 0) alike.emplace_back(score, &each);
  }
  std::ranges::sort(alike, {}, [](const auto& each) { return std::pair(-each.first, each.second); });

  // The best claim that another of the earlier elements has to it.
  const auto rival_claim = [&](const Element& present) {
    double best = 0;
    for (const Element& old : before) best = std::max(best, old.ref == wanted.ref ? 0 : likeness(old, present));
    return best;
  };
  std::vector<const Element*> found;
  for (const auto& [score, each] : alike) {
    if (each->ref == wanted.ref && score == alike[0].first && rival_claim(*each) <= score) return {each};
    if (is_close(score, alike[0].first)) found.push_back(each);
  }
  if (found.size() == 1 && is_close(rival_claim(*found[0]), alike[0].first)) found.clear();
  return found;
}

}  // namespace tenon::browser
