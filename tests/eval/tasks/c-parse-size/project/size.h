#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Reads decimal digits, then at most one unit in either case: K (1024), M (1024 K) or G (1024 M).
 * Returns false, leaving *bytes alone, for anything else (signs and spaces too) and for a size that does not fit. */
bool parse_size(const char* text, uint64_t* bytes);
