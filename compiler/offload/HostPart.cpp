#include "offload/HostPart.h"

#include "lanes/Polish.h"
#include "offload/Partials.h"
#include "support/LoopHints.h"
#include "support/Processor.h"
#include "support/Repeat.h"

#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/LoopRotation.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace weft {
namespace {

/// What was noted for the device's plan would mislead the next. Above all, the buffers between its
/// stages have no room for lanes that are off.
void dropPlanningMarks(Function &F) {
  for (Instruction &I : instructions(F)) {
    forgetStripBuffer(I);
    I.setMetadata(Draft::UnchangingTag, nullptr);
  }
}

/// Returns the call of the kernel.
CallInst *emitLoop(const Offload &O, Function &Kernel, Function &F) {
  const auto &K = O.Stages.Parallel;
  IRBuilder<> Builder(BasicBlock::Create(F.getContext(), "entry", &F));
  Builder.SetCurrentDebugLocation(giveDebugScope(F, O.Copy->Source));
  Type *Word = Builder.getInt64Ty();
  auto ValueOf = [&](Value *V) -> Value * {
    if (isa<Constant>(V))
      return V;
    const uint64_t Position = find(O.Code.Scalars, V) - O.Code.Scalars.begin();
    Value *Place = Builder.CreateConstGEP1_64(Word, F.getArg(2), Position);
    return V->getType()->isPointerTy()
               ? Builder.CreateLoad(V->getType(), Place)
               : fromWord(Builder, Builder.CreateLoad(Word, Place), V->getType());
  };
  const SmallVector<Value *> Inputs = map_to_vector(K.Inputs, ValueOf);
  const Partial Start = map_to_vector(K.Carried, [&](PHINode *Phi) -> Value * {
    return neutralStart(K, *Phi) ? neutralStart(K, *Phi) : ValueOf(Phi);
  });
  CallInst *Call = nullptr;
  const Partial Result = repeat(Builder, {F.getArg(0), Builder.getInt64(1), F.getArg(1)}, Start,
                                [&](Value *Index, ArrayRef<Value *> Carried) {
                                  SmallVector<Value *> Arguments(Stage::FirstCarried, Index);
                                  append_range(Arguments, Carried);
                                  append_range(Arguments, Inputs);
                                  Call = Builder.CreateCall(&Kernel, Arguments);
                                  Partial Next;
                                  for (unsigned Position = 0; Position < Carried.size(); ++Position)
                                    Next.push_back(Builder.CreateExtractValue(Call, Position));
                                  return Next;
                                });
  storePartial(Builder, Result, F.getArg(3), Builder.getInt64(0));
  Builder.CreateRetVoid();
  return Call;
}

} // namespace

std::unique_ptr<Scratch> copyOf(const Kernel &K) {
  Function &Old = K.function();
  auto Copy =
      std::make_unique<Scratch>(Old.getFunctionType(), "weft.stage", Old, K.Code->analyses());
  ValueToValueMapTy Copies;
  for (auto [Parameter, Twin] : zip(Old.args(), Copy->function().args()))
    Copies[&Parameter] = &Twin;
  SmallVector<ReturnInst *> Returns;
  CloneFunctionBodyInto(Copy->function(), Old, Copies, RF_NoModuleLevelChanges, Returns);
  return Copy;
}

std::unique_ptr<Scratch> makeHostPart(const Offload &O, const Scratch &Uncollapsed,
                                      const Options &Choices, LanesPlanner PutOnLanes) {
  const Draft &D = *O.Copy;
  IRBuilder<> Types(D.function().getContext());
  Type *Word = Types.getInt64Ty(), *Pointer = Types.getPtrTy();
  auto Code = std::make_unique<Scratch>(
      FunctionType::get(Types.getVoidTy(), {Word, Word, Pointer, Pointer}, false),
      D.Where.Header->getParent()->getName() + ".part", D.function(), D.analyses());
  Function &F = Code->function();
  // With marks of their lifetime, the kernel's variables are known to belong to one iteration.
  InlineFunctionInfo Info;
  if (!InlineFunction(*emitLoop(O, Uncollapsed.function(), F), Info).isSuccess())
    return nullptr;
  dropPlanningMarks(F);
  for (BasicBlock &Block : F)
    withdrawVectorizeHints(*Block.getTerminator());
  if (verifyFunction(F))
    return nullptr;
  Code->tidy();
  Code->run(createFunctionToLoopPassAdaptor(LoopRotatePass()));
  Code->canonicalizeLoops();
  for (Loop *L : Code->loops())
    declareConcurrent(*L);
  if (!PutOnLanes(*Code, Choices) || verifyFunction(F))
    return nullptr;
  polish(*Code);
  return Code;
}

} // namespace weft
