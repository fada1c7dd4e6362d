// A runner does whole strips first, and then the rest by masked strips, by one strip that steps
// back, or not at all. Each strip calls the plan's stages in turn; they are inlined once the runner
// is complete.
//
// One variable counts the iterations that are done, and moves on only when their effects are all
// there. Whatever gives up, be it an inspection, a watch or an early exit, just goes to the end,
// and the original loop resumes from that count.

#include "lanes/Strips.h"

#include "lanes/Accumulators.h"
#include "lanes/Collectives.h"
#include "lanes/Polish.h"
#include "lanes/Vectorize.h"
#include "support/LoopHints.h"
#include "support/Variables.h"
#include "support/Vectors.h"

#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Verifier.h"

namespace weft {
namespace {

class StripEmitter {
public:
  StripEmitter(const Draft &D, const Plan &P, const Schedule &S)
      : D(D), P(P), S(S), Builder(D.function().getContext()) {}

  std::optional<Runner> emit() {
    declare();
    Function &F = Code->function();
    Builder.SetInsertPoint(newBlock("entry"));
    Builder.SetCurrentDebugLocation(giveDebugScope(F, D.Source));
    bindParameters();
    Finish = newBlock("finish");
    Done = stackVariable(Builder, Builder.getInt64Ty());
    Builder.CreateStore(Builder.getInt64(0), Done);
    Partial = std::make_unique<Accumulators>(Builder, P.Parallel, S.Width,
                                             [&](PHINode *Phi) { return Values.at(Phi); });
    if (S.InspectsOnce)
      inspect(Builder.getInt64(0), allLanes(2));

    Value *Count = F.getArg(0);
    if (S.Refilling) {
      refill(*S.Refilling, Count);
    } else if (!P.Streams.empty()) {
      emitPageByPage(Count);
    } else {
      emitStrips(Builder.CreateAnd(Count, -uint64_t{S.Width}), S.Width, false);
      if (S.TailWidth != 0)
        emitStrips(Count, S.TailWidth, true);
      if (S.StepsBack)
        stepBack(Count);
    }
    Builder.CreateBr(Finish);

    Builder.SetInsertPoint(Finish);
    const DenseMap<PHINode *, Value *> Combined = Partial->combine();
    SmallVector<Value *> Returned{read(Done)};
    for (PHINode *Phi : Result.Carried)
      Returned.push_back(Combined.contains(Phi) ? Combined.at(Phi) : read(Ordered.at(Phi)));
    Builder.CreateAggregateRet(Returned.data(), Returned.size());

    if (verifyFunction(F) || !inlineStages() || verifyFunction(F))
      return std::nullopt;
    polish(*Code);
    Result.Code = &Code->release();
    return Result;
  }

private:
  BasicBlock *newBlock(const Twine &Name) {
    return BasicBlock::Create(Builder.getContext(), Name, &Code->function());
  }
  Value *read(AllocaInst *Variable) {
    return Builder.CreateLoad(Variable->getAllocatedType(), Variable);
  }
  Value *allLanes(unsigned Width) {
    return Constant::getAllOnesValue(widen(Builder.getInt1Ty(), Width));
  }

  bool inlineStages() {
    return all_of(StageCalls, [&](CallInst *Call) {
      BasicBlock *Abandoned = IfAbandoned.lookup_or(Call, Finish);
      if (!inlineCall(*Call))
        return false;
      branchWhereAbandoned(Code->function(), *Abandoned);
      return true;
    });
  }

  void declare() {
    SetVector<Value *> Inputs;
    for (const Stage *Each : P.stages()) {
      append_range(Result.Carried, Each->Carried);
      for (Value *Input : Each->Inputs)
        if (auto *Buffer = dyn_cast<AllocaInst>(Input))
          Buffers.insert(Buffer);
        else if (!P.Checks.isHull(Input))
          Inputs.insert(Input);
    }
    for (const Stream &Each : P.Streams)
      Inputs.insert(Each.Front);
    Result.Inputs.assign(Inputs.begin(), Inputs.end());
    Code = std::make_unique<Scratch>(typeOf(Result, Builder.getContext()),
                                     D.Where.Header->getParent()->getName() + ".weft", D.function(),
                                     D.analyses());
    Code->function().addFnAttr(Attribute::NoInline);
    // Its speed then does not depend on what the linker puts before it.
    Code->function().setAlignment(Align(64));
    Code->function().addFnAttr("min-legal-vector-width",
                               std::to_string(S.Parallel->Target.RegisterBits));
  }

  void bindParameters() {
    Argument *Parameter = Code->function().arg_begin();
    for (PHINode *Phi : Result.Carried)
      Values[Phi] = ++Parameter;
    for (Value *Input : Result.Inputs)
      Values[Input] = ++Parameter;
    for (AllocaInst *Buffer : Buffers)
      Values[Buffer] = stackVariable(
          Builder, ArrayType::get(Builder.getInt8Ty(), laneStrideOf(*Buffer) * S.Width),
          std::max(Buffer->getAlign(), CacheLine));
    for (PHINode *Phi : Result.Carried)
      if (!is_contained(P.Parallel.Carried, Phi)) {
        Ordered[Phi] = stackVariable(Builder, Phi->getType());
        Builder.CreateStore(Values.at(Phi), Ordered[Phi]);
      }
  }

  void refill(const Resumable &R, Value *Count) {
    Versions.push_back(vectorize(*R.Lanes, S.Width, /*Masked=*/true));
    emitRefillLoop(Builder, R, S.Width, Count, *Partial,
                   [&](Value *Indices, ArrayRef<Value *> Last, Value *Mask) {
                     SmallVector<Value *> Trailing(Last);
                     Trailing.push_back(Mask);
                     return call(Versions.back()->function(), P.Parallel, Indices,
                                 Builder.getInt64(0), Partial->read(S.Width), Trailing);
                   });
    Builder.CreateStore(Count, Done);
  }

  /// The iteration from `First` on at which some stream first gets into another page, or `Count`.
  Value *horizon(Value *First, Value *Count) {
    for (const auto &[Front, Step] : P.Streams) {
      Value *Address =
          Builder.CreateAdd(Values.at(Front), Builder.CreateMul(First, Builder.getInt64(Step)));
      Value *Room =
          Builder.CreateAnd(Step > 0 ? Builder.CreateNot(Address) : Address, PageBytes - 1);
      Value *Further = Builder.CreateUDiv(Room, Builder.getInt64(std::abs(Step)));
      Count = Builder.CreateBinaryIntrinsic(
          Intrinsic::umin, Count,
          Builder.CreateAdd(Builder.CreateAdd(First, Builder.getInt64(1)), Further));
    }
    return Count;
  }

  /// A strip's first iteration vouches for the pages that it reads, so no strip goes beyond them.
  /// Without masked strips, the original loop takes the step into the next page.
  void emitPageByPage(Value *Count) {
    BasicBlock *Page = newBlock("page");
    BasicBlock *After = newBlock("paged");
    Builder.CreateBr(Page);
    Builder.SetInsertPoint(Page);
    Value *First = read(Done);
    Value *End = horizon(First, Count);
    Value *Whole = Builder.CreateAnd(Builder.CreateSub(End, First), -uint64_t{S.Width});
    emitStrips(Builder.CreateAdd(First, Whole), S.Width, false);
    if (S.TailWidth != 0)
      emitStrips(End, S.TailWidth, true);
    markFinished(*Builder.CreateCondBr(
        Builder.CreateAnd(Builder.CreateICmpEQ(read(Done), End), Builder.CreateICmpULT(End, Count)),
        Page, After));
    Builder.SetInsertPoint(After);
  }

  /// Runs strips of `Width` iterations until `End`; if `Masked`, the last may be shorter.
  void emitStrips(Value *End, unsigned Width, bool Masked) {
    BasicBlock *Strip = newBlock("strip");
    BasicBlock *After = newBlock("stripped");
    Builder.CreateCondBr(Builder.CreateICmpULT(read(Done), End), Strip, After);
    Builder.SetInsertPoint(Strip);
    Value *First = read(Done);
    Value *Length = Builder.getInt64(Width);
    if (Masked)
      Length =
          Builder.CreateBinaryIntrinsic(Intrinsic::umin, Builder.CreateSub(End, First), Length);
    emitStrip(First, Length, Masked ? lanesBelow(Builder, Length, Width) : allLanes(Width));
    if (Masked && Width == S.Width)
      Builder.CreateBr(After);
    else
      markFinished(*Builder.CreateCondBr(Builder.CreateICmpULT(read(Done), End), Strip, After));
    Builder.SetInsertPoint(After);
  }

  /// Runs the strip that ends at `Count`, and keeps the results of the iterations that are new.
  void stepBack(Value *Count) {
    BasicBlock *Strip = newBlock("last");
    BasicBlock *After = newBlock("stepped");
    Value *Whole = read(Done);
    Builder.CreateCondBr(
        Builder.CreateAnd(Builder.CreateIsNotNull(Whole), Builder.CreateICmpNE(Whole, Count)),
        Strip, After);
    Builder.SetInsertPoint(Strip);
    Value *First = Builder.CreateSub(Count, Builder.getInt64(S.Width));
    Partial->update(
        callOnLanes(P.Parallel, *S.Parallel, First, Partial->read(S.Width), allLanes(S.Width)),
        Builder.CreateNot(lanesBelow(Builder, Builder.CreateSub(Whole, First), S.Width)));
    Builder.CreateStore(Count, Done);
    Builder.CreateBr(After);
    Builder.SetInsertPoint(After);
  }

  void emitStrip(Value *First, Value *Length, Value *Mask) {
    if (P.Inspector && !S.InspectsOnce)
      inspect(First, Mask);
    if (P.Before)
      runInOrder(*P.Before, First, Length);
    Value *Computed =
        callOnLanes(P.Parallel, *S.Parallel, First, Partial->read(widthOf(Mask)), Mask);
    if (P.After)
      runInOrder(*P.After, First, Length, [&](Value *Finished) {
        Partial->update(Computed, lanesBelow(Builder, Finished, widthOf(Mask)));
        Builder.CreateStore(Builder.CreateAdd(First, Finished), Done);
      });
    Partial->update(Computed, Mask);
    Builder.CreateStore(Builder.CreateNUWAdd(First, Length), Done);
  }

  CallInst *call(Function &Callee, const Stage &Of, Value *Index, Value *Slot,
                 ArrayRef<Value *> Carried, ArrayRef<Value *> Trailing = {}) {
    SmallVector<Value *> Arguments{Index, Slot};
    append_range(Arguments, Carried);
    for (Value *Input : Of.Inputs)
      Arguments.push_back(Values.at(Input));
    append_range(Arguments, Trailing);
    return StageCalls.emplace_back(Builder.CreateCall(&Callee, Arguments));
  }

  Value *callOnLanes(const Kernel &K, const Spmd &Lanes, Value *First, ArrayRef<Value *> Carried,
                     Value *Mask) {
    Versions.push_back(vectorize(Lanes, widthOf(Mask), !isAllOn(Mask)));
    return call(Versions.back()->function(), K, First, Builder.getInt64(0), Carried,
                isAllOn(Mask) ? ArrayRef<Value *>() : ArrayRef(Mask));
  }

  /// Goes to the end, after `Cleanup`, if `Failed`.
  void giveUpIf(Value *Failed, function_ref<void()> Cleanup = nullptr) {
    BasicBlock *GiveUp = newBlock("give.up");
    BasicBlock *GoOn = newBlock("go.on");
    Builder.CreateCondBr(Failed, GiveUp, GoOn,
                         MDBuilder(Builder.getContext()).createUnlikelyBranchWeights());
    Builder.SetInsertPoint(GiveUp);
    if (Cleanup)
      Cleanup();
    Builder.CreateBr(Finish);
    Builder.SetInsertPoint(GoOn);
  }

  /// Runs `Work` for 0 to `Count` - 1; there is at least one round.
  BranchInst *repeat(Value *Count, function_ref<void(Value *)> Work) {
    BasicBlock *Before = Builder.GetInsertBlock();
    BasicBlock *Round = newBlock("round");
    Builder.CreateBr(Round);
    Builder.SetInsertPoint(Round);
    PHINode *Number = Builder.CreatePHI(Builder.getInt64Ty(), 2);
    Work(Number);
    Value *Next = Builder.CreateAdd(Number, Builder.getInt64(1), "", true, true);
    Number->addIncoming(Builder.getInt64(0), Before);
    Number->addIncoming(Next, Builder.GetInsertBlock());
    BasicBlock *After = newBlock("repeated");
    BranchInst *BackEdge = Builder.CreateCondBr(Builder.CreateICmpEQ(Next, Count), After, Round);
    Builder.SetInsertPoint(After);
    return BackEdge;
  }

  /// `OnHit` gets the number of iterations that are complete when a watched write has hit, or the
  /// next one has left.
  void runInOrder(const Stage &Of, Value *First, Value *Length,
                  function_ref<void(Value *)> OnHit = nullptr) {
    BranchInst *BackEdge = repeat(Length, [&](Value *Slot) {
      const auto Carried =
          map_to_vector(Of.Carried, [&](PHINode *Phi) { return read(Ordered.at(Phi)); });
      CallInst *Next = call(Of.function(), Of, Builder.CreateNUWAdd(First, Slot), Slot, Carried);
      if (OnHit && any_of(instructions(Of.function()), abandons)) {
        const IRBuilder<>::InsertPointGuard Restore(Builder);
        Builder.SetInsertPoint(IfAbandoned[Next] = newBlock("left"));
        OnHit(Slot);
        Builder.CreateBr(Finish);
      }
      for (auto [Position, Phi] : enumerate(Of.Carried))
        Builder.CreateStore(Builder.CreateExtractValue(Next, Position), Ordered.at(Phi));
      if (OnHit && P.Checks.Hit)
        giveUpIf(Builder.CreateExtractValue(Next, Of.Carried.size()),
                 [&] { OnHit(Builder.CreateAdd(Slot, Builder.getInt64(1))); });
    });
    constexpr unsigned MaxUnrolledSize = 24;
    markFinished(*BackEdge, /*MayUnroll=*/isa<Constant>(Length) &&
                                Of.function().getInstructionCount() <= MaxUnrolledSize);
  }

  void inspect(Value *First, Value *Mask) {
    const unsigned Width = widthOf(Mask);
    Value *Found =
        callOnLanes(*P.Inspector, *S.Inspector, First, {}, Mask); // NOLINT(*-optional-access)
    giveUpIf(anyOn(Builder, Builder.CreateLogicalAnd(Mask, Builder.CreateExtractValue(Found, 0))));
    // A lane that is off gets the empty span.
    auto End = [&](unsigned Span, bool IsHigh) {
      return blend(Builder, Mask,
                   Builder.CreateExtractValue(Found, 1 + (2 * Span) + (IsHigh ? 1 : 0)),
                   splat(Builder, Builder.getInt64(IsHigh ? INT64_MIN : INT64_MAX), Width));
    };
    for (const auto &[Span, Hull] : P.Checks.Hulls) {
      Values[Hull.Low] = Builder.CreateIntMinReduce(End(Span, false), true);
      Values[Hull.High] = Builder.CreateIntMaxReduce(End(Span, true), true);
    }
    for (const auto &[A, B] : P.Checks.Disjoint)
      requireDisjoint({End(A, false), End(A, true)}, {End(B, false), End(B, true)});
  }

  /// Compares each lane's span in `A` with every other lane's in `B`, by turning `B` a lane a time.
  void requireDisjoint(std::array<Value *, 2> A, std::array<Value *, 2> B) {
    const unsigned Width = widthOf(A[0]);
    SmallVector<int> Turn;
    for (unsigned Lane = 1; Lane <= Width; ++Lane)
      Turn.push_back(static_cast<int>(Lane % Width));
    std::array<AllocaInst *, 2> Turned{};
    for (auto [Variable, End] : zip(Turned, B))
      Builder.CreateAlignedStore(End, Variable = stackVariable(Builder, End->getType()), Align(8));
    markFinished(*repeat(Builder.getInt64(Width - 1), [&](Value *) {
      std::array<Value *, 2> Other{};
      for (auto [End, Variable] : zip(Other, Turned)) {
        End = Builder.CreateShuffleVector(
            Builder.CreateAlignedLoad(A[0]->getType(), Variable, Align(8)), Turn);
        Builder.CreateAlignedStore(End, Variable, Align(8));
      }
      giveUpIf(anyOn(Builder, Builder.CreateAnd(Builder.CreateICmpSLT(A[0], Other[1]),
                                                Builder.CreateICmpSLT(Other[0], A[1]))));
    }));
  }

  const Draft &D;
  const Plan &P;
  const Schedule &S;
  IRBuilder<> Builder;
  Runner Result{};
  std::vector<std::unique_ptr<Scratch>> Versions;
  std::unique_ptr<Scratch> Code;
  SmallVector<CallInst *> StageCalls;
  /// Where to go if the iteration of an ordered stage leaves; a kernel's strip simply ends the run.
  DenseMap<CallInst *, BasicBlock *> IfAbandoned;
  SetVector<AllocaInst *> Buffers;
  /// What stands here for the draft's inputs, buffers and initial values.
  DenseMap<Value *, Value *> Values;
  DenseMap<PHINode *, AllocaInst *> Ordered;
  std::unique_ptr<Accumulators> Partial;
  AllocaInst *Done = nullptr;
  BasicBlock *Finish = nullptr;
};

} // namespace

std::optional<Runner> emitStripRunner(const Draft &D, const Plan &P, const Schedule &S) {
  return StripEmitter(D, P, S).emit();
}

} // namespace weft
