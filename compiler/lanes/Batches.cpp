// A batch moves its arguments to the front of their shelves, one by one, and its results back to
// where they belong. That needs no instruction that some processor lacks. If most lanes take part,
// nothing moves, and the work runs under their masks.

#include "lanes/Batches.h"

#include "lanes/Emitter.h"
#include "support/LoopHints.h"
#include "support/Markers.h"
#include "support/Repeat.h"
#include "support/Variables.h"

namespace weft {
namespace {

constexpr MarkerFamily Markers("weft.shelf", "weft-shelf");
constexpr unsigned FirstOperand = 2, WordBits = 64;

/// The bits that one iteration's lanes take on a shelf of truth values.
Type *flagsType(Emitter &E) { return E.Builder.getIntNTy(std::max(E.Width, 8U)); }
Type *rowType(Emitter &E, Type *Element) {
  return Element->isIntegerTy(1) ? flagsType(E) : widen(Element, E.Width);
}

AllocaInst *storageOf(Emitter &E, const Instruction &Op, Type *Element) {
  const Shelf Where = shelfOf(Op);
  AllocaInst *&Storage = E.Shelves[Where.Number];
  if (!Storage)
    Storage =
        stackVariable(E.Builder, ArrayType::get(rowType(E, Element), Where.Length), CacheLine);
  return Storage;
}

Value *rowOf(Emitter &E, const Instruction &Op, Type *Element, Value *Iteration) {
  return E.Builder.CreateGEP(rowType(E, Element), storageOf(E, Op, Element), Iteration);
}

Value *loadRow(Emitter &E, const Instruction &Op, Type *Element, Value *Iteration) {
  IRBuilder<> &Builder = E.Builder;
  Value *Row =
      Builder.CreateAlignedLoad(rowType(E, Element), rowOf(E, Op, Element, Iteration), Align(1));
  if (!Element->isIntegerTy(1))
    return Row;
  return Builder.CreateBitCast(Builder.CreateTrunc(Row, Builder.getIntNTy(E.Width)),
                               widen(Element, E.Width));
}

void storeRow(Emitter &E, const Instruction &Op, Value *Data, Value *Iteration) {
  IRBuilder<> &Builder = E.Builder;
  Value *Row = E.vector(Data);
  if (Data->getType()->isIntegerTy(1))
    Row =
        Builder.CreateZExt(maskBits(Builder, Builder.CreateLogicalAnd(E.Mask, Row)), flagsType(E));
  Builder.CreateAlignedStore(Row, rowOf(E, Op, Data->getType(), Iteration), Align(1));
}

class BatchEmitter {
public:
  BatchEmitter(Emitter &E, Instruction &Open) : E(E), Builder(E.Builder), Open(Open) {
    for (Close = Open.getNextNode(); shelfOpOf(*Close) != ShelfOp::Close;
         Close = Close->getNextNode())
      Work.push_back(Close);
    Flags = storageOf(E, Open, Builder.getInt1Ty());
    Words = shelfOf(Open).Length * flagsType(E)->getIntegerBitWidth() / WordBits;
    Places = stackVariable(
        Builder, ArrayType::get(Builder.getInt16Ty(), uint64_t{shelfOf(Open).Length} * E.Width));
  }

  Instruction *emit() {
    Value *Iterations = E.held(Open.getOperand(FirstOperand));
    Value *Total = number(0);
    for (unsigned Word = 0; Word < Words; ++Word)
      Total = Builder.CreateAdd(Total,
                                Builder.CreateUnaryIntrinsic(Intrinsic::ctpop, word(number(Word))));
    Value *IsDense =
        Builder.CreateICmpUGT(Total, Builder.CreateMul(Iterations, number(E.Width / 2)));
    Value *Moved = Builder.CreateSelect(IsDense, number(0), Total);
    pack(Builder.CreateIsNotNull(Moved));
    Value *Full =
        Builder.CreateUDiv(Builder.CreateAdd(Total, number(E.Width - 1)), number(E.Width));
    repeat(Builder.CreateSelect(IsDense, Iterations, Full), [&](Value *Row) {
      Value *Left = Builder.CreateSub(Total, Builder.CreateMul(Row, number(E.Width)));
      Value *Packed = lanesBelow(
          Builder, Builder.CreateBinaryIntrinsic(Intrinsic::umin, Left, number(E.Width)), E.Width);
      work(Row, Builder.CreateSelect(IsDense, loadRow(E, Open, Builder.getInt1Ty(), Row), Packed));
    });
    // From the back, so that no result is overwritten before it has moved.
    repeat(Moved, [&](Value *Done) {
      Value *Rank = Builder.CreateSub(Builder.CreateSub(Moved, number(1)), Done);
      move(ShelfOp::Give, Rank,
           Builder.CreateZExt(Builder.CreateLoad(Builder.getInt16Ty(), placeOf(Rank)),
                              Builder.getInt64Ty()));
    });
    return Close;
  }

private:
  Value *number(uint64_t N) { return Builder.getInt64(N); }
  Value *word(Value *Number) {
    return Builder.CreateLoad(Builder.getInt64Ty(),
                              Builder.CreateGEP(Builder.getInt64Ty(), Flags, Number));
  }
  Value *placeOf(Value *Rank) { return Builder.CreateGEP(Builder.getInt16Ty(), Places, Rank); }
  AllocaInst *variable(Value *Initial) {
    AllocaInst *Variable = E.Variables.emplace_back(stackVariable(Builder, Builder.getInt64Ty()));
    Builder.CreateStore(Initial, Variable);
    return Variable;
  }
  Value *read(AllocaInst *Variable) { return Builder.CreateLoad(Builder.getInt64Ty(), Variable); }

  /// Until `Variable` is `End`, gives it the value that `Step` makes of it.
  void loop(AllocaInst *Variable, Value *End, function_ref<Value *(Value *)> Step) {
    BasicBlock *Body = newBlock(Builder, "batch");
    BasicBlock *After = newBlock(Builder, "batched");
    Builder.CreateCondBr(Builder.CreateICmpNE(read(Variable), End), Body, After);
    E.enter(Body);
    Value *Next = Step(read(Variable));
    Builder.CreateStore(Next, Variable);
    markFinished(*Builder.CreateCondBr(Builder.CreateICmpNE(Next, End), Body, After));
    E.enter(After);
  }

  void repeat(Value *Count, function_ref<void(Value *)> Body) {
    loop(variable(number(0)), Count, [&](Value *Number) {
      Body(Number);
      return Builder.CreateAdd(Number, number(1));
    });
  }

  /// Copies one element within each shelf that the batch takes, or gives.
  void move(ShelfOp Which, Value *From, Value *To) {
    for (const Instruction *I : Work) {
      if (shelfOpOf(*I) != Which)
        continue;
      Type *Element = (Which == ShelfOp::Take ? I : I->getOperand(FirstOperand))->getType();
      Value *Storage = storageOf(E, *I, Element);
      Builder.CreateStore(Builder.CreateLoad(Element, Builder.CreateGEP(Element, Storage, From)),
                          Builder.CreateGEP(Element, Storage, To));
    }
  }

  void pack(Value *IsWanted) {
    Value *RowBits = number(flagsType(E)->getIntegerBitWidth());
    AllocaInst *Found = variable(number(0));
    repeat(Builder.CreateSelect(IsWanted, number(Words), number(0)), [&](Value *Word) {
      loop(variable(word(Word)), number(0), [&](Value *Bits) {
        Value *Place = Builder.CreateAdd(
            Builder.CreateMul(Word, number(WordBits)),
            Builder.CreateBinaryIntrinsic(Intrinsic::cttz, Bits, Builder.getTrue()));
        if (RowBits != number(E.Width))
          Place = Builder.CreateAdd(
              Builder.CreateMul(Builder.CreateUDiv(Place, RowBits), number(E.Width)),
              Builder.CreateURem(Place, RowBits));
        Value *Rank = read(Found);
        move(ShelfOp::Take, Place, Rank);
        Builder.CreateStore(Builder.CreateTrunc(Place, Builder.getInt16Ty()), placeOf(Rank));
        Builder.CreateStore(Builder.CreateAdd(Rank, number(1)), Found);
        return Builder.CreateAnd(Bits, Builder.CreateSub(Bits, number(1)));
      });
    });
  }

  void work(Value *Row, Value *Mask) {
    Value *Around = std::exchange(E.Mask, Mask);
    for (Instruction *I : Work)
      if (shelfOpOf(*I) == ShelfOp::Take)
        E.define(*I, loadRow(E, *I, I->getType(), Row));
      else if (shelfOpOf(*I) == ShelfOp::Give)
        storeRow(E, *I, I->getOperand(FirstOperand), Row);
      else
        emitInstruction(E, *I);
    E.Mask = Around;
  }

  Emitter &E;
  IRBuilder<> &Builder;
  Instruction &Open;
  Instruction *Close;
  SmallVector<Instruction *> Work;
  AllocaInst *Flags;
  /// For each packed element, where it was.
  AllocaInst *Places;
  unsigned Words;
};

} // namespace

CallInst *createShelfOp(IRBuilder<> &Builder, ShelfOp Which, Shelf Where,
                        ArrayRef<Value *> Operands, Type *Result) {
  SmallVector<Value *> Arguments{Builder.getInt32(Where.Number), Builder.getInt32(Where.Length)};
  append_range(Arguments, Operands);
  const ModRefInfo Use = Which == ShelfOp::Get ? ModRefInfo::Ref : ModRefInfo::ModRef;
  return Markers.create(Builder, static_cast<unsigned>(Which),
                        *(Result ? Result : Arguments.back()->getType()), Result, Arguments,
                        MemoryEffects::inaccessibleMemOnly(Use));
}

std::optional<ShelfOp> shelfOpOf(const Value &V) { return Markers.kindOf<ShelfOp>(V); }

Shelf shelfOf(const Instruction &Op) {
  auto Constant = [&](unsigned Position) {
    return static_cast<unsigned>(cast<ConstantInt>(Op.getOperand(Position))->getZExtValue());
  };
  return {Constant(0), Constant(1)};
}

Instruction *emitShelfOp(Emitter &E, Instruction &Op) {
  IRBuilder<> &Builder = E.Builder;
  const std::optional<ShelfOp> Which = shelfOpOf(Op);
  if (Which == ShelfOp::Open)
    return BatchEmitter(E, Op).emit();
  if (Which == ShelfOp::Clear) {
    AllocaInst *Flags = storageOf(E, Op, Builder.getInt1Ty());
    Builder.CreateMemSet(Flags, Builder.getInt8(0),
                         Op.getDataLayout().getTypeAllocSize(Flags->getAllocatedType()), CacheLine);
    return &Op;
  }
  Value *Iteration = E.held(Op.getOperand(FirstOperand));
  if (Which == ShelfOp::Put) {
    storeRow(E, Op, Op.getOperand(FirstOperand + 1), Iteration);
    return &Op;
  }
  Value *Row = loadRow(E, Op, Op.getType(), Iteration);
  // What the stack happens to hold may be subnormal, and slow to compute with.
  if (Op.getType()->isFloatingPointTy())
    Row = blend(Builder, E.Mask, Row, ConstantFP::get(Row->getType(), 1));
  E.define(Op, Row);
  return &Op;
}

} // namespace weft
