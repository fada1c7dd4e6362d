#include "reshape/Jam.h"

#include "llvm/IR/MDBuilder.h"

namespace weft {

std::optional<Jam> Jam::of(const Draft &D, const Dependences &Memory) {
  const auto IsPlain = [&](const Instruction *I) {
    if (isa<PHINode>(I))
      return I->getParent() != D.Index->getParent();
    if (I->isVolatile() || I->isAtomic())
      return false;
    return isa<CallBase>(I) ? isa<IntrinsicInst>(I) && !I->mayReadOrWriteMemory()
                            : isa<LoadInst, StoreInst>(I) || !I->mayReadOrWriteMemory();
  };
  Jam Result(D, Memory);
  if (Memory.isOverBudget() || D.LeavesLast || !D.Held.empty() || !all_of(D.body(), IsPlain) ||
      any_of(D.function().getEntryBlock(), IsaPred<AllocaInst>) || !Result.settleDependences() ||
      !Result.findOwnValues())
    return std::nullopt;
  return Result;
}

/// Whether the two touch one element, which is another in each round of the loop around them and
/// the same in all iterations. Its updates then stay in their order.
bool Jam::meetsInOneRound(const Dependence &Dep) const {
  const Reference &A = *Dep.A;
  const Reference &B = *Dep.B;
  if (A.I->getParent() != B.I->getParent() || A.Base != B.Base || A.Offset != B.Offset ||
      A.Size != B.Size)
    return false;
  ScalarEvolution &SE = D.evolution();
  const Loop *Inner = D.loops().getLoopFor(A.I->getParent());
  const auto *Walk = dyn_cast<SCEVAddRecExpr>(A.Offset);
  const auto *Step = Walk ? dyn_cast<SCEVConstant>(Walk->getOperand(1)) : nullptr;
  return Step && Walk->isAffine() && Walk->getLoop() == Inner &&
         Inner->getParentLoop() == &D.loop() && SE.isLoopInvariant(A.Base, &D.loop()) &&
         SE.isLoopInvariant(Walk->getStart(), &D.loop()) &&
         Step->getAPInt().abs().uge(cast<ConstantInt>(A.Size)->getZExtValue());
}

bool Jam::settleDependences() {
  using Kind = Dependence::Kind;
  for (const Dependence &Dep : Memory.All)
    if (meetsInOneRound(Dep))
      Accumulated.insert(Dep.A->Base);
    else if (Dep.Across == Kind::Overlap || Dep.Across == Kind::Distance)
      Guarded.insert(&Dep);
    else if (Dep.Across != Kind::None || Dep.NeedsLockstep)
      return false;
  return true;
}

bool Jam::findOwnValues() {
  SetVector<const Value *> Found;
  Found.insert(D.Index);
  for (const Reference &R : Memory.References)
    if (D.loop().contains(R.I) && (R.Writes || Accumulated.contains(R.Base)))
      Found.insert(R.I);
  for (size_t Next = 0; Next < Found.size(); ++Next)
    for (const User *U : Found[Next]->users()) {
      const auto &I = *cast<Instruction>(U);
      if (D.isScaffolding(I))
        continue;
      if (I.isTerminator())
        return false;
      Found.insert(&I);
    }
  Own.insert_range(Found);
  return true;
}

bool Jam::savesAccesses() const {
  return any_of(Memory.References, [&](const Reference &R) {
    const Loop *Around = D.loops().getLoopFor(R.I->getParent());
    return R.IsNested && Around->isInnermost() && !Own.contains(R.Pointer) &&
           !D.evolution().isLoopInvariant(R.Offset, Around);
  });
}

class Jam::Emitter {
public:
  Emitter(const Jam &J, unsigned Factor)
      : J(J), D(J.D), L(D.loop()), Factor(Factor), Builder(D.function().getContext()) {}

  std::unique_ptr<Scratch> run(SmallVectorImpl<Value *> &Parameters) {
    const SmallVector<Instruction *> Body = D.body();
    for (Instruction *I : Body)
      for (Value *Operand : isa<CallBase>(I) ? cast<CallBase>(I)->args() : I->operands())
        need(Operand);
    Parameters.assign(Inputs.begin(), Inputs.end());
    SmallVector<Type *> Types{Builder.getInt64Ty()};
    for (const Value *Input : Inputs)
      Types.push_back(Input->getType());
    auto Code = std::make_unique<Scratch>(FunctionType::get(Builder.getVoidTy(), Types, false),
                                          "weft.jammed", D.function(), D.analyses());
    Function &F = Code->function();
    for (auto [Input, Parameter] : zip(Inputs, drop_begin(F.args())))
      Copies[{Input, 0}] = &Parameter;

    Builder.SetInsertPoint(BasicBlock::Create(F.getContext(), "entry", &F));
    for (Instruction *I : Context)
      copy(*I, 0);
    for (unsigned Turn = 0; Turn < Factor; ++Turn)
      Copies[{D.Index, Turn}] =
          Builder.CreateAdd(F.getArg(0), Builder.getInt64(Turn), "", true, true);
    for (BasicBlock *Block : L.blocks())
      Copies[{Block, 0}] = BasicBlock::Create(F.getContext(), "", &F);
    Builder.CreateBr(blockOf(L.getHeader()));
    for (BasicBlock *Block : L.blocks())
      copyBlock(*Block);
    for (auto [Copy, Turn] : Made)
      connect(*Copy, Turn);
    addScopes();
    return Code;
  }

private:
  /// Address arithmetic is copied, so that the function knows how its inputs are related. Globals
  /// are passed too: LLVM believes that no argument points to one whose address it never saw taken.
  void need(Value *V) {
    auto *I = dyn_cast<Instruction>(V);
    if (I ? L.contains(I) || Context.contains(I)
          : !isa<Argument>(V) && !(isa<Constant>(V) && V->getType()->isPointerTy()))
      return;
    if (!I || !I->getType()->isIntOrPtrTy() || I->isIntDivRem() ||
        !isa<GetElementPtrInst, BinaryOperator, SExtInst, ZExtInst, TruncInst>(I)) {
      Inputs.insert(V);
      return;
    }
    for (Value *Operand : I->operands())
      need(Operand);
    Context.insert(I);
  }

  BasicBlock *blockOf(BasicBlock *Block) { return cast<BasicBlock>(Copies.at({Block, 0})); }

  void copy(Instruction &I, unsigned Turn) {
    if (D.isScaffolding(I) || (Turn > 0 && !J.Own.contains(&I)))
      return;
    Instruction *Copy = I.clone();
    Copy->dropUnknownNonDebugMetadata(
        {LLVMContext::MD_tbaa, LLVMContext::MD_fpmath, LLVMContext::MD_loop, LLVMContext::MD_prof});
    Copy->insertInto(Builder.GetInsertBlock(), Builder.GetInsertBlock()->end());
    Copies[{&I, Turn}] = Copy;
    Made.emplace_back(Copy, Turn);
  }

  void copyBlock(BasicBlock &Block) {
    Builder.SetInsertPoint(blockOf(&Block));
    const auto Rest = Block.getFirstNonPHIIt();
    for (const auto &Part :
         {make_range(Block.begin(), Rest), make_range(Rest, Block.getTerminator()->getIterator())})
      for (unsigned Turn = 0; Turn < Factor; ++Turn)
        for (Instruction &I : Part)
          copy(I, Turn);
    if (&Block == L.getLoopLatch())
      Builder.CreateRetVoid();
    else
      copy(*Block.getTerminator(), 0);
  }

  void connect(Instruction &Copy, unsigned Turn) {
    for (Use &Operand : Copy.operands())
      if (Value *Twin = Copies.lookup({Operand, J.Own.contains(Operand) ? Turn : 0}))
        Operand = Twin;
    if (auto *Phi = dyn_cast<PHINode>(&Copy))
      for (unsigned Edge = 0; Edge < Phi->getNumIncomingValues(); ++Edge)
        Phi->setIncomingBlock(Edge, blockOf(Phi->getIncomingBlock(Edge)));
  }

  /// Different arrays do not meet, nor do two iterations' parts of one that they write.
  void addScopes() {
    SmallPtrSet<const SCEV *, 8> Divided;
    for (const Reference &R : J.Memory.References)
      if (R.Writes && !J.Accumulated.contains(R.Base))
        Divided.insert(R.Base);
    using Part = std::pair<const SCEV *, unsigned>;
    MapVector<Part, SmallVector<Instruction *>> Accesses;
    for (const Reference &R : J.Memory.References)
      for (unsigned Turn = 0; Turn < Factor && L.contains(R.I); ++Turn)
        if (Value *Copy = Copies.lookup({R.I, Turn}))
          Accesses[{R.Base, Divided.contains(R.Base) ? Turn : 0}].push_back(
              cast<Instruction>(Copy));
    LLVMContext &Metadata = Builder.getContext();
    MDBuilder Names(Metadata);
    MDNode *Domain = Names.createAnonymousAliasScopeDomain("weft.jam");
    SmallVector<llvm::Metadata *> Scopes;
    while (Scopes.size() < Accesses.size())
      Scopes.push_back(Names.createAnonymousAliasScope(Domain));
    for (auto [Scope, Members] : zip(Scopes, Accesses.values())) {
      SmallVector<llvm::Metadata *> Others = Scopes;
      erase(Others, Scope);
      for (Instruction *I : Members) {
        I->setMetadata(LLVMContext::MD_alias_scope, MDNode::get(Metadata, Scope));
        I->setMetadata(LLVMContext::MD_noalias, MDNode::get(Metadata, Others));
      }
    }
  }

  const Jam &J;
  const Draft &D;
  const Loop &L;
  const unsigned Factor;
  IRBuilder<> Builder;
  SetVector<Value *> Inputs;
  InstructionSet Context;
  /// By original and by the position of the iteration in its group; 0 for what they share.
  DenseMap<std::pair<const Value *, unsigned>, Value *> Copies;
  SmallVector<std::pair<Instruction *, unsigned>> Made;
};

std::unique_ptr<Scratch> Jam::emit(unsigned Factor, SmallVectorImpl<Value *> &Inputs) const {
  return Emitter(*this, Factor).run(Inputs);
}

} // namespace weft
