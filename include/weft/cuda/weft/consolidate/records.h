// What weft/consolidate.h keeps of kernels, launches, blocks and threads.

#pragma once

namespace __weft {

typedef unsigned long long Word;

// The compiler knows these two, the first two structures, and the size of an Order.
enum Level { WarpLevel = 2, BlockLevel, GridLevel };
enum Stream { Unordered, OfThread, OfBlock, Tail };

struct Kernel {
  void *plain, *merged;
  unsigned argumentBytes, mostThreads, mostSharedBytes;
  /// Zero if it gathers no launches.
  unsigned level;
  /// Whether one block may stand for several in turn.
  unsigned loops;
};

struct Indices {
  uint3 thread, block, blockSize, gridSize;
};

struct Shape {
  uint3 blocks, threads;
  unsigned sharedBytes;
};

struct Request;

/// The requests in one stream.
struct Queue {
  Request *last;
  unsigned turns, isSpilled, lock;
};

/// Its arguments follow it.
struct alignas(16) Request {
  const Kernel *kernel;
  Shape shape;
  unsigned turn, firstBlock, isSpilled;
  Request *earlier;
  Queue tails;
  // The rest describes the batch that this request began, if it began one.
  Request *nextBatch, *childBatches;
  unsigned requests, blocks, blocksEnded, threads, sharedBytes;
};

/// The parameter of a merged kernel. Without a batch it stands for one grid of this shape, whose
/// arguments follow it.
struct alignas(16) Order {
  Request *batch;
  unsigned blocks;
  Shape shape;
};

/// A warp or a block.
struct Team {
  Request *batches;
  unsigned threadsLeft;
};

struct Block {
  /// Its grid's, if the blocks of that grid gather together.
  Request *batch;
  Shape shape;
  uint3 index;
  unsigned threads;
  Team all;
  Queue stream, ownTails, *tails;
};

struct Thread {
  Indices indices;
  Block *block;
  Request **batches;
  Queue stream;
};

} // namespace __weft
