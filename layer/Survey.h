// What the kernels of a program do, as compiler/survey finds it.

#pragma once

#include <map>

#include "Below.h"
#include "Formula.h"
#include "Source.h"

namespace weft::layer {

struct Access {
  unsigned Parameter;
  bool Writes;
  /// It touches whole, aligned pieces of this many bytes.
  unsigned Grain;
  Formula Offsets;
};

struct KernelFacts {
  static constexpr char Buffer = 'B', Local = 'L';
  /// A letter for each parameter.
  std::string Kinds;
  std::string WhyWhole;
  bool UsesGroups = false, UsesLocalMemory = false;
  std::vector<Access> Accesses;

  [[nodiscard]] bool mayWrite(unsigned Parameter) const;
};

struct Survey {
  std::map<std::string, KernelFacts> Kernels;
  /// Lines for the preprocessor that mark a build whose macros select other code than was surveyed.
  std::string Guard;
  std::vector<std::string> Includes;
};

/// Throws a DeviceError if the list of a build's kernels shows the mark of the guard.
void requireGuardHeld(const std::string &KernelNames);

/// Surveys the program as `Device` sees it, or takes that from the cache. Throws a DeviceError.
Survey surveyOf(const Source &Program, cl_device_id Device);

} // namespace weft::layer
