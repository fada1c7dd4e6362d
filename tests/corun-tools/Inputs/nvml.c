// A stand-in for NVML. GPU 0 uses 2.5 J between two readings; GPU 1 has no counter.

#include <stdint.h>

int nvmlInit_v2(void) { return 0; }

int nvmlDeviceGetCount_v2(unsigned *count) {
  *count = 2;
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **gpu) {
  *gpu = (void *)(uintptr_t)(index + 1);
  return 0;
}

int nvmlDeviceGetTotalEnergyConsumption(void *gpu, unsigned long long *millijoules) {
  static unsigned long long total = 1ULL << 40;
  const int not_supported = 3;
  if ((uintptr_t)gpu != 1)
    return not_supported;
  *millijoules = total += 2500;
  return 0;
}
