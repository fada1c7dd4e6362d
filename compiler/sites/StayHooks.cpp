// Tells the runtime where stays begin and end. Until a device has run a kernel, each hook costs a
// load and a branch.

#include "sites/StayHooks.h"
#include "plan/CallSite.h"
#include "sites/Touches.h"
#include "support/Variables.h"

#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace weft {
namespace {

class Hooks {
public:
  Hooks(LLVMContext &Context, RuntimeLink &Link) : Builder(Context), Link(Link) {}

  /// The stay can begin at any iteration, so that the first use of a device need not come before.
  void around(const Stays::OverLoop &L) {
    Instruction *Start = &*L.Header->getFirstInsertionPt();
    at(Start);
    AllocaInst *Begun = stackVariable(Builder, Builder.getInt1Ty());
    IRBuilder<>(Begun->getNextNode()).CreateStore(Builder.getFalse(), Begun);
    Value *Stays = Link.mayStay(Builder);
    Value *Begins = Builder.CreateAnd(Stays, Builder.CreateNot(isSet(Begun)));
    callIf(Begins, Start, offsetof(abi::Calls, BeginStay));
    Builder.CreateStore(Builder.getTrue(), Begun);
    for (BasicBlock *End : L.Ends) {
      Instruction *Rest = &*End->getFirstInsertionPt();
      at(Rest);
      callIf(isSet(Begun), Rest, offsetof(abi::Calls, EndStay));
      Builder.CreateStore(Builder.getFalse(), Begun);
    }
  }

  void around(CallInst &Fork) {
    at(&Fork);
    Value *Stays = Link.mayStay(Builder);
    callIf(Stays, &Fork, offsetof(abi::Calls, BeginStay));
    callIf(Stays, Fork.getNextNode(), offsetof(abi::Calls, EndStay));
  }

  /// Passes the thread's stay to the region as one more capture.
  void handOn(CallInst &Fork) {
    Function *Wrapper = wrap(*forkedRegion(Fork));
    at(&Fork);
    Value *Stay = resultIf(Link.mayStay(Builder), &Fork, offsetof(abi::Calls, CurrentStay), {});
    SmallVector<Value *> Arguments(Fork.args());
    Arguments[ForkCountOperand] =
        Builder.CreateAdd(Arguments[ForkCountOperand], Builder.getInt32(1));
    Arguments[ForkRegionOperand] = Wrapper;
    Arguments.push_back(Stay);
    Builder.CreateCall(Fork.getCalledFunction(), Arguments);
    Fork.eraseFromParent();
  }

  void divert(MemIntrinsic &Move) {
    at(&Move);
    Instruction *Diverted = nullptr;
    Instruction *Plain = nullptr;
    SplitBlockAndInsertIfThenElse(Link.mayStay(Builder), Move.getIterator(), &Diverted, &Plain,
                                  MDBuilder(Builder.getContext()).createUnlikelyBranchWeights());
    Move.moveBefore(Plain->getIterator());
    at(Diverted);
    auto *Fill = dyn_cast<MemSetInst>(&Move);
    Link.call(
        Builder, offsetof(abi::Calls, Move), Builder.getVoidTy(),
        {Link.moduleRecord(), Move.getRawDest(),
         Fill ? ConstantPointerNull::get(Builder.getPtrTy())
              : cast<MemTransferInst>(Move).getRawSource(),
         Fill ? Builder.CreateZExt(Fill->getValue(), Builder.getInt32Ty()) : Builder.getInt32(0),
         Builder.CreateZExt(Move.getLength(), Builder.getInt64Ty())});
  }

private:
  void at(Instruction *Before) { placeAt(Builder, *Before, Before->getDebugLoc()); }
  Value *isSet(AllocaInst *Flag) { return Builder.CreateLoad(Builder.getInt1Ty(), Flag); }

  CallInst *callIf(Value *Condition, Instruction *Before, size_t Call, Type *Result = nullptr,
                   ArrayRef<Value *> Arguments = {}) {
    at(SplitBlockAndInsertIfThen(Condition, Before->getIterator(), false,
                                 MDBuilder(Builder.getContext()).createUnlikelyBranchWeights()));
    return Link.call(Builder, Call, Result ? Result : Builder.getVoidTy(), Arguments);
  }

  /// The pointer that the call returns, or null if it is not made.
  Value *resultIf(Value *Condition, Instruction *Before, size_t Call, ArrayRef<Value *> Arguments) {
    BasicBlock *Skipping = Before->getParent();
    CallInst *Made = callIf(Condition, Before, Call, Builder.getPtrTy(), Arguments);
    at(Before);
    PHINode *Result = Builder.CreatePHI(Builder.getPtrTy(), 2);
    Result->addIncoming(Made, Made->getParent());
    Result->addIncoming(ConstantPointerNull::get(Builder.getPtrTy()), Skipping);
    return Result;
  }

  Function *wrap(Function &Region) {
    SmallVector<Type *> Types(Region.getFunctionType()->params());
    Types.push_back(Builder.getPtrTy());
    Function *Wrapper = Function::Create(FunctionType::get(Builder.getVoidTy(), Types, false),
                                         GlobalValue::InternalLinkage, Region.getName() + ".stay",
                                         Region.getParent());
    Wrapper->setDoesNotThrow();
    Wrapper->setUWTableKind(Region.getUWTableKind());
    Builder.SetInsertPoint(BasicBlock::Create(Builder.getContext(), "", Wrapper));
    Builder.SetCurrentDebugLocation({});
    SmallVector<Value *> Arguments(make_pointer_range(Wrapper->args()));
    Value *Stay = Arguments.pop_back_val();
    Value *HasStay = Builder.CreateIsNotNull(Stay);
    CallInst *Run = Builder.CreateCall(&Region, Arguments);
    Run->setCallingConv(Region.getCallingConv());
    Run->setIsNoInline();
    Instruction *Return = Builder.CreateRetVoid();
    Value *Earlier = resultIf(HasStay, Run, offsetof(abi::Calls, SwapStay), {Stay});
    callIf(HasStay, Return, offsetof(abi::Calls, SwapStay), Builder.getPtrTy(), {Earlier});
    return Wrapper;
  }

  IRBuilder<> Builder;
  RuntimeLink &Link;
};

} // namespace

void installStays(Function &F, const Stays::InFunction &Found, RuntimeLink &Link) {
  if (Found.MustBeLocal) {
    F.setComdat(nullptr);
    F.setLinkage(GlobalValue::InternalLinkage);
  }
  Hooks Install(F.getContext(), Link);
  for (const Stays::OverLoop &L : Found.Loops)
    Install.around(L);
  for (MemIntrinsic *Move : Found.Moves)
    Install.divert(*Move);
  for (CallInst *Fork : Found.Regions)
    Install.around(*Fork);
  for (CallInst *Fork : Found.Forks)
    Install.handOn(*Fork);
}

} // namespace weft
