// Remarks have a file, a line and a column with or without -g, and stable names in a record.
// RUN: %remarks --weft-force | FileCheck %s
// RUN: %remarks --weft-force -g | FileCheck %s
// RUN: %weftcc -O2 --weft-force -fsave-optimization-record -c %s -o %t.o 2>&1 | count 0
// RUN: FileCheck %s --check-prefix=RECORD < %t.opt.yaml
// RUN: %weftcc -O2 --weft-force -Rpass=weft -c %s -o %t.o
// RUN: llvm-readelf -S %t.o | not grep debug_

// CHECK: remark-formats.c:[[@LINE+6]]:3: remark: loop runs on {{[0-9]+}} lanes [-Rpass=weft]
// RECORD: --- !Passed{{[[:space:]]+}}Pass: weft
// RECORD-NEXT: Name: OnLanes
// RECORD-NEXT: DebugLoc: { File: {{.*}}remark-formats.c',{{[[:space:]]+}}Line: [[@LINE+3]],
// RECORD: Function: scale
void scale(int n, float *a) {
  for (int i = 0; i < n; i++)
    a[i] *= 3;
}

// CHECK: remark-formats.c:[[@LINE+5]]:3: remark: loop left as it is: {{.*}} [-Rpass-missed=weft]
// RECORD: --- !Missed{{[[:space:]]+}}Pass: weft
// RECORD-NEXT: Name: Volatile
// RECORD-NEXT: DebugLoc: { File: {{.*}}remark-formats.c',{{[[:space:]]+}}Line: [[@LINE+2]],
void send(int n, volatile int *port) {
  for (int i = 0; i < n; i++)
    *port = i;
}
