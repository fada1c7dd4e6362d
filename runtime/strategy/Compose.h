// Kernels that are made of other kernels. Each of those becomes a function that takes the number of
// its work-item, by rewriting the text that the compiler left in the program.

#pragma once

#include "device/Device.h"

namespace weft::runtime {

/// A kernel in the language of one device.
struct Composite {
  std::string Text;
  bool IsPtx;
  uint32_t Needs;

  /// Valid as long as this object.
  [[nodiscard]] abi::Kernel kernel() const;
};

/// How many parameters `K` has in the device's language.
unsigned parameterCount(const abi::Kernel &K, const DeviceInfo &For);

/// Runs up to `Launches` launches of `K`. For each it takes the number of its work-items and then
/// its arguments, and the work-items of one follow those of the one before.
Composite merge(const abi::Kernel &K, unsigned Launches, const DeviceInfo &For);

/// Takes the arguments of `K`, and runs `Points` of its work-items in each of its own. On a CPU
/// those are neighbours; on a GPU they are a work-group apart, so that neighbours still run
/// together.
Composite coarsen(const abi::Kernel &K, unsigned Points, const DeviceInfo &For);

/// The memory through which one work-group of a resident kernel gets its jobs, in order. Counters
/// have 32 bits and wrap around; what each side writes is in cache lines of its own.
struct Mailbox {
  static constexpr uint64_t Slots = 32;
  /// Offsets of the jobs done, of a flag that the group has left, and of the host's core that it
  /// runs on (from 1, or else 0), which the device writes; of a flag that it should leave; and of
  /// the slots.
  static constexpr uint64_t Done = 0, HasLeft = 4, Core = 8, MustLeave = 64, FirstSlot = 128;
  /// The words of a slot. Job n is in slot n % Slots, and is there once its ticket is n + 1.
  enum Word : uint8_t { Ticket, Kernel, FirstItem, EndItem, FirstArgument };

  unsigned SlotWords;

  [[nodiscard]] uint64_t slotBytes() const { return (8 * uint64_t{SlotWords} + 63) / 64 * 64; }
  [[nodiscard]] uint64_t bytes() const { return FirstSlot + (Slots * slotBytes()); }
};

/// Takes the mailboxes, their number, and how often a group looks into an empty one before it
/// leaves. A group that is told to leave first does one more job, if it has one.
Composite makeResident(std::span<const abi::Kernel *const> Kernels, Mailbox Layout,
                       const DeviceInfo &For);

/// What the two languages implement.
struct Language {
  unsigned (*ParameterCount)(std::string_view Kernel);
  std::string (*Merge)(std::string_view Kernel, unsigned Launches);
  std::string (*Coarsen)(std::string_view Kernel, unsigned Points, bool IsForCpu);
  std::string (*MakeResident)(std::span<const std::string_view> Kernels, Mailbox Layout);
};
extern const Language OpenCLLanguage, PtxLanguage;

/// `Pattern` with each `<name>` replaced. Other text in angle brackets stays.
std::string filled(std::string Pattern,
                   std::initializer_list<std::pair<std::string_view, std::string>> Values);
std::string filled(std::string Pattern, Mailbox Layout);
std::string replaced(std::string Text, std::string_view Old, std::string_view New);

/// A kernel's text, cut at its name and around its list of parameters. Throws if it has none.
struct KernelText {
  KernelText(std::string_view Text, std::string_view Keywords);

  /// What comes before the line with the name, and after the closing parenthesis.
  std::string_view Before, Body;
  std::vector<std::string_view> Parameters;
};

} // namespace weft::runtime
