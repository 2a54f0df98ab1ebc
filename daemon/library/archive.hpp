// A session as one JSON file, and back.
#pragma once

#include "storage/store.hpp"

namespace tenon::library {

struct Record {
  Seq seq = 0;
  std::int64_t time = 0;  // In microseconds since 1970.
  bool starred = false;
  Entry entry;
};
BOOST_DESCRIBE_STRUCT(Record, (), (seq, time, starred, entry))

struct Archive {
  std::string id;
  std::string title;
  std::string cwd;
  std::vector<Record> records;
  std::vector<std::string> losses;  // Why some of them only stand in for an entry.
};

enum class Branches : char { current, all };

// As it is at one moment. It opens the store by itself, for use on a worker. Throws NotFound.
Archive read_archive(const fs::path& store, const std::string& session, Branches branches);

std::string archive_to_json(const Archive& archive);

// Throws BadInput if it is no such file, is of a later version, or does not fit its checksum.
Archive archive_from_json(std::string_view text);

}  // namespace tenon::library
