#include <stdio.h>

#include "plan.h"

int main(void) {
  printf("%d users, %d projects\n", MAX_USERS, project_limit());
  return 0;
}
