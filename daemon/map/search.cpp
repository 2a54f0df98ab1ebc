#include "daemon/map/search.hpp"

#include <algorithm>
#include <set>

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/format.h>

#include "daemon/config/worktrees.hpp"
#include "daemon/map/backlog.hpp"
#include "daemon/map/terms.hpp"
#include "protocol/net/route.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/diff.hpp"

namespace tenon::map {
namespace {

constexpr std::size_t max_question_size = 2'000;
constexpr std::size_t files_in_a_ranking = 50;
constexpr std::size_t lines_shown = 10;
constexpr std::size_t further_places = 3;

constexpr std::string_view words_only = "by words alone; set embeddings.model to search by meaning too";

// Asks policy once about each file.
Corpus::Admits admission(const View& view) {
  return [&view, verdicts = boost::unordered_flat_map<std::string, bool>()](const std::string& path) mutable {
    const auto [verdict, is_new] = verdicts.try_emplace(path);
    if (is_new) verdict->second = path.starts_with(view.folder) && is_open(view, path);
    return verdict->second;
  };
}

struct Embedded {
  std::size_t done = 0;
  std::size_t total = 0;
  std::string problem;

  std::string told() const {
    const std::string_view rest = done == total ? "" : problem.empty() ? " The rest is under way." : " ";
    return fmt::format("{} of {} pieces of code are embedded.{}{}", done, total, rest, done == total ? "" : problem);
  }
};

// A worktree starts as its project is, so it takes that one's vectors.
void enter_space(const View& view, Corpus& corpus, std::int64_t space, const Vector& sample) {
  corpus.enter(space, sample);
  const fs::path& root = view.workspace.options().root;
  const Cache original = Corpus::cache_of(view.home, config::original_of(view.home, root));
  if (original.root() == root || !original.exists()) return;
  original.use([&](storage::Database& database) {
    Corpus lender(database);
    corpus.borrow(lender, space, sample);
  });
}

// Another search's backlog may lack some of this one's pieces, so they are counted again after it.
Embedded embed_missing(const Searcher& searcher, const Cache& cache, Corpus& corpus, const Corpus::Admits& admits) {
  const auto deadline =
      std::chrono::steady_clock::now() + std::chrono::seconds(searcher.embedder->settings().wait_seconds);
  Backlog::State state{.has_ended = true};
  for (int round = 0;; ++round) {
    Corpus::Coverage coverage = corpus.coverage(searcher.embedder->space(), admits);
    if (coverage.missing.empty() || !state.has_ended || !state.problem.empty() || round == 3) {
      return {coverage.total - coverage.missing.size(), coverage.total, state.problem};
    }
    state = Backlog::join(cache, searcher.embedder, std::move(coverage.missing))
                ->wait(deadline, searcher.view.stop, [&](const Backlog::State& now) {
                  searcher.show_progress(fmt::format("Embedding: {} of {} pieces\n", now.done, now.total));
                });
  }
}

struct Found {
  std::string path;
  double score = 0;
  std::map<std::int64_t, double> pieces;
};

// Reciprocal rank fusion: the scores of words and of vectors have no common scale, but their ranks have.
std::vector<Found> fused(const std::vector<std::vector<Corpus::Hit>>& rankings, bool wants_tests) {
  const auto worth = [](std::size_t rank) { return 1 / static_cast<double>(60 + rank); };
  std::vector<Found> all;
  for (const std::vector<Corpus::Hit>& hits : rankings) {
    std::set<std::string_view> seen;
    for (std::size_t rank = 0; rank < hits.size(); ++rank) {
      const Corpus::Hit& hit = hits[rank];
      auto found = std::ranges::find(all, hit.path, &Found::path);
      if (found == all.end()) found = all.insert(all.end(), {hit.path});
      if (seen.insert(hit.path).second)
        found->score += worth(seen.size()) * (!wants_tests && is_aside(hit.path) ? 0.9 : 1);
      found->pieces[hit.piece] += worth(rank + 1);
    }
  }
  std::ranges::sort(all, {}, [](const Found& found) { return std::pair(-found.score, std::string_view(found.path)); });
  return all;
}

std::string place_of(const tools::CodePiece& piece) {
  return fmt::format("{}-{}{}{}", piece.first, piece.last, piece.title.empty() ? "" : " ", piece.title);
}

// The best piece's first lines, and where the next best are.
std::string shown(Corpus& corpus, const Found& found, const session::Secrets& secrets) {
  std::vector<std::pair<std::int64_t, double>> best(found.pieces.begin(), found.pieces.end());
  std::ranges::sort(best, {}, [](const auto& each) { return std::pair(-each.second, each.first); });
  const std::optional<tools::CodePiece> piece = corpus.piece(best[0].first);
  if (!piece) return "";
  std::string text = fmt::format("{}:{}\n", summary(found.path, 300), place_of(*piece));
  const std::string code = secrets.hidden(piece->text);  // Before a line is cut, and a key with it.
  std::vector<std::string_view> lines = tools::split_lines(code);
  std::erase_if(lines, [](std::string_view line) { return trim(line).empty(); });
  for (const std::string_view line : std::span(lines).first(std::min(lines.size(), lines_shown))) {
    text += fmt::format("  {}\n", head(line.substr(0, line.find('\n')), 160));
  }
  if (lines.size() > lines_shown) text += "  …\n";
  std::string others;
  for (std::size_t n = 1; n < std::min(best.size(), 1 + further_places); ++n) {
    if (const auto other = corpus.piece(best[n].first)) others += (others.empty() ? "" : ", ") + place_of(*other);
  }
  return others.empty() ? text + '\n' : fmt::format("{}  Also at {}\n\n", text, others);
}

}  // namespace

std::string Searcher::search(std::string_view question, std::size_t files, std::size_t limit) const {
  if (question.size() > max_question_size) throw BadInput("The question is longer than 2,000 bytes. Shorten it.");
  const std::vector<std::string> words = telling_words(question);
  if (words.empty()) throw BadInput("Say in words what to look for. For punctuation, use grep.");
  const Cache cache = Corpus::cache_of(view.home, view.workspace.options().root);
  return cache.use([&](storage::Database& database) {
    Corpus corpus(database);
    std::string notes = corpus.update(view);
    const Corpus::Admits admits = admission(view);
    std::vector<std::vector<Corpus::Hit>> rankings;
    std::optional<Embedder::Probe> probe;
    try {
      if (embedder) probe = embedder->probe(question, view.stop);
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      notes += fmt::format("[Ranked by words alone. {}]\n", error.what());
    }
    if (probe) {
      enter_space(view, corpus, embedder->space(), probe->sample);
      const Embedded embedded = embed_missing(*this, cache, corpus, admits);
      if (embedded.done < embedded.total) notes += fmt::format("[Words rank all, but only {}]\n", embedded.told());
      rankings.push_back(corpus.by_meaning(embedder->space(), probe->question, admits, files_in_a_ranking));
    }
    if (!embedder) notes += "[Ranked by words alone, as no embeddings.model is set. Try synonyms too.]\n";
    rankings.push_back(corpus.by_words(words, admits, files_in_a_ranking));

    std::string text;
    const std::vector<Found> all = fused(rankings, is_about_tests(words));
    for (const Found& found : std::span(all).first(std::min(all.size(), files))) {
      const std::string more = shown(corpus, found, secrets);
      if (!text.empty() && text.size() + more.size() + notes.size() > limit) break;
      text += more;
    }
    return (text.empty() ? "Nothing was found. Data files and what git ignores are not searched.\n" : text) + notes;
  });
}

std::string Searcher::prepare() const {
  const Cache cache = Corpus::cache_of(view.home, view.workspace.options().root);
  return cache.use([&](storage::Database& database) {
    Corpus corpus(database);
    const std::string gaps = corpus.update(view);
    const Corpus::Admits admits = admission(view);
    if (!embedder)
      return fmt::format("{} pieces of code are searched {}. {}", corpus.coverage(0, admits).total, words_only, gaps);
    enter_space(view, corpus, embedder->space(), embedder->probe("", view.stop).sample);
    return fmt::format("{} {}", embed_missing(*this, cache, corpus, admits).told(), gaps);
  });
}

std::string readiness(const Home& home, const fs::path& root, const Embedder* embedder) {
  if (embedder == nullptr) return std::string(words_only);
  const Embedder::Probe probe = embedder->probe("", {});
  std::string state = "the first search, or /index, embeds this project";
  if (const Cache cache = Corpus::cache_of(home, root); cache.exists()) {
    const Corpus::Coverage coverage = cache.use([&](storage::Database& database) {
      return Corpus(database).coverage(embedder->space(), [](const std::string&) { return true; });
    });
    state = fmt::format("{} of {} pieces embedded{}", coverage.total - coverage.missing.size(), coverage.total,
                        Backlog::at_work(root) ? " so far" : "");
  }
  return fmt::format("{} at {}, {} dimensions; {}", embedder->name(),
                     net::destination_of(probe.address, {}).route.server.authority, probe.sample.size(), state);
}

void stop_embedding(const Home& home, const fs::path& root, bool forget) {
  if (const std::shared_ptr<Backlog> backlog = Backlog::at_work(root)) backlog->cancel();
  if (const Cache cache = Corpus::cache_of(home, root); forget && cache.exists()) {
    cache.use([](storage::Database& database) { Corpus(database).drop_vectors(); });
  }
}

}  // namespace tenon::map
