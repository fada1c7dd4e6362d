#include "plan/Inspection.h"

#include "support/Expand.h"

namespace weft {
namespace {

/// The addresses that one access touches from some point of an iteration on.
struct Probe {
  Value *Low, *High;
  Instruction *At;
};

class Instrumenter {
public:
  Instrumenter(const Draft &D, const Flow &Order, SmallVectorImpl<const SCEV *> &Limits)
      : D(D), Order(Order), SE(D.evolution()), Limits(Limits), Builder(D.guardEnd()) {}

  Inspection run(const Evidence &Why) {
    SmallSetVector<const Reference *, 16> Involved;
    for (const Dependence *Dep : concat<const Dependence *const>(Why.Inspected, Why.Watched))
      Involved.insert_range(std::array{Dep->A, Dep->B});
    for (const Reference *R : Involved)
      if (R->Whole) {
        Interval &Bytes = KnownBytes.try_emplace({R->Base, R->Writes}, *R->Whole).first->second;
        Bytes = hull(SE, Bytes, *R->Whole);
      }

    AllocaInst *Conflict = variable(Builder.getFalse());
    AllocaInst *Hit = variable(Builder.getFalse());
    for (const Dependence *Dep : Why.Inspected)
      if (Dep->A->Whole || Dep->B->Whole) {
        const bool AIsKnown = Dep->A->Whole.has_value();
        check(Conflict, AIsKnown ? *Dep->B : *Dep->A, knownRange(AIsKnown ? *Dep->A : *Dep->B));
      } else if (const std::pair Pair(spanOf(*Dep->A), spanOf(*Dep->B));
                 !is_contained(Result.Disjoint, Pair)) {
        Result.Disjoint.push_back(Pair);
      }
    for (const Dependence *Dep : Why.Watched) {
      const Reference &Read = Dep->other();
      check(Hit, Dep->write(), Read.Whole ? knownRange(Read) : hullOf(spanOf(Read)));
    }

    if (!Why.Inspected.empty() || !Spans.empty())
      Result.Conflict = finalValue(Conflict);
    if (!Why.Watched.empty())
      Result.Hit = finalValue(Hit);
    for (const auto &[Low, High] : Spans)
      Result.Spans.push_back({finalValue(Low), finalValue(High)});
    for (AllocaInst *Variable : Variables)
      for (User *U : Variable->users())
        if (auto *Store = dyn_cast<StoreInst>(U))
          (Variable == Hit ? Result.Watching : Result.Gathering).push_back(Store);
    if (!Result.Hit)
      Result.Watching.clear();
    return Result;
  }

private:
  using Range = std::pair<Value *, Value *>;

  AllocaInst *variable(Constant *Initial) {
    Builder.SetInsertPoint(D.function().getEntryBlock().begin());
    Variables.push_back(Builder.CreateAlloca(Initial->getType()));
    Builder.SetInsertPoint(D.loop().getHeader()->getFirstInsertionPt());
    Builder.CreateStore(Initial, Variables.back());
    return Variables.back();
  }

  Instruction *finalValue(AllocaInst *Variable) {
    Builder.SetInsertPoint(D.loop().getLoopLatch()->getTerminator());
    return Builder.CreateLoad(Variable->getAllocatedType(), Variable);
  }

  /// What the guard knows that the reads of one base touch, or its writes.
  Range knownRange(const Reference &R) {
    const auto [Entry, IsNew] = KnownRanges.try_emplace({R.Base, R.Writes});
    if (IsNew) {
      const Interval Addresses = addressesOf(SE, R.Base, KnownBytes.lookup({R.Base, R.Writes}));
      Entry->second = {expandAt(SE, Addresses.Low, D.guardEnd()),
                       expandAt(SE, Addresses.High, D.guardEnd())};
    }
    return Entry->second;
  }

  [[nodiscard]] bool isSameInAllIterations(const SCEV *Base) const {
    auto *I = isa<SCEVUnknown>(Base) ? dyn_cast<Instruction>(cast<SCEVUnknown>(Base)->getValue())
                                     : nullptr;
    return I && D.loop().contains(I) && none_of(Order.slice({I}), [&](const Instruction *Part) {
             return is_contained(Part->operands(), D.Index) ||
                    (isa<PHINode>(Part) && Part->getParent() == D.Index->getParent());
           });
  }

  /// Covers as many loops around the access as its bounds are known for, to test it less often.
  Probe probeOf(const Reference &R) {
    if (const auto Entry = Probes.find(&R); Entry != Probes.end())
      return Entry->second;
    Instruction *At = R.I;
    std::optional<Interval> Offsets;
    auto Cover = [&](const Loop &Around) {
      Bounds Ranges(SE, Around);
      const std::optional<Interval> Wider = bytesTouched(SE, Ranges, R.Offset, R.Size);
      if (!Wider)
        return false;
      Offsets = Wider;
      append_range(Limits, Ranges.limits());
      return true;
    };
    for (const Loop *Around = D.loops().getLoopFor(R.I->getParent());
         Around != &D.loop() && SE.isLoopInvariant(R.Base, Around) && Cover(*Around);
         Around = Around->getParentLoop())
      At = Around->getLoopPreheader()->getTerminator();
    // A row that all iterations share is tested whole, and so only once.
    if (isSameInAllIterations(R.Base))
      Cover(D.loop());

    Builder.SetInsertPoint(At);
    if (!Offsets) {
      Value *Low = Builder.CreatePtrToInt(R.Pointer, Builder.getInt64Ty());
      return Probes[&R] = {Low, Builder.CreateAdd(Low, Builder.CreateZExt(R.Size, Low->getType())),
                           At};
    }
    const Interval Addresses = addressesOf(SE, R.Base, *Offsets);
    return Probes[&R] = {expandAt(SE, Addresses.Low, At), expandAt(SE, Addresses.High, At), At};
  }

  void check(AllocaInst *Flag, const Reference &R, Range Against) {
    const Probe P = probeOf(R);
    if (!Checked.insert({Flag, P.At, P.Low, Against.first, Against.second}).second)
      return;
    Builder.SetInsertPoint(P.At);
    Value *Overlaps = Builder.CreateAnd(Builder.CreateICmpSLT(P.Low, Against.second),
                                        Builder.CreateICmpSLT(Against.first, P.High));
    Builder.CreateStore(Builder.CreateOr(Builder.CreateLoad(Builder.getInt1Ty(), Flag),
                                         Builder.CreateFreeze(Overlaps)),
                        Flag);
  }

  /// Reads of one base share a span, and so do its writes.
  unsigned spanOf(const Reference &R) {
    const auto [Entry, IsNew] = SpanNumbers.try_emplace({R.Base, R.Writes}, Spans.size());
    if (IsNew) {
      Result.Families.push_back(SpanNumbers.lookup_or({R.Base, !R.Writes}, Spans.size()));
      Spans.emplace_back(variable(Builder.getInt64(INT64_MAX)),
                         variable(Builder.getInt64(INT64_MIN)));
    }
    if (Spanned.insert(&R).second) {
      const Probe P = probeOf(R);
      Builder.SetInsertPoint(P.At);
      auto Extend = [&](AllocaInst *End, Intrinsic::ID Extreme, Value *To) {
        Builder.CreateStore(
            Builder.CreateBinaryIntrinsic(Extreme, Builder.CreateLoad(To->getType(), End), To),
            End);
      };
      Extend(Spans[Entry->second].first, Intrinsic::smin, P.Low);
      Extend(Spans[Entry->second].second, Intrinsic::smax, P.High);
    }
    return Entry->second;
  }

  Range hullOf(unsigned Span) {
    for (const auto &[Number, Hull] : Result.Hulls)
      if (Number == Span)
        return {Hull.Low, Hull.High};
    Builder.SetInsertPoint(D.guardEnd());
    auto StandIn = [&] {
      return Builder.Insert(new FreezeInst(PoisonValue::get(Builder.getInt64Ty())));
    };
    Result.Hulls.push_back({Span, {StandIn(), StandIn()}});
    return hullOf(Span);
  }

  const Draft &D;
  const Flow &Order;
  ScalarEvolution &SE;
  SmallVectorImpl<const SCEV *> &Limits;
  IRBuilder<> Builder;
  SmallVector<AllocaInst *> Variables;
  DenseMap<const Reference *, Probe> Probes;
  DenseMap<std::pair<const SCEV *, unsigned>, Interval> KnownBytes;
  DenseMap<std::pair<const SCEV *, unsigned>, Range> KnownRanges;
  DenseSet<std::tuple<Value *, Value *, Value *, Value *, Value *>> Checked;
  DenseMap<std::pair<const SCEV *, unsigned>, unsigned> SpanNumbers;
  SmallVector<std::pair<AllocaInst *, AllocaInst *>> Spans;
  SmallPtrSet<const Reference *, 8> Spanned;
  Inspection Result;
};

} // namespace

bool Inspection::isHull(const Value *V) const {
  return any_of(Hulls,
                [&](const auto &Hull) { return V == Hull.second.Low || V == Hull.second.High; });
}

SmallVector<Instruction *> Inspection::results() const {
  SmallVector<Instruction *> Result{Conflict};
  for (const Span &S : Spans)
    Result.append({S.Low, S.High});
  return Result;
}

Inspection addInspection(const Draft &D, const Flow &Order, const Evidence &Why,
                         SmallVectorImpl<const SCEV *> &Limits) {
  if (Why.Inspected.empty() && Why.Watched.empty())
    return {};
  return Instrumenter(D, Order, Limits).run(Why);
}

} // namespace weft
