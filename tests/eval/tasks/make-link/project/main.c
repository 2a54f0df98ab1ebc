#include <stdio.h>

#include "geometry.h"

int main(void) {
  printf("%g\n", diagonal(3, 4));
  return 0;
}
