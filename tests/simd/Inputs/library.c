#include "library.h"

#include <math.h>

float cubic(float x) { return (x * 1.7f + 0.3f) * x * x + 0.1f; }

int collatz(int n) {
  int steps = 0;
  for (; n != 1; steps++)
    n = n % 2 ? 3 * n + 1 : n / 2;
  return steps;
}

double mixed(float x, short y, signed char z) { return (double)x * y + z / 3.0; }
short narrow(double x, long y) { return (short)(x * 9 + y); }
signed char tiny(signed char x) { return (signed char)(x / 3 - 7); }
double wide(double x, float y) { return x * 1.1 + y; }
float lookup(const float *table, int i, signed char scale) { return table[i] * scale; }
void put(double *to, double x) { *to = x * x + 0.7; }
long stepped(int i, int step, long down) { return i * down + step; }
int fetch(const int *from) { return *from + 1; }
int ratio(int a, int b) { return a / b; }
double wave(double x) { return log(x) * 1.3 + x; }
