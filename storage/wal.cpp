// The layout is that of https://sqlite.org/fileformat2.html#walformat.
#include "storage/wal.hpp"

#include <array>
#include <fstream>
#include <mutex>
#include <set>
#include <span>

#include <boost/endian/conversion.hpp>
#include <fmt/format.h>

#include "protocol/types/error.hpp"

namespace tenon::storage {
namespace {

using Checksum = std::array<std::uint32_t, 2>;

struct LogHeader {
  std::array<std::uint32_t, 4> facts;
  Checksum salt, checksum;
};

struct LogFrame {
  std::array<std::uint32_t, 2> facts;  // The page's number, and other than 0 if it ends a commit.
  Checksum salt, checksum;
  std::array<std::uint32_t, 1024> page;
};

// Checksums are stored big-endian, and sum words in the order of the machine that wrote them.
Checksum extended(Checksum stored, std::span<const std::uint32_t> words) {
  std::uint32_t first = boost::endian::big_to_native(stored[0]), second = boost::endian::big_to_native(stored[1]);
  for (std::size_t at = 0; at < words.size(); at += 2) {
    first += words[at] + second;
    second += words[at + 1] + first;
  }
  return {boost::endian::native_to_big(first), boost::endian::native_to_big(second)};
}

template <class Part>
bool read_part(std::ifstream& log, Part& part) {
  return static_cast<bool>(log.read(reinterpret_cast<char*>(&part), sizeof part));
}

// A kill leaves only an unfinished commit at the end. Damage leaves whole ones beyond a break.
bool strands_commits(std::ifstream& log, const LogHeader& header, bool broken) {
  const bool has_salt = extended({}, std::array{header.facts[0], header.facts[1], header.facts[2], header.facts[3],
                                                header.salt[0], header.salt[1]}) == header.checksum;
  broken |= !has_salt;
  Checksum previous = header.checksum;
  for (LogFrame frame{}; read_part(log, frame); previous = frame.checksum) {
    const bool is_whole = (!has_salt || frame.salt == header.salt) &&
                          extended(extended(previous, frame.facts), frame.page) == frame.checksum;
    if (broken && is_whole && frame.facts[1] != 0) return true;
    broken |= !is_whole;
  }
  return false;
}

void keep_log_if_damaged(const fs::path& database) {
  const std::string path = database.native() + "-wal";
  std::ifstream log(path, std::ios::binary);
  std::error_code error;
  const bool is_alone = fs::file_size(database, error) == 0 || error;
  LogHeader header{};
  if (!read_part(log, header) || !strands_commits(log, header, is_alone)) return;

  const std::string copy = fmt::format("{}.damaged-{:08x}", path, header.salt[1]), draft = path + ".copy";
  if (fs::exists(copy, error)) return;
  if (fs::copy_file(path, draft, fs::copy_options::overwrite_existing, error)) fs::rename(draft, copy, error);
  if (error) throw Error(fmt::format("{} is damaged, and cannot be copied: {}", path, error.message()));
  throw Error(fmt::format(
      "{} is damaged{}, so the latest changes cannot be read. It is kept as {}. Restore a backup, or try again to go "
      "on without them.",
      path, is_alone ? " or has lost its database" : "", copy));
}

}  // namespace

// A log that is in use changes while it is read, and would seem broken. So each is checked until it has passed once.
void keep_damaged_log(const fs::path& database) {
  static std::mutex mutex;
  static std::set<fs::path> passed;
  const std::scoped_lock lock(mutex);
  if (passed.contains(database)) return;
  keep_log_if_damaged(database);
  passed.insert(database);
}

}  // namespace tenon::storage
