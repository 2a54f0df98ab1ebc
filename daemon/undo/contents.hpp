#pragma once

#include <map>

#include "daemon/undo/ledger.hpp"

namespace tenon::undo {

// The bytes of versions: those in the store, and those that one operation has found or made and may yet store.
class Contents {
 public:
  explicit Contents(Store& store) : store_(store) {}

  // Throws Error, naming `path`, if they are lost.
  std::string of(const Version& version, std::string_view path) const;

  Version found_at(const fs::path& path);
  Version made(mode_t mode, std::string bytes);
  void save(const Version& version);

  struct Reverted {
    Version version;
    std::string conflict;  // What is in the way, if anything.
  };
  // What becomes of `now` without `change`. Where the two conflict, `now` stays unless it is to be overwritten.
  Reverted reverted(const Change& change, const Version& now, bool overwrite);

 private:
  Store& store_;
  std::map<std::string, std::string> unstored_;
};

}  // namespace tenon::undo
