#include "offload/Redo.h"

#include "lanes/Polish.h"
#include "offload/Partials.h"
#include "offload/Repeat.h"

#include "llvm/IR/Verifier.h"

namespace weft {

Function *emitRedo(const Offload &O) {
  const Draft &D = *O.Copy;
  const Kernel &K = O.Stages.Parallel;
  IRBuilder<> Builder(D.function().getContext());
  Type *Word = Builder.getInt64Ty();
  Scratch Code(FunctionType::get(Builder.getVoidTy(), {Word, Builder.getPtrTy()}, false),
               D.Where.Header->getParent()->getName() + ".redo", D.function(), D.analyses());
  Function &F = Code.function();
  F.removeFnAttr(Attribute::Hot);
  F.addFnAttr(Attribute::Cold);
  F.addFnAttr(Attribute::OptimizeForSize);
  Builder.SetInsertPoint(BasicBlock::Create(F.getContext(), "entry", &F));
  Builder.SetCurrentDebugLocation(giveDebugScope(F, D.Source));

  auto ValueOf = [&](Value *V) {
    if (isa<Constant>(V))
      return V;
    const uint64_t Position = find(O.Code.Scalars, V) - O.Code.Scalars.begin();
    Value *Saved =
        Builder.CreateLoad(Word, Builder.CreateConstGEP1_64(Word, F.getArg(1), Position));
    return fromWord(Builder, Saved, V->getType());
  };
  const SmallVector<Value *> Inputs = map_to_vector(K.Inputs, ValueOf);
  const SmallVector<Value *> Extents = map_to_vector(O.Points.Extents, ValueOf);
  SmallVector<Value *> Coordinates;
  CallInst *Call = nullptr;
  repeat(Builder, {Builder.getInt64(0), Builder.getInt64(1), F.getArg(0)}, {},
         [&](Value *Point, ArrayRef<Value *>) {
           SmallVector<Value *> Arguments(Stage::FirstCarried,
                                          splitPoint(Builder, Point, Extents, Coordinates));
           append_range(Arguments, Inputs);
           Call = Builder.CreateCall(&K.function(), Arguments);
           return SmallVector<Value *>();
         });
  Builder.CreateRetVoid();
  if (!inlineCall(*Call))
    return nullptr;
  resolveCoordinates(F, Coordinates);
  if (verifyFunction(F))
    return nullptr;
  polish(Code);
  return &Code.release();
}

} // namespace weft
