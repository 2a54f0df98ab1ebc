#include "size.h"

#include <stdlib.h>

bool parse_size(const char* text, uint64_t* bytes) {
  char* end;
  *bytes = strtoull(text, &end, 10);
  if (*end == 'K') *bytes *= 1024;
  return end != text;
}
