// Preloaded into the daemon, it sends SIGKILL at a chosen system call, and shifts the time of day. A kill by a timer
// would hardly ever land between two calls that are microseconds apart.
#include <csignal>
#include <cstdlib>
#include <ctime>

#include <dlfcn.h>
#include <sys/syscall.h>

#include "wire.hpp"

namespace {

using tenon::test::Wire;
using Call = long (*)(long, long, long, long, long, long);  // All of them take their arguments in registers.

// A sanitizer may call in before these are set.
Wire* const wire = Wire::map(std::getenv(Wire::variable));
const pid_t daemon_id = ::getpid();

bool trips() { return wire != nullptr && ::getpid() == daemon_id && wire->steps_left-- == 1; }

std::int64_t clock_shift() { return wire != nullptr ? wire->clock_shift.load() : 0; }

}  // namespace

// A write is cut in half, as a kill can do.
#define STEP(name, is_write)                                                       \
  long step_##name(long a, long b, long c, long d, long e, long f) __asm__(#name); \
  long step_##name(long a, long b, long c, long d, long e, long f) {               \
    static const auto call = reinterpret_cast<Call>(::dlsym(RTLD_NEXT, #name));    \
    if (!trips()) return call(a, b, c, d, e, f);                                   \
    if (is_write) call(a, b, c / 2, d, e, f);                                      \
    return ::kill(daemon_id, SIGKILL);                                             \
  }

STEP(write, true)
STEP(pwrite64, false)  // SQLite's are at most a page, which the kernel does not leave half done.
STEP(send, true)
STEP(sendmsg, false)
STEP(recv, false)
STEP(recvmsg, false)
STEP(poll, false)
STEP(fsync, false)
STEP(fdatasync, false)
STEP(ftruncate, false)
STEP(ftruncate64, false)
STEP(rename, false)
STEP(linkat, false)
STEP(symlink, false)
STEP(unlink, false)
STEP(mkdir, false)
STEP(rmdir, false)
STEP(chmod, false)

int shifted_clock(clockid_t clock, timespec* now) __asm__("clock_gettime");
int shifted_clock(clockid_t clock, timespec* now) {
  // Not through dlsym, which allocates: a sanitizer's allocator asks for the time.
  const auto status = static_cast<int>(::syscall(SYS_clock_gettime, clock, now));
  if (clock == CLOCK_REALTIME) now->tv_sec += clock_shift();
  return status;
}

std::time_t shifted_time(std::time_t* out) __asm__("time");
std::time_t shifted_time(std::time_t* out) {
  timespec now{};
  shifted_clock(CLOCK_REALTIME, &now);
  return out != nullptr ? *out = now.tv_sec : now.tv_sec;
}
