// A work-item runs one point: it takes the point's number apart into an iteration and the
// coordinates of the collapsed loops, runs the kernel, and stores its carried variables as a
// partial result. In a later phase the same function only combines those. Every scalar arrives as a
// 64-bit word.
//
// The function is built in the host's module, where its instructions still have source lines for a
// refusal to name. Only when libm's calls are spelled out and the addresses are translated does it
// move to a module of its own, in the form that device/Text.h describes.

#include "offload/DeviceKernel.h"

#include "offload/Addresses.h"
#include "offload/DeviceMath.h"
#include "offload/Partials.h"
#include "support/Repeat.h"

#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace weft {
namespace {

/// OpenCL promises room for 1,024 bytes of arguments.
constexpr unsigned MaxParameters = 128;

/// The operands of `I` whose value only the linker or the loader knows.
auto addressConstants(Instruction &I) {
  return make_filter_range(isa<CallBase>(I) ? cast<CallBase>(I).args() : I.operands(),
                           [](const Use &U) { return isa<GlobalValue, ConstantExpr>(U); });
}

Obstacle screenKernel(const Kernel &K) {
  for (const Argument &Parameter : K.function().args())
    if (!fitsInWord(*Parameter.getType()))
      return Refusal{"UnsupportedType", "it takes a value of more than 64 bits from outside"};
  return std::nullopt;
}

class Lowering {
public:
  Lowering(const Kernel &K, Function &Source, const Collapse &Points, DeviceKernel &Result)
      : K(K), Source(Source), Points(Points), Result(Result), Builder(Source.getContext()) {}

  Obstacle run(const Options &Choices) {
    if (Obstacle Why = screenAccesses(K.function(), Result.Asks.Flags))
      return Why;
    Result.Asks.Flags |= abi::TakesFirst;
    addTables();
    collectScalars();
    declare();
    Function &F = Code->function();
    if (F.arg_size() > MaxParameters)
      return Refusal{"TooLarge", "it takes more arrays and values than a device's kernel can"};
    emitBody();
    Result.Math = spellOutMath(F, Memory.Control, Tables);
    if (!Result.Math.empty()) {
      Code->changed();
      Result.Asks.Needs |= abi::NeedsUndo;
    }
    if (Obstacle Why = settleArithmetic(F, Source, Code->analyses(), Result.Asks))
      return Why;
    if (Obstacle Why = screenKernel(K))
      return Why;
    stripDebugInfo(F);
    translateAddresses(F, Memory);
    for (Instruction &I : instructions(F))
      I.dropUnknownNonDebugMetadata();
    Code->tidy();
    if (verifyFunction(F))
      return Refusal{"InternalError", "Weft made invalid code for it, which is a bug"};
    Code->run(EarlyCSEPass());
    Code->run(InstCombinePass());
    Code->run(SimplifyCFGPass());
    return write(*extract(), Choices);
  }

private:
  /// They travel like any other array that the kernel reads, and their addresses are the first
  /// scalars.
  void addTables() {
    for (const math::Table *T : tablesFor(K.function())) {
      GlobalVariable *Words = math::globalFor(*K.function().getParent(), *T);
      Tables[T] = {nullptr, static_cast<unsigned>(Result.Extents.size())};
      Result.Extents.push_back(
          {{abi::IsRead | abi::IsExact, 0},
           Words,
           ConstantExpr::getGetElementPtr(Words->getValueType(), Words, Builder.getInt64(1))});
    }
  }

  void collectScalars() {
    SetVector<Value *> Scalars;
    for (const TablePlace &Place : make_second_range(Tables))
      Scalars.insert(Result.Extents[Place.Extent].Low);
    for (PHINode *Phi : K.Carried)
      if (!neutralStart(K, *Phi))
        Scalars.insert(Phi);
    Scalars.insert_range(K.Inputs);
    Scalars.insert_range(
        make_filter_range(Points.Extents, [](Value *V) { return !isa<ConstantInt>(V); }));
    for (Instruction &I : instructions(K.function()))
      Scalars.insert_range(addressConstants(I));
    Result.Scalars =
        to_vector(make_filter_range(Scalars, [](Value *V) { return fitsInWord(*V->getType()); }));
  }

  [[nodiscard]] bool looksUp() const { return (Result.Asks.Flags & abi::LooksUp) != 0; }

  void declare() {
    Type *Word = Builder.getInt64Ty();
    Type *Buffer = Builder.getPtrTy(DeviceMemory);
    SmallVector<Type *> Types{Word, Word, Buffer, Word};
    if (!K.Carried.empty())
      Types.append({Buffer, Word});
    if (looksUp())
      Types.push_back(Buffer);
    for (size_t Each = 0; Each < Result.Extents.size(); ++Each)
      Types.append({Buffer, Word});
    Types.append(Result.Scalars.size(), Word);
    Code = std::make_unique<Scratch>(FunctionType::get(Builder.getVoidTy(), Types, false),
                                     "weft.device", K.function(), K.Code->analyses());
  }

  void emitBody() {
    Function &F = Code->function();
    Builder.SetInsertPoint(BasicBlock::Create(F.getContext(), "entry", &F));
    Argument *Next = F.arg_begin();
    Value *Items = Next++;
    Value *Phase = Next++;
    Memory.Control = Next++;
    Value *First = Next++;
    Value *Partials = K.Carried.empty() ? nullptr : Next++;
    Value *AllPoints = K.Carried.empty() ? nullptr : Next++;
    Memory.Heap = looksUp() ? Next++ : nullptr;
    for (size_t Each = 0; Each < Result.Extents.size(); ++Each, Next += 2)
      Memory.Buffers.emplace_back(Next, Next + 1);
    for (auto [Number, Place] : enumerate(make_second_range(Tables)))
      Place.Address = Next + Number;
    for (Value *Scalar : Result.Scalars)
      Values[Scalar] = fromWord(Builder, Next++, Scalar->getType());

    CallInst *Item =
        Builder.CreateCall(F.getParent()->getOrInsertFunction(ItemFunction, Builder.getInt64Ty()));
    Item->setDoesNotAccessMemory();
    leaveIf(Builder, Builder.CreateICmpUGE(Item, Items), [&] { Builder.CreateRetVoid(); });
    if (Partials)
      leaveIf(Builder, Builder.CreateIsNotNull(Phase), [&] {
        const Partial Combined =
            combinePartials(Builder, K, loadPartial(Builder, K, Partials, Item), Partials,
                            Builder.CreateAdd(Item, Items), Items, AllPoints);
        storePartial(Builder, Combined, Partials, Item);
        Builder.CreateRetVoid();
      });
    emitPoint(Builder.CreateAdd(First, Item), Item, Partials);
  }

  /// A value that is too wide to be passed is refused later.
  Value *valueOf(Value *V) {
    return isa<ConstantInt>(V) ? V : Values.lookup_or(V, PoisonValue::get(V->getType()));
  }

  void emitPoint(Value *Point, Value *Item, Value *Partials) {
    SmallVector<Value *> Coordinates;
    Value *Index = splitPoint(Builder, Point,
                              map_to_vector(Points.Extents, [&](Value *V) { return valueOf(V); }),
                              Coordinates);
    SmallVector<Value *> Arguments{Index, Index};
    for (PHINode *Phi : K.Carried)
      Arguments.push_back(neutralStart(K, *Phi) ? neutralStart(K, *Phi) : valueOf(Phi));
    for (Value *Input : K.Inputs)
      Arguments.push_back(valueOf(Input));
    CallInst *Call = Builder.CreateCall(&K.function(), Arguments);
    Partial Results;
    for (unsigned Position = 0; Position < K.Carried.size(); ++Position)
      Results.push_back(Builder.CreateExtractValue(Call, Position));
    storePartial(Builder, Results, Partials, Item);
    Builder.CreateRetVoid();
    inlineCall(*Call);

    for (Instruction &I : instructions(Code->function()))
      for (Use &Operand : addressConstants(I))
        Operand = valueOf(Operand);
    resolveCoordinates(Code->function(), Coordinates);
    Code->tidy();
  }

  /// A module with nothing but the kernel.
  [[nodiscard]] std::unique_ptr<Module> extract() const {
    Function &F = Code->function();
    auto Alone = std::make_unique<Module>("weft", F.getContext());
    Alone->setDataLayout(F.getDataLayout());
    Alone->setTargetTriple(F.getParent()->getTargetTriple());
    Function *Copy = Function::Create(F.getFunctionType(), GlobalValue::ExternalLinkage,
                                      abi::KernelName, *Alone);
    ValueToValueMapTy Copies;
    for (auto [Parameter, Twin] : zip(F.args(), Copy->args()))
      Copies[&Parameter] = &Twin;
    for (const Instruction &I : instructions(F))
      if (const auto *Call = dyn_cast<CallBase>(&I))
        if (const Function *Callee = Call->getCalledFunction())
          Copies[Callee] = Alone
                               ->getOrInsertFunction(Callee->getName(), Callee->getFunctionType(),
                                                     Callee->getAttributes())
                               .getCallee();
    SmallVector<ReturnInst *> Returns;
    CloneFunctionBodyInto(*Copy, F, Copies, RF_NoModuleLevelChanges, Returns);
    return Alone;
  }

  Obstacle write(const Module &Alone, const Options &Choices) {
    if (Obstacle Why = Choices.OpenCL ? writeOpenCL(Alone, Result.OpenCL) : std::nullopt) {
      Result.OpenCL.clear();
      Result.Lacks = Why;
    }
    if (Obstacle Why = Choices.Cuda ? writePtx(Alone, Result.Ptx) : std::nullopt) {
      Result.Ptx.clear();
      Result.Lacks = Why;
    }
    return Result.OpenCL.empty() && Result.Ptx.empty() ? Result.Lacks : std::nullopt;
  }

  const Kernel &K;
  Function &Source;
  const Collapse &Points;
  DeviceKernel &Result;
  IRBuilder<> Builder;
  std::unique_ptr<Scratch> Code;
  Windows Memory{};
  TablePlaces Tables;
  /// What stands in the kernel for each scalar.
  DenseMap<Value *, Value *> Values;
};

} // namespace

Obstacle lowerForDevices(const Kernel &K, Function &Source, const Collapse &Points,
                         const Options &Choices, DeviceKernel &Result) {
  return Lowering(K, Source, Points, Result).run(Choices);
}

} // namespace weft
