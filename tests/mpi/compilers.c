// Open MPI's wrappers with Weft as their compiler: in one step and in two, for C and for C++.

// RUN: rm -rf %t && mkdir %t && cd %t && export OMP_NUM_THREADS=2
// RUN: OMPI_CC=%clang mpicc -O2 -fopenmp %s -o plain && %mpirun -np 2 ./plain > expected
// RUN: grep '^2 ranks: [1-9]' expected

// RUN: export OMPI_CC=%weftcc OMPI_CXX=%weftcxx
// RUN: mpicc -O2 -fopenmp -Werror -Rpass=weft %s -o lanes 2>&1 | FileCheck %s
// RUN: %mpirun -np 2 ./lanes | cmp - expected
// RUN: mpicxx -O2 -fopenmp -Rpass=weft -x c++ %s -o cxx 2>&1 | FileCheck %s
// RUN: %mpirun -np 2 ./cxx | cmp - expected

// RUN: mpicc -O2 -fopenmp -Werror --weft-offload -c %s -o offload.o
// RUN: mpicc -fopenmp -Werror --weft-offload offload.o -o offload
// RUN: %on-cuda WEFT_DEVICE= WEFT_TEST_DEVICES=2 WEFT_PLACE=device WEFT_TRACE=trace.json \
// RUN:   %mpirun -np 2 ./offload | cmp - expected
// RUN: %devices-in trace* | FileCheck %s --check-prefix=USED --match-full-lines
// USED:      trace.rank0.json: cuda:0
// USED-NEXT: trace.rank1.json: cuda:1

// `weft schemes` finds the ranks' statistics, and leaves none behind.
// RUN: mkdir tmp && %on-no-device TMPDIR=%t/tmp %weft schemes --inner lanes --runs 1 -- \
// RUN:   env -u TMPDIR %mpirun -np 2 ./offload | grep S_SIMD
// RUN: ls tmp | count 0

#include <mpi.h>
#include <stdio.h>

enum { Points = 1024 };

static unsigned Own[Points], All[Points];

int main(int argc, char **argv) {
  int Rank, Ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  MPI_Comm_size(MPI_COMM_WORLD, &Ranks);
  const unsigned First = Rank * Points + 1;
  // CHECK: compilers.c:{{[0-9]+}}:{{.*}} remark: {{.*}} lanes
#pragma omp parallel for
  for (int I = 0; I < Points; I++) {
    unsigned X = First + I;
    for (int Step = 0; Step < 200 * argc; Step++)
      X = (X ^ X >> 7) * 2654435761u + 1;
    Own[I] = X;
  }
  MPI_Reduce(Own, All, Points, MPI_UNSIGNED, MPI_SUM, 0, MPI_COMM_WORLD);
  if (Rank == 0)
    printf("%d ranks: %u %u\n", Ranks, All[0], All[Points - 1]);
  MPI_Finalize();
}
