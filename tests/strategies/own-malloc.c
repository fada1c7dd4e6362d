// The program's own `malloc` has a loop, and runs on new threads and on the runtime's.
// RUN: %weftcc -O2 --weft-offload --weft-force %s -pthread -o %t
// RUN: for strategy in queue proxy; do \
// RUN:   %on-cuda WEFT_PLACE=device WEFT_LAUNCH=$strategy timeout 100 %t | grep -x 1990 || exit 1; done
#include <pthread.h>
#include <stdio.h>

void *__libc_malloc(size_t bytes);

void *malloc(size_t bytes) {
  unsigned *words = __libc_malloc(bytes);
  for (size_t i = 0; words && i < bytes / 4 && i < 16; i++)
    words[i] = 7 * i;
  return words;
}

static unsigned a[200];

static void *work(void *count) {
  for (long i = 0; i < (long)count; i++)
    a[i] += 5 * i;
  return NULL;
}

int main(void) {
  void *(*volatile start)(void *) = work;
  pthread_t other;
  start((void *)200);
  pthread_create(&other, NULL, start, (void *)200);
  pthread_join(other, NULL);
  printf("%u\n", a[199]);
}
