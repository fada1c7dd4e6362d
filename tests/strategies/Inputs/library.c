void triple(int n, unsigned *a) {
  for (int i = 0; i < n; i++)
    a[i] *= 3;
}
