// Built in, as the daemon and its runners get none of their starter's variables. The sanitizers' own memmem reads the
// whole text for each match.
const char* __asan_default_options(void) { return "intercept_memmem=0"; }
const char* __tsan_default_options(void) { return "intercept_memmem=0:halt_on_error=1"; }
