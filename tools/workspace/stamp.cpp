#include "tools/workspace/stamp.hpp"

#include <chrono>

#include <boost/container_hash/hash.hpp>
#include <sys/stat.h>

namespace tenon::tools {

Stamp Stamp::of(const struct stat& status) {
  using namespace std::chrono;
  std::size_t hash = status.st_ino;
  boost::hash_combine(hash, status.st_mode);
  bool fresh = false;
  if (!S_ISDIR(status.st_mode)) {
    const nanoseconds changed = seconds(status.st_ctim.tv_sec) + nanoseconds(status.st_ctim.tv_nsec);
    for (const std::int64_t each : {changed.count(), status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_size}) {
      boost::hash_combine(hash, each);
    }
    const milliseconds tick = status.st_ctim.tv_nsec == 0 ? 2100ms : 20ms;
    fresh = system_clock::now().time_since_epoch() - changed < tick;
  }
  return {static_cast<std::int64_t>(hash << 2 | 2U | (fresh ? 1U : 0U))};
}

Stamp Stamp::at(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 ? of(status) : Stamp();
}

}  // namespace tenon::tools
