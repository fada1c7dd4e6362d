// What one launch of a kernel touches, and how far it has come. It may outlast its visit.

#pragma once

#include "launch/Run.h"
#include "launch/Site.h"

namespace weft::runtime {

/// What the generated code hands over. The arrays last only until the call returns.
struct Request {
  int64_t Points;
  const Range *Regions;
  const uint64_t *Scalars;
};

class Job {
public:
  Job(const VisitState &V, const Request &Wanted);

  [[nodiscard]] bool has(abi::KernelFlag Flag) const { return (Code.Flags & Flag) != 0; }

  /// Throws if a range cannot exist.
  std::span<const Claim> claims();
  /// Whether the kernel may hand the loop back after it has overwritten some of what it reads.
  bool mustWriteToCopies();

  /// Where `Holder`, a transfer or a stay, has each region.
  std::pmr::vector<Binding> bindings(auto &Holder) {
    std::pmr::vector<Binding> Result(&Arena);
    Result.reserve(Regions.size());
    for (const Range Each : Regions)
      Result.push_back(isEmpty(Each) ? Binding{} : Holder.bind(Each));
    return Result;
  }

  /// Starts the kernel. `KeepsInputs` is whether the host could still run the loop if it failed.
  void start(Run &R, bool KeepsInputs, Activity What);
  /// Waits for the kernel, and has `Results`, if given, fetched. Throws if the loop is still to
  /// run.
  void finish(Run &R, Transfer *Results);

  /// Stops the program if the host can no longer run the loop.
  void requireInputs(const std::exception &Error) const;
  /// The same, and notes why the host runs it.
  void giveUp(const std::exception &Error);

private:
  std::array<std::byte, 2048> Room;

public:
  /// For the launch's lists, so that a small one need not allocate.
  std::pmr::monotonic_buffer_resource Arena{Room.data(), Room.size()};
  SiteState &Site;
  const abi::Kernel &Code;
  const unsigned DeviceNumber;
  Device &Target;
  const Sharing Memory;
  const int64_t Points;
  const uint64_t *const Scalars;
  bool HasInputs = true;
  /// Whether what all points write is either written here, or not fetched.
  bool MayFill = true;
  /// Another shape of the kernel, if that is to run.
  const Program *Variant = nullptr;
  /// What giveUp() was told.
  std::string WhyNot;
  /// Measured only in a rehearsal.
  int64_t KernelTime = 0;
  /// See recordActivity().
  uint8_t Track = 0;

private:
  /// An empty range belongs to accesses that are not made.
  static bool isEmpty(Range R) { return static_cast<int64_t>(R.High - R.Low) <= 0; }

  /// Like `Scalars`, used only before the kernel starts.
  const std::span<const Range> Regions;
  std::pmr::vector<Claim> Claims{&Arena};
  bool HasClaims = false, HasStarted = false;
  Activity Doing = Activity::Kernel;
  int64_t Start = 0;
};

} // namespace weft::runtime
