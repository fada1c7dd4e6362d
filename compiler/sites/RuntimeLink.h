#pragma once

// An object links to no library of Weft's. A constructor opens libweft.so.1 and shows it the
// module's sites; if that fails, no visit is ever large enough to call the runtime.

#include "offload/DeviceKernel.h"

namespace weft {

/// What abi::Site says about a loop.
struct SiteFacts {
  std::string Location;
  uint64_t Identity;
  double Cycles, LaneGain;
  uint32_t Flags;
  const DeviceKernel *Code;
  unsigned PartialWords;
};

/// The data and the stub that one module shares with the runtime.
class RuntimeLink {
public:
  explicit RuntimeLink(Module &M) : M(M) {}

  GlobalVariable *moduleRecord();
  GlobalVariable *addSite(const SiteFacts &Facts);

  /// Calls the member of abi::Calls at `Offset`.
  CallInst *call(IRBuilder<> &Builder, size_t Offset, Type *Result, ArrayRef<Value *> Arguments);
  /// Whether abi::Module::Staying is set.
  Value *mayStay(IRBuilder<> &Builder);

  /// Emits the constructor, if there is anything to tell the runtime.
  void finish(StringRef LibraryPath, ArrayRef<GlobalVariable *> HostVariables);

private:
  Constant *constantData(Constant *Contents);
  Constant *text(StringRef Text);
  Constant *kernelRecord(const SiteFacts &Facts);
  Function *stub();

  Module &M;
  GlobalVariable *Record = nullptr;
  SmallVector<Constant *> Sites;
};

void addSiteFlag(GlobalVariable &Site, abi::SiteFlag Flag);

/// Marks a variable that is for talking to the runtime.
void markBookkeeping(AllocaInst &Variable);
/// Whether `V` points to such a variable or to data of Weft's, or is a call to the runtime or to a
/// test of the machine.
bool isBookkeeping(const Value &V);

/// See abi::MainEndsItsThread.
bool mainEndsItsThread(const Module &M);

/// Loads the field at `Offset` of a structure that another thread may be changing.
Value *loadShared(IRBuilder<> &Builder, Type *Ty, Value *Structure, size_t Offset);

} // namespace weft
