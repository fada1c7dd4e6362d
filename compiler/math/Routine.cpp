#include "math/Routine.h"

#include "math/Formulas.h"
#include "math/Shared.h"
#include "support/LoopHints.h"
#include "support/Processor.h"
#include "support/Variables.h"
#include "support/Vectors.h"

#include "llvm/Analysis/VectorUtils.h"

namespace weft::math {
namespace {

constexpr StringLiteral Avx2 = "+avx2,+fma", Avx512 = "+avx512f,+avx512dq";

Value *joined(IRBuilder<> &B, ArrayRef<Value *> Parts) {
  return Parts.size() == 1 ? Parts.front() : concatenateVectors(B, Parts);
}

/// Gathers are slow on many processors. Each lane loads two columns at once, and shuffles sort
/// them.
SmallVector<Value *, 4> loadColumns(IRBuilder<> &B, const Table &T, Value *Rows) {
  const unsigned Lanes = widthOf(Rows);
  const unsigned Together = std::min(T.Columns, 2U);
  Value *Words = globalFor(*B.GetInsertBlock()->getModule(), T);
  // Volatile, since scalar loads are cheaper than the extractions that they would become.
  Value *Offsets = stackVariable(B, Rows->getType());
  B.CreateStore(B.CreateShl(Rows, Log2_32(T.Columns * sizeof(double))), Offsets, true);
  SmallVector<Value *> Starts;
  for (unsigned Lane = 0; Lane < Lanes; ++Lane)
    Starts.push_back(B.CreatePtrAdd(
        Words,
        B.CreateLoad(B.getInt64Ty(), B.CreateConstGEP1_32(B.getInt64Ty(), Offsets, Lane), true)));
  SmallVector<Value *, 4> Columns;
  for (unsigned First = 0; First < T.Columns; First += Together) {
    SmallVector<Value *> Interleaved;
    for (unsigned Phase = 0; Phase < Together; ++Phase) {
      SmallVector<Value *> Pieces;
      for (unsigned Lane = Phase; Lane < Lanes; Lane += Together)
        Pieces.push_back(B.CreateLoad(widen(B.getDoubleTy(), Together),
                                      B.CreateConstGEP1_32(B.getDoubleTy(), Starts[Lane], First)));
      Interleaved.push_back(joined(B, Pieces));
    }
    append_range(Columns, transposeSquares(B, Interleaved));
  }
  return Columns;
}

SmallVector<Term, 4> lookUp(const Table &T, Term Row, unsigned RegisterBits) {
  IRBuilder<> &B = Row.builder();
  const unsigned Lanes = RegisterBits / 64;
  SmallVector<SmallVector<Value *>, 4> Parts(T.Columns);
  for (unsigned First = 0; First < widthOf(Row.value()); First += Lanes)
    for (auto [Part, Loaded] : zip(Parts, loadColumns(B, T, lanesOf(B, Row.value(), First, Lanes))))
      Part.push_back(Loaded);
  return map_to_vector<4>(Parts, [&](ArrayRef<Value *> Part) { return Term(B, joined(B, Part)); });
}

/// A load waits for long if it spans two recent stores, so it is no wider than the caller's.
Value *loadArgument(IRBuilder<> &B, Type *Real, Value *From, unsigned Lanes, unsigned Pieces) {
  SmallVector<Value *> Parts;
  for (unsigned Piece = 0; Piece < Pieces; ++Piece) {
    Type *Part = widen(Real, Lanes / Pieces);
    Parts.push_back(B.CreateLoad(Part, B.CreateConstGEP1_32(Part, From, Piece), Pieces > 1));
  }
  return joined(B, Parts);
}

void writeRoutine(Function &F, IRBuilder<> &B, LibmFunction Which, unsigned Bits,
                  unsigned CallerBits) {
  F.addFnAttr("target-features", Bits == 512 ? Avx512 : Avx2);
  F.addFnAttr("min-legal-vector-width", std::to_string(Bits));
  F.addFnAttr("denormal-fp-math", "dynamic,dynamic");
  F.addFnAttr(Attribute::WillReturn);
  F.addFnAttr(Attribute::NoSync);
  F.setOnlyAccessesArgMemory();
  F.addParamAttr(0, Attribute::getWithCaptureInfo(F.getContext(), CaptureInfo::none()));
  F.setAlignment(Align(64));
  Type *Real = Which.real(F.getContext());
  const unsigned Step = Bits / Real->getPrimitiveSizeInBits();
  Value *Lanes = F.getArg(1);

  BasicBlock *Entry = B.GetInsertBlock();
  BasicBlock *Round = BasicBlock::Create(F.getContext(), "round", &F);
  B.CreateBr(Round);
  B.SetInsertPoint(Round);
  std::array<PHINode *, 3> Variables{};
  for (PHINode *&Phi : Variables) {
    Phi = B.CreatePHI(B.getInt64Ty(), 2);
    Phi->addIncoming(B.getInt64(0), Entry);
  }
  const auto [First, Left, Underflows] = Variables;
  auto Slot = [&](unsigned Number) {
    return B.CreateGEP(Real, F.getArg(0), Number == 0 ? First : B.CreateAdd(First, Lanes));
  };
  SmallVector<Term, 2> Arguments;
  for (unsigned Number = 0; Number < Which.arguments(); ++Number)
    Arguments.emplace_back(B, loadArgument(B, Real, Slot(Number), Step, Bits / CallerBits));
  const Outcome Found =
      compute(Which, Arguments, [&](const Table &T, Term Row) { return lookUp(T, Row, Bits); });
  for (auto [Number, Result] : enumerate(Found.Results))
    B.CreateStore(Result.value(), Slot(Number));

  auto Extended = [&](Value *Mask, std::optional<Term> More) {
    return More ? B.CreateOr(
                      Mask,
                      B.CreateShl(B.CreateZExt(maskBits(B, More->value()), B.getInt64Ty()), First))
                : Mask;
  };
  const std::array<Value *, 3> Next{B.CreateAdd(First, B.getInt64(Step)),
                                    Extended(Left, Found.IsLeft),
                                    Extended(Underflows, Found.Underflows)};
  for (auto [Phi, V] : zip(Variables, Next))
    Phi->addIncoming(V, B.GetInsertBlock());
  BasicBlock *Done = BasicBlock::Create(F.getContext(), "done", &F);
  markFinished(*B.CreateCondBr(B.CreateICmpULT(Next[0], Lanes), Round, Done));
  B.SetInsertPoint(Done);
  B.CreateAggregateRet(&Next[1], 2);
}

unsigned bitsOf(LibmFunction F, unsigned Width) { return Width * (F.IsFloat ? 32 : 64); }

struct Cycles {
  /// For one call of libm, and for 256 bits of arguments in the routine.
  double Scalar, Vector;
};

Cycles cyclesOf(LibmFunction F) {
  constexpr Cycles Double[] = {{19, 20}, {17, 32}, {45, 85}, {34, 62}, {34, 62}, {48, 64}};
  constexpr Cycles Float[] = {{12, 34}, {14, 38}, {19, 95}, {14, 50}, {14, 50}, {19, 54}};
  return (F.IsFloat ? Float : Double)[F.What];
}

} // namespace

Routine routineFor(LibmFunction F, Function &Caller, unsigned RegisterBits, unsigned Width) {
  const bool IsWide =
      RegisterBits >= 512 && bitsOf(F, Width) >= 512 && hasX86Feature(Caller, "avx512dq");
  const unsigned Bits = IsWide ? 512 : 256;
  const unsigned CallerBits = std::min(RegisterBits, Bits);
  IRBuilder<> Types(Caller.getContext());
  Type *Word = Types.getInt64Ty();
  Function *Code = sharedFunction(
      *Caller.getParent(), F.name() + "." + Twine(CallerBits),
      FunctionType::get(StructType::get(Word, Word), {Types.getPtrTy(), Word}, false),
      [&](Function &New, IRBuilder<> &B) { writeRoutine(New, B, F, Bits, CallerBits); });
  return {Code, Bits / bitsOf(F, 1)};
}

double routineCost(LibmFunction F, unsigned RegisterBits, unsigned Width) {
  // The caller's vectors are saved around the call, and a lone register waits for its own results.
  constexpr double Call = 25, GainFromAvx512 = 1.5;
  const double Units = std::max(1.0, bitsOf(F, Width) / 256.0);
  return Call +
         (Units * cyclesOf(F).Vector / (RegisterBits >= 512 && Units > 1 ? GainFromAvx512 : 1));
}

double libmCost(LibmFunction F) { return cyclesOf(F).Scalar; }

} // namespace weft::math
