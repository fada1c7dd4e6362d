// A kernel asks of a device just what its arithmetic depends on. The two numbers are
// abi::Kernel's Needs (1 double, 2 float subnormals, 4 exact float division) and Flags (1 rounding
// mode, 2 flush mode, and always 32).
// DEFINE: %{are} = && grep -E '^@weft.data.* constant \{ ptr, ptr, ptr, i32' %t.ll | grep -E
// RUN: %remarks -DT=int -DVALUE=3/x %{are} '@[^ ]+ i32 0, i32 32,'
// RUN: %remarks -DT=float -DVALUE=-x %{are} '@[^ ]+ i32 0, i32 32,'
// RUN: %remarks -DT=float '-DVALUE=x<1?x:2' %{are} '@[^ ]+ i32 2, i32 34,'
// RUN: %remarks -DT=float -DVALUE=3*x %{are} '@[^ ]+ i32 2, i32 35,'
// RUN: %remarks -DT=float -DVALUE=3/x %{are} '@[^ ]+ i32 6, i32 35,'
// RUN: %remarks -DT=float -DVALUE=0.1*x %{are} '@[^ ]+ i32 3, i32 35,'
// RUN: %remarks -DT=double -DVALUE=3/x %{are} '@[^ ]+ i32 1, i32 35,'
// RUN: %remarks -DT=float -DVALUE=3/x -freciprocal-math %{are} '@[^ ]+ i32 2, i32 35,'
// RUN: %remarks -DT=float -DVALUE=3/x -ffinite-math-only -fno-signed-zeros \
// RUN:   %{are} '@[^ ]+ i32 6, i32 35,'
// RUN: %remarks -DT=float -DVALUE=3/x -fdenormal-fp-math=preserve-sign \
// RUN:   %{are} '@[^ ]+ i32 4, i32 33,'
// RUN: %remarks -DT=float -DVALUE=3/x -ffast-math %{are} '@[^ ]+ i32 0, i32 33,'

void apply(int n, const T *in, T *restrict out) {
  for (int i = 0; i < n; i++) {
    T x = in[i];
    out[i] = VALUE;
  }
}
