// A loop that its device hands back is reported as whole, and a pending cancellation waits.
// RUN: %weftcc -O2 --weft-offload --weft-force %s -pthread -o %t
// RUN: %on-cuda WEFT_TEST_FAULT=launch %build/bin/weft corun run --share 0 -- %t 2>&1 | FileCheck %s
// CHECK-DAG: cancelled 1, last 1998
// CHECK-DAG: cuLaunchKernel failed
// RUN: for place in auto device corun; do \
// RUN:   %on-cuda WEFT_PLACE=$place %t | grep -x 'cancelled 1, last 1998' || exit 1; done
//
// RUN: echo kept > %t.json
// RUN: not %build/bin/weft corun train %t.json -o %t.json 2>&1 | grep 'would be overwritten'
// RUN: grep kept %t.json
#include <pthread.h>
#include <stdio.h>

static int a[1000];

__attribute__((noinline)) void fill(int n, int *to) {
  for (int i = 0; i < n; i++)
    to[i] = 2 * i;
}

static void *work(void *unused) {
  pthread_cancel(pthread_self());
  fill(1000, a);
  pthread_testcancel();
  return unused;
}

int main(void) {
  pthread_t thread;
  void *result;
  pthread_create(&thread, NULL, work, NULL);
  pthread_join(thread, &result);
  printf("cancelled %d, last %d\n", result == PTHREAD_CANCELED, a[999]);
}
