// A slab's global offset makes get_global_id() right along the cut, but a kernel also asks for the
// whole grid's size and offset there. Further arguments would not reach its helper functions, and
// constants would need a build for each size. So every slab is launched in three dimensions, and
// the two numbers travel as the global offsets of the two dimensions that are not cut. The
// program's own offsets in those, which are nearly always zero, are constants.
//
// PoCL compiles a small launch in the belief that its offsets are small too. So the prelude adds to
// each a zero that no compiler can see, and another zero to each, lest they cancel.

#include "Grid.h"

#include <algorithm>

namespace weft::layer {
namespace {

/// With this many units, a cut across a higher dimension, which keeps rows whole, is fine enough.
constexpr size_t EnoughUnits = 32;
/// For a kernel that leaves the size of its groups open.
constexpr size_t ChosenGroup = 64;
/// Some drivers keep offsets in 32 bits.
constexpr size_t LargestIndex = size_t(1) << 31;

unsigned sizeCarrier(unsigned Cut) { return Cut == 2 ? 1 : 2; }
unsigned offsetCarrier(unsigned Cut) { return Cut == 0 ? 1 : 0; }

constexpr const char *Functions = R"(
#define WEFT_DEFINE(name) __attribute__((always_inline)) size_t name
#define WEFT_OFFSET(d) (get_global_offset(d) + (get_group_id(d) >> 31))
__attribute__((always_inline)) uint weft_work_dim(void) { return WEFT_DIMENSIONS; }
WEFT_DEFINE(weft_global_offset)(uint weft_d) {
  return weft_d == WEFT_CUT ? WEFT_OFFSET(WEFT_OFFSET_IN)
       : weft_d == 0 ? WEFT_OFFSET_0 : weft_d == 1 ? WEFT_OFFSET_1 : weft_d == 2 ? WEFT_OFFSET_2 : 0;
}
WEFT_DEFINE(weft_global_size)(uint weft_d) {
  return weft_d == WEFT_CUT ? WEFT_OFFSET(WEFT_SIZE_IN) : get_global_size(weft_d);
}
WEFT_DEFINE(weft_global_id)(uint weft_d) {
  return weft_d == WEFT_CUT || weft_d > 2 ? get_global_id(weft_d)
       : get_group_id(weft_d) * get_local_size(weft_d) + get_local_id(weft_d) +
         weft_global_offset(weft_d);
}
WEFT_DEFINE(weft_num_groups)(uint weft_d) {
  return weft_d == WEFT_CUT ? (uint)weft_global_size(weft_d) / (uint)get_local_size(weft_d)
                            : get_num_groups(weft_d);
}
WEFT_DEFINE(weft_group_id)(uint weft_d) {
  return get_group_id(weft_d) + (weft_d != WEFT_CUT ? 0 :
    (uint)(WEFT_OFFSET(WEFT_CUT) - weft_global_offset(weft_d)) / (uint)get_local_size(weft_d));
}
WEFT_DEFINE(weft_global_linear_id)(void) {
  return ((weft_global_id(2) - weft_global_offset(2)) * weft_global_size(1) +
          weft_global_id(1) - weft_global_offset(1)) * weft_global_size(0) +
         weft_global_id(0) - weft_global_offset(0);
}
)";

} // namespace

std::optional<Grid> Grid::of(unsigned Dimensions, const size_t *Offset, const size_t *Size,
                             const size_t *Group) {
  if (Dimensions < 1 || Dimensions > 3 || !Size)
    return std::nullopt;
  Grid Made{.Dimensions = Dimensions, .HasGroup = Group != nullptr};
  for (unsigned D = 0; D < Dimensions; ++D) {
    Made.Offset[D] = Offset ? Offset[D] : 0;
    Made.Size[D] = Size[D];
    Made.Group[D] = Group ? Group[D] : 1;
    if (Made.Size[D] == 0 || Made.Group[D] == 0)
      return std::nullopt;
    if (Made.Size[D] / Made.Group[D] >= std::min<size_t>(Made.units(), EnoughUnits))
      Made.Cut = D;
  }
  if (!Group) {
    Made.Group[0] = ChosenGroup;
    while (Made.Cut != 0 && Made.Size[0] % Made.Group[0] != 0)
      --Made.Group[0];
  }
  return Made;
}

runtime::Chunk Grid::span(runtime::Chunk Units) const {
  const int64_t First = Units.First * Group[Cut];
  return {First, std::min<int64_t>(Units.Count * Group[Cut], Size[Cut] - First)};
}

uint64_t Grid::itemsIn(runtime::Chunk Units) const {
  return items() / Size[Cut] * span(Units).Count;
}

std::string_view Grid::whyWhole() const {
  for (unsigned D = 0; D < Dimensions; ++D) {
    if (Size[D] >= LargestIndex || Offset[D] >= LargestIndex - Size[D])
      return "its ids need more than 31 bits";
    if (HasGroup && Size[D] % Group[D] != 0)
      return "its work-groups differ in size";
  }
  return "";
}

std::string Grid::prelude() const {
  std::string Text;
  const auto Define = [&](const std::string &Name, const std::string &Value) {
    Text += "#undef " + Name + "\n#define " + Name + " " + Value + "\n";
  };
  Define("WEFT_DIMENSIONS", std::to_string(Dimensions));
  Define("WEFT_CUT", std::to_string(Cut));
  Define("WEFT_SIZE_IN", std::to_string(sizeCarrier(Cut)));
  Define("WEFT_OFFSET_IN", std::to_string(offsetCarrier(Cut)));
  for (unsigned D = 0; D < 3; ++D)
    Define("WEFT_OFFSET_" + std::to_string(D), std::to_string(D == Cut ? 0 : Offset[D]));
  Text += Functions;
  for (const std::string Name : {"work_dim", "global_offset", "global_size", "global_id",
                                 "num_groups", "group_id", "global_linear_id"})
    Define("get_" + Name, "weft_" + Name);
  return Text;
}

std::vector<Slab> Grid::slabsOf(runtime::Chunk Units) const {
  const runtime::Chunk Along = span(Units);
  const size_t Rest = Along.Count % Group[Cut];
  Slab Even{{}, Size, Group};
  Even.Offset[Cut] = Offset[Cut] + Along.First;
  Even.Offset[sizeCarrier(Cut)] = Size[Cut];
  Even.Offset[offsetCarrier(Cut)] = Offset[Cut];
  Even.Size[Cut] = Along.Count - Rest;
  Slab Odd{Even.Offset, Size, std::nullopt};
  Odd.Offset[Cut] += Even.Size[Cut];
  Odd.Size[Cut] = Rest;
  std::vector<Slab> Slabs{Even, Odd};
  std::erase_if(Slabs, [&](const Slab &Each) { return Each.Size[Cut] == 0; });
  return Slabs;
}

} // namespace weft::layer
