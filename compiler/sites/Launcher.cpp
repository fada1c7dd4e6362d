// A launcher runs a plan's stages over the whole loop, one after another, with strip buffers that
// the runtime lends it: the inspector and the first stage on the host, the kernel on a device, and
// the last stage on the host. Where the plan runs in strips, the last stage works on one strip
// while the device computes the next.
//
// Until a stage has had an effect, a failure returns zero iterations and the caller's other paths
// run the loop. After that there is no way back, so the launcher runs the kernel on the host
// itself, or hands the original loop the iterations that are left.

#include "sites/Launcher.h"

#include "lanes/Collectives.h"
#include "lanes/Polish.h"
#include "offload/Partials.h"
#include "support/Repeat.h"
#include "support/Variables.h"

#include "llvm/IR/Verifier.h"

namespace weft {
namespace {

class LauncherEmitter {
public:
  LauncherEmitter(const Offload &O, Value *Visit, uint32_t Tag, RuntimeLink &Link)
      : O(O), D(*O.Copy), P(O.Stages), Visit(Visit), Tag(Tag), Link(Link),
        Builder(Visit->getContext()), Word(Builder.getInt64Ty()) {}

  std::optional<Runner> emit() {
    declare();
    Function &F = Code->function();
    Builder.SetInsertPoint(BasicBlock::Create(F.getContext(), "entry", &F));
    Builder.SetCurrentDebugLocation(giveDebugScope(F, D.Source));
    Argument *Parameter = F.arg_begin();
    Count = Parameter;
    for (Value *Each : concat<Value *>(Result.Carried, Result.Inputs))
      Values[Each] = ++Parameter;

    for (AllocaInst *Buffer : Buffers)
      Values[Buffer] = scratch(laneStrideOf(*Buffer));
    if (P.Inspector)
      inspect(*P.Inspector);
    if (P.Before)
      runOnHost(*P.Before, iterations());
    if (O.runsInStrips()) {
      launchInStrips();
    } else {
      launch();
      finish();
    }

    if (verifyFunction(F) || !all_of(StageCalls, [](CallInst *Call) { return inlineCall(*Call); }))
      return std::nullopt;
    if (IfLeft)
      branchWhereAbandoned(F, *IfLeft);
    if (verifyFunction(F))
      return std::nullopt;
    polish(*Code);
    Result.Code = &Code->release();
    return Result;
  }

private:
  void declare() {
    SetVector<Value *> Inputs;
    auto Need = [&](Value *V) {
      if (auto *Buffer = dyn_cast_or_null<AllocaInst>(V))
        Buffers.insert(Buffer);
      else if (V && !isa<Constant>(V) && !P.Checks.isHull(V))
        Inputs.insert(V);
    };
    Need(Visit);
    for (const Stage *Each : P.stages()) {
      append_range(Result.Carried, Each->Carried);
      for_each(Each->Inputs, Need);
    }
    for_each(O.Points.Extents, Need);
    for (const Extent &E : O.Code.Extents)
      for_each(std::array{E.Low, E.High}, Need);
    Result.Inputs.assign(Inputs.begin(), Inputs.end());

    Code = std::make_unique<Scratch>(typeOf(Result, Builder.getContext()),
                                     D.Where.Header->getParent()->getName() + ".launch",
                                     D.function(), D.analyses());
    Code->function().addFnAttr(Attribute::NoInline);
  }

  Value *valueOf(Value *V) const { return isa<Constant>(V) ? V : Values.at(V); }
  template <typename Range> SmallVector<Value *> valuesOf(const Range &Each) const {
    return map_to_vector(Each, [&](Value *V) { return valueOf(V); });
  }

  void returnState(Value *Done) {
    SmallVector<Value *> Returned{Done};
    append_range(Returned, valuesOf(Result.Carried));
    Builder.CreateAggregateRet(Returned.data(), Returned.size());
  }

  /// Only while no stage has had an effect.
  void declineIf(Value *Condition) {
    leaveIf(Builder, Condition, [&] { returnState(Builder.getInt64(0)); });
  }

  Value *scratch(uint64_t BytesEach) {
    Value *Memory = Link.call(Builder, offsetof(abi::Calls, Scratch), Builder.getPtrTy(),
                              {valueOf(Visit), Count, Builder.getInt64(BytesEach)});
    declineIf(Builder.CreateIsNull(Memory));
    return Memory;
  }

  [[nodiscard]] Steps iterations() { return {Builder.getInt64(0), Builder.getInt64(1), Count}; }

  Value *call(const Stage &S, Value *Index, ArrayRef<Value *> Carried) {
    SmallVector<Value *> Arguments{Index, Index};
    append_range(Arguments, Carried);
    append_range(Arguments, valuesOf(S.Inputs));
    return StageCalls.emplace_back(Builder.CreateCall(&S.function(), Arguments));
  }

  void setCarried(const Stage &S, ArrayRef<Value *> Last) {
    for (auto [Phi, V] : zip_equal(S.Carried, Last))
      Values[Phi] = V;
  }

  /// If the stage `IsWatched`, a hit hands the later iterations back to the original loop.
  void runOnHost(const Stage &S, Steps Over, bool IsWatched = false) {
    auto Round = [&](Value *Index, ArrayRef<Value *> Carried) {
      Value *Returned = call(S, Index, Carried);
      if (any_of(instructions(S.function()), abandons)) {
        const IRBuilder<>::InsertPointGuard Restore(Builder);
        Builder.SetInsertPoint(
            IfLeft = BasicBlock::Create(Builder.getContext(), "left", &Code->function()));
        if (O.runsInStrips())
          endStrips();
        setCarried(S, Carried);
        returnState(Index);
      }
      SmallVector<Value *> Next;
      for (unsigned Position = 0; Position < Carried.size(); ++Position)
        Next.push_back(Builder.CreateExtractValue(Returned, Position));
      if (IsWatched)
        leaveIf(Builder, Builder.CreateExtractValue(Returned, Carried.size()), [&] {
          setCarried(S, Next);
          returnState(Builder.CreateAdd(Index, Builder.getInt64(1)));
        });
      return Next;
    };
    setCarried(S, repeat(Builder, Over, valuesOf(S.Carried), Round));
  }

  void inspect(const Kernel &Inspector) {
    SmallDenseMap<unsigned, Value *> Spans;
    for (const auto &[A, B] : P.Checks.Disjoint)
      for (const unsigned Span : {A, B})
        if (!Spans.contains(Span))
          Spans[Span] = scratch(sizeof(abi::Range));
    SmallVector<Value *> Ends;
    for (size_t Each = 0; Each < P.Checks.Hulls.size(); ++Each)
      Ends.append({Builder.getInt64(INT64_MAX), Builder.getInt64(INT64_MIN)});
    Ends = repeat(Builder, iterations(), Ends, [&](Value *Index, ArrayRef<Value *> Sofar) {
      Value *Found = call(Inspector, Index, {});
      declineIf(Builder.CreateExtractValue(Found, 0));
      auto LowOf = [&](unsigned Span) { return Builder.CreateExtractValue(Found, 1 + (2 * Span)); };
      auto HighOf = [&](unsigned Span) {
        return Builder.CreateExtractValue(Found, 2 + (2 * Span));
      };
      for (unsigned Span = 0; Span < P.Checks.Spans.size(); ++Span)
        if (Value *Array = Spans.lookup(Span))
          storePartial(Builder, {LowOf(Span), HighOf(Span)}, Array, Index);
      SmallVector<Value *> Wider;
      for (const unsigned Span : make_first_range(P.Checks.Hulls)) {
        Wider.push_back(
            Builder.CreateBinaryIntrinsic(Intrinsic::smin, Sofar[Wider.size()], LowOf(Span)));
        Wider.push_back(
            Builder.CreateBinaryIntrinsic(Intrinsic::smax, Sofar[Wider.size()], HighOf(Span)));
      }
      return Wider;
    });
    for (auto [Position, Hull] : enumerate(make_second_range(P.Checks.Hulls))) {
      Values[Hull.Low] = Ends[2 * Position];
      Values[Hull.High] = Ends[(2 * Position) + 1];
    }
    for (const auto &[A, B] : P.Checks.Disjoint) {
      // The collapse has compared the points of one iteration only where they share a pointer.
      const bool Strict = !O.Points.Extents.empty() && P.Checks.Families[A] != P.Checks.Families[B];
      declineIf(Builder.CreateIsNull(
          Link.call(Builder, offsetof(abi::Calls, AreDisjoint), Builder.getInt32Ty(),
                    {Spans[A], Spans[B], Count, Builder.getInt32(Strict ? 1 : 0)})));
    }
  }

  Value *wordsOnStack(const SmallVector<Value *> &Words) {
    Value *Array = stackVariable(Builder, ArrayType::get(Word, Words.size()));
    storePartial(Builder, Words, Array, Builder.getInt64(0));
    return Array;
  }

  Value *ranges() {
    SmallVector<Value *> Ends;
    for (const Extent &E : O.Code.Extents)
      if (E.Buffer)
        Ends.append({valueOf(E.Buffer),
                     Builder.CreatePtrAdd(
                         valueOf(E.Buffer),
                         Builder.CreateMul(Count, Builder.getInt64(laneStrideOf(*E.Buffer))))});
      else
        Ends.append({valueOf(E.Low), valueOf(E.High)});
    return wordsOnStack(Ends);
  }

  Value *request(size_t Call, Value *Points, ArrayRef<Value *> More) {
    SmallVector<Value *> Arguments{valueOf(Visit), Points, ranges(),
                                   wordsOnStack(valuesOf(O.Code.Scalars))};
    append_range(Arguments, More);
    return Link.call(Builder, Call, Word, Arguments);
  }

  void endStrips() {
    Link.call(Builder, offsetof(abi::Calls, EndStrips), Builder.getVoidTy(), {valueOf(Visit)});
  }

  /// Returns how many points have run, once the host has made up for a device that failed.
  Value *recover(Value *Done, Value *Ready) {
    Value *Failed = Builder.CreateIsNeg(Ready);
    // A kernel that computes ahead may read what the host cannot.
    if (D.Path) {
      leaveIf(Builder, Failed, [&] { returnState(Done); });
      return Ready;
    }
    Value *End = Builder.CreateSelect(Failed, Count, Done);
    runOnHost(P.Parallel, {Done, Builder.getInt64(1), End});
    return Builder.CreateSelect(Failed, Count, Ready);
  }

  void launchInStrips() {
    const Stage &Last = *P.After; // NOLINT(*-optional-access)
    Value *First =
        request(offsetof(abi::Calls, FirstStrip), Count, Builder.getInt64(O.ShortestStrip));
    if (!P.Before)
      declineIf(Builder.CreateIsNeg(First));
    SmallVector<Value *> State{Builder.getInt64(0), First};
    append_range(State, valuesOf(Last.Carried));
    repeatForEver(Builder, State, [&](ArrayRef<Value *> Now) {
      setCarried(Last, Now.drop_front(2));
      Value *Ready = recover(Now[0], Now[1]);
      runOnHost(Last, {Now[0], Builder.getInt64(1), Ready});
      leaveIf(Builder, Builder.CreateICmpEQ(Ready, Count), [&] {
        endStrips();
        returnState(Count);
      });
      SmallVector<Value *> Next{
          Ready, Link.call(Builder, offsetof(abi::Calls, NextStrip), Word, {valueOf(Visit)})};
      append_range(Next, valuesOf(Last.Carried));
      return Next;
    });
  }

  void launch() {
    const Kernel &K = P.Parallel;
    Value *Points = Count;
    for (Value *Extent : O.Points.Extents)
      Points = Builder.CreateMul(Points, valueOf(Extent));
    Value *Partials = stackVariable(Builder, Builder.getPtrTy());
    Value *Left = Tag != 0 ? request(offsetof(abi::Calls, Start), Points, Builder.getInt32(Tag))
                           : request(offsetof(abi::Calls, Launch), Points, Partials);
    Value *Failed = Builder.CreateIsNeg(Left);
    if (P.Before)
      leaveIf(Builder, Failed, [&] {
        const DenseMap<Value *, Value *> Saved = Values;
        runOnHost(K, iterations());
        finish();
        Values = Saved;
      });
    else
      declineIf(Failed);
    if (!K.Carried.empty())
      setCarried(K, combinePartials(Builder, K, valuesOf(K.Carried),
                                    Builder.CreateLoad(Builder.getPtrTy(), Partials),
                                    Builder.getInt64(0), Builder.getInt64(1), Left));
  }

  void finish() {
    if (P.After)
      runOnHost(*P.After, iterations(), /*IsWatched=*/P.Checks.Hit != nullptr);
    returnState(Count);
  }

  const Offload &O;
  const Draft &D;
  const Plan &P;
  Value *Visit;
  const uint32_t Tag;
  RuntimeLink &Link;
  IRBuilder<> Builder;
  Type *Word;
  Runner Result{};
  std::unique_ptr<Scratch> Code;
  Value *Count = nullptr;
  /// Hands an iteration that leaves, and the rest, to the original loop.
  BasicBlock *IfLeft = nullptr;
  SmallVector<CallInst *> StageCalls;
  SetVector<AllocaInst *> Buffers;
  /// What stands here for the draft's inputs and buffers, and now for its carried variables.
  DenseMap<Value *, Value *> Values;
};

} // namespace

std::optional<Runner> emitLauncher(const Offload &O, Value *Visit, uint32_t Tag,
                                   RuntimeLink &Link) {
  return LauncherEmitter(O, Visit, Tag, Link).emit();
}

} // namespace weft
