// The level is an attribute of the call, since LLVM merges no calls whose string attributes differ,
// while it drops metadata freely.

#include "consolidate/Levels.h"

#include "source/LevelNames.h"

#include "llvm/Support/CommandLine.h"

namespace weft {
namespace {

using cuda::abi::Level;

cl::opt<Level> FileLevel("weft-consolidate", cl::desc("Whose device-side launches become one"),
                         cl::init(Level::Auto),
                         cl::values(clEnumValN(Level::Auto, "auto", "Weft chooses"),
                                    clEnumValN(Level::Off, "off", "Nobody's"),
                                    clEnumValN(Level::Warp, "warp", "A warp's"),
                                    clEnumValN(Level::Block, "block", "A block's"),
                                    clEnumValN(Level::Grid, "grid", "A grid's")));

bool isMarker(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  StringRef Text;
  return Call && Call->getIntrinsicID() == Intrinsic::annotation &&
         getConstantStringInfo(Call->getArgOperand(1), Text) && Text == LevelMarker;
}

/// A launch starts by getting its buffer. Its arguments, which may hold other launches, come later.
CallBase *launchAfter(Instruction &Marker) {
  Instruction *I = &Marker;
  while (!asksForBuffer(*I)) {
    if (!I->isTerminator())
      I = I->getNextNode();
    else if (BasicBlock *Next = I->getParent()->getUniqueSuccessor())
      I = &Next->front();
    else
      return nullptr;
  }
  for (User *Taker : I->users())
    if (isLaunch(*cast<Instruction>(Taker)))
      return cast<CallBase>(Taker);
  return nullptr;
}

void consume(CallBase &Marker) {
  Value *Number = Marker.getArgOperand(0);
  if (CallBase *Launch = launchAfter(Marker))
    setLevel(*Launch, static_cast<Level>(cast<ConstantInt>(Number)->getZExtValue()));
  const SmallVector<Value *> Texts(Marker.args());
  Marker.replaceAllUsesWith(Number);
  Marker.eraseFromParent();
  for (Value *Text : Texts)
    if (auto *Variable = dyn_cast<GlobalVariable>(Text->stripPointerCasts())) {
      Variable->removeDeadConstantUsers();
      if (Variable->use_empty())
        Variable->eraseFromParent();
    }
}

} // namespace

bool callsRuntime(const Instruction &I, StringRef Name) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || !Call->getCalledFunction())
    return false;
  StringRef Callee = Call->getCalledFunction()->getName();
  size_t Length = 0;
  if ((Callee.consume_front("_ZL") || Callee.consume_front("_Z")) &&
      !Callee.consumeInteger(10, Length))
    Callee = Callee.take_front(Length);
  return Callee == Name;
}

void setLevel(CallBase &Launch, Level Gather) {
  Launch.addFnAttr(Attribute::get(Launch.getContext(), LevelMarker, nameOf(Gather)));
}

Level levelOf(const CallBase &Launch) {
  return levelNamed(Launch.getFnAttr(LevelMarker).getValueAsString()).value_or(FileLevel);
}

void tagLaunches(Module &Device) {
  for (Function &F : Device)
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (isMarker(I))
        consume(cast<CallBase>(I));
      else if (isLaunch(I))
        setLevel(cast<CallBase>(I), levelOf(cast<CallBase>(I)));
}

} // namespace weft
