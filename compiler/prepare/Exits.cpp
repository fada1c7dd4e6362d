#include "prepare/Exits.h"

#include "support/Collectives.h"
#include "support/Expand.h"

#include "llvm/Transforms/Utils/LoopSimplify.h"

namespace weft {
namespace {

using namespace PatternMatch;

class ExitMarker {
public:
  explicit ExitMarker(Draft &D) : D(D), L(D.loop()) {}

  void run() {
    SmallVector<BasicBlock *> Exiting;
    L.getExitingBlocks(Exiting);
    if (Exiting.empty())
      return;
    const auto Ways = map_to_vector(Exiting, [&](BasicBlock *Block) { return study(*Block); });
    BasicBlock *End = nullptr;
    for (const Way &W : Ways) {
      BasicBlock *Outside = W.Branch->getSuccessor(W.IfTrue ? 0 : 1);
      if (!isa<UnreachableInst>(Outside->getFirstNonPHIIt())) {
        End = End && isa<UnreachableInst>(Outside->getTerminator()) ? End : Outside;
        mark(W);
      }
      W.Branch->setCondition(W.Counted ? W.Counted
                                       : ConstantInt::getBool(Outside->getContext(), !W.IfTrue));
    }
    D.IsEndless = End && none_of(Ways, [](const Way &W) { return W.Counted; });
    if (D.IsEndless)
      addBound(*End);
    D.tidy();
    D.run(LoopSimplifyPass());
  }

private:
  /// An exit that is taken if either test has the value `IfTrue`.
  struct Way {
    BranchInst *Branch;
    bool IfTrue;
    Value *Counted = nullptr, *OfData = nullptr;
  };

  Way study(BasicBlock &Block) {
    auto *Branch = cast<BranchInst>(Block.getTerminator());
    Way W{Branch, !L.contains(Branch->getSuccessor(0))};
    auto IsCounted = [&](Value *Test) {
      ScalarEvolution &SE = D.evolution();
      return D.dominators().dominates(&Block, L.getLoopLatch()) &&
             canExpand(SE, SE.computeExitLimitFromCond(&L, Test, W.IfTrue, false).ExactNotTaken);
    };
    Value *A = nullptr;
    Value *B = nullptr;
    Value *Test = Branch->getCondition();
    const bool IsPair = W.IfTrue ? match(Test, m_LogicalOr(m_Value(A), m_Value(B)))
                                 : match(Test, m_LogicalAnd(m_Value(A), m_Value(B)));
    if (IsCounted(Test))
      W.Counted = Test;
    else if (IsPair && IsCounted(A))
      std::tie(W.Counted, W.OfData) = std::pair(A, B);
    else if (IsPair && IsCounted(B))
      std::tie(W.Counted, W.OfData) = std::pair(B, A);
    else
      W.OfData = Test;
    return W;
  }

  static void mark(const Way &W) {
    if (!W.OfData)
      return;
    IRBuilder<> Builder(W.Branch);
    createCollective(Builder, Collective::Leave, W.IfTrue ? W.OfData : Builder.CreateNot(W.OfData));
  }

  /// The ranges that the guard compares reach as far as this bound, so stores need a near one.
  void addBound(BasicBlock &End) {
    constexpr uint64_t IfStores = 1 << 10, Otherwise = 1 << 20;
    const bool Stores = any_of(D.body(), IsaPred<StoreInst>);
    IRBuilder<> Builder(D.guardEnd());
    // Frozen, so that the cost model does not take it for the real count.
    Value *Bound = Builder.Insert(new FreezeInst(Builder.getInt64(Stores ? IfStores : Otherwise)));
    BasicBlock *Header = L.getHeader();
    BasicBlock *Latch = L.getLoopLatch();
    Builder.SetInsertPoint(&Header->front());
    PHINode *Number = Builder.CreatePHI(Builder.getInt64Ty(), 2);
    Instruction *BackEdge = Latch->getTerminator();
    Builder.SetInsertPoint(BackEdge);
    Value *Next = Builder.CreateNUWAdd(Number, Builder.getInt64(1));
    Number->addIncoming(Builder.getInt64(0), L.getLoopPreheader());
    Number->addIncoming(Next, Latch);
    Builder.CreateCondBr(Builder.CreateICmpEQ(Next, Bound), &End, Header);
    BackEdge->eraseFromParent();
  }

  Draft &D;
  const Loop &L;
};

} // namespace

void markExits(Draft &D) {
  if (D.Path && D.loop().isInnermost())
    ExitMarker(D).run();
}

} // namespace weft
