#include "launch/Outputs.h"

namespace weft::runtime {

bool writesInSteps(const abi::Kernel &Code, const Request &Wanted) {
  const auto IsWritten = [&](unsigned Number) {
    return (Code.RegionList[Number].Flags & abi::IsWritten) != 0;
  };
  for (unsigned Number = 0; Number < Code.Regions; ++Number) {
    if (!IsWritten(Number))
      continue;
    const uint64_t Step = Code.RegionList[Number].Step;
    if (Step == 0 || sizeOf(Wanted.Regions[Number]) != Step * static_cast<uint64_t>(Wanted.Points))
      return false;
    for (unsigned Earlier = 0; Earlier < Number; ++Earlier)
      if (IsWritten(Earlier) && meet(Wanted.Regions[Earlier], Wanted.Regions[Number]))
        return false;
  }
  return true;
}

Outputs::Outputs(const abi::Kernel &Code, const Request &Wanted, std::pmr::memory_resource &Arena)
    : All(&Arena), Parts(&Arena) {
  for (unsigned Number = 0; Number < Code.Regions; ++Number)
    if (const abi::Region &Kind = Code.RegionList[Number]; (Kind.Flags & abi::IsWritten) != 0)
      All.push_back({Wanted.Regions[Number].Low, Kind.Step});
  Parts.reserve(All.size());
}

std::span<const Range> Outputs::writtenBy(std::span<const Chunk> Chunks, int64_t PointsEach) {
  Parts.clear();
  for (const auto [Low, Step] : All)
    for (const Chunk Each : Chunks)
      Parts.push_back(
          {Low + (Each.First * PointsEach * Step), Low + (Each.end() * PointsEach * Step)});
  std::ranges::sort(Parts, {}, &Range::Low);
  return Parts;
}

} // namespace weft::runtime
