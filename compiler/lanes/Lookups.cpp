#include "lanes/Lookups.h"

#include "analysis/Distance.h"
#include "draft/Draft.h"
#include "lanes/Emitter.h"
#include "support/Collectives.h"
#include "support/Processor.h"
#include "support/Repeat.h"
#include "support/Variables.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/MDBuilder.h"

namespace weft {
namespace {

using namespace PatternMatch;

constexpr StringLiteral LengthTag = "weft.table";
/// So that a negative index of any type, read as unsigned, lies beyond every table.
constexpr unsigned MaxEntries = 128;
constexpr unsigned MaxRegisters = 4;

struct Permutation {
  unsigned ElementBytes, RegisterBytes;
  StringLiteral Feature;
  Intrinsic::ID Instruction;
};

constexpr std::array<Permutation, 6> Permutations{{
    {1, 64, "avx512vbmi", Intrinsic::x86_avx512_permvar_qi_512},
    {2, 64, "avx512bw", Intrinsic::x86_avx512_permvar_hi_512},
    {4, 64, "avx512f", Intrinsic::x86_avx512_permvar_si_512},
    {8, 64, "avx512f", Intrinsic::x86_avx512_permvar_di_512},
    {4, 32, "avx2", Intrinsic::x86_avx2_permd},
    {1, 16, "ssse3", Intrinsic::x86_ssse3_pshuf_b_128},
}};

uint64_t bytesOf(const Instruction &Load) {
  return Load.getDataLayout().getTypeStoreSize(Load.getType());
}

/// The address of `Load`, if it is a pointer plus an index that counts elements.
GetElementPtrInst *elementAddress(LoadInst &Load) {
  auto *Address = dyn_cast<GetElementPtrInst>(Load.getPointerOperand());
  return Address && Address->getNumIndices() == 1 &&
                 Load.getDataLayout().getTypeAllocSize(Address->getSourceElementType()) ==
                     bytesOf(Load)
             ? Address
             : nullptr;
}

/// The size of the array that starts at `Pointer`, as far as its type tells.
uint64_t declaredBytes(const Value *Pointer, const Draft &D) {
  if (const auto *Input = dyn_cast<Argument>(Pointer))
    Pointer = D.Inputs[Input->getArgNo()];
  Type *Ty = nullptr;
  if (const auto *Global = dyn_cast<GlobalVariable>(Pointer))
    Ty = Global->getValueType();
  else if (const auto *Local = dyn_cast<AllocaInst>(Pointer))
    Ty = Local->getAllocatedType();
  else if (const auto *Row = dyn_cast<GEPOperator>(Pointer))
    Ty = Row->getResultElementType();
  return Ty && Ty->isArrayTy() ? D.function().getDataLayout().getTypeAllocSize(Ty).getFixedValue()
                               : 0;
}

/// Repeats the lanes of `Vector` if `Count` is more than it has.
Value *lanesFrom(IRBuilder<> &Builder, Value *Vector, unsigned First, unsigned Count) {
  SmallVector<int> Picks;
  for (unsigned Lane = First; Lane < First + Count; ++Lane)
    Picks.push_back(static_cast<int>(Lane % widthOf(Vector)));
  return Builder.CreateShuffleVector(Vector, Picks);
}

/// The elements of `Registers` at `Indices`, which have the elements' type.
Value *pick(IRBuilder<> &Builder, Intrinsic::ID Permute, ArrayRef<Value *> Registers,
            Value *Indices) {
  const unsigned Entries = widthOf(Registers.front()), Width = widthOf(Indices);
  SmallVector<Value *> Parts;
  for (unsigned First = 0; First < Width; First += Entries) {
    Value *Own = lanesFrom(Builder, Indices, First, Entries);
    Value *Picked = nullptr;
    for (auto [Number, Contents] : enumerate(Registers)) {
      Value *FromIt = Builder.CreateIntrinsic(Permute, {Contents, Own});
      Value *Last = ConstantInt::get(Own->getType(), (Number * Entries) - 1, false, true);
      Picked =
          Picked ? Builder.CreateSelect(Builder.CreateICmpSGT(Own, Last), FromIt, Picked) : FromIt;
    }
    Parts.push_back(Picked);
  }
  return Parts.size() == 1 ? lanesOf(Builder, Parts.front(), 0, Width)
                           : concatenateVectors(Builder, Parts);
}

Value *pickFromTable(IRBuilder<> &Builder, const Lookup &L, const LoadInst &Load, Value *Table,
                     Value *Indices) {
  Type *Element = Builder.getIntNTy(8 * bytesOf(Load));
  Type *Register = widen(Element, L.RegisterBytes / bytesOf(Load));
  const auto Registers = map_to_vector(seq(L.Registers), [&](unsigned Number) -> Value * {
    LoadInst *Contents = Builder.CreateAlignedLoad(
        Register, Builder.CreateConstGEP1_32(Register, Table, Number), Align(1));
    Contents->copyMetadata(Load, {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias});
    return Contents;
  });
  Indices = Builder.CreateZExtOrTrunc(Indices, widen(Element, widthOf(Indices)));
  return reinterpret(Builder, pick(Builder, L.Permute, Registers, Indices), Load.getType());
}

/// The registers may take in more than exists, but only from a page that some lane really reads.
Value *isInOnePage(IRBuilder<> &Builder, Value *Table, uint64_t Bytes) {
  return Builder.CreateICmpULE(
      Builder.CreateAnd(Builder.CreatePtrToInt(Table, Builder.getInt64Ty()), PageBytes - 1),
      Builder.getInt64(PageBytes - Bytes));
}

Value *pickUnless(Emitter &E, Value *Misses, function_ref<Value *()> Pick,
                  function_ref<Value *()> Gather) {
  IRBuilder<> &Builder = E.Builder;
  BasicBlock *Far = newBlock(Builder, "gather"), *Near = newBlock(Builder, "permute"),
             *Done = newBlock(Builder, "looked.up");
  Builder.CreateCondBr(Misses, Far, Near,
                       MDBuilder(Builder.getContext()).createUnlikelyBranchWeights());
  E.enter(Near);
  Value *Picked = Pick();
  Builder.CreateBr(Done);
  E.enter(Far);
  Value *Gathered = Gather();
  Far = Builder.GetInsertBlock();
  Builder.CreateBr(Done);
  E.enter(Done);
  PHINode *Result = Builder.CreatePHI(Picked->getType(), 2);
  Result->addIncoming(Picked, Near);
  Result->addIncoming(Gathered, Far);
  return Result;
}

/// Null if the machine has none.
const Permutation *permutationFor(uint64_t ElementBytes, uint64_t TableBytes, const Function &F,
                                  const Machine &Target) {
  const auto *Found = find_if(Permutations, [&](const Permutation &Each) {
    return Each.ElementBytes == ElementBytes && 8 * Each.RegisterBytes <= Target.RegisterBits &&
           TableBytes <= uint64_t{MaxRegisters} * Each.RegisterBytes &&
           hasX86Feature(F, Each.Feature);
  });
  return Found == Permutations.end() ? nullptr : &*Found;
}

} // namespace

void noteTableLengths(const Draft &D) {
  for (Instruction *I : D.body()) {
    auto *Load = dyn_cast<LoadInst>(I);
    const GetElementPtrInst *Address = Load ? elementAddress(*Load) : nullptr;
    if (!Address)
      continue;
    uint64_t Entries = declaredBytes(Address->getPointerOperand(), D) / bytesOf(*Load);
    const APInt Largest =
        computeKnownBits(Address->getOperand(1), I->getDataLayout()).getMaxValue();
    if (Largest.ult(Entries == 0 ? MaxEntries : Entries))
      Entries = Largest.getZExtValue() + 1;
    if (Entries == 0 || Entries > MaxEntries)
      continue;
    Constant *Length = ConstantInt::get(Type::getInt32Ty(I->getContext()), Entries);
    I->setMetadata(LengthTag, MDNode::get(I->getContext(), ConstantAsMetadata::get(Length)));
  }
}

std::optional<Lookup> lookupOf(Instruction &I, const Shapes &Values, const Machine &Target) {
  const MDNode *Length = I.getMetadata(LengthTag);
  GetElementPtrInst *Address = Length ? elementAddress(cast<LoadInst>(I)) : nullptr;
  if (!Address || !Values.of(Address).isVarying() ||
      !Values.of(Address->getPointerOperand()).isUniform() ||
      I.getType()->getPrimitiveSizeInBits() != 8 * bytesOf(I))
    return std::nullopt;
  Value *Index = Address->getOperand(1);
  if (Value *Narrow = nullptr;
      match(Index, m_ZExtOrSExt(m_Value(Narrow))) && Narrow->getType()->getScalarSizeInBits() >= 8)
    Index = Narrow;
  const uint64_t Bytes =
      mdconst::extract<ConstantInt>(Length->getOperand(0))->getZExtValue() * bytesOf(I);
  const Permutation *Fit = permutationFor(bytesOf(I), Bytes, *I.getFunction(), Target);
  if (!Fit)
    return std::nullopt;
  return Lookup{Address->getPointerOperand(), Index, Fit->Instruction, Fit->RegisterBytes,
                static_cast<unsigned>(divideCeil(Bytes, Fit->RegisterBytes))};
}

Value *permuteLanes(Emitter &E, Value *Source, Value *Indices) {
  IRBuilder<> &Builder = E.Builder;
  const unsigned Bytes = Source->getType()->getScalarSizeInBits() / 8;
  if (const Permutation *Fit =
          permutationFor(Bytes, uint64_t{Bytes} * E.Width, E.Lanes.function(), E.Lanes.Target)) {
    SmallVector<Value *> Registers;
    for (unsigned First = 0; First < E.Width; First += Fit->RegisterBytes / Bytes)
      Registers.push_back(lanesFrom(Builder, Source, First, Fit->RegisterBytes / Bytes));
    return pick(Builder, Fit->Instruction, Registers, Indices);
  }
  Type *Element = Source->getType()->getScalarType();
  AllocaInst *Table = stackVariable(Builder, Source->getType());
  AllocaInst *Wanted = stackVariable(Builder, Source->getType());
  Builder.CreateStore(Source, Table);
  Builder.CreateStore(Indices, Wanted);
  repeat(Builder, {Builder.getInt32(0), Builder.getInt32(1), Builder.getInt32(E.Width)}, {},
         [&](Value *Lane, ArrayRef<Value *>) {
           Value *Own = Builder.CreateGEP(Element, Wanted, Lane);
           Value *From = Builder.CreateGEP(Element, Table, Builder.CreateLoad(Element, Own));
           Builder.CreateStore(Builder.CreateLoad(Element, From), Own);
           return SmallVector<Value *>();
         });
  return Builder.CreateLoad(Source->getType(), Wanted);
}

double lookupCost(const Lookup &L, unsigned ElementBytes, unsigned Width) {
  constexpr double Test = 1.5, PerRegister = 1.2;
  return Test + (PerRegister * L.Registers * divideCeil(Width * ElementBytes, L.RegisterBytes));
}

Value *emitLookup(Emitter &E, const Lookup &L, const LoadInst &Load, Value *Mask,
                  function_ref<Value *()> Gather) {
  IRBuilder<> &Builder = E.Builder;
  const uint64_t Bytes = uint64_t{L.Registers} * L.RegisterBytes;
  Value *Table = Builder.CreateFreeze(E.held(L.Table));
  Value *Indices = Builder.CreateFreeze(E.vector(L.Index));
  Value *IsInOnePage = isInOnePage(Builder, Table, Bytes);
  Type *Counter = L.Index->getType();
  Value *Limit = Builder.CreateSelect(IsInOnePage, ConstantInt::get(Counter, Bytes / bytesOf(Load)),
                                      ConstantInt::get(Counter, 0));
  Value *Beyond = Builder.CreateICmpUGE(Indices, splat(Builder, Limit, E.Width));
  Value *Misses = isAllOn(Mask) ? anyOn(Builder, Beyond)
                                : Builder.CreateOr(anyOn(Builder, Builder.CreateAnd(Mask, Beyond)),
                                                   Builder.CreateNot(anyOn(Builder, Mask)));

  return pickUnless(
      E, Misses, [&] { return pickFromTable(Builder, L, Load, Table, Indices); }, Gather);
}

bool readsSpacedRecords(const Instruction &Load, const Spmd &Lanes) {
  Value *Base = nullptr, *Number = nullptr, *Size = nullptr;
  return match(&Load, m_Load(m_PtrAdd(m_Value(Base), m_Mul(m_Value(Number), m_Value(Size))))) &&
         Lanes.Loops.getLoopFor(Load.getParent()) && Number->getType()->isIntegerTy(64) &&
         Lanes.Values.of(Base).isUniform() && Lanes.Values.of(Number) == Shape::strided(1) &&
         Lanes.Values.of(Size).isUniform() && !isa<Constant>(Size);
}

Value *emitSpacedLoad(Emitter &E, LoadInst &Load, function_ref<Value *()> ByLane) {
  // A register's worth of lanes then reads from as many registers as a table may have.
  constexpr uint64_t MaxElements = MaxRegisters;
  static_assert(MaxElements * MaxLanes * sizeof(double) <= PageBytes);
  const uint64_t Bytes = bytesOf(Load);
  const Permutation *Fit = permutationFor(Bytes, Bytes, E.Lanes.function(), E.Lanes.Target);
  if (!Fit || Load.getType()->getPrimitiveSizeInBits() != 8 * Bytes)
    return ByLane();
  IRBuilder<> &Builder = E.Builder;
  const unsigned Part =
      std::min<uint64_t>({E.Width, Fit->RegisterBytes / Bytes, MaxEntries / MaxElements});
  const Lookup L{nullptr, nullptr, Fit->Instruction, Fit->RegisterBytes,
                 static_cast<unsigned>(divideCeil(Part * MaxElements * Bytes, Fit->RegisterBytes))};
  auto *Address = cast<User>(Load.getPointerOperand());
  Value *First = E.inLane(Address, 0);
  Value *Size = E.held(cast<User>(Address->getOperand(1))->getOperand(1));
  Value *Elements = Builder.CreateUDiv(Size, Builder.getInt64(Bytes));
  Value *IsSmall =
      Builder.CreateAnd(Builder.CreateICmpULE(Size, Builder.getInt64(MaxElements * Bytes)),
                        Builder.CreateIsNull(Builder.CreateURem(Size, Builder.getInt64(Bytes))));
  const uint64_t Span = uint64_t{E.Width / Part} * L.Registers * L.RegisterBytes;
  Value *Misses = Builder.CreateNot(Builder.CreateAnd(IsSmall, isInOnePage(Builder, First, Span)));
  auto Pick = [&] {
    Type *Counter = Builder.getIntNTy(8 * Bytes);
    Value *Indices =
        Builder.CreateMul(Builder.CreateStepVector(widen(Counter, Part)),
                          splat(Builder, Builder.CreateTrunc(Elements, Counter), Part));
    SmallVector<Value *> Parts;
    for (unsigned Lane = 0; Lane < E.Width; Lane += Part)
      Parts.push_back(pickFromTable(
          Builder, L, Load,
          Builder.CreatePtrAdd(First, Builder.CreateMul(Size, Builder.getInt64(Lane))), Indices));
    return Parts.size() == 1 ? Parts.front() : concatenateVectors(Builder, Parts);
  };
  return pickUnless(E, Misses, Pick, ByLane);
}

std::string describeLookups(const Spmd &Lanes) {
  return any_of(Lanes.Groups, [](const auto &Entry) { return Entry.second.InTable.has_value(); })
             ? "; a small table is held in registers"
             : "";
}

} // namespace weft
