#include <stdlib.h>

// Built in, as the daemon and its runners get none of their starter's variables. The sanitizers' own memmem reads the
// whole text for each match.
const char* __asan_default_options(void) { return "intercept_memmem=0"; }
const char* __tsan_default_options(void) { return "intercept_memmem=0:halt_on_error=1"; }

// libstdc++ counts an exception's owners where the sanitizer cannot see it, so the last to let go seems to race.
const char* __tsan_default_suppressions(void) { return "race:std::__exception_ptr::exception_ptr::_M_release\n"; }

// The daemon leaves by quick_exit, which would skip the search for leaks.
__attribute__((weak)) void __lsan_do_leak_check(void);
__attribute__((constructor)) static void check_leaks_at_quick_exit(void) {
  if (__lsan_do_leak_check) at_quick_exit(__lsan_do_leak_check);
}
