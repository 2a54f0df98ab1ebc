// Runs in the build: writes a grammar's compressed tables to a file, as a list of numbers.
#include <stdio.h>
#include <string.h>

#include "tables.h"

static struct Tables tables;
static unsigned char packed[ZSTD_COMPRESSBOUND(sizeof tables)];

int main(int count, char** arguments) {
  memcpy(tables.large, ts_parse_table, sizeof tables.large);
  memcpy(tables.small, ts_small_parse_table, sizeof tables.small);
  for (int n = 0; n < symbol_total; ++n) strncpy(tables.symbols[n], ts_symbol_names[n], name_size - 1);
  for (int n = 1; n < field_total; ++n) strncpy(tables.fields[n], ts_field_names[n], name_size - 1);

  const size_t size = ZSTD_compress(packed, sizeof packed, &tables, sizeof tables, 15);
  FILE* out = count == 2 && !ZSTD_isError(size) ? fopen(arguments[1], "w") : NULL;
  if (out == NULL) return 1;
  for (size_t n = 0; n < size; ++n) fprintf(out, n % 32 == 31 ? "%d,\n" : "%d,", packed[n]);
  return fclose(out) != 0;
}
