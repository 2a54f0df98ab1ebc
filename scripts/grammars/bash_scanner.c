// The grammar's scanner gives isdigit whole code points, for which it reads far past its table.
#include <ctype.h>
#undef isdigit
#define isdigit(code) ((code) >= '0' && (code) <= '9')

// It also miscounts its state by a few bytes, so a long here-document delimiter overruns the buffer.
#define tree_sitter_bash_external_scanner_serialize serialize_unchecked
#include "scanner.c"
#undef tree_sitter_bash_external_scanner_serialize

unsigned tree_sitter_bash_external_scanner_serialize(void* scanner, char* buffer) {
  char roomy[2 * TREE_SITTER_SERIALIZATION_BUFFER_SIZE];
  const unsigned size = serialize_unchecked(scanner, roomy);
  if (size > TREE_SITTER_SERIALIZATION_BUFFER_SIZE) return 0;
  memcpy(buffer, roomy, size);
  return size;
}
