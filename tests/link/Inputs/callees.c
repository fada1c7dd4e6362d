int steps(float x) {
  int count = 0;
  for (; count < 300 && x < 0.97f; count++)
    x = x * (3.9f - 3.9f * x);
  return count;
}

float scaled(float x) { return x * 0.5f + 1; }

void fill(int n, float *a) {
  for (int i = 0; i < n; i++)
    a[i] = (float)i / n;
}
