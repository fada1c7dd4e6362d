// The pool of weft/consolidate.h: its requests, their batches, and the table in which a batch's
// block finds its request.

#pragma once

namespace __weft {

constexpr unsigned UnitBytes = 64, Units = (WEFT_CONSOLIDATE_BYTES) / UnitBytes, UnitBits = 21;
static_assert(WEFT_CONSOLIDATE_BYTES >= 1 << 10 && WEFT_CONSOLIDATE_BYTES <= 1 << 26,
              "WEFT_CONSOLIDATE_BYTES must be from 1 KiB to 64 MiB");
/// A request pays a unit for each of its blocks, so the table is at most half full.
constexpr unsigned Slots = 2 * Units;
/// Pool::use counts living requests in multiples of this, and below that the units handed out.
constexpr Word OneRequest = Word(1) << 40;

struct Pool {
  alignas(UnitBytes) char units[Units][UnitBytes];
  Word table[Slots];
  Word use;
};

static __device__ Pool pool;

template <class T> __WEFT_PART T peek(T *at) { return __atomic_load_n(at, __ATOMIC_RELAXED); }

/// Clang's atomicCAS comes with a fence for the whole system.
template <class T> __WEFT_PART bool replace(T *at, T old, T value) {
  return __atomic_compare_exchange_n(at, &old, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

__WEFT_PART Word volume(uint3 size) { return Word(size.x) * size.y * size.z; }

__WEFT_PART uint3 place(unsigned number, uint3 size) {
  return make_uint3(number % size.x, number / size.x % size.y, number / size.x / size.y);
}

__WEFT_PART void copy(void *to, const void *from, const Kernel *kernel) {
  __builtin_memcpy(__builtin_assume_aligned(to, 16), __builtin_assume_aligned(from, 16),
                   kernel->argumentBytes);
}

/// The pool starts afresh whenever no request lives.
__WEFT_PART void release(unsigned requests) {
  const Word less = requests * OneRequest, left = atomicAdd(&pool.use, -less) - less;
  if (left < OneRequest)
    replace(&pool.use, left, Word(0));
}

/// Null if the pool is full. The request is also a batch of one.
__WEFT_PART Request *makeRequest(const Kernel *kernel, const Shape &shape, const void *arguments,
                                 unsigned slots) {
  const unsigned units = (sizeof(Request) + kernel->argumentBytes - 1) / UnitBytes + 1 + slots;
  const Word use = peek(&pool.use);
  if (use >= OneRequest && use % OneRequest + units > Units)
    return nullptr;
  const Word first = atomicAdd(&pool.use, OneRequest + units) % OneRequest;
  if (first + units > Units) {
    release(1);
    return nullptr;
  }
  __threadfence();
  Request *made = (Request *)pool.units[first];
  *made = Request();
  made->kernel = kernel;
  made->shape = shape;
  made->requests = 1;
  made->blocks = volume(shape.blocks);
  made->threads = volume(shape.threads);
  made->sharedBytes = shape.sharedBytes;
  copy(made + 1, arguments, kernel);
  return made;
}

__WEFT_PART Word unitOf(const Request *request) {
  return ((const char *)request - pool.units[0]) / UnitBytes;
}

/// An entry of the table is a key and then a request's unit. No key is zero, since the first blocks
/// of a batch are its own.
__WEFT_PART Word keyOf(const Request *batch, unsigned block) {
  return unitOf(batch) << UnitBits | block;
}

__WEFT_PART unsigned slotOf(Word key) { return unsigned(key * 0x9e3779b97f4a7c15 >> 40) % Slots; }

__WEFT_PART void enter(Word key, const Request *request) {
  for (unsigned slot = slotOf(key);
       !replace(&pool.table[slot], Word(0), key << UnitBits | unitOf(request));)
    slot = (slot + 1) % Slots;
}

/// The key is certainly there, so an empty slot does not end the search.
__WEFT_PART Request *take(Word key) {
  unsigned slot = slotOf(key);
  Word entry;
  while ((entry = peek(&pool.table[slot])) >> UnitBits != key)
    slot = (slot + 1) % Slots;
  atomicExch(&pool.table[slot], Word(0));
  return (Request *)pool.units[entry % (1 << UnitBits)];
}

/// Adds the request to a list of batches, which is in the order of their turns.
__WEFT_PART void join(Request **link, Request *request) {
  Request *batch;
  for (;;) {
    batch = __atomic_load_n(link, __ATOMIC_ACQUIRE);
    if (!batch || batch->turn > request->turn) {
      request->nextBatch = batch;
      __threadfence();
      if (replace(link, batch, request))
        return;
    } else if (batch->turn == request->turn && batch->kernel == request->kernel) {
      break;
    } else {
      link = &batch->nextBatch;
    }
  }
  const unsigned blocks = request->blocks, first = atomicAdd(&batch->blocks, blocks);
  atomicAdd(&batch->requests, 1u);
  atomicMax(&batch->threads, request->threads);
  atomicMax(&batch->sharedBytes, request->sharedBytes);
  request->firstBlock = first;
  for (unsigned block = first; block < first + blocks; ++block)
    enter(keyOf(batch, block), request);
}

} // namespace __weft
