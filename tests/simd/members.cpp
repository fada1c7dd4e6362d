// C++: clones of members and of functions in namespaces, with references, called by GCC's loops.
// RUN: %weftcxx -O2 -fopenmp-simd -DCALLEES -c %s -o %t.weft.o
// RUN: g++ -O2 -fopenmp-simd -DCALLEES -c %s -o %t.gcc.o
// RUN: g++ -O2 -fopenmp-simd -c %s -o %t.gcc-caller.o && llvm-nm -u %t.gcc-caller.o | grep -q _ZGV
// RUN: %weftcxx -O2 -w -fopenmp-simd -c %s -o %t.weft-caller.o && llvm-nm -u %t.weft-caller.o | grep -q _ZGV
// RUN: %clangxx -O0 %s %t.weft.o -o %t && %t > %t.out
// RUN: g++ %t.gcc-caller.o %t.weft.o -o %t && %t | diff - %t.out
// RUN: g++ %t.weft-caller.o %t.gcc.o -o %t && %t | diff - %t.out

#include <cstdio>

namespace shapes {
struct Line {
  float slope, offset;
#pragma omp declare simd uniform(this) notinbranch
  float at(float x) const noexcept;
};

#pragma omp declare simd linear(ref(x)) notinbranch
float squared(const float &x) noexcept;

#pragma omp declare simd notinbranch
int clamped(int x) noexcept;
} // namespace shapes

#ifdef CALLEES
float shapes::Line::at(float x) const noexcept { return slope * x + offset; }
namespace shapes {
float squared(const float &x) noexcept { return x * x; }
int clamped(int x) noexcept { return x < 9 ? 9 : x; }
} // namespace shapes
#else
enum { N = 101 };
float in[N], out[N];
int whole[N];

__attribute__((noinline)) void run(int n, const shapes::Line &line) {
#pragma omp simd
  for (int i = 0; i < n; i++)
    out[i] = line.at(in[i]);
#pragma omp simd
  for (int i = 0; i < n; i++)
    out[i] += shapes::squared(in[i]);
#pragma omp simd
  for (int i = 0; i < n; i++)
    whole[i] = shapes::clamped(i);
}

int main(int argc, char **) {
  for (int i = 0; i < N; i++)
    in[i] = i / 7.0f;
  run(N + 1 - argc, {1.3f, 0.7f});
  for (int i = 0; i < N; i++)
    std::printf("%a %d\n", out[i], whole[i]);
}
#endif
