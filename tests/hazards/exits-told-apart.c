// A loop with several ways out must take the one that the original does.
// RUN: %same-as-clang %s
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
#define KERNEL __attribute__((noinline))

KERNEL void reports_midway(int *out, const int *in, long n, long midway) {
  long i = 0;
  for (int sum = 0; i < n;) {
    sum += in[i] * in[i] / 7 % 13;
    out[i] = sum / 5;
    if (++i == midway)
      fflush(stdout), puts("midway");
  }
}

KERNEL int two_bounds(float *out, const int *in, long n, long room) {
  long i = 0;
  do {
    out[i] = in[i] / (in[i] + 3.f) / (in[i] + 1);
    if (++i == room)
      return -1;
  } while (i != n);
  return 0;
}

KERNEL int copy(char *to, const char *from, long room) {
  long i = 0;
  char c;
  do {
    c = to[i] = from[i];
    if (++i == room)
      return -1;
  } while (c);
  return 0;
}

KERNEL static int checked(int x) {
  if (x < 0)
    __builtin_trap();
  return x * 3;
}

KERNEL long traps(const int *a, long n) {
  long sum = 0;
  for (long i = 0; i < n && a[i] != 77777; i++)
    sum += checked(a[i]);
  return sum;
}

static void trapped(int number) { _exit(write(1, "trapped\n", 8) != 8); }

int in[1024], out[1024];
float reals[1024];
char text[1100], room[1100];

int main(void) {
  for (int i = 0; i < 1024; i++)
    in[i] = i, text[i] = 'a';
  reports_midway(out, in, 1024, 512);
  printf("%d %d\n", out[1000], two_bounds(reals, in, 1024, 512));
  for (int length = 960; length < 1030; length++)
    printf("%d", copy(room, text, length));
  fflush(stdout);
  signal(SIGILL, trapped), signal(SIGTRAP, trapped);
  in[900] = -1;
  printf("%ld\n", traps(in, 1024));
}
