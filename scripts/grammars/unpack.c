// A grammar whose tables take no memory until it is used. The build names LANGUAGE, its own function, and UNPACK.
#include "tree_sitter/parser.h"

// This member comes after those four in the grammar's initializer. Once overridden, their tables are dropped as unused.
#define field_map_slices parse_table = 0, .small_parse_table = 0, .symbol_names = 0, .field_names = 0, .field_map_slices
#include "tables.h"

static const unsigned char packed[] = {
#include "packed.inc"
};

// The caller frees it. Null if memory has run out.
TSLanguage* UNPACK(void) {
  struct {
    TSLanguage language;
    const char* symbols[symbol_total];
    const char* fields[field_total];
    struct Tables tables;
  }* all = malloc(sizeof *all);
  if (all == NULL || ZSTD_decompress(&all->tables, sizeof all->tables, packed, sizeof packed) != sizeof all->tables) {
    free(all);
    return NULL;
  }
  for (int n = 0; n < symbol_total; ++n) all->symbols[n] = all->tables.symbols[n];
  for (int n = 0; n < field_total; ++n) all->fields[n] = n == 0 ? NULL : all->tables.fields[n];
  all->language = *LANGUAGE();
  all->language.parse_table = all->tables.large;
  all->language.small_parse_table = all->tables.small;
  all->language.symbol_names = all->symbols;
  all->language.field_names = all->fields;
  return &all->language;
}
