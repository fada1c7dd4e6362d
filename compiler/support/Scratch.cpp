#include "support/Scratch.h"

#include "support/Processor.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LCSSA.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

namespace weft {

Scratch::Scratch(FunctionType *Type, const Twine &Name, Function &Like,
                 FunctionAnalysisManager &Analyses)
    : F(Function::Create(Type, GlobalValue::InternalLinkage, Name, Like.getParent())),
      Analyses(Analyses) {
  for (const Attribute &Attr : Like.getAttributes().getFnAttrs()) {
    const bool Inherited =
        Attr.isStringAttribute()
            ? !Attr.getKindAsString().starts_with("_ZGV") &&
                  !Attr.getKindAsString().starts_with("instrument-function")
            : is_contained({Attribute::UWTable, Attribute::NoRedZone, Attribute::NullPointerIsValid,
                            Attribute::StackProtect, Attribute::StackProtectStrong,
                            Attribute::StackProtectReq, Attribute::SpeculativeLoadHardening,
                            Attribute::MustProgress, Attribute::VScaleRange,
                            Attribute::FnRetThunkExtern, Attribute::ShadowCallStack},
                           Attr.getKindAsEnum());
    if (Inherited)
      F->addFnAttr(Attr);
  }
  F->setDoesNotThrow();
  DraftsAimAtAvx2::applyTo(*F);
}

Scratch::~Scratch() {
  if (!F)
    return;
  Analyses.clear(*F, F->getName());
  F->eraseFromParent();
}

Function &Scratch::release() {
  changed();
  return *std::exchange(F, nullptr);
}

void Scratch::changed() const { Analyses.invalidate(*F, PreservedAnalyses::none()); }

/// Also removes cycles of phis that only feed each other, which use counts cannot find.
static void removeDeadValues(Function &F) {
  SetVector<Instruction *> Live;
  for (Instruction &I : instructions(F))
    if (!wouldInstructionBeTriviallyDead(&I))
      Live.insert(&I);
  for (size_t Next = 0; Next < Live.size(); ++Next)
    for (Value *Operand : Live[Next]->operands())
      if (auto *Source = dyn_cast<Instruction>(Operand))
        Live.insert(Source);
  SmallVector<Instruction *> Dead;
  for (Instruction &I : instructions(F))
    if (!Live.contains(&I)) {
      I.dropAllReferences();
      Dead.push_back(&I);
    }
  for (Instruction *I : Dead)
    I->eraseFromParent();
}

void Scratch::tidy() const {
  changed();
  const SimplifyQuery Query(F->getDataLayout());
  for (bool Again = true; Again;) {
    Again = false;
    removeUnreachableBlocks(*F);
    for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(F))
      for (Instruction &I : *Block) {
        if (I.use_empty())
          continue;
        auto *Phi = dyn_cast<PHINode>(&I);
        Value *Simpler = Phi ? Phi->hasConstantValue() : nullptr;
        if (!Phi && !isa<FreezeInst>(I))
          Simpler = simplifyInstruction(&I, Query);
        if (Simpler && Simpler != &I) {
          I.replaceAllUsesWith(Simpler);
          Again = true;
        }
      }
  }
  removeDeadValues(*F);
}

void Scratch::canonicalizeLoops() const {
  run(LoopSimplifyPass());
  run(LCSSAPass());
}

bool inlineCall(CallBase &Call) {
  InlineFunctionInfo Info;
  return InlineFunction(Call, Info, /*MergeAttributes=*/false, /*CalleeAAR=*/nullptr,
                        /*InsertLifetime=*/false)
      .isSuccess();
}

void copyBody(const Function &From, Function &To) {
  copyBody(From, To, SmallVector<Value *>(make_pointer_range(To.args())));
}

void copyBody(const Function &From, Function &To, ArrayRef<Value *> Arguments) {
  ValueToValueMapTy Copies;
  for (auto [Original, Given] : zip(From.args(), Arguments))
    Copies[&Original] = Given;
  SmallVector<BasicBlock *> Blocks;
  for (const BasicBlock &Block : From)
    Copies[&Block] = Blocks.emplace_back(CloneBasicBlock(&Block, Copies, "", &To));
  for (Instruction &I : instructions(To))
    I.dropDbgRecords();
  remapInstructionsInBlocks(Blocks, Copies);
}

static constexpr StringLiteral MadeByWeft = "weft-made";

void markMadeByWeft(Function &F) { F.addFnAttr(MadeByWeft); }

bool isMadeByWeft(const Function &F) { return F.hasFnAttribute(MadeByWeft); }

} // namespace weft
