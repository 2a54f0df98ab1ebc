// What is derived from a project's files, in a database that may be deleted at any time.
#pragma once

#include "protocol/types/error.hpp"
#include "protocol/types/home.hpp"
#include "storage/database.hpp"

namespace tenon::map {

class Cache {
 public:
  // `name` changes with `schema`, and with the meaning of what is stored. No I/O.
  Cache(const Home& home, fs::path root, std::string_view name, const char* schema);

  const fs::path& root() const { return root_; }
  bool exists() const;
  storage::Database open() const;

  // If the database proves damaged, `work` runs again on a new one.
  template <class Work>
  auto use(Work work) const {
    try {
      storage::Database database = open();
      return work(database);
    } catch (const Error& error) {
      if (!discard_if_damaged(error)) throw;
    }
    storage::Database database = open();
    return work(database);
  }

 private:
  bool discard_if_damaged(const Error& error) const;

  fs::path root_;
  fs::path file_;
  const char* schema_;
};

}  // namespace tenon::map
