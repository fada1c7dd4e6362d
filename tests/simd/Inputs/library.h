// One function for each rule of the vector ABI.

#include <stdbool.h>

#pragma omp declare simd
float cubic(float x);

// For AVX, integers fill half a register.
#pragma omp declare simd
int collatz(int n);

// Arguments narrower and wider than the result.
#pragma omp declare simd
double mixed(float x, short y, signed char z);
#pragma omp declare simd
short narrow(double x, long y);
#pragma omp declare simd
signed char tiny(signed char x);

// A result of several registers.
#pragma omp declare simd simdlen(16)
double wide(double x, float y);

#pragma omp declare simd uniform(table, scale) linear(i) aligned(table : 32) notinbranch
#pragma omp declare simd uniform(table, scale) aligned(table : 32)
float lookup(const float *table, int i, signed char scale);

#pragma omp declare simd linear(to : 2)
void put(double *to, double x);

#pragma omp declare simd uniform(step) linear(i : step) linear(down : -3) notinbranch
long stepped(int i, int step, long down);

#pragma omp declare simd aligned(from) inbranch
int fetch(const int *from);

#pragma omp declare simd notinbranch
__attribute__((const)) int ratio(int a, int b);

// It calls the C library, so its clones take one lane at a time.
#pragma omp declare simd
double wave(double x);
