// Runs `compute` on all pairs of `Operands`, here and as the PTX on standard input, and counts the
// results that do not `agree`. The including file defines those three.

typedef unsigned long u64;
typedef unsigned u32;
enum { Results = 256 };

#define BITS(Type, Value) ({ union { __typeof(Value) In; Type Out; } U = {Value}; U.Out; })
#define PUT(Value) (*Out++ = (u64)(Value))
#define PUT_REAL(Value) ({ double D = (Value); PUT(D != D ? 1 : BITS(u64, D)); })

__attribute__((always_inline)) static inline void compute(u64 A, u64 B, u64 *Out);
static inline int agree(u64 Host, u64 Device, int Result);

#ifdef __NVPTX__

__attribute__((nvptx_kernel)) void pairs(const u64 *Operands, u64 *Out) {
  const u32 A = __nvvm_read_ptx_sreg_ctaid_x(), B = __nvvm_read_ptx_sreg_tid_x();
  compute(Operands[A], Operands[B], Out + (A * __nvvm_read_ptx_sreg_ntid_x() + B) * Results);
}

#else

#include <stdio.h>

int cuInit(u32), cuDevicePrimaryCtxRetain(void **, int), cuCtxPushCurrent_v2(void *);
int cuModuleLoadData(void **, void *), cuModuleGetFunction(void **, void *, char *);
int cuStreamCreate(void **, u32), cuStreamSynchronize(void *), cuMemAlloc_v2(void **, u64);
int cuMemcpyAsync(void *, void *, u64, void *);
int cuLaunchKernel(void *, u32, u32, u32, u32, u32, u32, u32, void *, void **, void **);

enum { Count = sizeof Operands / sizeof *Operands };
static u64 Device[Count][Count][Results];
static char Text[1 << 22];

int main(void) {
  void *Context, *Module, *Function, *Stream, *In, *Out, *Arguments[] = {&In, &Out};
  if (!fread(Text, 1, sizeof Text - 1, stdin) || cuInit(0) ||
      cuDevicePrimaryCtxRetain(&Context, 0) || cuCtxPushCurrent_v2(Context) ||
      cuModuleLoadData(&Module, Text) || cuModuleGetFunction(&Function, Module, "pairs") ||
      cuStreamCreate(&Stream, 0) || cuMemAlloc_v2(&In, sizeof Operands) ||
      cuMemAlloc_v2(&Out, sizeof Device) || cuMemcpyAsync(In, Operands, sizeof Operands, Stream) ||
      cuMemcpyAsync(Out, Device, sizeof Device, Stream) ||
      cuLaunchKernel(Function, Count, 1, 1, Count, 1, 1, 0, Stream, Arguments, 0) ||
      cuMemcpyAsync(Device, Out, sizeof Device, Stream) || cuStreamSynchronize(Stream))
    return 1;

  int Wrong = 0;
  for (int A = 0; A < Count; ++A)
    for (int B = 0; B < Count; ++B) {
      u64 Host[Results] = {0};
      compute(Operands[A], Operands[B], Host);
      for (int I = 0; I < Results; ++I)
        if (!agree(Host[I], Device[A][B][I], I) && ++Wrong < 20)
          fprintf(stderr, "result %d of %lx and %lx is %lx, not %lx\n", I, Operands[A], Operands[B],
                  Device[A][B][I], Host[I]);
    }
  printf("%d of %d differ\n", Wrong, Count * Count * Results);
  return Wrong != 0;
}

#endif
