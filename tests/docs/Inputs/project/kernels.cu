__global__ void nothing() {}

extern "C" float force(float x) {
  nothing<<<1, 1>>>();
  return x;
}
