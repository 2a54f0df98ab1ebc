#include "storage/locks.hpp"

#include <fcntl.h>

#include "protocol/types/error.hpp"

namespace tenon::storage {
namespace {

// The bytes that say "in use": see https://sqlite.org/walformat.html and SQLite's os.h.
constexpr flock file_in_use{.l_type = F_RDLCK, .l_start = 0x4000'0002, .l_len = 510};
constexpr flock shared_memory_in_use{.l_type = F_RDLCK, .l_start = 128, .l_len = 1};

Fd locked(const std::string& path, flock range) {
  Fd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file || ::fcntl(file.get(), F_OFD_SETLKW, &range) != 0) throw_errno("cannot lock " + path);
  return file;
}

}  // namespace

LastingLocks::LastingLocks(const Database& database)
    : file_(locked(database.path(), file_in_use)),
      shared_memory_(locked(fs::canonical(database.path()).native() + "-shm", shared_memory_in_use)) {}

}  // namespace tenon::storage
