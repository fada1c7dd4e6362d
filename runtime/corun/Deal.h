// Deals the units of one launch out among workers that run at the same time.
//
// Each worker starts with a contiguous segment, sized by its share. It takes chunks from the front
// of that, and then from the back of the segment that would last longest. A chunk is a part of what
// the worker should still do if all are to end together, by the rates seen so far. So chunks shrink
// towards the end, and a worker that the others slow down gets less.

#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

namespace weft::runtime {

struct Chunk {
  int64_t First, Count;

  [[nodiscard]] int64_t end() const { return First + Count; }
  bool operator==(const Chunk &) const = default;
};

/// How one worker does on one kernel. Times are in nanoseconds.
struct Pace {
  /// Units a nanosecond; 0 if unknown.
  double Rate = 0;
  /// What any chunk costs, however small.
  double Latency = 0;
  /// What the worker needs before its first chunk, and after its last: sending and merging data.
  double Opening = 0, Closing = 0;
  /// Chunks are multiples of this many units, but for the last of a segment.
  int64_t Granule = 1;
};

/// The shares with which workers of these rates end together. For two, the first gets
/// t2 / (t1 + t2). Nothing if a rate is unknown.
std::optional<std::vector<double>> sharesByRate(std::span<const Pace> Workers);
/// The first of `Workers` gets `Share`, from 0 to 1, and the others equal parts of the rest.
std::vector<double> sharesWithFirst(double Share, size_t Workers);

/// Thread-safe. It reads no clock.
class Deal {
public:
  enum class Rule : uint8_t {
    /// Each worker runs its segment as one chunk.
    Fixed,
    Adaptive,
    /// As Adaptive, but a worker's first chunk is kept for it, however late it comes.
    AllTakePart,
  };

  /// `Shares` has one number for each worker, and their sum is positive.
  Deal(int64_t Units, std::span<const Pace> Workers, std::span<const double> Shares, Rule Follow,
       int64_t Now);

  /// Ends the worker's chunk, if it has one, and gives it the next. After nothing it must not ask
  /// again; by then, every unit is dealt or will go to a worker that has yet to hear that.
  std::optional<Chunk> next(unsigned Worker, int64_t Now);
  /// That much of the time of the worker's chunk is a cost that will not come again.
  void excuse(unsigned Worker, int64_t Time);
  /// Whether a worker that has not begun may still get a chunk.
  [[nodiscard]] bool hasWorkFor(unsigned Worker) const;
  /// For a worker that has failed. Its chunks so far are the caller's to run again.
  void withdraw(unsigned Worker);
  /// What nobody has taken; once all workers have ended, that is empty unless one withdrew.
  [[nodiscard]] std::vector<Chunk> leftovers() const;

  struct Tally {
    int64_t Units = 0;
    unsigned Chunks = 0;
    /// When the first chunk began and the last ended, and the time in chunks.
    int64_t Start = 0, End = 0, Busy = 0;
  };
  [[nodiscard]] Tally tally(unsigned Worker) const;
  /// The worker's pace, with the rate that this launch has shown.
  [[nodiscard]] Pace pace(unsigned Worker) const;

private:
  struct Hand {
    Pace Known;
    /// What is left of its segment, and a chunk before that which no other may take.
    int64_t Front = 0, Back = 0;
    Chunk Kept{};
    /// The chunk under way, and when it began.
    int64_t Running = 0, Since = 0;
    /// The most that a chunk may have, while the rate rests on few units.
    double Trusted = 0;
    bool HasEnded = false;
    Tally Done;

    [[nodiscard]] int64_t left() const { return Back - Front; }
  };

  static void finishChunk(Hand &Own, int64_t Now);
  [[nodiscard]] double fairPart(const Hand &Own, int64_t Now) const;
  [[nodiscard]] bool isOutrun(const Hand &Own) const;
  [[nodiscard]] int64_t chunkSize(const Hand &Own, int64_t Now) const;
  Chunk take(Hand &Own, int64_t Wanted);

  const int64_t Began;
  const Rule Follow;
  mutable std::mutex Lock;
  std::vector<Hand> Hands;
};

} // namespace weft::runtime
