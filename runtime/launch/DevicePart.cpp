#include "launch/DevicePart.h"

#include "launch/Outputs.h"

namespace weft::runtime {

void Residue::add(std::span<const std::byte> More, int Code, int64_t At) {
  Partials.insert(Partials.end(), More.begin(), More.end());
  if (Code != 0 && At > ErrnoAt) {
    Errno = Code;
    ErrnoAt = At;
  }
}

DevicePart::DevicePart(const VisitState &V, const Request &Wanted, int64_t PointsEach)
    : Job(V, Wanted), Visit(V), Wanted(Wanted), PointsEach(PointsEach) {
  Visit.Latest = nullptr;
  MayFill = writesInSteps(Code, Wanted);
}

Pace DevicePart::pace(int64_t Iterations) {
  constexpr int64_t FewestPoints = 256, FewestChunks = 16;
  const int64_t Granule = std::min(FewestPoints / PointsEach, Iterations / FewestChunks);
  double Latency = Site.shapes(DeviceNumber).Search.latency();
  if (has(abi::LooksUp)) {
    // Each chunk has its own transfers.
    constexpr double Calls = 100e3, PerByte = 0.25;
    Latency = Calls;
    for (const Claim &Each : claims())
      Latency += PerByte * static_cast<double>(sizeOf(Each.Bytes));
  }
  return {.Latency = Latency, .Granule = std::max<int64_t>(Granule, 1)};
}

std::optional<int64_t> DevicePart::runPoints(Chunk Some, Shape As, Channel &Way, Transfer &Data) {
  const int64_t Began = now();
  Variant = Site.shapes(DeviceNumber).program(As);
  if (!Variant)
    return std::nullopt;
  Run R(Way, Code, Some.Count, Arena);
  R.prepare(bindings(Data), Scalars);
  R.select(Some.First, Some.Count);
  start(R, Data.keepsInputs(), Activity::Kernel);
  finish(R, nullptr);
  Left.add(R.partials(), R.errorCode(), Some.First);
  return now() - Began;
}

void DevicePart::fetch(Transfer &Data, Channel &Way) {
  if (MayFill)
    Data.expectOnly(Outputs(Code, Wanted, Arena).writtenBy(Unfinished, PointsEach));
  Data.fetch();
  Way.Commands->wait();
  Data.commit();
}

void DevicePart::workOnOneCopy(Deal &Cards, unsigned Worker) {
  Channel &Way = Channel::to(Target);
  Transfer Data(Way, Site.Figures, Arena);
  // The others write to the same arrays meanwhile, which mapped memory does not allow.
  Data.send(claims(), {Memory, Memory == Sharing::System && !mustWriteToCopies(), false});
  Way.Commands->wait();
  while (const std::optional<Chunk> Next = Cards.next(Worker, now())) {
    Unfinished.push_back(*Next);
    const int64_t Lost =
        Site.shapes(DeviceNumber)
            .Search.run({Next->First * PointsEach, Next->Count * PointsEach},
                        [&](Chunk Some, Shape As) { return runPoints(Some, As, Way, Data); });
    Cards.excuse(Worker, Lost);
    Excused += Lost;
  }
  const int64_t Ended = now();
  if (!Unfinished.empty())
    fetch(Data, Way);
  Unfinished.clear();
  Closing = now() - Ended;
}

/// A kernel that looks addresses up may have to start again with more memory, so each chunk is a
/// launch with transfers of its own.
void DevicePart::workChunkByChunk(Deal &Cards, unsigned Worker) {
  while (const std::optional<Chunk> Next = Cards.next(Worker, now())) {
    const Chunk Some{Next->First * PointsEach, Next->Count * PointsEach};
    const Outcome Result = launchPart(Visit, Wanted, Some, *this);
    if (!WhyNot.empty()) {
      Unfinished.push_back(*Next);
      Cards.withdraw(Worker);
      return;
    }
    Left.add({static_cast<const std::byte *>(Result.Partials),
              static_cast<size_t>(Result.PartialCount) * Code.PartialBytes},
             Result.Errno, Some.First);
    Visit.release();
  }
}

void DevicePart::work(Deal &Cards, unsigned Worker) {
  if (!Cards.hasWorkFor(Worker))
    return Cards.withdraw(Worker);
  const Channel *Way = nullptr;
  uint64_t MovedBefore = 0;
  try {
    Way = &Channel::to(Target);
    MovedBefore = Way->BytesMoved;
    if (!has(abi::LooksUp))
      workOnOneCopy(Cards, Worker);
  } catch (const std::exception &Error) {
    giveUp(Error);
    Cards.withdraw(Worker);
    Left = {};
    return;
  }
  if (has(abi::LooksUp))
    workChunkByChunk(Cards, Worker);
  BytesMoved = Way->BytesMoved - MovedBefore;
}

} // namespace weft::runtime
