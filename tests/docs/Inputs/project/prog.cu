__global__ void child(int *counts) { atomicAdd(&counts[threadIdx.x], 1); }

__global__ void parent(int *counts) { child<<<1, 4, 0, cudaStreamFireAndForget>>>(counts); }

int main() {
  int *counts;
  cudaMallocManaged(&counts, 4 * sizeof(int));
  cudaMemset(counts, 0, 4 * sizeof(int));
  parent<<<2, 32>>>(counts);
  return cudaDeviceSynchronize() != cudaSuccess || counts[3] != 64;
}
