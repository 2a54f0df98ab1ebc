// What a test shares, through a mapped file, with the library that it preloads into the daemon.
#pragma once

#include <atomic>
#include <cstdint>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace tenon::test {

struct Wire {
  static constexpr const char* variable = "TRIPWIRE";  // Names the file.

  static Wire* map(const char* path) {
    const int file = ::open(path, O_RDWR | O_CLOEXEC);
    void* memory = ::mmap(nullptr, sizeof(Wire), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    ::close(file);
    return static_cast<Wire*>(memory);
  }

  std::atomic<std::int64_t> steps_left;   // The system call that takes it to 0 gets the daemon killed.
  std::atomic<std::int64_t> clock_shift;  // Seconds that are added to the time of day.
};

}  // namespace tenon::test
