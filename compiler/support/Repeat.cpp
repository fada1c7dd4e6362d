#include "support/Repeat.h"

namespace weft {

BasicBlock *newBlock(const IRBuilder<> &Builder, const Twine &Name) {
  return BasicBlock::Create(Builder.getContext(), Name, Builder.GetInsertBlock()->getParent());
}

SmallVector<Value *> repeat(IRBuilder<> &Builder, Steps Over, ArrayRef<Value *> Initial,
                            function_ref<SmallVector<Value *>(Value *, ArrayRef<Value *>)> Round) {
  BasicBlock *Before = Builder.GetInsertBlock();
  BasicBlock *Header = newBlock(Builder, "repeat");
  BasicBlock *Body = newBlock(Builder, "round");
  BasicBlock *After = newBlock(Builder, "repeated");
  Builder.CreateBr(Header);
  Builder.SetInsertPoint(Header);
  auto Variable = [&](Value *Start) -> Value * {
    PHINode *Phi = Builder.CreatePHI(Start->getType(), 2);
    Phi->addIncoming(Start, Before);
    return Phi;
  };
  auto *Position = cast<PHINode>(Variable(Over.First));
  SmallVector<Value *> Carried = map_to_vector(Initial, Variable);
  Builder.CreateCondBr(Builder.CreateICmpULT(Position, Over.End), Body, After);

  Builder.SetInsertPoint(Body);
  const SmallVector<Value *> Next = Round(Position, Carried);
  for (auto [Phi, Incoming] : zip_equal(Carried, Next))
    cast<PHINode>(Phi)->addIncoming(Incoming, Builder.GetInsertBlock());
  Position->addIncoming(Builder.CreateNUWAdd(Position, Over.Step), Builder.GetInsertBlock());
  Builder.CreateBr(Header);
  Builder.SetInsertPoint(After);
  return Carried;
}

void repeatForEver(IRBuilder<> &Builder, ArrayRef<Value *> Initial,
                   function_ref<SmallVector<Value *>(ArrayRef<Value *>)> Round) {
  repeat(Builder, {Builder.getInt64(0), Builder.getInt64(0), Builder.getInt64(1)}, Initial,
         [&](Value *, ArrayRef<Value *> Carried) { return Round(Carried); });
  Builder.CreateUnreachable();
}

void leaveIf(IRBuilder<> &Builder, Value *Condition, function_ref<void()> Leave) {
  BasicBlock *Leaving = newBlock(Builder, "leave");
  BasicBlock *Staying = newBlock(Builder, "go.on");
  Builder.CreateCondBr(Condition, Leaving, Staying);
  Builder.SetInsertPoint(Leaving);
  Leave();
  Builder.SetInsertPoint(Staying);
}

void branchOn(IRBuilder<> &Builder, Value *Condition, function_ref<void()> Then,
              function_ref<void()> Else) {
  BasicBlock *After = newBlock(Builder);
  leaveIf(Builder, Condition, [&] {
    Then();
    Builder.CreateBr(After);
  });
  if (Else)
    Else();
  Builder.CreateBr(After);
  Builder.SetInsertPoint(After);
}

} // namespace weft
