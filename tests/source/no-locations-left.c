// The locations that Weft asks for end with the optimizer; those that the user asks for stay.
// RUN: %weftcc -O2 -S -emit-llvm %s -o - | not grep DILocation
// RUN: %weftcc -O2 -S -emit-llvm -gline-tables-only %s -o - | grep DILocation
// RUN: %weftcc -O2 -S -emit-llvm -Rpass=weft %s -o - | grep DILocation
void scale(int n, float *a) {
  for (int i = 0; i < n; i++)
    a[i] *= 2;
}
