#include "queue.h"

#include <stdlib.h>

bool queue_push(struct queue* queue, int id) {
  struct job* job = malloc(sizeof *job);
  if (!job) return false;
  *job = (struct job){.id = id};
  if (queue->tail) {
    queue->tail->next = job;
  } else {
    queue->head = job;
  }
  queue->tail = job;
  return true;
}

bool queue_pop(struct queue* queue, int* id) {
  struct job* job = queue->head;
  if (!job) return false;
  *id = job->id;
  queue->head = job->next;
  if (!queue->head) queue->tail = NULL;
  free(job);
  return true;
}

bool queue_cancel(struct queue* queue, int id) {
  for (struct job** link = &queue->head; *link; link = &(*link)->next) {
    if ((*link)->id == id) {
      *link = (*link)->next;
      return true;
    }
  }
  return false;
}
