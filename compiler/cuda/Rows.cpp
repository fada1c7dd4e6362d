#include "cuda/Rows.h"

#include "lanes/Vectorize.h"
#include "support/Repeat.h"
#include "support/Variables.h"
#include "support/Vectors.h"

namespace weft::cuda {

RowEmitter::RowEmitter(IRBuilder<> &Builder, const Variant &For, ArrayRef<Value *> Arguments,
                       Value *States, uint32_t Wanted)
    : Builder(Builder), For(For), Arguments(Arguments), States(States), Wanted(Wanted) {}

void RowEmitter::forEach(Value *First, Value *End, unsigned Step, unsigned MostCopies,
                         function_ref<void(Value *)> Round) {
  const auto *From = dyn_cast<ConstantInt>(First), *To = dyn_cast<ConstantInt>(End);
  if (From && To && To->getZExtValue() <= From->getZExtValue() + (MostCopies * Step)) {
    for (uint64_t At = From->getZExtValue(); At < To->getZExtValue(); At += Step)
      Round(Builder.getInt32(At));
    return;
  }
  repeat(Builder, {First, Builder.getInt32(Step), End}, {}, [&](Value *At, ArrayRef<Value *>) {
    Round(At);
    return SmallVector<Value *>();
  });
}

void RowEmitter::emit(const Region &Part, const Pace &How) {
  Value *Zero = Builder.getInt32(0);
  Value *const *Size = &Arguments[FirstIndex + 3];
  if (For.IsFlat) {
    Arguments[RowY] = Arguments[RowZ] = Arguments[RowStart] = Zero;
    return emitRow(Part, How, Builder.CreateMul(Size[0], Builder.CreateMul(Size[1], Size[2])));
  }
  forEach(Zero, Size[2], 1, 1, [&](Value *Z) {
    forEach(Zero, Size[1], 1, 1, [&](Value *Y) {
      Arguments[RowY] = Y;
      Arguments[RowZ] = Z;
      Arguments[RowStart] =
          Builder.CreateMul(Builder.CreateAdd(Y, Builder.CreateMul(Z, Size[1])), Size[0]);
      emitRow(Part, How, Size[0]);
    });
  });
}

void RowEmitter::emitRow(const Region &Part, const Pace &How, Value *Length) {
  Value *Zero = Builder.getInt32(0);
  if (How.Picker)
    return emitSifted(Part, *How.Picker, Length);
  if (!How.Lanes)
    return forEach(Zero, Length, 1, 1, [&](Value *Thread) {
      auto Run = [&] { call(Part.Code->function(), Thread, nullptr); };
      if (States)
        branchOn(Builder, Builder.CreateExtractElement(present(Thread, 1), Zero), Run);
      else
        Run();
    });
  // Tests of the thread's index are constants in a strip whose place is known.
  constexpr unsigned SmallRegion = 300;
  const unsigned Copies = Part.Code->function().getInstructionCount() <= SmallRegion ? 2 : 1;
  Value *Whole = Builder.CreateAnd(Length, -How.Width);
  forEach(Zero, Whole, How.Width, Copies, [&](Value *First) {
    emitStrip(How, First, How.Width, States ? present(First, How.Width) : nullptr);
  });
  forEach(Whole, Length, How.MaskedWidth, 1, [&](Value *First) {
    Value *Mask = Builder.CreateICmpSLT(ramp(Builder, First, 1, How.MaskedWidth),
                                        splat(Builder, Length, How.MaskedWidth));
    auto Run = [&] { call(versionOf(*How.Lanes, How.MaskedWidth, true), First, Mask); };
    if (!States)
      return Run();
    Mask = Builder.CreateLogicalAnd(Mask, present(First, How.MaskedWidth));
    branchOn(Builder, anyOn(Builder, Mask), Run);
  });
}

void RowEmitter::emitSifted(const Region &Part, const Sieve &Picker, Value *Length) {
  Type *Word = Builder.getInt32Ty();
  forEach(Builder.getInt32(0), Length, Picker.Width, 1, [&](Value *First) {
    // The threads of a partial strip all run.
    Value *Left = Builder.CreateSub(Length, First);
    Value *Due = stackVariable(Builder, Word);
    branchOn(
        Builder, Builder.CreateICmpUGE(Left, Builder.getInt32(Picker.Width)),
        [&] {
          Value *Passed = call(versionOf(*Picker.Lanes, Picker.Width, false), First, nullptr);
          Builder.CreateStore(Builder.CreateZExt(maskBits(Builder, Passed), Word), Due);
        },
        [&] {
          Builder.CreateStore(Builder.CreateNot(Builder.CreateShl(Builder.getInt32(~0U), Left)),
                              Due);
        });
    Value *All = Builder.CreateLoad(Word, Due);
    Value *Count = Builder.CreateUnaryIntrinsic(Intrinsic::ctpop, All);
    repeat(Builder, {Builder.getInt32(0), Builder.getInt32(1), Count}, All,
           [&](Value *, ArrayRef<Value *> Rest) {
             Value *Lane =
                 Builder.CreateBinaryIntrinsic(Intrinsic::cttz, Rest[0], Builder.getTrue());
             call(Part.Code->function(), Builder.CreateAdd(First, Lane), nullptr);
             return SmallVector<Value *>{
                 Builder.CreateAnd(Rest[0], Builder.CreateSub(Rest[0], Builder.getInt32(1)))};
           });
  });
}

void RowEmitter::emitStrip(const Pace &How, Value *First, unsigned Width, Value *Mask) {
  auto RunAll = [&] { call(versionOf(*How.Lanes, Width, false), First, nullptr); };
  if (!Mask)
    return RunAll();
  branchOn(Builder, Builder.CreateAndReduce(Mask), RunAll, [&] {
    branchOn(Builder, anyOn(Builder, Mask),
             [&] { call(versionOf(*How.Lanes, Width, true), First, Mask); });
  });
}

Value *RowEmitter::present(Value *First, unsigned Width) {
  Type *Word = Builder.getInt32Ty();
  Value *Address = Builder.CreateGEP(Word, States, Builder.CreateAdd(Arguments[RowStart], First));
  return Builder.CreateICmpEQ(Builder.CreateAlignedLoad(widen(Word, Width), Address, Align(4)),
                              splat(Builder, Builder.getInt32(Wanted), Width));
}

Function &RowEmitter::versionOf(const Spmd &Lanes, unsigned Width, bool Masked) {
  Function *&Version = Known[{Width, Masked}];
  if (Version)
    return *Version;
  Version = &Versions.emplace_back(vectorize(Lanes, Width, Masked))->function();
  for (const Argument &Each : Lanes.function().args())
    if (Each.hasNoAliasAttr())
      Version->addParamAttr(Each.getArgNo(), Attribute::NoAlias);
  return *Version;
}

Value *RowEmitter::call(Function &Code, Value *First, Value *Mask) {
  SmallVector<Value *> Own(Arguments);
  Own[Column] = First;
  if (Mask)
    Own.push_back(Mask);
  return Calls.emplace_back(Builder.CreateCall(&Code, Own));
}

} // namespace weft::cuda
