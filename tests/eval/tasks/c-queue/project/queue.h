#pragma once

#include <stdbool.h>

struct job {
  int id;
  struct job* next;
};

/* A zeroed queue is empty. */
struct queue {
  struct job* head;
  struct job* tail;
};

bool queue_push(struct queue* queue, int id);
bool queue_pop(struct queue* queue, int* id);
/* Removes the oldest job with this id, if there is one. */
bool queue_cancel(struct queue* queue, int id);
