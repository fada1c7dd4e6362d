// With room for N records, the field at byte F of record R moves to byte F * N + R * its size. Each
// field so gets the share of the allocation that it had of a record.

#include "reshape/Columns.h"

#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/Local.h"

#include <map>
#include <numeric>

namespace weft {
namespace {

bool calls(const Value &V, LibFunc Wanted, const TargetLibraryInfo &Library) {
  const auto *Call = dyn_cast<CallInst>(&V);
  LibFunc Which = NotLibFunc;
  return Call && Library.getLibFunc(*Call, Which) && Which == Wanted && Library.has(Which) &&
         Call->getCalledFunction()->isDeclaration();
}

class Splitter {
public:
  Splitter(CallInst &Allocation, const TargetLibraryInfo &Library)
      : Allocation(Allocation), Library(Library), Layout(Allocation.getDataLayout()),
        Builder(&Allocation) {}

  bool isLegal() { return follow(Allocation, {}) && findColumns(); }

  /// Loops must walk from record to record, and innermost ones use little of each.
  [[nodiscard]] bool paysOff(const LoopInfo &Loops, ScalarEvolution &SE) const {
    DenseSet<std::pair<const Loop *, int64_t>> Walked;
    SmallPtrSet<const Loop *, 8> Walks;
    int64_t Used = 0;
    for (const Touch &T : Touches) {
      const Loop *L = Loops.getLoopFor(T.I->getParent());
      const SCEV *Address = SE.getSCEV(T.Pointer);
      while (L && SE.isLoopInvariant(Address, L))
        L = L->getParentLoop();
      if (!L)
        continue;
      const auto *Walk = dyn_cast<SCEVAddRecExpr>(Address);
      const auto *Step = Walk ? dyn_cast<SCEVConstant>(Walk->getStepRecurrence(SE)) : nullptr;
      if (!Step || Step->getAPInt().abs() != RecordBytes)
        return false;
      if (!L->isInnermost())
        continue;
      Walks.insert(L);
      Used += Walked.insert({L, fieldOf(T)}).second ? T.Bytes : 0;
    }
    return Walks.size() > 1 && 3 * Used <= 2 * RecordBytes * static_cast<int64_t>(Walks.size());
  }

  void split() {
    Value *Records = enlarge();
    Builder.SetInsertPoint(Allocation.getNextNode());
    MDBuilder Names(Builder.getContext());
    MDNode *Domain = Names.createAnonymousAliasScopeDomain("weft.columns");
    for (auto &[Field, C] : Columns) {
      C.Start =
          Builder.CreatePtrAdd(&Allocation, Builder.CreateMul(Records, Builder.getInt64(Field)));
      C.Scope = Names.createAnonymousAliasScope(Domain);
    }
    SmallVector<WeakTrackingVH> Unused;
    for (const Touch &T : Touches) {
      Unused.emplace_back(T.Pointer);
      move(T);
    }
    for (Instruction &I : instructions(*Allocation.getFunction()))
      if (isa<LoadInst, StoreInst>(I))
        keepApart(I);
    RecursivelyDeleteTriviallyDeadInstructionsPermissive(Unused);
  }

  [[nodiscard]] size_t fields() const { return Columns.size(); }

private:
  /// Bytes from the start of the allocation: a constant, and multiples of values.
  struct Offset {
    SmallMapVector<Value *, APInt, 4> Terms;
    APInt Fixed{64, 0};
  };
  /// A load, a store, or a fill of some fields of one record.
  struct Touch {
    Instruction *I;
    Value *Pointer;
    Offset At;
    int64_t Bytes;
  };
  struct Column {
    Type *Element;
    int64_t Bytes;
    Value *Start = nullptr;
    MDNode *Scope = nullptr;
  };
  static constexpr int64_t MaxRecordBytes = 256;

  /// Returns whether every use of `Pointer` is understood.
  bool follow(Value &Pointer, const Offset &At) {
    return all_of(Pointer.uses(), [&](const Use &U) {
      auto *I = cast<Instruction>(U.getUser());
      if (auto *Step = dyn_cast<GetElementPtrInst>(I)) {
        Offset Next = At;
        return Step->getType()->isPointerTy() &&
               Step->collectOffset(Layout, 64, Next.Terms, Next.Fixed) && follow(*Step, Next);
      }
      if (&Pointer == &Allocation &&
          (calls(*I, LibFunc_free, Library) ||
           (isa<ICmpInst>(I) && isa<ConstantPointerNull>(I->getOperand(1)))))
        return true;
      const uint64_t Bytes = bytesTouchedThrough(U);
      Touches.push_back({I, &Pointer, At, static_cast<int64_t>(Bytes)});
      return Bytes > 0 && Bytes <= MaxRecordBytes && At.Fixed.isSignedIntN(48);
    });
  }

  [[nodiscard]] uint64_t bytesTouchedThrough(const Use &U) const {
    auto *I = cast<Instruction>(U.getUser());
    if (I->isVolatile() || I->isAtomic())
      return 0;
    if (const auto *Fill = dyn_cast<MemSetInst>(I))
      return isa<ConstantInt>(Fill->getValue()) && isa<ConstantInt>(Fill->getLength())
                 ? cast<ConstantInt>(Fill->getLength())->getZExtValue()
                 : 0;
    if (!isa<LoadInst>(I) && !(isa<StoreInst>(I) && U.getOperandNo() == 1))
      return 0;
    Type *Ty = getLoadStoreType(I);
    const bool IsPlain =
        Ty->isPointerTy() || Ty->isFloatTy() || Ty->isDoubleTy() ||
        (Ty->isIntegerTy() && is_contained({8U, 16U, 32U, 64U}, Ty->getIntegerBitWidth()));
    return IsPlain ? Layout.getTypeStoreSize(Ty).getFixedValue() : 0;
  }

  [[nodiscard]] int64_t fieldOf(const Touch &T) const {
    return mod(T.At.Fixed.getSExtValue(), RecordBytes);
  }

  /// A record is as large as all subscripts allow. Accesses must agree on where its fields lie.
  bool findColumns() {
    for (const Touch &T : Touches)
      for (const APInt &Scale : T.At.Terms.values())
        RecordBytes = std::gcd(RecordBytes, Scale.isSignedIntN(48) ? Scale.getSExtValue() : 1);
    if (RecordBytes == 0 || RecordBytes > MaxRecordBytes)
      return false;
    for (const Touch &T : Touches)
      if (!isa<MemSetInst>(T.I))
        Columns.try_emplace(fieldOf(T), getLoadStoreType(T.I), T.Bytes);
    return Columns.size() > 1 && all_of(Touches, [&](const Touch &T) {
             const int64_t Start = fieldOf(T);
             const int64_t End = Start + T.Bytes;
             return End <= RecordBytes && all_of(Columns, [&](const auto &Entry) {
                      const int64_t First = Entry.first;
                      const int64_t Limit = First + Entry.second.Bytes;
                      return Limit <= Start || End <= First ||
                             (isa<MemSetInst>(T.I) ? Start <= First && Limit <= End
                                                   : Start == First && Limit == End);
                    });
           });
  }

  /// Makes room for an odd multiple of 16 records, which keeps columns aligned and spreads them
  /// over the cache's sets. A request that has to fail still does. Returns the number of records.
  Value *enlarge() {
    constexpr uint64_t Group = 16, Impossible = uint64_t{1} << 62;
    Value *Bytes = Allocation.getArgOperand(0);
    if (Allocation.arg_size() == 2) {
      Value *Product = Builder.CreateBinaryIntrinsic(Intrinsic::umul_with_overflow, Bytes,
                                                     Allocation.getArgOperand(1));
      Bytes =
          Builder.CreateSelect(Builder.CreateExtractValue(Product, 1), Builder.getInt64(UINT64_MAX),
                               Builder.CreateExtractValue(Product, 0));
      Allocation.setArgOperand(1, Builder.getInt64(1));
    }
    Value *Groups = Builder.CreateUDiv(Bytes, Builder.getInt64(Group * RecordBytes));
    Value *Records =
        Builder.CreateMul(Builder.CreateOr(Builder.CreateAdd(Groups, Builder.getInt64(1)), 1),
                          Builder.getInt64(Group));
    Allocation.setArgOperand(
        0, Builder.CreateSelect(Builder.CreateICmpULT(Bytes, Builder.getInt64(Impossible)),
                                Builder.CreateMul(Records, Builder.getInt64(RecordBytes)), Bytes));
    return Records;
  }

  Value *recordOf(const Touch &T) {
    Value *Record = Builder.getInt64((T.At.Fixed.getSExtValue() - fieldOf(T)) / RecordBytes);
    for (const auto &[Factor, Scale] : T.At.Terms) {
      Value *Term = Builder.CreateSExtOrTrunc(Factor, Builder.getInt64Ty());
      if (Scale != RecordBytes)
        Term = Builder.CreateMul(Term, Builder.getInt64(Scale.getSExtValue() / RecordBytes));
      Record = PatternMatch::match(Record, PatternMatch::m_Zero())
                   ? Term
                   : Builder.CreateAdd(Term, Record);
    }
    return Record;
  }

  void move(const Touch &T) {
    Builder.SetInsertPoint(T.I);
    Value *Record = recordOf(T);
    auto *Fill = dyn_cast<MemSetInst>(T.I);
    for (const auto &[Field, C] :
         make_range(Columns.lower_bound(fieldOf(T)), Columns.lower_bound(fieldOf(T) + T.Bytes))) {
      Value *Address = Builder.CreateInBoundsGEP(C.Element, C.Start, Record);
      Instruction *Moved = T.I;
      if (Fill) {
        Constant *Bits = Builder.getInt(
            APInt::getSplat(8 * C.Bytes, cast<ConstantInt>(Fill->getValue())->getValue()));
        Moved = Builder.CreateStore(Builder.CreateBitOrPointerCast(Bits, C.Element), Address);
      }
      Moved->setOperand(isa<StoreInst>(Moved) ? 1 : 0, Address);
      setLoadStoreAlignment(Moved, Align(C.Bytes));
      ScopeOf[Moved] = C.Scope;
    }
    if (Fill)
      Fill->eraseFromParent();
  }

  /// A column meets neither another, nor anything else that the function touches.
  void keepApart(Instruction &I) {
    const auto Add = [&](unsigned Kind, ArrayRef<Metadata *> Scopes) {
      I.setMetadata(Kind,
                    MDNode::concatenate(I.getMetadata(Kind), MDNode::get(I.getContext(), Scopes)));
    };
    Metadata *Own = ScopeOf.lookup(&I);
    SmallVector<Metadata *> Others;
    for (const Column &C : make_second_range(Columns))
      if (C.Scope != Own)
        Others.push_back(C.Scope);
    Add(LLVMContext::MD_noalias, Others);
    if (Own)
      Add(LLVMContext::MD_alias_scope, Own);
  }

  CallInst &Allocation;
  const TargetLibraryInfo &Library;
  const DataLayout &Layout;
  IRBuilder<> Builder;
  SmallVector<Touch, 0> Touches;
  int64_t RecordBytes = 0;
  /// By the field's offset in a record.
  std::map<int64_t, Column> Columns;
  DenseMap<const Instruction *, MDNode *> ScopeOf;
};

} // namespace

void splitIntoColumns(Function &F, bool Always, FunctionAnalysisManager &Analyses) {
  if (F.getDataLayout().getPointerSizeInBits() != 64)
    return;
  const TargetLibraryInfo &Library = Analyses.getResult<TargetLibraryAnalysis>(F);
  SmallVector<CallInst *> Allocations;
  for (Instruction &I : instructions(F))
    if (calls(I, LibFunc_malloc, Library) || calls(I, LibFunc_calloc, Library))
      Allocations.push_back(cast<CallInst>(&I));
  for (CallInst *Allocation : Allocations) {
    Splitter Array(*Allocation, Library);
    if (!Array.isLegal() ||
        !(Always || Array.paysOff(Analyses.getResult<LoopAnalysis>(F),
                                  Analyses.getResult<ScalarEvolutionAnalysis>(F))))
      continue;
    OptimizationRemarkEmitter(&F).emit([&] {
      return OptimizationRemark("weft", "Columns", Allocation)
             << "array of structs is laid out as " << std::to_string(Array.fields())
             << " arrays, one for each field, since nothing outside this function sees it";
    });
    Array.split();
    PreservedAnalyses Kept;
    Kept.preserveSet<CFGAnalyses>();
    Analyses.invalidate(F, Kept);
  }
}

} // namespace weft
