#include "daemon/map/graph.hpp"

#include <algorithm>
#include <cmath>

#include <boost/unordered/unordered_flat_map.hpp>

namespace tenon::map {
namespace {

constexpr std::uint32_t nobody = ~0U;
constexpr std::uint32_t most_namesakes = 5;     // A name with more definitions counts only through an import.
constexpr std::uint32_t most_candidates = 200;  // An import that fits more files says nothing.

// For each key, a list of the numbers that were added under it. Numbers are added in order, from 0.
template <class Key>
class Lists {
 public:
  struct List {
    std::uint32_t last = nobody;
    std::uint32_t size = 0;
  };

  void add(Key key) {
    List& list = lists_[key];
    earlier_.push_back(std::exchange(list.last, static_cast<std::uint32_t>(earlier_.size())));
    ++list.size;
  }
  void skip() { earlier_.push_back(nobody); }
  void reserve(std::size_t keys) { lists_.reserve(keys); }

  List find(Key key) const {
    const auto found = lists_.find(key);
    return found == lists_.end() ? List{} : found->second;
  }
  std::uint32_t before(std::uint32_t number) const { return earlier_[number]; }

 private:
  boost::unordered_flat_map<Key, List> lists_;
  std::vector<std::uint32_t> earlier_;
};

std::size_t shared_folders(std::string_view one, std::string_view other) {
  return std::count(one.begin(), std::ranges::mismatch(one, other).in1, '/');
}

class Linker {
 public:
  explicit Linker(const Graph& graph) : graph_(graph), imported_by_(graph.sources.size(), nobody) {
    definers_.reserve(graph.file_of.size());
    definitions_.reserve(graph.file_of.size());
    for (std::uint32_t file = 0; file < graph.sources.size(); ++file) {
      for (const Source::Definition& definition : graph.sources[file]->definitions) {
        definitions_.push_back(definition);
        definition.is_usable ? definers_.add(definition.name) : definers_.skip();
      }
      for (const std::uint64_t address : graph.sources[file]->addresses) {
        addressees_.add(address);
        addressee_files_.push_back(file);
      }
    }
  }

  Graph::Uses uses_of(std::uint32_t file) {
    Graph::Uses uses{.imports = imports_of(file)};
    links_.clear();
    for (const tools::Mention& mention : graph_.sources[file]->tags.mentions) {
      const auto namesakes = definers_.find(mention.name);
      if (namesakes.size == 0) continue;
      const std::size_t first = links_.size();
      if (namesakes.size <= most_namesakes) {
        for (std::uint32_t symbol = namesakes.last; symbol != nobody; symbol = definers_.before(symbol)) {
          links_.push_back({symbol, likelihood(file, symbol)});
        }
      } else {
        add_definers_in(file, mention.name, file);
        for (const Graph::Link& import : uses.imports) add_definers_in(import.to, mention.name, file);
      }
      keep_likeliest(first, std::sqrt(static_cast<float>(mention.count)));
    }
    uses.symbols = links_;
    for (const auto* links : {&uses.symbols, &uses.imports}) {
      for (const Graph::Link& link : *links) uses.weight += link.weight;
    }
    return uses;
  }

 private:
  // Of the files that fit an import, the nearest.
  std::vector<Graph::Link> imports_of(std::uint32_t file) {
    std::vector<Graph::Link> all;
    const Source& source = *graph_.sources[file];
    for (const std::vector<std::uint64_t>& meant : source.imports) {
      const auto address = std::ranges::find_if(meant, [&](std::uint64_t each) { return addressees_.find(each).size; });
      const auto candidates = address == meant.end() ? Lists<std::uint64_t>::List{} : addressees_.find(*address);
      if (candidates.size > most_candidates) continue;
      nearest_.clear();
      std::size_t best = 0;
      for (std::uint32_t each = candidates.last; each != nobody; each = addressees_.before(each)) {
        const std::uint32_t other = addressee_files_[each];
        const std::size_t shared =
            candidates.size == 1 ? 0 : shared_folders(source.file.path, graph_.sources[other]->file.path);
        if (shared > best) nearest_.clear();
        if (shared >= best) nearest_.push_back(other);
        best = std::max(best, shared);
      }
      for (const std::uint32_t other : nearest_) {
        if (other == file || std::exchange(imported_by_[other], file) == file) continue;
        all.push_back({other, 1 / static_cast<float>(nearest_.size())});
      }
    }
    return all;
  }

  void add_definers_in(std::uint32_t definer, std::uint32_t name, std::uint32_t file) {
    if (by_file_.empty()) {
      for (std::uint32_t symbol = 0; symbol < definitions_.size(); ++symbol) {
        const Source::Definition& definition = definitions_[symbol];
        if (!definition.is_usable || definers_.find(definition.name).size <= most_namesakes) continue;
        by_file_.emplace(std::uint64_t{graph_.file_of[symbol]} << 32 | definition.name, symbol);
      }
    }
    const auto found = by_file_.find(std::uint64_t{definer} << 32 | name);
    if (found != by_file_.end()) links_.push_back({found->second, likelihood(file, found->second)});
  }

  // That a mention of its name in this file means this symbol.
  float likelihood(std::uint32_t file, std::uint32_t symbol) const {
    const Source::Definition& definition = definitions_[symbol];
    const std::uint32_t definer = graph_.file_of[symbol];
    const bool is_vague = !definition.is_distinct && definition.is_member;  // As `size` and `get` are.
    if (imported_by_[definer] == file) return is_vague ? 0.08F : 1;
    if (definer == file) return is_vague ? 0.03F : 0.15F;
    const Source& here = *graph_.sources[file];
    const Source& there = *graph_.sources[definer];
    if (here.family && there.family && here.family != there.family) return 0;
    const bool is_one_package =
        here.folder == there.folder && (here.family == tools::Family::go || here.family == tools::Family::java);
    if (is_one_package) return is_vague ? 0.08F : 1;
    return definition.is_distinct ? 0.14F : 0.01F;
  }

  // Equals share the weight.
  void keep_likeliest(std::size_t first, float weight) {
    const auto begin = links_.begin() + static_cast<std::ptrdiff_t>(first);
    float best = 0;
    for (auto link = begin; link != links_.end(); ++link) best = std::max(best, link->weight);
    links_.erase(std::remove_if(begin, links_.end(), [&](const auto& link) { return link.weight < best || best == 0; }),
                 links_.end());
    for (std::size_t n = first; n < links_.size(); ++n) {
      links_[n].weight *= weight / static_cast<float>(links_.size() - first);
    }
  }

  const Graph& graph_;
  std::vector<Source::Definition> definitions_;
  Lists<std::uint32_t> definers_;
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> by_file_;  // Symbols with common names, by file and name.
  Lists<std::uint64_t> addressees_;
  std::vector<std::uint32_t> addressee_files_;
  std::vector<std::uint32_t> imported_by_;  // The file that last imported each.
  std::vector<std::uint32_t> nearest_;
  std::vector<Graph::Link> links_;
};

}  // namespace

Graph::Graph(std::vector<std::shared_ptr<const Source>> all) : sources(std::move(all)), first_symbol{0} {
  for (std::uint32_t file = 0; file < sources.size(); ++file) {
    file_of.insert(file_of.end(), sources[file]->definitions.size(), file);
    first_symbol.push_back(static_cast<std::uint32_t>(file_of.size()));
  }
  Linker linker(*this);
  uses.reserve(sources.size());
  for (std::uint32_t file = 0; file < sources.size(); ++file) uses.push_back(linker.uses_of(file));
}

}  // namespace tenon::map
