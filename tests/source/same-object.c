// Tracking locations and recording directives leave no trace in the object file.
// RUN: %weftcc -O2 -fopenmp -c %s -o %t.weft.o
// RUN: %weftcc --weft-off -O2 -fopenmp -c %s -o %t.clang.o
// RUN: cmp %t.weft.o %t.clang.o
// RUN: %weftcc -O2 -g -gno-record-command-line -fopenmp -c %s -o %t.weft.o
// RUN: %weftcc --weft-off -O2 -g -gno-record-command-line -fopenmp -c %s -o %t.clang.o
// RUN: cmp %t.weft.o %t.clang.o

void work(int);

void calls(int n) {
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < n; i++)
    work(i);
}
