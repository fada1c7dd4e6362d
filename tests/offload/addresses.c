// Structs, globals, private arrays, callees, and addresses that come from memory.
// RUN: %everywhere
#include "Inputs/data.h"
#include <sys/mman.h>

typedef struct Node {
  struct Node *next;
  short weight;
} Node;

static const int table[7] = {3, 1, 4, 1, 5, 9, 2};
double global[300];

KERNEL static int fold_digits(unsigned x) { return x < 10 ? x : x % 10 + x / 10 % 10 * table[x % 7]; }

KERNEL void globals_and_callees(int n, const int *x) {
  for (int i = 0; i < n; i++) // device
    global[i] += fold_digits(x[i]) + table[x[i] % 7];
}

KERNEL void private_array(int n, const int *restrict x, int *restrict out) {
  for (int i = 0; i < n; i++) { // device
    int counts[8] = {0};
    for (unsigned bits = x[i]; bits; bits >>= 3)
      counts[bits & 7]++;
    out[i] = counts[i & 7];
  }
}

KERNEL void gather(int n, const int *index, const double *from, double *to) {
  for (int i = 0; i < n; i++) // device
    to[i] += from[index[i]];
}

KERNEL void gather_in_place(int n, const int *index, const double *from, double *to) {
  for (int i = 0; i < n; i++) // host
    to[i] += from[index[i]];
}

KERNEL void scatter(int n, const int *index, double *to) {
#pragma omp parallel for order(concurrent)
  for (int i = 0; i < n; i++) // device
    to[index[i]] = i;
}

KERNEL void walk_lists(int n, Node *const *heads, long *restrict totals, Node **restrict lasts) {
  for (int i = 0; i < n; i++) { // device
    long total = 0;
    Node *last = NULL;
    for (Node *node = heads[i]; node; node = node->next)
      total += node->weight, last = node;
    totals[i] = total;
    lasts[i] = last;
  }
}

KERNEL void rows(int n, int m, double **to, double **from) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) // device
      to[i][j] = from[i][j + 1] * 2 + j;
}

KERNEL void shared_rows(int n, int m, double **to, double **from) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      to[i][j] = from[i][j] * 2 + j;
}

// Its range reaches past the end of the mapping, although no access does.
KERNEL void up_to_the_fence(int n, const int *wanted, double *x) {
  for (int i = 0; i < n; i++)
    if (wanted[i])
      x[i] += 1;
}

KERNEL int across_holes(int n, const char *slots) {
  int total = 0;
  for (long i = 0; i < n; i++)
    total += *(const int *)(slots + i * 8192);
  return total;
}

PLAIN double **matrix(int n, int m) {
  double **result = malloc(n * sizeof *result);
  for (int i = 0; i < n; i++)
    result[i] = doubles(i % 30 == 0 ? 20000 : m);
  return result;
}

PLAIN void lists(void) {
  enum { N = 80 };
  Node *heads[N] = {0}, *lasts[N];
  long totals[N];
  for (int k = 0; k < 4 * N; k++) {
    Node *node = malloc(k % 50 == 0 ? 200000 : sizeof *node), **head = &heads[pick(0, N - 1)];
    *node = (Node){*head, pick(-9, 9)};
    *head = node;
  }
  walk_lists(N, heads, totals, lasts);
  for (int i = 0; i < N; i++)
    totals[i] += lasts[i] ? 100 * lasts[i]->weight + !lasts[i]->next : 0;
  show("lists", totals, sizeof totals);
}

PLAIN void matrices(void) {
  double **a = matrix(70, 12), **b = matrix(70, 12), *shifted[70];
  rows(70, 11, a, b);
  for (int i = 0; i < 70; i++)
    shifted[i] = a[i] + 1;
  shared_rows(70, 11, shifted, a);
  b[50] = b[3];
  shared_rows(70, 11, b, b);
  for (int i = 0; i < 70; i++)
    global[i] = a[i][i % 12] + b[i][i % 11];
}

PLAIN void fenced(void) {
  double *x = mmap(NULL, 2 * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  int *wanted = ints(700, 0, 0);
  mprotect(x + 512, 4096, PROT_NONE);
  wanted[3] = wanted[511] = 1;
  up_to_the_fence(700, wanted, x);
  show("fenced", x, 4096);

  char *slots = mmap(NULL, 40 * 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int i = 0; i < 40; i++) {
    slots[i * 8192] = i;
    mprotect(slots + i * 8192 + 4096, 4096, PROT_NONE);
  }
  printf("%d\n", across_holes(40, slots));
}

PLAIN int *permutation(int n) {
  int *result = ints(n, 0, 0);
  for (int i = 0; i < n; i++)
    result[i] = i * 7 % n * 3;
  return result;
}

int main(void) {
  enum { N = 300, Far = 200000 };
  int *x = ints(N, 0, 1 << 20), *out = ints(N, 0, 0);
  double *far = doubles(Far), *y = doubles(3 * N);
  matrices();
  globals_and_callees(N, x);
  show("global", global, sizeof global);
  private_array(N, x, out);
  show("private", out, N * sizeof *out);
  gather(N, ints(N, 0, 99), far, y);
  gather(N, ints(N, 0, Far - 1), far, y);
  free(far);
  gather(N, ints(N, 0, N - 1), global, y);
  gather_in_place(N, ints(N, 0, N - 1), y, y);
  show("gathered", y, N * sizeof *y);
  scatter(N, permutation(N), y);
  show("scattered", y, 3 * N * sizeof *y);
  lists();
  fenced();
}
