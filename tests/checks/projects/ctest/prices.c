#include <stdio.h>
#include <stdlib.h>

int main(int count, char** words) {
  printf("prices.c:5: got 41, want %s\n", words[count - 1]);
  return atoi(words[count - 1]) != 41;
}
