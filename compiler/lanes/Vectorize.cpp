// Control flow on lanes. Each block has a mask variable, to which every edge into the block adds
// the lanes that take it, and each phi has a variable, into which every edge blends those lanes'
// values. Where control really goes next is the linearization's business.

#include "lanes/Vectorize.h"

#include "lanes/Compaction.h"
#include "support/LoopHints.h"
#include "support/Variables.h"

#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

namespace weft {
namespace {

class ControlEmitter {
public:
  ControlEmitter(const Spmd &Lanes, unsigned Width, Function &Into, Value *Active)
      : E(Lanes, Width, Into, Active), Builder(E.Builder), Order(Lanes.Order), Into(Into),
        Active(Active) {}

  void emit() {
    BasicBlock *Entry = newBlock();
    BasicBlock *Never = newBlock();
    IRBuilder<>(Never).CreateUnreachable();
    E.enter(Entry);
    Builder.CreateStore(Active, maskOf(E.Lanes.function().getEntryBlock()));
    BasicBlock *Start = newBlock();
    Builder.CreateBr(Start);
    emitBody(nullptr, Start, [&](const BasicBlock *) { return Never; });
  }

  [[nodiscard]] ArrayRef<AllocaInst *> variables() const { return E.Variables; }

private:
  /// Where control goes when a loop is left for the given block or, given null, with no lane in it.
  using Continuation = function_ref<BasicBlock *(const BasicBlock *)>;

  BasicBlock *newBlock() { return BasicBlock::Create(Into.getContext(), "", &Into); }

  AllocaInst *variable(DenseMap<const Value *, AllocaInst *> &Among, const Value &Key, Type *Ty) {
    AllocaInst *&Variable = Among[&Key];
    if (!Variable)
      Variable = E.Variables.emplace_back(stackVariable(Builder, Ty));
    return Variable;
  }
  AllocaInst *maskOf(const BasicBlock &Block) { return variable(Masks, Block, Active->getType()); }
  AllocaInst *incomingOf(const PHINode &Phi) { return variable(Incoming, Phi, E.heldType(&Phi)); }
  Value *read(AllocaInst *Variable) {
    return Builder.CreateLoad(Variable->getAllocatedType(), Variable);
  }

  /// Nothing of one iteration may look live in the next, or it would hold a register all along.
  void forgetPreviousIteration(const Body &Own) {
    auto Forget = [&](AllocaInst *Variable) {
      Builder.CreateStore(PoisonValue::get(Variable->getAllocatedType()), Variable);
    };
    for (const Step &S : drop_begin(Own.Steps)) {
      Builder.CreateStore(Constant::getNullValue(Active->getType()), maskOf(*S.Block));
      for (const BasicBlock *Block : S.Inner ? S.Inner->getBlocks() : ArrayRef(S.Block))
        for (const Instruction &I : *Block) {
          if (const auto *Phi = dyn_cast<PHINode>(&I))
            Forget(incomingOf(*Phi));
          if (!I.getType()->isVoidTy() && I.isUsedOutsideOfBlock(Block))
            Forget(E.variableOf(I));
        }
    }
  }

  void emitBody(const Loop *L, BasicBlock *Start, Continuation After) {
    const Body &Own = Order.bodyOf(L);
    SmallVector<BasicBlock *> Starts;
    for (size_t Number = 0; Number < Own.Steps.size(); ++Number)
      Starts.push_back(newBlock());
    E.enter(Start);
    forgetPreviousIteration(Own);
    Builder.CreateBr(Starts.front());

    BasicBlock *Repeat = newBlock();
    E.enter(Repeat);
    if (L && Own.Diverges)
      markFinished(*Builder.CreateCondBr(anyOn(Builder, read(maskOf(*L->getHeader()))), Start,
                                         After(nullptr)));
    else if (L)
      markFinished(*Builder.CreateBr(Start));
    else
      Builder.CreateUnreachable();

    for (auto [S, Begin] : zip(Own.Steps, Starts)) {
      auto Resolve = [&](unsigned Destination, const BasicBlock *To) {
        if (Destination == Step::Repeat)
          return Repeat;
        if (Destination == Step::Leave || Destination == Step::Exit)
          return After(Destination == Step::Leave ? nullptr : To);
        return Starts[Destination];
      };
      auto Next = [&](const BasicBlock *To) {
        // Only a divergent step is left with no lane, and all its successors lead to one place.
        return Resolve(To ? S.Destinations.lookup(To) : S.Destinations.front().second,
                       To ? To : S.Destinations.front().first);
      };
      if (S.Inner) {
        emitBody(S.Inner, Begin, Next);
        continue;
      }
      E.enter(Begin);
      E.Block = S.Block;
      E.Mask = S.HasAllLanes ? Active : read(maskOf(S.SameLanesAs ? *S.SameLanesAs : *S.Block));
      if (S.Skip) {
        BasicBlock *Work = newBlock();
        Builder.CreateCondBr(anyOn(Builder, E.Mask), Work, Resolve(*S.Skip, nullptr));
        Builder.SetInsertPoint(Work);
      }
      emitBlock(S, Next);
    }
  }

  void emitBlock(const Step &S, Continuation Next) {
    for (PHINode &Phi : S.Block->phis())
      E.define(Phi, read(incomingOf(Phi)));
    emitWork(E, S);

    Instruction *End = S.Block->getTerminator();
    Builder.SetCurrentDebugLocation(End->getDebugLoc());
    if (auto *Branch = dyn_cast<BranchInst>(End))
      emitBranch(*Branch, S, Next);
    else if (isa<UnreachableInst>(End))
      Builder.CreateUnreachable();
    else if (End->getNumOperands() == 0)
      Builder.CreateRetVoid();
    else
      Builder.CreateRet(E.vector(End->getOperand(0)));
  }

  void emitBranch(BranchInst &Branch, const Step &S, Continuation Next) {
    if (Branch.isUnconditional()) {
      takeEdge(*Branch.getSuccessor(0), E.Mask);
      Builder.CreateBr(Next(Branch.getSuccessor(0)));
      return;
    }
    if (S.Diverges) {
      // A lane that is off may hold poison, which `select` keeps out of the masks and `and` does
      // not.
      Value *Test = E.vector(Branch.getCondition());
      Value *Taken = isAllOn(E.Mask) ? Test : Builder.CreateLogicalAnd(E.Mask, Test);
      takeEdge(*Branch.getSuccessor(0), Taken);
      takeEdge(*Branch.getSuccessor(1), Builder.CreateXor(Taken, E.Mask));
      Builder.CreateBr(Next(Branch.getSuccessor(0)));
      return;
    }
    Value *Test = E.held(Branch.getCondition());
    const std::array<BasicBlock *, 2> Edges{newBlock(), newBlock()};
    Builder.CreateCondBr(S.MayBeIdle ? Builder.CreateFreeze(Test) : Test, Edges[0], Edges[1],
                         Branch.getMetadata(LLVMContext::MD_prof));
    for (unsigned Side = 0; Side < 2; ++Side) {
      E.enter(Edges.at(Side));
      takeEdge(*Branch.getSuccessor(Side), E.Mask);
      Builder.CreateBr(Next(Branch.getSuccessor(Side)));
    }
  }

  void takeEdge(BasicBlock &To, Value *Lanes) {
    const bool Accumulates = Order.isJoin(To);
    Builder.CreateStore(Accumulates ? Builder.CreateOr(read(maskOf(To)), Lanes) : Lanes,
                        maskOf(To));
    for (const PHINode &Phi : To.phis()) {
      Value *From = Phi.getIncomingValueForBlock(E.Block);
      if (isa<PoisonValue>(From))
        continue;
      Value *Arriving = E.shapeOf(&Phi).isVarying() ? E.vector(From) : E.held(From);
      if (Accumulates)
        Arriving = blend(Builder, Lanes, Arriving, read(incomingOf(Phi)));
      Builder.CreateStore(Arriving, incomingOf(Phi));
    }
  }

  Emitter E;
  IRBuilder<> &Builder;
  const Linearization &Order;
  Function &Into;
  Value *Active;
  DenseMap<const Value *, AllocaInst *> Masks, Incoming;
};

} // namespace

std::unique_ptr<Scratch> vectorize(const Spmd &Lanes, unsigned Width, bool Masked) {
  Function &Scalar = Lanes.function();
  Type *Mask = widen(Type::getInt1Ty(Scalar.getContext()), Width);
  SmallVector<Type *> Parameters;
  for (auto [Parameter, Form] : zip(Scalar.args(), Lanes.Parameters))
    Parameters.push_back(Form.isVarying() ? widen(Parameter.getType(), Width)
                                          : Parameter.getType());
  if (Masked)
    Parameters.push_back(Mask);
  auto Result = std::make_unique<Scratch>(
      FunctionType::get(widen(Scalar.getReturnType(), Width), Parameters, false),
      Scalar.getName() + ".lanes", Scalar, Lanes.Code.analyses());
  Function &F = Result->function();
  F.addFnAttr("min-legal-vector-width", std::to_string(Lanes.Target.RegisterBits));

  Value *Active =
      Masked ? cast<Value>(F.getArg(F.arg_size() - 1)) : Constant::getAllOnesValue(Mask);
  ControlEmitter Control(Lanes, Width, F, Active);
  Control.emit();
  removeUnreachableBlocks(F);
  PromoteMemToReg(Control.variables(), Result->dominators());
  Result->changed();
  return Result;
}

} // namespace weft
