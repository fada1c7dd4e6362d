// A loop of an offload build, on lanes and PoCL. The layer must leave the runtime's launches alone.
//
// RUN: %begin
// RUN: %weftcc -O2 -fopenmp --weft-offload --weft-force %s -o loop
// RUN: export OMP_NUM_THREADS=1 POCL_DEVICES="basic pthread"
// RUN: %on-pocl %weft corun run --share 30 -- ./loop 2>&1 | FileCheck %s --check-prefix=SPLIT
// RUN: %on-pocl %weft corun sweep --runs 1 -- ./loop 2>&1 | \
// RUN:   FileCheck %s --implicit-check-not='warning: the output' --implicit-check-not=weft_kernel
// RUN: { ! %on-no-device %weft corun sweep -- ./loop; } 2>&1 | FileCheck %s --check-prefix=ALONE

// SPLIT:      launches on lanes ({{.*}}) and opencl:0
// SPLIT-NEXT: openmp.c:{{[0-9]+}}: 1 launch, 1 split
// SPLIT-NEXT: lanes 30% of the work-items
// SPLIT-NEXT: opencl:0 70% of the work-items
// SPLIT-NOT:  launch

// CHECK: kernel {{.*}}openmp.c
// CHECK: class {{.*-.*}}
// CHECK: without contention {{[0-9]+}}%

// ALONE: {{only one device|launched no kernel}}

#include <stdio.h>

enum { Count = 100000 };
int values[Count];

int main(void) {
#pragma omp parallel for
  for (int i = 0; i < Count; i++)
    values[i] = i % 1000 * 7;
  printf("%d %d\n", values[1], values[Count - 1]);
}
