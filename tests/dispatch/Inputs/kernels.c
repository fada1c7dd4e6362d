// One loop that needs Weft's lanes and one that Clang's vectorizer takes. Both round differently
// if a product is fused with a sum.

void orbits(int n, const float *start, float *end) {
  for (int i = 0; i < n; i++) {
    float x = start[i];
    for (int step = 0; step < 200 && x < 0.97f; step++)
      x = x * (3.9f - 3.9f * x) + 0.001f;
    end[i] = x;
  }
}

void blend(int n, const float *a, float *b) {
  for (int i = 0; i < 203; i++)
    b[i] = a[i] * 1.37f + b[i] * b[i];
}

unsigned digest(void) {
  enum { N = 203 };
  float a[N], b[N];
  for (int i = 0; i < N; i++)
    a[i] = (float)i / N;
  void (*volatile steps[])(int, const float *, float *) = {orbits, blend};
  steps[0](N, a, b);
  steps[1](N, a, b);
  unsigned hash = 0, bits;
  for (int i = 0; i < N; i++) {
    __builtin_memcpy(&bits, &b[i], sizeof bits);
    hash = hash * 31 + bits;
  }
  return hash;
}

int perhaps_short(int n, const int *a) {
  int sum = 0;
  for (int i = 0; i < n; i++)
    sum += a[i];
  return sum;
}
