// Programs that a driver would upset: a small stack, loops in `operator new`, and a `main` that ends
// only its own thread.
// RUN: %clangxx -O2 %s -o %t.clang && %t.clang > %t.expected
// RUN: %weftcxx -O2 --weft-offload --weft-force %s -o %t
// RUN: rm -rf %t.cache
// RUN: for on in "%on-cuda" "%on-pocl POCL_CACHE_DIR=%t.cache"; do \
// RUN:   eval $on WEFT_CACHE=%t.cache WEFT_PLACE=device WEFT_STATS=%t.json %t | diff - %t.expected || exit 1; \
// RUN:   grep '"iterations": {"scalar": 0, "lanes": 0, "device": 777' %t.json || exit 1; \
// RUN: done
// RUN: %weftcxx -O2 --weft-offload --weft-force -DLEAVE %s -o %t
// RUN: %on-pocl WEFT_PLACE=device timeout -s KILL 60 %t | diff - %t.expected
#include <cstdio>
#include <cstdlib>
#include <pthread.h>

static thread_local bool is_worker;

void *operator new(size_t bytes) {
  auto *words = static_cast<unsigned *>(std::malloc(bytes));
  for (size_t i = 0; i < (is_worker ? bytes / 4 : 0); i++)
    words[i] = i * i;
  return words;
}

double x[777];

static void *work(void *) {
  is_worker = true;
  for (int i = 0; i < 777; i++)
    x[i] += i * 0.1;
  is_worker = false;
  std::printf("%a\n", x[333]);
  return nullptr;
}

int main() {
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 32768);
  pthread_t worker;
  pthread_create(&worker, &small, work, nullptr);
#ifdef LEAVE
  pthread_exit(nullptr);
#endif
  return pthread_join(worker, nullptr);
}
