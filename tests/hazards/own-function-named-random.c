// The program's own `random` is not the C library's.
// RUN: %clang -std=c99 -O2 -DLIB -c %s -o %t.o
// RUN: %same-as-clang %s -std=c99 %t.o
#include <stdio.h>
float random(unsigned *seed);   // not a reserved name in ISO C
#ifdef LIB
float random(unsigned *seed) { *seed = *seed * 1664525u + 1013904223u; return *seed >> 24; }
#else
unsigned seed = 1, used[100]; float out[100];
int main(void) {
  for (int i = 0; i < 100; i++) {
    used[i] = seed;
    float s = random(&seed);
    out[i] = s;
    s = used[i] >> 8;
    for (int k = 0; k < 200; k++) s = s * 0.99f + 1;
    out[i] += s;
  }
  printf("%u %g\n", used[5], out[5]);
}
#endif
