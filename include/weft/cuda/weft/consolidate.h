// What consolidated kernels do on a GPU. The driver includes this file before each source, beside
// NVIDIA's headers, and compiler/consolidate calls the functions at its end.
//
// A launch becomes a request in a pool. It gets a turn, which is its place in its stream, and joins
// the batch for that turn and kernel. The last thread of the warp, block or grid launches the
// batches into one stream, in the order of their turns, and CUDA keeps that order. Each block of a
// batch stands for a block of a request, which it finds in a hash table.
//
// A request that cannot be kept spills its queue: those before it in its stream are launched one by
// one at once, and so are all after it. Their blocks in the batches then do nothing.

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700 && defined(cudaStreamTailLaunch) &&             \
    !defined(WEFT_CUDA_CONSOLIDATE_H)
#define WEFT_CUDA_CONSOLIDATE_H

#pragma clang system_header

#include <assert.h>

#ifndef WEFT_CONSOLIDATE_BYTES
#define WEFT_CONSOLIDATE_BYTES (32 << 20)
#endif

#define __WEFT_PART static __device__ __inline__ __attribute__((always_inline, nodebug))
#define __WEFT_ENTRY extern "C" __device__ __inline__ __attribute__((always_inline, nodebug, used))

// Tests run this on the CPU, where it would take minutes to put on lanes. An address that the
// compiler cannot see through keeps a function out of line.
#ifdef __WEFT_CUDA_CPU__
static __device__ int __weft_zero;
#define __WEFT_APART(function) ((decltype(&function))((char *)function + __weft_zero))
#else
#define __WEFT_APART(function) function
#endif

// Each needs those before it.
#include "consolidate/records.h"

#include "consolidate/pool.h"

#include "consolidate/launches.h"

namespace __weft {

typedef void Body(Thread *, const void *arguments);

/// The batch no longer needs this block, and with the last one it ends.
__WEFT_PART void leaveBatch(const Kernel *kernel, Request *batch) {
  const unsigned blocks = batch->blocks;
  __threadfence();
  if (atomicAdd(&batch->blocksEnded, 1u) + 1 != blocks)
    return;
  __threadfence();
  if (kernel->level == GridLevel)
    launchBatches(batch->childBatches);
  const unsigned requests = batch->requests;
  __threadfence();
  release(requests);
}

__WEFT_PART Block &ownBlock() {
  __shared__ Block block;
  return block;
}

__WEFT_PART Team &warpOf(unsigned thread) {
  __shared__ Team warps[32];
  return warps[thread / 32];
}

/// One thread does this for the block. `hasTails` says that the block is its whole grid.
__WEFT_PART void beginGathering(const Kernel *kernel, Block &block, unsigned threads,
                                bool hasTails) {
  block.batch = nullptr;
  block.all = {nullptr, threads};
  block.stream = Queue();
  block.ownTails = {nullptr, 0, !hasTails, 0};
  block.tails = &block.ownTails;
  if (kernel->level == WarpLevel)
    for (unsigned first = 0; first < threads; first += 32)
      warpOf(first) = {nullptr, threads - first < 32 ? threads - first : 32};
}

/// One thread does this for the block.
__WEFT_PART void standFor(const Kernel *kernel, const Order *order, unsigned number,
                          void *arguments) {
  Block &block = ownBlock();
  Request *const batch = order->batch, *request = batch;
  if (batch && number >= volume(batch->shape.blocks)) {
    request = take(keyOf(batch, number));
    number -= request->firstBlock;
  }
  if (request) {
    block.shape = request->shape;
    copy(arguments, request + 1, kernel);
  } else {
    block.shape = order->shape;
    copy(arguments, order + 1, kernel);
  }
  block.index = place(number, block.shape.blocks);
  block.threads = request && request->isSpilled ? 0 : volume(block.shape.threads);
  if (kernel->level)
    beginGathering(kernel, block, block.threads, false);
  if (!batch)
    return;
  if (kernel->level != GridLevel || block.threads == 0)
    return leaveBatch(kernel, batch);
  block.batch = batch;
  block.tails = &request->tails;
}

__WEFT_PART void runThread(const Kernel *kernel, Body *body, const void *arguments,
                           const Indices &indices, unsigned number) {
  Block &block = ownBlock();
  Team &team = kernel->level == WarpLevel ? warpOf(number) : block.all;
  Request *const batch = kernel->level == GridLevel ? block.batch : nullptr;
  Thread thread = {indices, &block, batch ? &batch->childBatches : &team.batches, Queue()};
  body(&thread, arguments);
  if (!kernel->level)
    return;
  __threadfence_block();
  if (atomicSub(&team.threadsLeft, 1u) != 1)
    return;
  __threadfence();
  if (batch)
    __WEFT_APART(leaveBatch)(kernel, batch);
  else
    __WEFT_APART(launchBatches)(team.batches);
}

__WEFT_PART cudaError_t gather(Thread &thread, const Kernel *kernel, const Shape &shape,
                               const void *arguments, unsigned where) {
  const cudaStream_t stream = where == Tail        ? cudaStreamTailLaunch
                              : where == Unordered ? cudaStreamFireAndForget
                                                   : 0;
  Request *request = fits(kernel, shape, MostBlocks)
                         ? makeRequest(kernel, shape, arguments, volume(shape.blocks))
                         : nullptr;
  bool isTaken = request != nullptr;
  if (where == OfThread)
    isTaken = enqueue(thread.stream, request, stream);
  else if (where != Unordered)
    isTaken =
        enqueueLocked(where == Tail ? *thread.block->tails : thread.block->stream, request, stream);
  if (!isTaken) {
    if (request) {
      __threadfence();
      release(1);
    }
    return launchPlain(kernel, shape, arguments, stream);
  }
  join(thread.batches, request);
  __threadfence();
  return cudaSuccess;
}

__WEFT_PART void launchAnew(const Kernel *kernel, const Shape &shape, const void *arguments) {
  const unsigned blocks = volume(shape.blocks), threads = volume(shape.threads);
  Order *order = makeOrder(kernel, makeRequest(kernel, shape, arguments, 0), blocks);
  order->shape = shape;
  copy(order + 1, arguments, kernel);
  require(cudaLaunchDevice(kernel->merged, order, blocks, threads, shape.sharedBytes, 0) ==
          cudaSuccess);
}

/// Takes the place of a launch.
__WEFT_ENTRY int __weft_gather(Thread *thread, const Kernel *kernel, const void *arguments,
                               const uint3 *blocks, const uint3 *threads, unsigned sharedBytes,
                               unsigned where) {
  return __WEFT_APART(gather)(*thread, kernel, {*blocks, *threads, sharedBytes}, arguments, where);
}

/// All of a merged kernel. `arguments` is room in shared memory.
__WEFT_ENTRY void __weft_run_merged(const Kernel *kernel, Body *body, const Order *order,
                                    void *arguments) {
  const Block &block = ownBlock();
  for (unsigned number = blockIdx.x;;) {
    if (threadIdx.x == 0)
      __WEFT_APART(standFor)(kernel, order, number, arguments);
    __syncthreads();
    if (threadIdx.x < block.threads)
      runThread(kernel, body, arguments,
                {place(threadIdx.x, block.shape.threads), block.index, block.shape.threads,
                 block.shape.blocks},
                threadIdx.x);
    if (!kernel->loops || (number += gridDim.x) >= order->blocks)
      return;
    __syncthreads();
  }
}

/// All of a kernel that gathers. Blocks have nowhere to meet unless their launch names a batch, so
/// at grid level the first thread launches the grid anew.
__WEFT_ENTRY void __weft_run_parent(const Kernel *kernel, Body *body, const void *arguments,
                                    unsigned sharedBytes) {
  const Indices indices = {threadIdx, blockIdx, blockDim, gridDim};
  const Shape shape = {gridDim, blockDim, sharedBytes};
  const unsigned number = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  const unsigned threads = volume(shape.threads);
  const Word blocks = volume(shape.blocks);
  if (kernel->level == GridLevel && blocks > 1 && fits(kernel, shape, 0x7fffffff)) {
    if (number == 0 && (blockIdx.x | blockIdx.y | blockIdx.z) == 0)
      __WEFT_APART(launchAnew)(kernel, shape, arguments);
    return;
  }
  if (number == 0)
    beginGathering(kernel, ownBlock(), threads, blocks == 1);
  __syncthreads();
  runThread(kernel, body, arguments, indices, number);
}

static_assert(sizeof(Order) == 48 && sizeof(Block) + 32 * sizeof(Team) <= 768, "");

} // namespace __weft

#undef __WEFT_APART
#undef __WEFT_ENTRY
#undef __WEFT_PART

#endif
