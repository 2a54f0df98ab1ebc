#include "daemon/map/map.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/map/atlas.hpp"
#include "daemon/map/ranking.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "tools/workspace/index.hpp"

namespace tenon::map {
namespace {

constexpr std::size_t most_imports_shown = 4;
constexpr std::size_t most_folders_shown = 8;

// Such as "212 source files: src/ 150, tests/ 60". Folders that hold everything are passed through.
std::string overview(const View& view, const Graph& graph, std::size_t limit) {
  std::vector<std::string_view> paths;
  for (const auto& source : graph.sources) {
    if (!source->definitions.empty() && source->file.path.starts_with(view.folder))
      paths.emplace_back(source->file.path);
  }
  if (paths.empty()) return "";
  std::string_view shared(paths.front().begin(), std::ranges::mismatch(paths.front(), paths.back()).in1);
  shared = shared.substr(0, shared.rfind('/') + 1);
  std::vector<std::pair<std::size_t, std::string_view>> folders;
  for (const std::string_view path : paths) {
    const std::string_view name = path.substr(0, path.find('/', shared.size()) + 1);
    if (name.empty()) continue;
    if (folders.empty() || folders.back().second != name) folders.emplace_back(0, name);
    ++folders.back().first;
  }
  std::ranges::sort(folders, std::greater());
  std::string line = counted(paths.size(), "source file");
  std::size_t shown = 0;
  for (const auto& folder : folders) {
    const auto is_open_there = [&](std::string_view path) {
      return path.starts_with(folder.second) && is_open(view, std::string(path));
    };
    if (std::ranges::none_of(paths, is_open_there)) continue;
    const std::string more = fmt::format("{} {} {}", shown == 0 ? ':' : ',', summary(folder.second, 80), folder.first);
    if (++shown > most_folders_shown || line.size() + more.size() > limit) break;
    line += more;
  }
  return line + '\n';
}

// The file's name, or its folder's where that is what was imported.
std::string short_name(std::string_view path) {
  const std::string_view name = tools::file_name_of(path);
  if (name.size() < path.size() &&
      (name.ends_with(".go") || is_one_of(name.substr(0, name.find('.')), "__init__ index mod"))) {
    return summary(tools::file_name_of(path.substr(0, path.rfind('/'))), 40) + '/';
  }
  return summary(name, 40);
}

// Takes symbols, the best first, for as long as they fit.
class Page {
 public:
  Page(const View& view, const Graph& graph, const Ranking& ranking)
      : view_(view), graph_(graph), ranking_(ranking), verdicts_(graph.sources.size()) {}

  std::string filled(std::size_t room) {
    std::vector<Candidate> heap = candidates();
    std::ranges::make_heap(heap);
    for (int misses = 0; !heap.empty() && misses < 20;) {
      std::ranges::pop_heap(heap);
      const std::uint32_t symbol = heap.back().symbol;
      const std::uint32_t file = graph_.file_of[symbol];
      // Each further symbol of a file says less than one of another file would.
      const auto section = sections_.find(file);
      const float taken = section == sections_.end() ? 0 : static_cast<float>(section->second.lines.size());
      if (const float score = ranking_.symbols[symbol] / std::sqrt(1 + taken / 8); score < heap.back().score) {
        heap.back().score = score;
        std::ranges::push_heap(heap);
        continue;
      }
      heap.pop_back();
      if (may_show(file) && !add(file, static_cast<int>(symbol - graph_.first_symbol[file]), room)) ++misses;
    }
    std::string text;
    for (const std::uint32_t file : order_) {
      text += sections_[file].heading;
      for (const auto& [place, line] : sections_[file].lines) text += line;
    }
    return text;
  }

 private:
  struct Candidate {
    float score = 0;
    std::uint32_t symbol = 0;

    std::partial_ordering operator<=>(const Candidate& other) const {
      return std::pair(score, other.symbol) <=> std::pair(other.score, symbol);
    }
    bool operator==(const Candidate&) const = default;
  };
  struct Section {
    std::string heading;
    std::map<int, std::string> lines;
  };

  std::vector<Candidate> candidates() const {
    std::vector<Candidate> all;
    all.reserve(graph_.file_of.size());
    for (std::size_t file = 0; file < graph_.sources.size(); ++file) {
      if (!graph_.sources[file]->file.path.starts_with(view_.folder)) continue;
      std::uint32_t symbol = graph_.first_symbol[file];
      for (const Source::Definition& definition : graph_.sources[file]->definitions) {
        if (definition.is_shown) all.push_back({ranking_.symbols[symbol], symbol});
        ++symbol;
      }
    }
    return all;
  }

  // Policy is asked only about the files that would be shown.
  bool may_show(std::uint32_t file) {
    std::optional<bool>& verdict = verdicts_[file];
    if (!verdict) verdict = is_open(view_, graph_.sources[file]->file.path);
    return *verdict;
  }

  std::string heading_of(std::uint32_t file) const {
    std::vector<Graph::Link> imports = graph_.uses[file].imports;
    std::ranges::sort(imports, {},
                      [&](const Graph::Link& link) { return std::pair(-ranking_.files[link.to], link.to); });
    std::vector<std::string> names;
    for (const Graph::Link& link : imports) {
      std::string name = short_name(graph_.sources[link.to]->file.path);
      if (std::ranges::count(names, name) == 0) names.push_back(std::move(name));
    }
    if (names.size() > most_imports_shown + 1) {
      names[most_imports_shown] = fmt::format("+{}", names.size() - most_imports_shown);
      names.resize(most_imports_shown + 1);
    }
    const std::string path = summary(graph_.sources[file]->file.path, 300);
    return names.empty() ? path + '\n' : fmt::format("{} (imports {})\n", path, fmt::join(names, ", "));
  }

  // With the definitions that hold it.
  bool add(std::uint32_t file, int place, std::size_t& room) {
    const Source& source = *graph_.sources[file];
    std::vector<int> chain;
    for (; place >= 0 && source.definitions[place].is_shown; place = source.tags.symbols[place].parent) {
      chain.insert(chain.begin(), place);
    }
    const auto known = sections_.find(file);
    Section more{known == sections_.end() ? heading_of(file) : ""};
    std::size_t size = more.heading.size();
    for (std::size_t depth = 0; depth < chain.size(); ++depth) {
      if (known != sections_.end() && known->second.lines.contains(chain[depth])) continue;
      const tools::Symbol& symbol = source.tags.symbols[chain[depth]];
      std::string& line = more.lines[chain[depth]];
      line = fmt::format("{:{}}{} {}\n", "", 2 * depth + 2, symbol.first, symbol.signature);
      size += line.size();
    }
    if (size > room) return false;
    room -= size;
    if (known == sections_.end()) {
      order_.push_back(file);
      sections_.emplace(file, std::move(more));
    } else {
      known->second.lines.merge(more.lines);
    }
    return true;
  }

  const View& view_;
  const Graph& graph_;
  const Ranking& ranking_;
  std::vector<std::optional<bool>> verdicts_;
  std::map<std::uint32_t, Section> sections_;
  std::vector<std::uint32_t> order_;
};

}  // namespace

std::string repository_map(const View& view, std::string_view task, std::size_t tokens) {
  const auto [graph, gaps] = view.workspace.index()->kept<Atlas>()->refresh(view);
  const std::size_t bytes = std::max(tokens, fewest_tokens) * bytes_per_token;
  const std::string top = overview(view, *graph, bytes / 8);
  const Ranking ranking = rank(*graph, task, view.folder);
  const std::string body = Page(view, *graph, ranking).filled(bytes - top.size() - gaps.size());
  if (!body.empty()) return top + body + gaps;
  return "No definitions were found. The map reads Bash, C, C++, Go, Java, JavaScript, Python, Rust and TypeScript, "
         "but not what git ignores.\n" +
         gaps;
}

}  // namespace tenon::map
