// Search by meaning and by words. All of it blocks, and throws Error and Cancelled.
#pragma once

#include "daemon/map/embedder.hpp"
#include "daemon/map/map.hpp"

namespace tenon::map {

struct Searcher {
  const View& view;
  const session::Secrets& secrets;
  std::shared_ptr<const Embedder> embedder;  // Null if the user has chosen none.
  std::function<void(std::string)> show_progress = [](const std::string&) {};

  // The best places in at most so many files, with their first lines. If the model fails, words rank alone.
  std::string search(std::string_view question, std::size_t files, std::size_t limit) const;

  // Reads what has changed, starts to embed it, and says how far that is.
  std::string prepare() const;
};

// For `tenon doctor`. It sends the model a fixed sentence, and no code.
std::string readiness(const Home& home, const fs::path& root, const Embedder* embedder);

// Ends the embedding of a project, and if asked deletes its vectors.
void stop_embedding(const Home& home, const fs::path& root, bool forget);

}  // namespace tenon::map
