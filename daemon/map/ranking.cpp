#include "daemon/map/ranking.hpp"

#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>
#include <numeric>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "daemon/map/terms.hpp"
#include "protocol/types/text.hpp"

namespace tenon::map {
namespace {

using Scores = std::vector<float>;
using TermSet = std::uint64_t;  // A bit for each of the task's words.

constexpr int walk_steps = 3;
constexpr float aside_weight = 0.3F;

// The runs of letters, digits and `others`.
std::vector<std::string_view> runs_in(std::string_view text, std::string_view others) {
  std::vector<std::string_view> runs;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = ++end) {
    while (end < text.size() && ((text[end] & 0x80) != 0 || std::isalnum(static_cast<unsigned char>(text[end])) != 0 ||
                                 others.find(text[end]) != npos)) {
      ++end;
    }
    if (end > begin) runs.push_back(text.substr(begin, end - begin));
  }
  return runs;
}

class TaskTerms {
 public:
  explicit TaskTerms(std::string_view task) {
    const std::vector<std::string> words = telling_words(task);
    wants_tests = is_about_tests(words);
    for (const std::string& word : words) {
      for (const std::uint32_t stem : stems_of(word)) {
        if (bits_.size() < 64) bits_.emplace(stem, TermSet{1} << bits_.size());
      }
    }
    for (const std::string_view name : runs_in(task, "_$")) names_.insert(tools::hash_name(name));
    for (std::string_view path : runs_in(task, "_-./")) {
      path = path.substr(0, path.find_last_not_of('.') + 1);
      if (path.starts_with("./")) path.remove_prefix(2);
      if (path.find_first_of("./") != npos && paths_.size() < 64) paths_.push_back(path);
    }
  }

  bool empty() const { return bits_.empty(); }
  bool spells(std::uint32_t name) const { return names_.contains(name); }

  TermSet among(std::span<const std::uint32_t> stems) const {
    TermSet found = 0;
    for (const std::uint32_t stem : stems) {
      if (const auto bit = bits_.find(stem); bit != bits_.end()) found |= bit->second;
    }
    return found;
  }

  // By the end of its path, or by a longer one, as in a stack trace.
  bool names_file(std::string_view file) const {
    const auto is_end = [](std::string_view end, std::string_view whole) {
      return whole.ends_with(end) && (whole.size() == end.size() || whole[whole.size() - end.size() - 1] == '/');
    };
    return std::ranges::any_of(paths_, [&](std::string_view path) { return is_end(path, file) || is_end(file, path); });
  }

  bool wants_tests = false;

 private:
  boost::unordered_flat_map<std::uint32_t, TermSet> bits_;
  boost::unordered_flat_set<std::uint32_t> names_;
  std::vector<std::string_view> paths_;
};

// The rarer a word is among the names, the more it says.
class Rarities {
 public:
  explicit Rarities(const std::vector<TermSet>& names) {
    for (TermSet terms : names) {
      for (; terms != 0; terms &= terms - 1) ++each_[std::countr_zero(terms)];
    }
    for (float& rarity : each_) rarity = std::log(2 + static_cast<float>(names.size()) / (1 + rarity));
  }

  float of(TermSet terms) const {
    float sum = 0;
    for (; terms != 0; terms &= terms - 1) sum += each_[std::countr_zero(terms)];
    return sum;
  }

 private:
  std::array<float, 64> each_{};
};

void scale_to_one(Scores& scores) {
  const float most = scores.empty() ? 0 : std::ranges::max(scores);
  for (float& score : scores) score = most > 0 ? score / most : 0;
}

// Of each symbol, up to 1. Words of its class and its file's path count half.
Scores fit_to(const TaskTerms& task, const Graph& graph) {
  Scores fits(graph.file_of.size());
  if (task.empty()) return fits;
  std::vector<TermSet> names;
  names.reserve(fits.size());
  for (const auto& source : graph.sources) {
    for (std::size_t n = 0; n < source->definitions.size(); ++n) names.push_back(task.among(source->stems_of_name(n)));
  }
  const Rarities rarities(names);
  for (std::size_t file = 0; file < graph.sources.size(); ++file) {
    const Source& source = *graph.sources[file];
    const std::size_t first = graph.first_symbol[file];
    const TermSet path = task.among(source.path_stems);
    for (std::size_t n = 0; n < source.definitions.size(); ++n) {
      const Source::Definition& definition = source.definitions[n];
      const TermSet own = names[first + n];
      const int parent = source.tags.symbols[n].parent;
      const TermSet around = path | (parent < 0 ? 0 : names[first + parent]);
      if ((own | around) == 0 || !definition.is_shown) continue;
      const float share =
          static_cast<float>(std::popcount(own) + 1) / static_cast<float>(source.stems_of_name(n).size() + 1);
      const float spelled = own != 0 && definition.is_distinct && task.spells(definition.name) ? 2 : 1;
      const float fit = rarities.of(own) * std::sqrt(share) * spelled + rarities.of(around & ~own) / 2;
      fits[first + n] = fit * fit;
    }
  }
  scale_to_one(fits);
  return fits;
}

// Personalised PageRank: what each file has flows along its links, and half of it starts afresh at each step.
// The flow into each symbol is returned, and `files` becomes their ranks.
Scores walk(const Graph& graph, Scores& files) {
  const Scores start = files;
  Scores symbols(graph.file_of.size());
  for (int step = 1; step <= walk_steps; ++step) {
    Scores next = start;
    for (std::size_t file = 0; file < files.size(); ++file) {
      const Graph::Uses& uses = graph.uses[file];
      const float share = files[file] / (uses.weight + 1) / 2;  // One with only doubtful links passes little on.
      for (const Graph::Link& link : uses.imports) next[link.to] += share * link.weight;
      for (const Graph::Link& link : uses.symbols) {
        next[graph.file_of[link.to]] += share * link.weight;
        if (step == walk_steps) symbols[link.to] += share * link.weight;
      }
    }
    files = std::move(next);
  }
  return symbols;
}

}  // namespace

Ranking rank(const Graph& graph, std::string_view task, std::string_view folder) {
  const TaskTerms terms(head(task, 20'000));
  Scores fits = fit_to(terms, graph);
  const auto of_file = [&](Scores& scores, std::size_t file) {
    return std::span(scores).subspan(graph.first_symbol[file], graph.sources[file]->definitions.size());
  };

  Scores weights(graph.sources.size());
  Scores files(graph.sources.size());
  for (std::size_t file = 0; file < files.size(); ++file) {
    const Source& source = *graph.sources[file];
    const bool is_named = terms.names_file(source.file.path);
    weights[file] = source.is_aside && !is_named && !terms.wants_tests ? aside_weight : 1;
    if (!source.file.path.starts_with(folder)) continue;
    for (float& fit : of_file(fits, file)) {
      if (is_named) fit += 0.7F;
      files[file] = std::max(files[file], fit * fit * weights[file]);
    }
  }
  const float fitting = std::accumulate(files.begin(), files.end(), 0.0F);
  for (std::size_t file = 0; file < files.size(); ++file) {
    files[file] = (fitting > 0 ? 9 * files[file] / fitting : 0) + weights[file] / static_cast<float>(files.size());
  }

  // An unused definition in a file that matters, such as `main`, comes before one in a file that does not.
  Scores symbols = walk(graph, files);
  for (std::size_t file = 0; file < files.size(); ++file) {
    const std::span<float> own = of_file(symbols, file);
    for (float& flow : own) flow += files[file] / static_cast<float>(own.size() + 4) / 10;
  }
  scale_to_one(symbols);
  for (std::size_t file = 0, symbol = 0; file < files.size(); ++file) {
    for (const Source::Definition& definition : graph.sources[file]->definitions) {
      const float use = std::sqrt(symbols[symbol]) * (definition.is_minor ? 0.2F : 0.5F);
      symbols[symbol] = (fits[symbol] * (definition.is_minor ? 0.7F : 1) + use) * weights[file];
      ++symbol;
    }
  }
  return {std::move(files), std::move(symbols)};
}

}  // namespace tenon::map
