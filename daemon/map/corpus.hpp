// A project's code in pieces, with their words and their vectors, in SQLite.
#pragma once

#include "daemon/map/cache.hpp"
#include "daemon/map/files.hpp"
#include "daemon/map/vectors.hpp"
#include "tools/map/pieces.hpp"

namespace tenon::map {

// A view of one connection. It may hold files that a session must not see, so each query takes a test of paths.
class Corpus {
 public:
  static Cache cache_of(const Home& home, const fs::path& root);

  explicit Corpus(storage::Database& database) : database_(database) {}

  // Reads the files of the view's folder that have changed, and returns a note on what is missing. Throws Cancelled.
  std::string update(const View& view);

  using Admits = std::function<bool(const std::string& path)>;
  struct Hit {
    std::int64_t piece = 0;
    std::string path;
  };

  // The best first, from at most so many files.
  std::vector<Hit> by_words(const std::vector<std::string>& words, const Admits& admits, std::size_t files);
  std::vector<Hit> by_meaning(std::int64_t space, const Vector& question, const Admits& admits, std::size_t files);

  std::optional<tools::CodePiece> piece(std::int64_t id);

  // A vector is kept by the digest of its text, so code that moves within its file or comes back is not sent again.
  struct Input {
    std::int64_t digest = 0;
    std::string text;
  };
  struct Coverage {
    std::size_t total = 0;
    std::vector<std::int64_t> missing;  // Pieces, with those of tests and the like last.
  };

  // Drops the space's vectors if they came from another model than this sample does.
  void enter(std::int64_t space, const Vector& sample);
  Coverage coverage(std::int64_t space, const Admits& admits);
  void borrow(Corpus& lender, std::int64_t space, const Vector& sample);  // The vectors that it has and this lacks.
  std::optional<Input> input_of(std::int64_t piece);
  void save(std::int64_t space, std::span<const Input> inputs, const std::vector<Vector>& vectors);
  void drop_unused_vectors();  // Once there are many.
  void drop_vectors();

 private:
  bool has_space(std::int64_t space, const Vector& sample);
  void add(const Reading& reading);
  void remove(const std::string& path);

  storage::Database& database_;
};

}  // namespace tenon::map
