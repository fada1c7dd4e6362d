// A stay reaches into an inline member function, even if another file has a plain copy of it.
// RUN: %clangxx -O2 -fopenmp -DOTHER -c %s -o %t.other.o
// RUN: %weftcxx -O2 -fopenmp --weft-offload %t.other.o %s -o %t
// RUN: WEFT_PLACE=scalar %t > %t.expected
// RUN: %on-cuda OMP_NUM_THREADS=1 WEFT_PLACE=device WEFT_STATS=%t.json %t | diff - %t.expected
// RUN: grep '"launches": 50, .*"uploads": 1, "downloads": 1,' %t.json
#include <cstdio>
#include <vector>

struct Solver {
  __attribute__((noinline)) void step(double gain) {
    for (size_t i = 0; i < cells.size(); i++)
      cells[i] = cells[i] * gain + i;
  }
  std::vector<double> cells;
};

void warm_up(Solver &solver);

#ifdef OTHER
void warm_up(Solver &solver) { solver.step(0.25); }
#else
int main(int argc, char **) {
  Solver solver{std::vector<double>(5000)};
  warm_up(solver);
  for (int t = 0; t < 50 * argc; t++)
    solver.step(0.5);
  std::printf("%a\n", solver.cells[4321]);
}
#endif
