#include <assert.h>

#include "size.h"

static bool gives(const char* text, uint64_t expected) {
  uint64_t bytes = 1;
  return parse_size(text, &bytes) && bytes == expected;
}

static bool refuses(const char* text) {
  uint64_t bytes = 77;
  return !parse_size(text, &bytes) && bytes == 77;
}

int main(void) {
  assert(gives("0", 0) && gives("010", 10) && gives("2K", 2048) && gives("2k", 2048));
  assert(gives("3m", 3 << 20) && gives("5G", 5ULL << 30));
  assert(refuses("") && refuses("K") && refuses("-1") && refuses("+1") && refuses(" 1") && refuses("1 "));
  assert(refuses("1KB") && refuses("1T") && refuses("1.5M") && refuses("0x10"));
  assert(refuses("18446744073709551616") && refuses("17179869184G"));
  assert(gives("18446744073709551615", UINT64_MAX) && gives("17179869183G", 17179869183ULL << 30));
  return 0;
}
