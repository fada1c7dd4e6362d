// What Weft uses of hwloc 2, declared here so that building needs no hwloc. A test compares it with
// hwloc.h.

#pragma once

#include <cstdint>

namespace weft::runtime::hwloc {

constexpr const char *LibraryName = "libhwloc.so.15";
constexpr int Package = 1, Core = 2, PciDevice = 15;
constexpr int KeepAll = 0;
constexpr unsigned long Blacklist = 1;

struct Topology;
struct Bitmap;

struct PciAttributes {
  uint16_t Domain;
  uint8_t Bus, Device, Function;
};

/// The beginning of `hwloc_obj`.
struct Object {
  int Type;
  char *Subtype;
  unsigned OsIndex;
  char *Name;
  uint64_t TotalMemory;
  PciAttributes *Attributes;
  int Depth;
  unsigned LogicalIndex;
  Object *NextCousin, *PreviousCousin, *Parent;
  unsigned SiblingRank;
  Object *NextSibling, *PreviousSibling;
  unsigned Arity;
  Object **Children, *FirstChild, *LastChild;
  int IsSymmetric;
  unsigned MemoryArity;
  Object *FirstMemoryChild;
  unsigned IoArity;
  Object *FirstIoChild;
  unsigned MiscArity;
  Object *FirstMiscChild;
  /// Null for devices and bridges.
  Bitmap *CpuSet;
};

struct Api {
  int (*Init)(Topology **);
  int (*SetComponents)(Topology *, unsigned long Flags, const char *Name);
  int (*SetTypeFilter)(Topology *, int Type, int Filter);
  int (*Load)(Topology *);
  void (*Destroy)(Topology *);
  int (*TypeDepth)(Topology *, int Type);
  Object *(*ObjectAt)(Topology *, int Depth, unsigned Index);
  int (*NextBit)(const Bitmap *, int Previous);
};

} // namespace weft::runtime::hwloc
