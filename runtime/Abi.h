// What the code that Weft generates and libweft.so.1 know of each other. The compiler takes its
// layouts from this file. Compiled objects must keep working, so a structure or a function here
// changes only together with AbiVersion, and the library goes on serving the old version.

#pragma once

#include <cstdint>

namespace weft::abi {

constexpr uint32_t AbiVersion = 1;
constexpr const char *LibraryName = "libweft.so.1";
/// `void weftRegister(Module *)`, the one function that generated code looks up by name.
constexpr const char *RegisterName = "weftRegister";
constexpr const char *KernelName = "weft_kernel";

enum class Place : uint32_t { Unset, Scalar, Lanes, Device, Corun };

/// What a kernel needs of a device to compute the host's bits.
enum Need : uint32_t {
  NeedsDouble = 1,
  /// `float` arithmetic that keeps subnormal numbers.
  NeedsFloatSubnormals = 2,
  /// Correctly rounded `float` division and square root.
  NeedsExactFloatDivision = 4,
  /// It may find that the host has to run the loop after all. This asks nothing of the device, but
  /// a library that does not know it must not launch the kernel.
  NeedsUndo = 8,
};

enum KernelFlag : uint32_t {
  /// Its results depend on the rounding mode, and on whether subnormal numbers are flushed.
  UsesRounding = 1,
  UsesFlushMode = 2,
  /// It takes addresses from data, and finds their memory through a table.
  LooksUp = 4,
  /// It may write through such an address.
  WritesLookedUp = 8,
  /// It may report that a libm function failed.
  SetsErrno = 16,
  /// It can run on a part of its points.
  TakesFirst = 32,
};

enum RegionFlag : uint32_t {
  IsRead = 1,
  IsWritten = 2,
  /// Memory from Calls::Scratch, whose unwritten bytes nobody looks at.
  IsScratch = 4,
  /// The loop certainly touches both ends of the range.
  IsExact = 8,
  /// Some store covers less than an aligned group of four bytes.
  HasNarrowStores = 16,
};

/// Memory that a kernel reaches through one pointer. Its range may hold more than is touched.
struct Region {
  uint32_t Flags = 0;
  /// Each point certainly writes this many bytes, which no other point writes.
  uint32_t BytesPerPoint = 0;
  /// If the range has this many bytes for each point, point `i` writes only to the i-th of those
  /// parts. 0 if that is not known.
  uint32_t Step = 0;
};

/// Runs the points of the loop's iterations from `First` up to `End` on the host, and leaves one
/// partial result.
using Part = void (*)(int64_t First, int64_t End, const uint64_t *Scalars, void *Partial);

/// A kernel's parameters are the following, in order; `bias` turns a host address into an offset
/// in the buffer before it.
///
///   items, phase                  work-items from `items` on do nothing
///   control                       a buffer that starts with a Control
///   first                         if it TakesFirst: the point of work-item 0
///   partials, points              if PartialBytes is not 0
///   heap                          if it LooksUp
///   buffer, bias                  for each region
///   scalars...
///
/// In phase 0, each work-item runs one point and leaves a partial result. In phase 1, work-item `i`
/// combines the partial results i, i + items, ... below `points` into the first of them.
struct Kernel {
  /// Null where the kernel has no such form.
  const char *OpenCL, *Ptx;
  const Region *RegionList;
  uint32_t Needs, Flags, Regions, Scalars, PartialBytes;
  /// Null if only the whole loop can run on the host.
  Part OnHost = nullptr;
};

/// Host addresses from Low up to, not including, High.
struct Range {
  uint64_t Low, High;
};

/// How a kernel reports to the host, and finds the memory behind addresses that come from data.
struct Control {
  static constexpr uint32_t MissSlots = 256, MaxSegments = 256;
  struct Segment {
    uint64_t Low, High, Bias;
  };

  /// Not 0 if some iteration leaves EDOM in `errno`; or ERANGE.
  uint8_t DomainError, RangeError;
  /// Not 0 if a work-item stopped at an argument that only libm can take.
  uint8_t NeedsLibm;
  /// Not 0 if a work-item gave up at an address outside all segments. It also leaves the first and
  /// the last byte that it wanted in the slots that their page numbers pick.
  uint64_t Missed;
  uint64_t Misses[MissSlots];
  /// Segments are sorted and disjoint, and there is at least one.
  uint64_t SegmentCount;
  Segment Segments[MaxSegments];
};

enum SiteFlag : uint32_t {
  HasLanes = 1,
  /// Loops inside it are sites too; some of those have kernels.
  HasSitesInside = 2,
  HasKernelsInside = 4,
  /// A device run leaves no part of the loop to the host, so its data may stay on the device.
  MayKeepData = 8,
  /// Ordered work runs ahead of the kernel, so the choice of a device cannot be taken back.
  CommitsEarly = 16,
  /// Its launches need not wait for their kernels.
  MayNotWait = 32,
};

/// A loop that has more than one place to run.
struct Site {
  /// Smaller visits do not call the runtime; they run on lanes if they can. Starts at INT64_MAX.
  int64_t MinSize;
  /// The runtime's.
  void *State;
  /// "md.c:41".
  const char *Location;
  /// A hash of the loop's code and flags, under which measurements are remembered.
  uint64_t Identity;
  const Kernel *Code;
  /// The cost model's guesses: cycles for one unit of size in the original loop, and how much
  /// faster lanes are.
  float Cycles, LaneGain;
  uint32_t Flags;
};

/// One run of a site's loop. It lives on the stack of the function that holds the loop.
struct Visit {
  /// Unset outside a visit, and in one that is too small. Corun shows as Device.
  Place Chosen;
  /// How many iterations the lanes ran.
  int64_t OnLanes;
  /// The runtime's.
  uint64_t Private[18];
};

struct Module;

struct Calls {
  /// Sets V->Chosen. The loop has `Count` iterations; with the loops collapsed into it, `Points`.
  /// `Size` also counts the iterations of other loops inside.
  void (*Enter)(Site *S, Visit *V, int64_t Count, int64_t Points, int64_t Size);
  /// Ends a visit that Enter began, and unsets V->Chosen.
  void (*Leave)(Visit *V);
  /// Memory, aligned to 64, that lasts until the visit ends. Null if there is not enough.
  void *(*Scratch)(Visit *V, int64_t Count, int64_t BytesEach);
  /// Whether no iteration's range in `A` meets another iteration's in `B`; with `Strict`, nor its
  /// own. Each array has `Count` ranges.
  int32_t (*AreDisjoint)(const Range *A, const Range *B, int64_t Count, int32_t Strict);
  /// Runs the site's kernel on `Points` points. Returns how many partial results it left at
  /// `*Partials`, or -1 if the points have yet to run.
  int64_t (*Launch)(Visit *V, int64_t Points, const Range *Regions, const uint64_t *Scalars,
                    const void **Partials);

  /// Between these two, the thread touches kernels' data only in sites that MayKeepData.
  void (*BeginStay)();
  void (*EndStay)();
  /// Hands the stay to the threads of a parallel region: the second returns the one it replaces.
  void *(*CurrentStay)();
  void *(*SwapStay)(void *Stay);
  /// Around a run of such a site on the CPU.
  void (*BeginHostWork)(Visit *V);
  void (*EndHostWork)(Visit *V);
  /// In place of a `memmove` that may touch kernels' data, or of a `memset` if `From` is null.
  void (*Move)(const Module *M, void *To, const void *From, int32_t Byte, uint64_t Bytes);

  /// As Launch, for a kernel that leaves nothing but its stores. If the site MayNotWait, it may
  /// still be running on return, and then only other launches may touch its data before Wait.
  /// `Tag` has one bit.
  int64_t (*Start)(Visit *V, int64_t Points, const Range *Regions, const uint64_t *Scalars,
                   uint32_t Tag);
  /// Finishes what the thread has started with one of these tags.
  void (*Wait)(uint32_t Tags);

  /// As Launch, for a kernel that TakesFirst, in strips of at least `Shortest` points. Each of the
  /// two returns how many points have run so far, while the device goes on with the next strip; or
  /// -1, which leaves the rest to the host.
  int64_t (*FirstStrip)(Visit *V, int64_t Points, const Range *Regions, const uint64_t *Scalars,
                        int64_t Shortest);
  int64_t (*NextStrip)(Visit *V);
  /// After the last strip that the host wants. Leaves nothing running.
  void (*EndStrips)(Visit *V);
};

enum ModuleFlag : uint32_t {
  /// The process then ends with its last thread, which a driver's threads would prevent.
  MainEndsItsThread = 1,
};

/// One for each object file.
struct Module {
  uint32_t Version;
  uint32_t SiteCount;
  Site *const *Sites;
  /// Stays null if the library is missing.
  const Calls *Runtime;
  /// Null until data may be kept on a device, and the same as Runtime from then on.
  const Calls *Staying;
  /// Global variables that host code touches during stays. No data that meets them may be kept.
  const Range *HostVariables;
  uint32_t HostVariableCount, Flags;
};

} // namespace weft::abi
