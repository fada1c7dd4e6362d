// Where offsets and branches come from tables that all iterations read alike, a walk through the
// first iteration shows whether the others are independent.
// RUN: %remarks -fexceptions | FileCheck %s
// RUN: FileCheck %s --check-prefix=CODE < %t.ll
// RUN: %same-as-clang %s
// RUN: %same-as-clang %s -fno-strict-aliasing -g
// RUN: %same-as-clang %s --weft-width=2
// RUN: %same-as-clang %s --weft-width=64
#include "Inputs/fence.h"

struct format {
  long channels, taps;
  int skipped, reports;
  const long *offset;
};

// CODE-DAG: define internal {{.*}} @weft.scout
// CODE-DAG: @llvm.x86.avx2.permd
#define FILTER(name, Sample, Sum)                                                                  \
  KERNEL void name(long n, const struct format *f, const Sum *weight, const Sample *in,            \
                   Sample *out, long *changed) {                                                   \
    for (long x = 0; x < n; x++, in += f->channels, out += f->channels)                            \
      for (long c = 0; c < f->channels; c++) {                                                     \
        if (c == f->skipped)                                                                       \
          continue;                                                                                \
        if (f->reports)                                                                            \
          printf("%ld\n", x);                                                                      \
        Sum sum = 0;                                                                               \
        const Sample *p = in;                                                                      \
        for (long k = 0; k < f->taps; k++, p += f->channels)                                       \
          sum += weight[k] * p[c];                                                                 \
        if (sum > 0)                                                                               \
          ++*changed;                                                                              \
        out[f->offset[c]] = (Sample)(int)sum;                                                      \
      }                                                                                            \
  }                                                                                                \
  PLAIN static void try_##name(long n, const struct format *f, int in_place) {                     \
    static Sum weight[8];                                                                          \
    static Sample all[8 * ROOM];                                                                   \
    const long read = (n + f->taps - 1) * f->channels;                                             \
    Sample *in = read * sizeof *in <= 4096 ? before_fence(read * sizeof *in) : all + ROOM;         \
    Sample *out = all + (in == all + ROOM && in_place ? ROOM + 1 : 8 * ROOM - 8 - n * f->channels);\
    long changed = 5;                                                                              \
    FILL(weight, REAL());                                                                          \
    for (long k = 0; k < read; k++)                                                                \
      in[k] = pick(0, 99);                                                                         \
    name(n, f, weight, in, out, &changed), SHOW(all), SHOW(changed);                               \
  }

// CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} one iteration is scouted ahead
FILTER(floats, float, double)
// CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} one iteration is scouted ahead
FILTER(doubles, double, double)
// Its stores may change the format, the weights and the tally.
// CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} one iteration is scouted ahead
FILTER(bytes, unsigned char, float)

KERNEL void narrow(int n, int channels, const int *offset, const float *in, float *out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} one iteration is scouted ahead
  for (int x = 0; x < n; x++)
    for (int c = 0; c < channels; c++) {
      if (offset[c] == 9)
        puts("nine");
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += in[(x + k) * channels + c];
      out[x * channels + offset[c]] = sum;
    }
}

// An address whose computation uses each step twice takes no longer to compile for that.
#define MIX h ^= h >> 7, h *= 2654435761u;
KERNEL void hashed(long n, long channels, const float *in, float *out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} one iteration is scouted ahead
  for (long x = 0; x < n; x++)
    for (long c = 0; c < channels; c++) {
      float sum = 0;
      for (long k = 0; k < n; k++)
        sum += in[x + k] * c;
      if (sum > 0) {
        unsigned h = c;
        MIX MIX MIX MIX MIX MIX MIX MIX MIX MIX MIX MIX MIX MIX MIX MIX
        out[x * channels + (h & (channels - 1))] = sum;
      }
    }
}

// The tally need not exist unless something is counted.
KERNEL void count(int n, const float *a, unsigned *tally) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} runs on {{.*}} each lane keeps a part of
  for (int i = 0; i < n; i++)
    if (a[i] * a[i] > 3 * a[i])
      *tally += i;
}

PLAIN int main(void) {
  // In order, permuted, with two alike, and reaching into the neighbours.
  static const long offsets[][5] = {
      {0, 1, 2, 3, 4}, {1, 0, 2, 4, 3}, {0, 0, 1, 1, 2}, {0, 5, 1, 2, 3}, {-1, 2, 1, 3, 4}};
  EACH_COUNT(n) {
    for (int round = 0; round < 20; round++) {
      const struct format f = {pick(1, 5), pick(1, 8), pick(0, 9), n < 20 && pick(0, 7) == 0,
                               offsets[round % 5]};
      const int in_place = pick(0, 3) == 0;
      try_floats(n, &f, in_place), try_doubles(n, &f, in_place), try_bytes(n, &f, in_place);
    }
    static float a[N];
    unsigned tally = -9;
    FILL(a, 1);
    count(n, a, before_fence(0));
    FILL(a, REAL());
    count(n, a, &tally), SHOW(tally);
    static float out[N];
    hashed(n / 4, 4, a, out), SHOW(out);
    narrow(n / 6, 3, (const int[]){2, 0, pick(1, 3)}, a, out), SHOW(out);
  }
}
