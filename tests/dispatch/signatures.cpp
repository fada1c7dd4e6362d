// The jump to a version passes on every kind of argument, result and exception, and two objects
// that define one inline function link to one copy of its versions.
// RUN: %same-as-clang %s
// RUN: %weftcxx -O2 -g -c %s -o %t.o && %wide-functions | FileCheck %s
// RUN: %weftcxx -O2 -g -DSECOND -c %s -o %t.second.o
// RUN: %weftcxx %t.o %t.second.o -o %t && llvm-nm %t | grep 'triple.*avx2' | count 1
// RUN: llvm-dwarfdump --verify --quiet %t.o
// RUN: %t > %t.out && %on-cpu Nehalem %t | diff - %t.out

#include <cstdio>

#define APART __attribute__((noinline))

// CHECK-DAG: triple{{.*}}.avx2
APART inline void triple(int n, int *a) {
  for (int i = 0; i < 199; i++)
    a[i] *= n;
}

#ifdef SECOND
void second(int n, int *a) { triple(n, a); }
#else

struct Large {
  int values[200];
};

// CHECK-DAG: byValue{{.*}}.avx2
APART Large byValue(Large in, int n, signed char step) {
  for (int i = 0; i < 199; i++)
    in.values[i] += step * n;
  return in;
}

// CHECK-DAG: onStack{{.*}}.avx2
APART long double onStack(int n, int *a, int b, int c, int d, int e, int f, short g, double h,
                          long double wide) {
  for (int i = 0; i < 199; i++)
    a[i] += n + b + c * d - e * f + g;
  return wide * h;
}

struct Farewell {
  ~Farewell() { std::puts("unwound"); }
};

// CHECK-DAG: throws{{.*}}.avx2
APART void throws(int n, int *a) {
  Farewell last;
  for (int i = 0; i < n; i++)
    a[i] ^= 5;
  if (a[1] != 0)
    throw a[1];
}

int main(int argc, char **) {
  const int n = 198 + argc;
  Large data{{1, 2, 3}};
  std::printf("%La\n", onStack(n, data.values, 1, 2, 3, 4, 5, -6, 0.7, 0.8L));
  const Large changed = byValue(data, n, -3);
  triple(n, data.values);
  try {
    throws(n, data.values);
  } catch (int thrown) {
    std::printf("%d %d %d\n", thrown, data.values[n - 1], changed.values[n - 1]);
  }
}
#endif
