// How weft/consolidate.h hands launches to CUDA: in batches, or one by one when a queue spills.

#pragma once

namespace __weft {

/// A larger grid gains nothing from company.
constexpr unsigned MostBlocks = 256;
constexpr unsigned MostTurns = 1024, FirstTailTurn = MostTurns;

/// For a launch that the program has been told was accepted.
__WEFT_PART void require(bool isLaunched) {
  if (!isLaunched)
    __assert_fail("a consolidated launch succeeds (raise cudaLimitDevRuntimePendingLaunchCount)",
                  "weft/consolidate/launches.h", __LINE__, "weft");
}

__WEFT_PART cudaError_t launchPlain(const Kernel *kernel, const Shape &shape, const void *arguments,
                                    cudaStream_t stream) {
  void *buffer = cudaGetParameterBuffer(64, kernel->argumentBytes);
  // A kernel without parameters needs none.
  if (!buffer && kernel->argumentBytes)
    return cudaErrorLaunchOutOfResources;
  copy(buffer, arguments, kernel);
  return cudaLaunchDevice(kernel->plain, buffer, dim3(shape.blocks), dim3(shape.threads),
                          shape.sharedBytes, stream);
}

__WEFT_PART Order *makeOrder(const Kernel *kernel, Request *batch, unsigned blocks) {
  Order *order = (Order *)cudaGetParameterBuffer(64, sizeof(Order) + kernel->argumentBytes);
  require(order);
  order->batch = batch;
  order->blocks = blocks;
  return order;
}

/// Enough to fill the device a few times over.
__WEFT_PART unsigned blocksForDevice(unsigned blocks, unsigned threads) {
  constexpr unsigned Few = 64, Waves = 4;
  int device, processors, room;
  if (blocks <= Few || cudaGetDevice(&device) != cudaSuccess ||
      cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device) != cudaSuccess ||
      cudaDeviceGetAttribute(&room, cudaDevAttrMaxThreadsPerMultiProcessor, device) != cudaSuccess)
    return blocks;
  const unsigned enough = Waves * processors * (room / ((threads + 31) & -32));
  return blocks < enough ? blocks : enough;
}

__WEFT_PART void launchBatches(Request *next) {
  while (Request *batch = next) {
    // Once launched, it may be gone at any moment.
    next = batch->nextBatch;
    const Kernel *kernel = batch->kernel;
    const unsigned blocks =
        kernel->loops ? blocksForDevice(batch->blocks, batch->threads) : batch->blocks;
    require(cudaLaunchDevice(kernel->merged, makeOrder(kernel, batch, batch->blocks), blocks,
                             batch->threads, batch->sharedBytes,
                             batch->turn >= FirstTailTurn ? cudaStreamTailLaunch : 0) ==
            cudaSuccess);
  }
}

/// Returns whether the queue took the request, which may be null. If not, it is now spilled.
__WEFT_PART bool enqueue(Queue &queue, Request *request, cudaStream_t stream) {
  if (request && !queue.isSpilled && queue.turns < MostTurns) {
    request->turn = (stream == cudaStreamTailLaunch ? FirstTailTurn : 0) + queue.turns++;
    request->earlier = queue.last;
    queue.last = request;
    return true;
  }
  queue.isSpilled = true;
  Request *first = nullptr;
  while (Request *each = queue.last) {
    queue.last = each->earlier;
    each->earlier = first;
    first = each;
  }
  for (Request *each = first; each; each = each->earlier) {
    each->isSpilled = true;
    require(launchPlain(each->kernel, each->shape, each + 1, stream) == cudaSuccess);
  }
  return false;
}

/// The work is within the loop, so that it gets done even if the warp's threads run in lockstep.
__WEFT_PART bool enqueueLocked(Queue &queue, Request *request, cudaStream_t stream) {
  bool isTaken = false;
  for (bool isDone = false; !isDone;)
    if (replace(&queue.lock, 0u, 1u)) {
      __threadfence();
      isTaken = enqueue(queue, request, stream);
      __threadfence();
      atomicExch(&queue.lock, 0u);
      isDone = true;
    }
  return isTaken;
}

/// Any other launch is left to CUDA, which also has the error for a wrong one.
__WEFT_PART bool fits(const Kernel *kernel, const Shape &shape, unsigned mostBlocks) {
  const uint3 blocks = shape.blocks, threads = shape.threads;
  return blocks.x <= mostBlocks && blocks.y < 1 << 16 && blocks.z < 1 << 16 &&
         volume(blocks) - 1 < mostBlocks && threads.x <= 1024 && threads.y <= 1024 &&
         threads.z <= 64 && volume(threads) - 1 < kernel->mostThreads &&
         shape.sharedBytes <= kernel->mostSharedBytes;
}

} // namespace __weft
