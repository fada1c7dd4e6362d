// An array of structs that a function keeps to itself gets an array for each field.
// RUN: %remarks | FileCheck %s --implicit-check-not="laid out"
// RUN: %same-as-clang %s
#include "Inputs/check.h"

typedef struct {
  double position, speed;
  float mass;
  short kind;
  char flag;
  const double *home;
} Body;

#define SIMULATE(b)                                                                                \
  double sum = 0;                                                                                  \
  for (int i = 0; i < n; i++)                                                                      \
    b[i].mass = in[i], b[i].kind = i;                                                              \
  for (int step = 0; step < steps; step++) {                                                       \
    for (int i = 1; i < n; i++)                                                                    \
      b[i].speed += b[i - 1].mass;                                                                 \
    for (int i = 0; i < n; i++)                                                                    \
      b[i].position += b[i].speed;                                                                 \
  }                                                                                                \
  for (int i = n - 1; i >= 0; i--)                                                                 \
    sum += b[i].position * b[i].kind + b[i].flag + (b[i].home != NULL)

KERNEL double cleared_one_by_one(int n, int steps, const double *in) {
  // CHECK: :[[@LINE+1]]:{{.*}} laid out as 6 arrays
  Body *b = malloc(n * sizeof *b);
  if (!b)
    return -1;
  for (int i = 0; i < n; i++)
    b[i] = (Body){.position = in[i]};
  SIMULATE(b);
  free(b);
  return sum;
}

KERNEL double cleared_at_once(size_t room, int n, int steps, const double *in) {
  // CHECK: :[[@LINE+1]]:{{.*}} laid out as 6 arrays
  Body *b = calloc(room, sizeof *b);
  if (!b)
    return -1;
  SIMULATE(b);
  free(b);
  return sum;
}

KERNEL double shown(int n, int steps, const double *in) {
  Body *b = calloc(n + 1, sizeof *b);
  SIMULATE(b);
  print_hash("position", &b[n / 2].position, 2 * sizeof(double));
  free(b);
  return sum;
}

KERNEL double read_as_bytes(int n, int steps, const double *in) {
  Body *b = calloc(n + 1, sizeof *b);
  SIMULATE(b);
  sum += ((unsigned char *)&b[n / 2].speed)[6];
  free(b);
  return sum;
}

// One record at a time is best kept together.
KERNEL double picked(int n, int steps, const double *in) {
  Body *b = calloc(n + 1, sizeof *b);
  SIMULATE(b);
  for (int i = 0; i < n; i++)
    sum += b[i * i % n].position * b[i * i % n].speed;
  free(b);
  return sum;
}

double picked_outside_a_loop(int n, int steps, const double *in) {
  Body *b = calloc(n + 1, sizeof *b);
  SIMULATE(b);
  for (int i = 0; i < n; i++)
    for (int step = 0; step < steps; step++)
      b[i * i % n].speed += in[step];
  sum += b[0].speed;
  free(b);
  return sum;
}

PLAIN int main(void) {
  static double in[ROOM];
  FILL(in, REAL());
  EACH_COUNT(n) {
    printf("%a %a\n", cleared_one_by_one(n, 3, in), cleared_at_once(n, n, 2, in));
    printf("%a %a %a\n", shown(n, 2, in), read_as_bytes(n, 2, in), picked(n, 2, in));
  }
  // These requests fail, although their sizes, rounded up, would wrap to little.
  printf("%a\n", cleared_one_by_one(-1, 1, in));
  printf("%a\n", cleared_at_once(SIZE_MAX / sizeof(Body) + 2, 1, 1, in));
}
