// The first store lowers the bound, so an inspection of the whole strip would follow a null pointer.
// RUN: %same-as-clang %s -w
#include <stdio.h>
// The first store ends the loop by lowering its bound; the inspector follows where[1..] (null).
__attribute__((noinline)) void run(int *n, int *out, long **where, const float *restrict x) {
  for (int i = 0; i < *n; i++) {
    float s = x[i];
    for (int k = 0; k < 100; k++) s = s * s * 0.5f + 0.1f;
    out[*where[i]] = (int)s;
  }
}
int state[4] = {0, 100}; long one = 1; long *where[100] = {&one}; float x[100];
int main(void) { run(&state[1], state, where, x); printf("%d\n", state[1]); }
