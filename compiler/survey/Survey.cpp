// OpenCL orders nothing between the work-groups of one launch, so they may run on different devices
// with different copies of memory. The exceptions are found here: kernels whose groups talk to each
// other all the same, and those with effects that are not stores through a parameter.

#include "survey/Survey.h"

#include "survey/Formula.h"

#include <set>

namespace weft {
namespace {

/// SPIR's address spaces.
enum Space : unsigned { Private, Global, ReadOnly, Local };
/// OpenCL's CLK_GLOBAL_MEM_FENCE.
constexpr uint64_t GlobalFence = 2;
constexpr uint64_t LargestGrain = 8;

char kindOf(const Argument &Parameter) {
  const Type *T = Parameter.getType();
  if (T->isTargetExtTy())
    return 'O';
  if (!T->isPointerTy() || Parameter.hasByValAttr())
    return 'V';
  return T->getPointerAddressSpace() == Local ? 'L' : 'B';
}

bool mayBeInBuffer(const Value &V) {
  return V.getType()->isPtrOrPtrVectorTy() && V.getType()->getPointerAddressSpace() != Private &&
         V.getType()->getPointerAddressSpace() != Local;
}

class KernelSurvey {
public:
  KernelSurvey(Function &Kernel, ScalarEvolution &Evolution)
      : Kernel(Kernel), Evolution(Evolution), Layout(Kernel.getDataLayout()) {
    for (Instruction &I : instructions(Kernel))
      visit(I);
    for (const Argument &Parameter : Kernel.args()) {
      if (kindOf(Parameter) == 'O')
        refuse("it takes an image, a sampler, a pipe or a queue");
      if (CommonReads.contains(&Parameter) && CommonWrites.contains(&Parameter))
        refuse("its work-groups may read and write the same elements of argument " +
               Twine(Parameter.getArgNo()));
    }
  }

  void print(raw_ostream &Out) const {
    Out << "kernel " << Kernel.getName() << ' ';
    for (const Argument &Parameter : Kernel.args())
      Out << kindOf(Parameter);
    Out << '\n';
    if (!WhyWhole.empty())
      Out << "whole " << WhyWhole << '\n';
    for (const std::string &Line : Lines)
      Out << Line << '\n';
  }

private:
  void refuse(const Twine &Reason) {
    if (WhyWhole.empty())
      WhyWhole = Reason.str();
  }

  /// The buffers that `Pointer` may point into.
  SmallVector<const Argument *> buffersOf(const Value &Pointer) {
    SmallVector<const Value *> Objects;
    if (mayBeInBuffer(Pointer))
      getUnderlyingObjects(&Pointer, Objects, nullptr, 0);
    SmallVector<const Argument *> Buffers;
    for (const Value *Object : Objects) {
      if (!mayBeInBuffer(*Object) || isa<ConstantPointerNull, UndefValue>(Object))
        continue;
      const auto *Variable = dyn_cast<GlobalVariable>(Object);
      if (const auto *Parameter = dyn_cast<Argument>(Object))
        Buffers.push_back(Parameter);
      else if (!Variable)
        refuse("it uses a pointer that cannot be traced to an argument");
      else if (!Variable->isConstant())
        refuse("it uses a variable of program scope");
    }
    return Buffers;
  }

  const SCEV *wide(Value *Count) {
    return Evolution.getNoopOrZeroExtend(Evolution.getSCEV(Count),
                                         Type::getInt64Ty(Kernel.getContext()));
  }
  const SCEV *wide(uint64_t Count) { return Evolution.getConstant(APInt(64, Count)); }

  /// `Bytes` from `Skipped` bytes after `Pointer`; without `Bytes`, anywhere in its buffer.
  void access(bool Writes, Value &Pointer, uint64_t Grain = 1, const SCEV *Bytes = nullptr,
              const SCEV *Skipped = nullptr) {
    for (const Argument *Buffer : buffersOf(Pointer)) {
      const SCEV *Address = Evolution.getSCEV(&Pointer);
      const auto *Base = dyn_cast<SCEVUnknown>(Evolution.getPointerBase(Address));
      Formula Offsets{" any", false};
      if (Bytes && Base && Base->getValue()->stripPointerCasts() == Buffer) {
        const SCEV *Offset = Evolution.removePointerBase(Address);
        Offsets = formulaOf(Skipped ? Evolution.getAddExpr(Offset, Skipped) : Offset, Evolution);
        Offsets.Text += " 0" + formulaOf(Bytes, Evolution).Text + " -1 add to add";
      }
      if (Offsets.IsCommon)
        (Writes ? CommonWrites : CommonReads).insert(Buffer);
      Lines.insert((Twine(Writes ? "write " : "read ") + Twine(Buffer->getArgNo()) + " " +
                    Twine(Grain) + Offsets.Text)
                       .str());
    }
  }

  void visitLoadOrStore(Instruction &I) {
    Value &Pointer = *getLoadStorePointerOperand(&I);
    if ((I.isVolatile() || I.isAtomic()) && !buffersOf(Pointer).empty())
      refuse("it uses volatile global memory, through which work-groups may communicate");
    const uint64_t Bytes = Layout.getTypeStoreSize(getLoadStoreType(&I));
    // Clang stores a whole vector where the source sets one of its components.
    const uint64_t Element = Layout.getTypeStoreSize(getLoadStoreType(&I)->getScalarType());
    const uint64_t Grain = MinAlign(Element, getLoadStoreAlignment(&I).value());
    access(isa<StoreInst>(I), Pointer, std::min(Grain, LargestGrain), wide(Bytes));
    if (auto *Store = dyn_cast<StoreInst>(&I); Store && !buffersOf(Pointer).empty())
      noteValue(Evolution.getSCEV(&Pointer), *Store->getValueOperand());
  }

  /// Groups that do different jobs may count on the last one's store to stay.
  void noteValue(const SCEV *Address, const Value &Stored) {
    if (formulaOf(Evolution.removePointerBase(Address), Evolution).IsCommon &&
        CommonValues.try_emplace(Address, &Stored).first->second != &Stored)
      refuse("its work-groups may store different values to one element");
  }

  /// `vload4(Index, Pointer)` and `vstore4(Data, Index, Pointer)`.
  void visitVectorAccess(CallBase &Call, bool Writes) {
    auto *Data = cast<FixedVectorType>(Writes ? Call.getArgOperand(0)->getType() : Call.getType());
    const uint64_t Element = Data->getScalarSizeInBits() / 8;
    const SCEV *Bytes = wide(Element * Data->getNumElements());
    access(Writes, *Call.getArgOperand(Writes + 1), Element, Bytes,
           Evolution.getMulExpr(wide(Call.getArgOperand(Writes)), Bytes));
  }

  void visitBuiltin(CallBase &Call, StringRef Name) {
    if (Name.contains("group") || Name.contains("local") || Name == "barrier")
      Lines.insert("groups");
    if (Name.contains("sub_group"))
      return refuse("it uses sub-groups, which differ between devices");
    if (Name.starts_with("write_image"))
      return refuse("it writes an image");
    if (Name.ends_with("_fence")) {
      const auto *Flags = dyn_cast<ConstantInt>(Call.getArgOperand(0));
      if (!Flags || (Flags->getZExtValue() & GlobalFence))
        refuse("it has a global fence, through which work-groups may communicate");
      return;
    }
    if (const StringRef Stem = Name.rtrim("0123456789");
        Stem != Name && (Stem == "vload" || Stem == "vstore"))
      return visitVectorAccess(Call, Stem == "vstore");
    for (const Use &Operand : Call.args()) {
      if (Name.starts_with("atom") && !buffersOf(*Operand).empty())
        refuse("it uses atomics on global memory");
      const bool OnlyReads = Name.starts_with("vload") || Name == "prefetch" ||
                             (Name.starts_with("async_") && Operand.getOperandNo() == 1);
      access(!OnlyReads, *Operand);
    }
  }

  void visitCall(CallBase &Call) {
    if (auto *Bulk = dyn_cast<MemIntrinsic>(&Call)) {
      access(true, *Bulk->getRawDest(), 1, wide(Bulk->getLength()));
      if (auto *Copy = dyn_cast<MemTransferInst>(Bulk))
        access(false, *Copy->getRawSource(), 1, wide(Bulk->getLength()));
      return;
    }
    if (const auto *Intrinsic = dyn_cast<IntrinsicInst>(&Call);
        Intrinsic && (Intrinsic->isAssumeLikeIntrinsic() || !Call.mayReadOrWriteMemory()))
      return;
    if (const StringRef Name = builtinName(Call); !Name.empty())
      return visitBuiltin(Call, Name);
    const Function *Callee = Call.getCalledFunction();
    if (!Callee)
      return refuse("it has assembly or an indirect call");
    // The parameters of such a kernel give the better reason.
    if (Callee->getName() != "__translate_sampler_initializer")
      refuse("it calls " + Callee->getName().ltrim('_'));
  }

  /// Addresses differ between devices, and distances between them do not.
  static const Value *addressShownBy(const Instruction &I) {
    const auto IsDistance = [](const User *U) {
      using namespace PatternMatch;
      return match(U, m_Sub(m_PtrToInt(m_Value()), m_PtrToInt(m_Value())));
    };
    const bool Shows = isa<StoreInst, InsertValueInst, InsertElementInst>(I) ||
                       (isa<PtrToIntInst>(I) && !all_of(I.users(), IsDistance));
    return Shows ? I.getOperand(isa<InsertValueInst, InsertElementInst>(I)) : nullptr;
  }

  void visit(Instruction &I) {
    if (any_of(I.operands(), [](const Value *V) {
          return V->getType()->isPointerTy() && V->getType()->getPointerAddressSpace() == Local;
        }))
      Lines.insert({"groups", "local"});
    if (const Value *Address = addressShownBy(I); Address && !buffersOf(*Address).empty())
      refuse("it stores an address, or uses one as a number");
    if (isa<LoadInst, StoreInst>(I))
      visitLoadOrStore(I);
    else if (auto *Call = dyn_cast<CallBase>(&I))
      visitCall(*Call);
    else if (I.mayReadOrWriteMemory())
      refuse("it uses the compiler's own atomics or fences");
  }

  Function &Kernel;
  ScalarEvolution &Evolution;
  const DataLayout &Layout;
  std::string WhyWhole;
  std::set<std::string> Lines;
  /// The buffers with an access whose address is the same in all groups.
  SmallPtrSet<const Argument *, 4> CommonReads, CommonWrites;
  DenseMap<const SCEV *, const Value *> CommonValues;
};

} // namespace

void prepareSurvey(Module &M) {
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    F.removeFnAttr(Attribute::OptimizeNone);
    F.removeFnAttr(Attribute::NoInline);
    F.addFnAttr(Attribute::AlwaysInline);
  }
}

void surveyKernels(Module &M, FunctionAnalysisManager &Analyses, raw_ostream &Out) {
  for (const GlobalVariable &Variable : M.globals())
    if (StringRef Name = Variable.getName(); Name.consume_front("weft_macro_"))
      if (const auto *Number = dyn_cast_if_present<ConstantInt>(
              Variable.hasInitializer() ? Variable.getInitializer() : nullptr))
        Out << "macro " << Name << ' ' << Number->getSExtValue() << '\n';
  for (Function &F : M)
    if (!F.isDeclaration() && F.getCallingConv() == CallingConv::SPIR_KERNEL)
      KernelSurvey(F, Analyses.getResult<ScalarEvolutionAnalysis>(F)).print(Out);
  Out << "end\n";
  Out.flush();
}

} // namespace weft
