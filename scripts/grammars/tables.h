// Nine tenths of a grammar are tables that compress well. pack.c writes them out, and unpack.c reads them back.
// Names go too: the loader would relocate a pointer to each at every start.
#include <stdlib.h>
#include <zstd.h>

#include "parser.c"

enum { symbol_total = SYMBOL_COUNT + ALIAS_COUNT, field_total = FIELD_COUNT + 1, name_size = 128 };

struct Tables {
  uint16_t large[LARGE_STATE_COUNT * SYMBOL_COUNT];
  uint16_t small[sizeof ts_small_parse_table / sizeof(uint16_t)];
  char symbols[symbol_total][name_size];
  char fields[field_total][name_size];
};
