#include "corun/Tuner.h"

#include <algorithm>
#include <array>
#include <utility>

namespace weft::runtime {
namespace {

/// A GPU has registers for 256 threads of any kernel.
constexpr std::array<uint32_t, 3> GroupsOfGpu{256, 128, 64}, GroupsOfCpu{256, 1024, 16};
constexpr std::array<uint32_t, 2> PointCounts{4, 16};
constexpr unsigned ProbeCount = 3, RoundsToWin = 3;
/// A challenger must stay below this part of the best shape's time.
constexpr double Lead = 0.96;
/// A piece takes at least this many latencies, and nanoseconds.
constexpr double PieceLatencies = 8, ShortestPiece = 100e3;
constexpr double FundedShare = 0.04, BuildForGpu = 200e6, BuildForCpu = 1000e6;
constexpr double StoreInterval = 1000e6;

Chunk cut(Chunk &Points, int64_t Count) {
  Points.Count -= Count;
  return {std::exchange(Points.First, Points.First + Count), Count};
}

} // namespace

Tuner::Tuner(bool IsForCpu, Tuning Mode, Progress Start, Keep Store)
    : IsForCpu(IsForCpu), Mode(Mode), Store(std::move(Store)),
      Best(Mode == Tuning::Off ? Shape{} : Start.Best), Made(Start) {}

int64_t Tuner::runBest(Chunk Points, const Launch &Go) {
  if (const std::optional<int64_t> Time = Go(Points, Best))
    return *Time;
  Best = Shape{};
  return Go(Points, {}).value_or(0);
}

int64_t Tuner::probe(Chunk &Points, const Launch &Go) {
  int64_t Total = 0;
  for (; Probes < ProbeCount && Points.Count > 1; ++Probes) {
    const int64_t Time = runBest(cut(Points, 1), Go);
    Total += Time;
    // The first launch may compile.
    if (Probes > 0)
      Latency = Latency == 0 ? Time : std::min<double>(Latency, Time);
  }
  return Total;
}

std::optional<Shape> Tuner::challenger() const {
  const auto &Groups = IsForCpu ? GroupsOfCpu : GroupsOfGpu;
  const bool IsFunded = Rounds > 0 || Made.Funds >= (IsForCpu ? BuildForCpu : BuildForGpu);
  if (Mode == Tuning::Off || (Mode == Tuning::Auto && !IsFunded) ||
      Made.Tried >= Groups.size() + PointCounts.size())
    return std::nullopt;
  Shape New = Best;
  if (Made.Tried < Groups.size())
    New.GroupSize = Groups[Made.Tried];
  else
    New.PointsPerItem = PointCounts[Made.Tried - Groups.size()];
  return New;
}

void Tuner::endDuel() {
  ++Made.Tried;
  Made.Best = Best;
  Rounds = 0;
  BestTimes = NewTimes = 0;
  Store(Made);
}

int64_t Tuner::holdRound(Chunk &Points, Shape New, const Launch &Go) {
  const int64_t Piece = Points.Count / (Rounds == 0 ? 5 : 4);
  const double Expected = static_cast<double>(Piece) * PointTime;
  if (Expected < std::max(PieceLatencies * Latency, ShortestPiece))
    return 0;
  double Lost = 0;
  if (Rounds == 0) {
    const std::optional<int64_t> First = Go({Points.First, Piece}, New);
    if (!First) {
      endDuel();
      return 0;
    }
    cut(Points, Piece);
    Lost = std::max(0.0, *First - Expected);
  }
  double OfBest = runBest(cut(Points, Piece), Go);
  double OfNew = Go(cut(Points, Piece), New).value_or(0);
  OfNew += Go(cut(Points, Piece), New).value_or(0);
  OfBest += runBest(cut(Points, Piece), Go);
  Made.Funds -= Lost + std::max(0.0, OfNew - OfBest);
  BestTimes += OfBest;
  NewTimes += OfNew;
  if (OfNew >= Lead * OfBest) {
    endDuel();
  } else if (++Rounds == RoundsToWin) {
    Best = New;
    Made.Cost *= static_cast<float>(NewTimes / BestTimes);
    endDuel();
  }
  return static_cast<int64_t>(Lost);
}

int64_t Tuner::run(Chunk Points, const Launch &Go) {
  const std::unique_lock Hold(Lock, std::try_to_lock);
  if (!Hold) {
    runBest(Points, Go);
    return 0;
  }
  int64_t Lost = probe(Points, Go);
  if (const std::optional<Shape> New = challenger())
    Lost += holdRound(Points, *New, Go);
  if (Points.Count == 0)
    return Lost;
  const double Time = runBest(Points, Go);
  if (Time > 2 * Latency)
    PointTime = (Time - Latency) / static_cast<double>(Points.Count);
  Made.Funds += FundedShare * Time;
  Unstored += Time;
  if (Mode == Tuning::Auto && Unstored > StoreInterval) {
    Unstored = 0;
    Store(Made);
  }
  return Lost;
}

} // namespace weft::runtime
