// Where no plan wins, the remarks say why, and the object file is Clang's byte for byte.
// RUN: %remarks | FileCheck %s --implicit-check-not="loop runs on"
// RUN: %weftcc -O2 -march=x86-64-v3 -fopenmp -c %s -o %t.weft.o
// RUN: %clang -O2 -march=x86-64-v3 -fopenmp -c %s -o %t.clang.o
// RUN: cmp %t.weft.o %t.clang.o
// RUN: %weftcc -O3 -march=x86-64-v3 -fopenmp -g -c %s -o %t.weft.o
// RUN: %clang -O3 -march=x86-64-v3 -fopenmp -g -c %s -o %t.clang.o
// RUN: cmp %t.weft.o %t.clang.o

double erf(double);

void easy(int n, float *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: Clang's own vectorizer can take it
  for (int i = 0; i < n; i++)
    a[i] *= 3;
}

void all_calls(int n, double *a) {
  // CHECK-DAG: :[[@LINE+2]]:{{.*}} left as it is: lanes would gain too little
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    a[i] = erf(a[i]);
}

float dot(int n, const float *a, const float *b) {
  float sum = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: the floating-point accumulation
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

void insert(int *a, int j, int x) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: it shifts an array
  for (; j > 0 && a[j - 1] > x; j--)
    a[j] = a[j - 1];
  a[j] = x;
}

int length(const int *next) {
  int hops = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} left as it is: Weft cannot work out the number of iterations
  for (int at = 0; at >= 0; at = next[at])
    hops++;
  return hops;
}
