#include <assert.h>

#include "queue.h"

static int freed;

/* Stands in for free(). It spoils the job, so that a later use shows. */
void counted_free(void* job) {
  if (!job) return;
  *(struct job*)job = (struct job){.id = -1};
  ++freed;
}

int main(void) {
  for (int size = 1; size <= 3; ++size) {
    for (int cancelled = 1; cancelled <= size; ++cancelled) {
      struct queue queue = {0};
      int id = freed = 0;
      for (int next = 1; next <= size; ++next) assert(queue_push(&queue, next));
      assert(queue_cancel(&queue, cancelled) && !queue_cancel(&queue, cancelled) && freed == 1);
      assert(queue_push(&queue, size + 1));
      for (int next = 1; next <= size + 1; ++next) assert(next == cancelled || (queue_pop(&queue, &id) && id == next));
      assert(!queue_pop(&queue, &id) && freed == size + 1);
    }
  }
  return 0;
}
