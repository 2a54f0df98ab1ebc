#include "daemon/context/completion.hpp"

#include <algorithm>

#include "protocol/types/text.hpp"
#include "tools/workspace/index.hpp"

namespace tenon::context {
namespace {

constexpr std::size_t max_path = 4096;

// A path that lacks one of a query's bits cannot match it.
std::uint64_t letters_of(std::string_view text) {
  std::uint64_t bits = 0;
  for (const unsigned char each : text)
    bits |= std::uint64_t{1} << (each >= 'a' && each <= 'z' ? each - 'a' : 26 + each % 38);
  return bits;
}

// From the end, so that the letters fall in the name if they can. Runs and the starts of words count.
std::optional<int> scattered_score(std::string_view path, std::string_view lowered, std::size_t name,
                                   std::string_view query) {
  int score = 0;
  std::size_t next = lowered.size();
  for (auto letter = query.rbegin(); letter != query.rend(); ++letter) {
    const std::size_t at = lowered.substr(0, next).rfind(*letter);
    if (at == npos) return std::nullopt;
    const bool starts_word = at == 0 || std::string_view("/_-. ").find(path[at - 1]) != npos ||
                             (path[at] != lowered[at] && path[at - 1] == lowered[at - 1]);
    score += (at + 1 == next && letter != query.rbegin() ? 12 : 0) + (starts_word ? 16 : 0) + (at >= name ? 6 : 0);
    next = at;
  }
  return std::min(score, 400);
}

std::optional<int> score_of(std::string_view path, std::string_view lowered, std::size_t name, std::string_view query) {
  const std::string_view last = lowered.substr(name);
  if (last.starts_with(query)) {
    const bool is_whole = last.size() == query.size() || last[query.size()] == '.' || last[query.size()] == '/';
    return is_whole && !query.empty() ? 1000 : 850;
  }
  if (lowered.starts_with(query)) return query.find('/') != npos ? 900 : 600;
  if (const std::size_t at = lowered.rfind(query); at != npos) return at + query.size() > name ? 700 : 550;
  return scattered_score(path, lowered, name, query);
}

}  // namespace

void PathList::add(std::string_view path, bool ignored) {
  if (path.empty() || path.size() > max_path || !is_utf8(path)) return;
  const std::string lowered = lowercase(path);
  const std::string_view above = path.substr(0, path.size() - 1);
  const auto depth = static_cast<int>(std::ranges::count(above, '/'));
  const auto size = static_cast<std::uint16_t>(path.size());
  items_.push_back({letters_of(lowered), static_cast<std::uint32_t>(paths_.size()), size,
                    static_cast<std::uint16_t>(above.rfind('/') + 1),
                    std::min(20 * depth + size / 4, 140) + (ignored ? 300 : 0) + (path.starts_with('.') ? 10 : 0)});
  paths_ += path;
  lowered_ += lowered;
}

std::vector<std::string> PathList::best(std::string_view query, std::size_t limit) const {
  const std::string wanted = lowercase(query.substr(query.starts_with("./") ? 2 : 0));
  const std::uint64_t letters = letters_of(wanted);
  std::vector<std::pair<int, std::string_view>> ranked;  // The lower, the better.
  for (const Item& item : items_) {
    if ((item.letters & letters) != letters) continue;
    const std::string_view path(&paths_[item.start], item.size), lowered(&lowered_[item.start], item.size);
    if (const auto score = score_of(path, lowered, item.name, wanted)) ranked.emplace_back(item.penalty - *score, path);
  }
  const auto end = ranked.begin() + static_cast<std::ptrdiff_t>(std::min(limit, ranked.size()));
  std::partial_sort(ranked.begin(), end, ranked.end());
  std::vector<std::string> paths;
  std::transform(ranked.begin(), end, std::back_inserter(paths),
                 [](const auto& each) { return std::string(each.second); });
  return paths;
}

std::vector<std::string> Completion::complete(const tools::Workspace& workspace, std::string_view query,
                                              std::size_t limit) {
  const std::shared_ptr<tools::Index> index = workspace.index();
  const std::uint64_t generation = index->generation();
  const std::scoped_lock lock(mutex_);
  if (index != index_ || generation != generation_) {
    PathList list;
    index->list("", [&](const tools::Index::Entry& entry) {
      if (entry.path == ".git" || entry.path.ends_with("/.git")) return;
      list.add(std::string(entry.path) + (entry.kind == tools::Index::Kind::folder ? "/" : ""), entry.ignored);
    });
    list_ = std::move(list);
    index_ = index;
    generation_ = generation;
  }
  return list_.best(query, limit);
}

}  // namespace tenon::context
