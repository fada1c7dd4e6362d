// A best value with a second key for ties is kept by each lane, however the rule is spelt.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %same-as-clang --offload=cuda %s
#include <math.h>
#include <stdio.h>

#define APART __attribute__((noinline))
enum { N = 203 };
struct point { float x, y; int id; unsigned rank; };
struct best { float d; int id; };

APART void nearest(int n, const struct point *p, float x, struct best *best) {
  struct best own = *best;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} loop runs on {{.*}} its own best value
  for (int i = 0; i < n; i++) {
    const float d = (p[i].x - x) * p[i].y;
    if (d < own.d || (d == own.d && p[i].id < own.id))
      own = (struct best){d, p[i].id};
  }
  *best = own;
}

APART long highest_and_latest(int n, const int *score, const unsigned *rank) {
  int top = 2, where = -1;
  unsigned top_rank = 1u << 31;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} loop runs on {{.*}} its own best value
  for (int i = 0; i < n; i++) {
    const int s = score[i];
    const unsigned r = rank[i];
    if (s > top || (s == top && r >= top_rank))
      top = s, top_rank = r, where = i;
  }
  return (long)top_rank * 1000 + where * 10 + top;
}

// Nothing says that `id[i]` exists where the original does not read it.
APART int ids_apart(int n, const float *d, const int *id) {
  struct best own = {100, 0};
  // CHECK-NOT: :[[@LINE+1]]:{{.*}} its own best value
  for (int i = 0; i < n; i++)
    if (d[i] < own.d || (d[i] == own.d && id[i] < own.id))
      own = (struct best){d[i], id[i]};
  return own.id;
}

// How often the best changes depends on the order.
APART int changes(int n, const struct point *p) {
  struct best own = {100, 0};
  int count = 0;
  for (int i = 0; i < n; i++)
    if (p[i].x < own.d || (p[i].x == own.d && p[i].id < own.id))
      own = (struct best){p[i].x, p[i].id}, count++;
  return 1000 * count + own.id;
}

// This is no order: a worse key is taken if its second one is better.
APART int either(int n, const struct point *p) {
  struct best own = {100, 0};
  for (int i = 0; i < n; i++)
    if (p[i].x < own.d || p[i].id < own.id)
      own = (struct best){p[i].x, p[i].id};
  return own.id;
}

int main(void) {
  static struct point p[N];
  static int score[N], id[N];
  static unsigned rank[N], seed = 1;
  static float d[N];
  for (int round = 0; round < 40; round++) {
    for (int i = 0; i < N; i++) {
      seed = seed * 1664525 + 1013904223;
      const float ys[] = {0.0f, -0.0f, 1, 2, NAN, round % 2 ? -1 : 3};
      p[i] = (struct point){(seed >> 8) % 4, ys[(seed >> 12) % 6], (int)(seed >> 20) % 9 - 4, 0};
      score[i] = (seed >> 16) % (2 + round % 3), rank[i] = seed >> 30 << 30;
      d[i] = p[i].x, id[i] = p[i].id;
    }
    const int n = N - 5 * round;
    struct best best = {round % 7 == 3 ? NAN : round % 5, round % 3 - 4};
    nearest(n, p, 0, &best);
    printf("%a %d %ld %d %d %d\n", best.d, best.id, highest_and_latest(n, score, rank),
           ids_apart(n, d, id), changes(n, p), either(n, p));
  }
}
