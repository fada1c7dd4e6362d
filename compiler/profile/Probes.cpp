// A probe is the loop's own code, in which each block first reports to the library, each access
// goes through it, and each callee is a twin that was made in the same way. It stops at whatever
// the library could not undo or other threads could notice: a call without a twin, a volatile
// access, or an atomic one whose result counts.

#include "profile/Probes.h"

#include "analysis/OpenMP.h"
#include "support/Processor.h"
#include "support/Scratch.h"
#include "support/Variables.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

namespace weft::profile {
namespace {

constexpr StringLiteral TwinSuffix = ".weft.probe";

bool canCopy(const BasicBlock &Block) {
  return !Block.hasAddressTaken() && !isa<IndirectBrInst, CallBrInst>(Block.getTerminator());
}

/// A routine of libm that takes and returns only numbers.
bool isMath(const CallBase &Call, const TargetLibraryInfo &Known) {
  LibFunc Which{};
  return Known.getLibFunc(Call, Which) && !Call.arg_empty() &&
         Call.getArgOperand(0)->getType()->isFloatingPointTy() &&
         none_of(Call.args(), [](const Use &U) { return U->getType()->isPointerTy(); });
}

/// Roughly the instructions of Clang's scalar code. A fused multiply-add is two operations.
abi::Block workOf(const BasicBlock &Block, const TargetLibraryInfo &Known) {
  constexpr unsigned MathRoutine = 20;
  abi::Block Work{};
  for (const Instruction &I : Block) {
    const auto *Call = dyn_cast<CallBase>(&I);
    const auto *Intrinsic = dyn_cast<IntrinsicInst>(&I);
    if (isa<PHINode, GetElementPtrInst, AllocaInst, FreezeInst, TruncInst, ZExtInst, SExtInst,
            BitCastInst>(I) ||
        (Intrinsic && Intrinsic->isAssumeLikeIntrinsic()) ||
        (isa<BranchInst>(I) && I.getNumOperands() == 1))
      continue;
    unsigned Operations = Call && isMath(*Call, Known) ? MathRoutine : 1;
    Work.Instructions += Operations;
    if (Operations == 1 && !isa<BinaryOperator, CmpInst>(I) &&
        !(Intrinsic && Call->doesNotAccessMemory() && !Call->arg_empty()))
      continue;
    Type *Ty = I.getOperand(0)->getType();
    if (const auto *Vector = dyn_cast<FixedVectorType>(Ty))
      Operations *= Vector->getNumElements();
    if (Intrinsic &&
        is_contained({Intrinsic::fma, Intrinsic::fmuladd}, Intrinsic->getIntrinsicID()))
      Operations *= 2;
    (Ty->isFPOrFPVectorTy() ? Work.Floats : Work.Integers) += Operations;
    Work.Doubles += Ty->getScalarType()->isDoubleTy() ? Operations : 0;
  }
  return Work;
}

std::unique_ptr<Scratch> functionLike(Function &Model, FunctionType *Signature, const Twine &Name,
                                      FunctionAnalysisManager &Analyses) {
  auto Made = std::make_unique<Scratch>(Signature, Name, Model, Analyses);
  markMadeByWeft(Made->function());
  Made->function().removeFnAttr("dontcall-error");
  Made->function().removeFnAttr("dontcall-warn");
  if (isAimedAtAvx2(Made->function()))
    aimAtBaseline(Made->function());
  return Made;
}

/// Its memory is only ever addressed, since accesses go to the library's copy.
void limitSize(AllocaInst &Variable) {
  const TypeSize Element = Variable.getDataLayout().getTypeAllocSize(Variable.getAllocatedType());
  if (Element.isScalable() || (!Variable.isArrayAllocation() && Element <= abi::MostStack))
    return;
  IRBuilder<> Builder(&Variable);
  Value *Bytes =
      Builder.CreateMul(Builder.CreateZExtOrTrunc(Variable.getArraySize(), Builder.getInt64Ty()),
                        Builder.getInt64(Element));
  Value *Most = Builder.getInt64(abi::MostStack);
  Variable.setAllocatedType(Builder.getInt8Ty());
  Variable.setOperand(0, Builder.CreateSelect(Builder.CreateICmpULT(Bytes, Most), Bytes, Most));
}

/// A probe may see other values than the program will, as where fast math rounds otherwise.
void avoidTrap(Instruction &Division) {
  IRBuilder<> Builder(&Division);
  Value *Divisor = Division.getOperand(1);
  Type *Ty = Divisor->getType();
  Value *Traps = Builder.CreateIsNull(Divisor);
  if (is_contained({Instruction::SDiv, Instruction::SRem}, Division.getOpcode())) {
    Value *Least = ConstantInt::get(Ty, APInt::getSignedMinValue(Ty->getScalarSizeInBits()));
    Value *IsLeast = Builder.CreateICmpEQ(Division.getOperand(0), Least);
    Value *Negates = Builder.CreateICmpEQ(Divisor, Constant::getAllOnesValue(Ty));
    Traps = Builder.CreateOr(Traps, Builder.CreateAnd(IsLeast, Negates));
  }
  Division.setOperand(1, Builder.CreateSelect(Traps, ConstantInt::get(Ty, 1), Divisor));
}

/// The hooks take nearly all of a probe's time.
void leaveUnoptimized(Function &F) {
  removeUnreachableBlocks(F);
  stripDebugInfo(F);
  for (Instruction &I : instructions(F))
    I.dropUnknownNonDebugMetadata();
  F.addFnAttr(Attribute::NoInline);
  F.addFnAttr(Attribute::OptimizeNone);
}

/// Appends the loop to the builder's function, which returns `Result` where the loop is left.
/// `Values` stand for the header's phis at the start, and then for `Inputs`.
SmallVector<BasicBlock *> copyLoop(const Loop &L, IRBuilder<> &Builder, ArrayRef<Value *> Inputs,
                                   ArrayRef<Value *> Values, Value *Result) {
  Function &F = *Builder.GetInsertBlock()->getParent();
  ValueToValueMapTy Copies;
  for (auto [Input, Own] : zip(Inputs, Values.take_back(Inputs.size())))
    Copies[Input] = Own;
  Copies[L.getLoopPreheader()] = Builder.GetInsertBlock();
  SmallVector<BasicBlock *> Blocks, Exits;
  for (const BasicBlock *Block : L.blocks())
    Copies[Block] = Blocks.emplace_back(CloneBasicBlock(Block, Copies, "", &F));
  L.getUniqueExitBlocks(Exits);
  for (const BasicBlock *Exit : Exits) {
    BasicBlock *Own = BasicBlock::Create(F.getContext(), "", &F);
    if (Exit->isLandingPad())
      Exit->getLandingPadInst()->clone()->insertInto(Own, Own->end());
    ReturnInst::Create(F.getContext(), Result, Own);
    Copies[Exit] = Own;
  }
  stripDebugInfo(F);
  remapInstructionsInBlocks(Blocks, Copies);
  for (auto [Phi, Start] : zip(Blocks.front()->phis(), Values))
    Phi.setIncomingValueForBlock(Builder.GetInsertBlock(), Start);
  Builder.CreateBr(Blocks.front());
  return Blocks;
}

/// Returns whether `Copy` is an access that can go through the library, and replaces it if so.
bool rehearseAccess(Instruction &Copy, unsigned Number, const Library &Link) {
  IRBuilder<> Builder(&Copy);
  auto Hook = [&](size_t Offset, unsigned Access, Value *First, Value *Second, Value *Bytes) {
    Link.call(Builder, Offset, Builder.getVoidTy(),
              {Link.record(), Builder.getInt32(Access), First, Second,
               Builder.CreateZExtOrTrunc(Bytes, Builder.getInt64Ty())});
  };
  auto SizeOf = [&](Type *Ty) {
    return Builder.CreateTypeSize(Builder.getInt64Ty(), Copy.getDataLayout().getTypeStoreSize(Ty));
  };
  auto Read = [&](Type *Ty, Value *Address) {
    Value *Own = stackVariable(Builder, Ty);
    Hook(offsetof(abi::Hooks, Read), Number, Own, Address, SizeOf(Ty));
    return Builder.CreateLoad(Ty, Own);
  };
  auto Write = [&](unsigned Access, Value *Data, Value *Address) {
    Value *Own = stackVariable(Builder, Data->getType());
    Builder.CreateStore(Data, Own);
    Hook(offsetof(abi::Hooks, Write), Access, Address, Own, SizeOf(Data->getType()));
  };
  if (Copy.isVolatile() || any_of(Copy.operands(), [](const Use &U) {
        return U->getType()->isPointerTy() && U->getType()->getPointerAddressSpace() != 0;
      }))
    return false;
  if (auto *Load = dyn_cast<LoadInst>(&Copy); Load && Load->isSimple())
    Load->replaceAllUsesWith(Read(Load->getType(), Load->getPointerOperand()));
  else if (auto *Store = dyn_cast<StoreInst>(&Copy))
    Write(Number, Store->getValueOperand(), Store->getPointerOperand());
  else if (auto *Update = dyn_cast<AtomicRMWInst>(&Copy); Update && Update->use_empty())
    Write(Number + 1,
          buildAtomicRMWValue(Update->getOperation(), Builder,
                              Read(Update->getType(), Update->getPointerOperand()),
                              Update->getValOperand()),
          Update->getPointerOperand());
  else if (auto *Transfer = dyn_cast<MemTransferInst>(&Copy))
    Hook(offsetof(abi::Hooks, Copy), Number, Transfer->getRawDest(), Transfer->getRawSource(),
         Transfer->getLength());
  else if (auto *Set = dyn_cast<MemSetInst>(&Copy))
    Hook(offsetof(abi::Hooks, Fill), Number, Set->getRawDest(),
         Builder.CreateZExt(Set->getValue(), Builder.getInt32Ty()), Set->getLength());
  else
    return false;
  Copy.eraseFromParent();
  return true;
}

} // namespace

bool canProbe(const Loop &L) {
  return L.isLoopSimplifyForm() &&
         all_of(L.blocks(), [](const BasicBlock *Block) { return canCopy(*Block); });
}

Function *ProbeMaker::twinOf(Function &Callee) {
  if (const auto Known = Twins.find(&Callee); Known != Twins.end())
    return Known->second;
  if (Callee.isVarArg() || Callee.isIntrinsic() || Callee.isInterposable() ||
      !all_of(Callee, canCopy) || Callee.hasFnAttribute(Attribute::Naked) ||
      Callee.getName().starts_with("\1") || any_of(Callee.args(), [](const Argument &Each) {
        return Each.hasPassPointeeByValueCopyAttr();
      }))
    return Twins[&Callee] = nullptr;
  Function *Twin =
      &functionLike(Callee, Callee.getFunctionType(), Callee.getName() + TwinSuffix, Analyses)
           ->release();
  if (Callee.isDeclaration() || Callee.hasExternalLinkage()) {
    Twin->setLinkage(Callee.isDeclaration() ? GlobalValue::ExternalWeakLinkage
                                            : GlobalValue::WeakAnyLinkage);
    Twin->setVisibility(GlobalValue::HiddenVisibility);
    Twin->setDSOLocal(!Callee.isDeclaration());
  }
  if (!Callee.isDeclaration())
    Unwritten.push_back(&Callee);
  return Twins[&Callee] = Twin;
}

void ProbeMaker::offer(Function &F) {
  if (F.hasExternalLinkage() && F.getName() != "main")
    twinOf(F);
}

bool ProbeMaker::rehearseCall(const CallBase &Original, CallBase &Copy) {
  Function *Callee = Original.getCalledFunction();
  if (!Callee)
    return false;
  const auto &Known =
      Analyses.getResult<TargetLibraryAnalysis>(const_cast<Function &>(*Original.getFunction()));
  const auto *Intrinsic = dyn_cast<IntrinsicInst>(&Original);
  // A saved stack pointer may be the real loop's.
  if (Intrinsic && Copy.getType()->isVoidTy() &&
      (Intrinsic->isAssumeLikeIntrinsic() ||
       is_contained({Intrinsic::prefetch, Intrinsic::stackrestore}, Intrinsic->getIntrinsicID()))) {
    Copy.eraseFromParent();
    return true;
  }
  if (isTeamQuery(Original) || (Callee->isDeclaration() && isMath(Original, Known)) ||
      (Callee->isDeclaration() && Original.doesNotAccessMemory() && Original.willReturn() &&
       !Original.hasByValArgument()) ||
      Callee->getIntrinsicID() == Intrinsic::stacksave)
    return true;
  Function *Twin = Original.isMustTailCall() ? nullptr : twinOf(*Callee);
  if (!Twin)
    return false;
  Copy.setCalledFunction(Twin);
  Copy.setAttributes({});
  Copy.setCallingConv(CallingConv::C);
  if (Twin->isDeclaration() && Twin->hasExternalWeakLinkage()) {
    IRBuilder<> Builder(
        SplitBlockAndInsertIfThen(IRBuilder<>(&Copy).CreateIsNull(Twin), Copy.getIterator(), true));
    Link.call(Builder, offsetof(abi::Hooks, Stop), Builder.getVoidTy(),
              {Link.record(), Builder.getInt32(Contents.addAccess(Original))});
  }
  return true;
}

void ProbeMaker::rehearse(const BasicBlock &Original, BasicBlock &Copy, const Loop *Root) {
  auto &Home = const_cast<Function &>(*Original.getParent());
  SmallVector<std::pair<const Instruction *, Instruction *>> Pairs;
  for (auto [Each, Own] : zip_equal(Original, Copy))
    Pairs.emplace_back(&Each, &Own);

  abi::Block Work = workOf(Original, Analyses.getResult<TargetLibraryAnalysis>(Home));
  const bool IsRoot = Root && Root->getHeader() == &Original;
  if (succ_size(&Original) > 1 && !isa<InvokeInst>(Original.getTerminator()))
    Work.Flags |= abi::Block::Forks;
  if (const BasicBlock *Next = Original.getSingleSuccessor();
      Sites.contains(Next) &&
      !Analyses.getResult<LoopAnalysis>(Home).getLoopFor(Next)->contains(&Original)) {
    Work.Flags |= abi::Block::EntersLoop;
    Work.Site = Sites.at(Next);
  } else if (Sites.contains(&Original) && !IsRoot) {
    Work.Flags |= abi::Block::HeadsLoop;
    Work.Site = Sites.at(&Original);
  }
  IRBuilder<> Builder(&Copy, Copy.getFirstInsertionPt());
  if (IsRoot)
    Link.call(Builder, offsetof(abi::Hooks, Iterate), Builder.getVoidTy(), {});
  Link.call(Builder, offsetof(abi::Hooks, Enter), Builder.getVoidTy(),
            {Link.record(), Builder.getInt32(Contents.addBlock(Work))});

  for (auto [Each, Own] : Pairs) {
    if (auto *Call = dyn_cast<CallInst>(Own))
      Call->setTailCallKind(CallInst::TCK_None);
    else if (auto *Variable = dyn_cast<AllocaInst>(Own))
      limitSize(*Variable);
    else if (Own->isIntDivRem())
      avoidTrap(*Own);
    const bool IsCall = isa<CallBase>(Each) && !isa<MemIntrinsic>(Each);
    if (IsCall                         ? rehearseCall(cast<CallBase>(*Each), cast<CallBase>(*Own))
        : Each->mayReadOrWriteMemory() ? rehearseAccess(*Own, Contents.addAccess(*Each), Link)
                                       : !isa<UnreachableInst>(Each))
      continue;
    Builder.SetInsertPoint(Own);
    Link.call(Builder, offsetof(abi::Hooks, Stop), Builder.getVoidTy(),
              {Link.record(), Builder.getInt32(Contents.addAccess(*Each))})
        ->setDoesNotReturn();
    return;
  }
}

Function *ProbeMaker::counterOf(Loop &L, const Probe &Own) {
  Function &Home = *L.getHeader()->getParent();
  if (isa<SCEVCouldNotCompute>(
          Analyses.getResult<ScalarEvolutionAnalysis>(Home).getBackedgeTakenCount(&L)))
    return nullptr;
  IRBuilder<> Builder(Home.getContext());
  const auto Code =
      functionLike(Home, FunctionType::get(Builder.getInt64Ty(), Own.Layout->elements(), false),
                   "weft.profile.count", Analyses);
  Function &F = Code->function();
  if (Home.hasPersonalityFn())
    F.setPersonalityFn(Home.getPersonalityFn());
  Builder.SetInsertPoint(BasicBlock::Create(F.getContext(), "", &F));
  const BasicBlock *Header =
      copyLoop(L, Builder, Own.Inputs, SmallVector<Value *>(make_pointer_range(F.args())),
               Builder.getInt64(0))
          .front();
  ScalarEvolution &SE = Code->evolution();
  const SCEV *Rounds = SE.getBackedgeTakenCount(Code->loops().getLoopFor(Header));
  Instruction *End = F.getEntryBlock().getTerminator();
  Value *Count = nullptr;
  if (SCEVExpander Expander(SE, "count");
      !isa<SCEVCouldNotCompute>(Rounds) && Expander.isSafeToExpandAt(Rounds, End))
    Count = Expander.expandCodeFor(Rounds, nullptr, End);
  if (!Count || !Count->getType()->isIntegerTy())
    return nullptr;
  Builder.SetInsertPoint(End);
  Builder.CreateRet(Builder.CreateAdd(
      Builder.CreateZExtOrTrunc(Builder.CreateFreeze(Count), Builder.getInt64Ty()),
      Builder.getInt64(1)));
  End->eraseFromParent();
  EliminateUnreachableBlocks(F);
  return &Code->release();
}

Probe ProbeMaker::probeOf(Loop &L) {
  Function &Home = *L.getHeader()->getParent();
  SetVector<Value *> Inputs;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      for (Value *Operand : I.operands())
        if (isa<Argument, Instruction>(Operand) && L.isLoopInvariant(Operand))
          Inputs.insert(Operand);
  SmallVector<Type *> Types;
  for (const PHINode &Phi : L.getHeader()->phis())
    Types.push_back(Phi.getType());
  for (const Value *Each : Inputs)
    Types.push_back(Each->getType());

  IRBuilder<> Builder(Home.getContext());
  Probe Made{&functionLike(Home, FunctionType::get(Builder.getVoidTy(), Builder.getPtrTy(), false),
                           "weft.profile.probe", Analyses)
                  ->release(),
             SmallVector<Value *>(Inputs.getArrayRef()), StructType::get(Home.getContext(), Types),
             nullptr};
  Function &F = *Made.Code;
  if (Home.hasPersonalityFn())
    F.setPersonalityFn(Home.getPersonalityFn());
  Builder.SetInsertPoint(BasicBlock::Create(F.getContext(), "", &F));
  const auto Values = map_to_vector(seq<unsigned>(Types.size()), [&](unsigned Field) -> Value * {
    return Builder.CreateLoad(Types[Field],
                              Builder.CreateStructGEP(Made.Layout, F.getArg(0), Field));
  });
  for (auto [Original, Copy] : zip(L.blocks(), copyLoop(L, Builder, Made.Inputs, Values, nullptr)))
    rehearse(*Original, *Copy, &L);
  leaveUnoptimized(F);
  Made.Counter = counterOf(L, Made);
  return Made;
}

void ProbeMaker::finish() {
  while (!Unwritten.empty()) {
    Function &Original = *Unwritten.pop_back_val();
    Function &Twin = *Twins.at(&Original);
    if (Original.hasPersonalityFn())
      Twin.setPersonalityFn(Original.getPersonalityFn());
    copyBody(Original, Twin);
    stripDebugInfo(Twin);
    const SmallVector<BasicBlock *> Copies(make_pointer_range(Twin));
    for (auto [Block, Copy] : zip(Original, Copies))
      rehearse(Block, *Copy, nullptr);
    leaveUnoptimized(Twin);
  }
}

} // namespace weft::profile
