// A clone takes its arguments apart, runs the function on lanes where that is plainly safe and once
// for each lane in turn where it is not, and packs the result. Either way each lane gets the bits
// that the scalar function gives, also in the AVX-512 clone of a function that has no FMA.

#include "simd/Clones.h"

#include "analysis/SimdVariant.h"
#include "lanes/Polish.h"
#include "lanes/Vectorize.h"
#include "prepare/Calls.h"
#include "prepare/Scalars.h"
#include "support/LoopHints.h"
#include "support/MultiplyAdd.h"
#include "support/Processor.h"
#include "support/Variables.h"
#include "support/Vectors.h"

#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/DebugInfo.h"

namespace weft {
namespace {

using Kind = Variant::Parameter::Kind;

void forbidFusion(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (isa<FPMathOperator>(I))
      I.setHasAllowContract(false);
    settleMultiplyAdd(I, /*Fuses=*/false);
  }
}

/// The IR has neither the size of what a pointer points to nor the type that a reference has.
bool hasKnownSteps(const Variant &V) {
  return all_of(V.Scalar->args(), [&](const Argument &A) {
    const Variant::Parameter &P = V.Parameters[A.getArgNo()];
    if (P.Passed == Kind::LinearReferent)
      return is_contained({1U, 2U, 4U, P.StepIn ? 4U : 8U}, A.getDereferenceableBytes());
    return P.Passed != Kind::Linear || !P.StepIn || A.getType()->isIntegerTy();
  });
}

class CloneEmitter {
public:
  CloneEmitter(const Variant &V, FunctionAnalysisManager &Analyses)
      : V(V), Scalar(*V.Scalar), Code(V.type(), V.name(), Scalar, Analyses),
        Builder(Scalar.getContext()) {}

  Function &emit() {
    declare();
    Builder.SetInsertPoint(newBlock());
    unpackArguments();
    const std::unique_ptr<Scratch> Body = copyForLanes();
    const std::unique_ptr<Scratch> Wide = Body ? vectorized(*Body) : nullptr;
    Type *Result = Scalar.getReturnType();
    if (!Result->isVoidTy()) {
      Results = stackVariable(Builder, widen(Result, V.Lanes));
      Builder.CreateStore(Constant::getNullValue(Results->getAllocatedType()), Results);
    }
    CallInst *OnLanes = Wide ? callOnLanes(Wide->function()) : nullptr;
    if (!Wide)
      callByLane();
    packResult();
    if (OnLanes)
      inlineCall(*OnLanes);
    if (!Scalar.hasOptNone())
      polish(Code);
    return Code.release();
  }

private:
  BasicBlock *newBlock() { return BasicBlock::Create(Scalar.getContext(), "", &Code.function()); }

  void declare() {
    Function &F = Code.function();
    F.setLinkage(Scalar.getLinkage());
    F.setVisibility(Scalar.getVisibility());
    F.setDSOLocal(Scalar.isDSOLocal());
    if (Scalar.hasComdat())
      F.setComdat(F.getParent()->getOrInsertComdat(F.getName()));
    F.setAttributes(V.attributes().addFnAttributes(
        F.getContext(), AttrBuilder(F.getContext(), F.getAttributes().getFnAttrs())));
    if (!Scalar.doesNotThrow())
      F.removeFnAttr(Attribute::NoUnwind);
    const StringRef Own = baselineFeatures(Scalar);
    F.addFnAttr("target-features", (Own + (Own.empty() ? "+" : ",+") + V.feature()).str());
    F.addFnAttr("prefer-vector-width", std::to_string(V.registerBits()));
    F.addFnAttr("min-legal-vector-width", std::to_string(V.registerBits()));
  }

  void unpackArguments() {
    const SmallVector<Value *> All(make_pointer_range(Code.function().args()));
    ArrayRef<Value *> Rest = ArrayRef(All).drop_front(V.returnsInMemory() ? 1 : 0);
    for (auto [P, A] : zip(V.Parameters, Scalar.args())) {
      const unsigned Count = P.Passed == Kind::Vector ? V.partsOf(A.getType()).Count : 1;
      Arguments.push_back(P.Passed == Kind::Vector
                              ? V.unpack(Builder, Rest.take_front(Count), A.getType())
                              : Rest.front());
      Rest = Rest.drop_front(Count);
    }
    Mask = V.IsMasked ? V.unpackMask(Builder, Rest)
                      : Constant::getAllOnesValue(widen(Builder.getInt1Ty(), V.Lanes));
  }

  std::unique_ptr<Scratch> copyForLanes() {
    if (V.Lanes > MaxWidth || !runsInLockstep(Scalar, Scalar, Code.analyses()) ||
        any_of(V.Parameters, [](const Variant::Parameter &P) {
          return P.Passed == Kind::LinearReferent || P.StepIn;
        }))
      return nullptr;
    auto Copy = std::make_unique<Scratch>(Scalar.getFunctionType(), "weft.simd", Code.function(),
                                          Code.analyses());
    copyBody(Scalar, Copy->function());
    stripDebugInfo(Copy->function());
    // What `restrict` promises inside one call does not hold between two.
    for (Instruction &I : instructions(Copy->function())) {
      I.setMetadata(LLVMContext::MD_alias_scope, nullptr);
      I.setMetadata(LLVMContext::MD_noalias, nullptr);
    }
    if (!fusesMultiplyAdd(Scalar))
      forbidFusion(Copy->function());
    reduceToScalars(*Copy);
    return Copy;
  }

  /// Nothing if two lanes might store to one place.
  [[nodiscard]] std::unique_ptr<Scratch> vectorized(const Scratch &Body) const {
    const auto Forms = map_to_vector(V.Parameters, [](const Variant::Parameter &P) {
      if (P.Passed == Kind::Vector)
        return Shape::varying();
      return P.Passed == Kind::Uniform ? Shape::uniform() : Shape::strided(P.Step);
    });
    const std::unique_ptr<Spmd> Lanes = Spmd::of(Body, Forms);
    if (any_of(instructions(Body.function()), [&](const Instruction &I) {
          return I.mayWriteToMemory() &&
                 (!isa<StoreInst>(I) || Lanes->Values.of(I.getOperand(1)).stride() == 0);
        }))
      return nullptr;
    return vectorize(*Lanes, V.Lanes, V.IsMasked);
  }

  /// Runs `Work` if `Condition` holds.
  void when(Value *Condition, function_ref<void()> Work) {
    BasicBlock *Then = newBlock();
    BasicBlock *After = newBlock();
    Builder.CreateCondBr(Condition, Then, After);
    Builder.SetInsertPoint(Then);
    Work();
    Builder.CreateBr(After);
    Builder.SetInsertPoint(After);
  }

  CallInst *callOnLanes(Function &Wide) {
    CallInst *Call = nullptr;
    if (V.IsMasked)
      Arguments.push_back(Mask);
    when(anyOn(Builder, Mask), [&] {
      Call = Builder.CreateCall(&Wide, Arguments);
      if (Results)
        Builder.CreateStore(Call, Results);
    });
    return Call;
  }

  Value *advance(Value *First, const Variant::Parameter &P, Value *Lane) {
    Type *Ty = First->getType()->isPointerTy() ? Builder.getInt64Ty() : First->getType();
    Value *Step = Builder.getInt64(P.Step);
    if (P.StepIn)
      Step = Builder.CreateIntCast(Arguments[*P.StepIn], Builder.getInt64Ty(),
                                   !Scalar.getArg(*P.StepIn)->hasZExtAttr());
    Value *Distance = Builder.CreateTrunc(Builder.CreateMul(Lane, Step), Ty);
    return First->getType()->isPointerTy() ? Builder.CreatePtrAdd(First, Distance)
                                           : Builder.CreateAdd(First, Distance);
  }

  Value *argumentFor(const Argument &A, Value *Lane) {
    const Variant::Parameter &P = V.Parameters[A.getArgNo()];
    Value *Passed = Arguments[A.getArgNo()];
    switch (P.Passed) {
    case Kind::Vector:
      return Builder.CreateExtractElement(Passed, Lane);
    case Kind::Uniform:
      return Passed;
    case Kind::Linear:
      return advance(Passed, P, Lane);
    case Kind::LinearReferent:
      Type *Referent = Builder.getIntNTy(8 * A.getDereferenceableBytes());
      Value *Own = stackVariable(Builder, Referent);
      Builder.CreateStore(advance(Builder.CreateLoad(Referent, Passed), P, Lane), Own);
      return Own;
    }
    llvm_unreachable("unknown kind of parameter");
  }

  void callByLane() {
    BasicBlock *Before = Builder.GetInsertBlock();
    BasicBlock *Round = newBlock();
    Builder.CreateBr(Round);
    Builder.SetInsertPoint(Round);
    PHINode *Lane = Builder.CreatePHI(Builder.getInt64Ty(), 2);
    when(Builder.CreateExtractElement(Mask, Lane), [&] {
      CallInst *Call = Builder.CreateCall(
          &Scalar,
          map_to_vector(Scalar.args(), [&](const Argument &A) { return argumentFor(A, Lane); }));
      Call->setCallingConv(Scalar.getCallingConv());
      Call->setAttributes(Scalar.getAttributes().removeFnAttributes(Scalar.getContext()));
      // Inlined here, it could meet FMA.
      Call->setIsNoInline();
      if (Results)
        Builder.CreateStore(Builder.CreateInsertElement(readResults(), Call, Lane), Results);
    });
    Value *Next = Builder.CreateAdd(Lane, Builder.getInt64(1));
    Lane->addIncoming(Builder.getInt64(0), Before);
    Lane->addIncoming(Next, Builder.GetInsertBlock());
    BasicBlock *After = newBlock();
    markFinished(
        *Builder.CreateCondBr(Builder.CreateICmpEQ(Next, Builder.getInt64(V.Lanes)), After, Round),
        /*MayUnroll=*/true);
    Builder.SetInsertPoint(After);
  }

  Value *readResults() { return Builder.CreateLoad(Results->getAllocatedType(), Results); }

  void packResult() {
    const SmallVector<Value *> Parts =
        Results ? V.pack(Builder, readResults()) : SmallVector<Value *>();
    if (Parts.size() == 1) {
      Builder.CreateRet(Parts.front());
      return;
    }
    for (auto [Number, Part] : enumerate(Parts))
      Builder.CreateAlignedStore(
          Part, Builder.CreateConstGEP1_64(Part->getType(), Code.function().getArg(0), Number),
          Align(1));
    Builder.CreateRetVoid();
  }

  static constexpr unsigned MaxWidth = 64;

  const Variant &V;
  Function &Scalar;
  Scratch Code;
  IRBuilder<> Builder;
  /// One for each of the scalar function's parameters.
  SmallVector<Value *> Arguments;
  Value *Mask = nullptr;
  AllocaInst *Results = nullptr;
};

} // namespace

bool emitSimdClones(Function &F, FunctionAnalysisManager &Analyses) {
  // Every file that calls an inline function has its body.
  if (F.isDeclaration() || F.isDiscardableIfUnused())
    return false;
  Module &M = *F.getParent();
  bool Emitted = false;
  bool IsRefused = false;
  SmallVector<std::pair<std::string, Function *>> Aliases;
  for (const Variant &V : variantsOf(F)) {
    if (M.getNamedValue(V.name()) || !hasX86Feature(F, "sse2"))
      continue;
    if (!hasKnownSteps(V)) {
      IsRefused = true;
      continue;
    }
    Function &Clone = CloneEmitter(V, Analyses).emit();
    markMadeByWeft(Clone);
    for (std::string &Name : V.aliases())
      Aliases.emplace_back(std::move(Name), &Clone);
    Emitted = true;
  }
  for (const auto &[Name, Clone] : Aliases)
    if (!M.getNamedValue(Name)) {
      GlobalAlias *Alias = GlobalAlias::create(Name, Clone);
      Alias->setVisibility(Clone->getVisibility());
      Alias->setDSOLocal(Clone->isDSOLocal());
    }
  if (Emitted)
    OptimizationRemarkEmitter(&F).emit([&] {
      return OptimizationRemark("weft", "SimdClones", &F)
             << "this function has `declare simd` clones for other files to call";
    });
  if (IsRefused)
    OptimizationRemarkEmitter(&F).emit([&] {
      return OptimizationRemarkMissed("weft", "NoSimdClones", &F)
             << "this `declare simd` gets no clones, since a pointer's `linear` step is not a "
                "constant";
    });
  return Emitted;
}

} // namespace weft
