// Which `exp` will this program call? That is settled only when it runs: by the linker, by
// LD_PRELOAD, by the version of glibc, and by the variant that glibc picks for the processor and
// for GLIBC_TUNABLES. So the object asks, once for each function:
//
//  1. Is the C library a glibc of a version whose algorithms are known?
//  2. Does the symbol lead into that library's libm.so.6?
//  3. Has glibc picked its variants for FMA and AVX2?
//  4. Did its compiler fuse the operations that the formulas fuse? The witnesses tell.
//
// The loader is asked through dl_iterate_phdr. dladdr would wait for the lock that dlopen holds
// while a library's constructor runs, and that constructor may be waiting for this thread.

#include "math/Identity.h"

#include "math/Shared.h"
#include "math/Witnesses.h"
#include "support/Repeat.h"
#include "support/Variables.h"

#include "llvm/BinaryFormat/ELF.h"
#include "llvm/IR/IntrinsicsX86.h"

namespace weft::math {
namespace {

constexpr unsigned OldestVersion = 34, NewestVersion = 41;
constexpr StringLiteral VersionFunction = "gnu_get_libc_version", WalkFunction = "dl_iterate_phdr",
                        FeatureFunction = "__x86_get_cpuid_feature_leaf",
                        ErrnoFunction = "__errno_location";

/// MXCSR at the start of a program; and its bits for traps and rounding.
constexpr uint32_t DefaultMode = 0x1f80, TrapsAndRounding = 0x7f80;

Value *loadAt(IRBuilder<> &B, Type *Ty, Value *Base, uint64_t Offset) {
  return B.CreateAlignedLoad(Ty, B.CreatePtrAdd(Base, B.getInt64(Offset)), Align(1));
}

void returnZeroUnless(IRBuilder<> &B, Value *Condition) {
  leaveIf(B, B.CreateNot(Condition),
          [&] { B.CreateRet(Constant::getNullValue(B.getCurrentFunctionReturnType())); });
}

Value *readMode(IRBuilder<> &B) {
  Value *Slot = stackVariable(B, B.getInt32Ty());
  B.CreateIntrinsic(Intrinsic::x86_sse_stmxcsr, {Slot});
  return B.CreateLoad(B.getInt32Ty(), Slot);
}

void writeMode(IRBuilder<> &B, Value *Mode) {
  Value *Slot = stackVariable(B, B.getInt32Ty());
  B.CreateStore(Mode, Slot);
  B.CreateIntrinsic(Intrinsic::x86_sse_ldmxcsr, {Slot});
}

/// "2.NN", with nothing after it: a snapshot between two releases has a third number.
void requireKnownVersion(IRBuilder<> &B, Module &M) {
  FunctionCallee Ask = weakFunction(M, VersionFunction, FunctionType::get(B.getPtrTy(), false));
  returnZeroUnless(B, B.CreateIsNotNull(Ask.getCallee()));
  Value *Text = B.CreateCall(Ask);
  // The first four characters as a number that sorts like them.
  Value *Head = B.CreateUnaryIntrinsic(Intrinsic::bswap, loadAt(B, B.getInt32Ty(), Text, 0));
  auto Spelled = [&](unsigned Minor) {
    return B.getInt32('2' << 24 | '.' << 16 | ('0' + (Minor / 10)) << 8 | ('0' + (Minor % 10)));
  };
  returnZeroUnless(B, B.CreateAnd(B.CreateICmpUGE(Head, Spelled(OldestVersion)),
                                  B.CreateICmpULE(Head, Spelled(NewestVersion))));
  returnZeroUnless(B, B.CreateIsNull(loadAt(B, B.getInt8Ty(), Text, 4)));
}

/// glibc picks the variant by the features that it counts as active, which are those that the
/// processor has, the system supports, and GLIBC_TUNABLES has left on.
void requireFusingVariant(IRBuilder<> &B, Module &M) {
  FunctionCallee Ask =
      weakFunction(M, FeatureFunction, FunctionType::get(B.getPtrTy(), B.getInt32Ty(), false));
  returnZeroUnless(B, B.CreateIsNotNull(Ask.getCallee()));
  // As in <sys/platform/x86.h>: a leaf is four registers as reported, then four of active bits.
  constexpr unsigned Leaf1 = 0, Leaf7 = 1, ActiveEbx = 20, ActiveEcx = 24;
  constexpr unsigned Fma = 1 << 12, Avx2 = 1 << 5;
  auto Require = [&](unsigned Leaf, unsigned Offset, unsigned Bit) {
    Value *Register = loadAt(B, B.getInt32Ty(), B.CreateCall(Ask, B.getInt32(Leaf)), Offset);
    returnZeroUnless(B, B.CreateIsNotNull(B.CreateAnd(Register, Bit)));
  };
  Require(Leaf1, ActiveEcx, Fma);
  Require(Leaf7, ActiveEbx, Avx2);
}

/// For dl_iterate_phdr: whether the object is a libm.so.6 that holds the given address.
Function *ownerTest(Module &M) {
  IRBuilder<> Types(M.getContext());
  Type *Word = Types.getInt64Ty();
  Type *Pointer = Types.getPtrTy();
  auto *Signature = FunctionType::get(Types.getInt32Ty(), {Pointer, Word, Pointer}, false);
  return sharedFunction(M, "owns", Signature, [&](Function &F, IRBuilder<> &B) {
    // The start of dl_phdr_info.
    Value *Object = F.getArg(0);
    Value *Base = loadAt(B, Word, Object, 0);
    Value *Path = loadAt(B, Pointer, Object, 8);
    Value *Headers = loadAt(B, Pointer, Object, 16);
    Value *Count = B.CreateZExt(loadAt(B, B.getInt16Ty(), Object, 24), Word);

    // The last characters of the path pass through an integer, the latest in its lowest byte.
    constexpr StringLiteral Name = "/libm.so.6";
    APInt Wanted(8 * Name.size(), 0);
    for (const char Letter : Name)
      Wanted = Wanted << 8 | Letter;
    Type *Window = B.getIntNTy(Wanted.getBitWidth());
    BasicBlock *Named = BasicBlock::Create(M.getContext(), "named", &F);
    returnZeroUnless(B, B.CreateIsNotNull(Path));
    repeat(B, {B.getInt64(0), B.getInt64(1), B.getInt64(INT64_MAX)}, {ConstantInt::get(Window, 0)},
           [&](Value *At, ArrayRef<Value *> Last) -> SmallVector<Value *> {
             Value *Letter = B.CreateLoad(B.getInt8Ty(), B.CreatePtrAdd(Path, At));
             leaveIf(B, B.CreateIsNull(Letter), [&] {
               returnZeroUnless(B, B.CreateICmpEQ(Last[0], B.getInt(Wanted)));
               B.CreateBr(Named);
             });
             return {B.CreateOr(B.CreateShl(Last[0], 8), B.CreateZExt(Letter, Window))};
           });
    B.CreateUnreachable();

    B.SetInsertPoint(Named);
    Value *Offset = B.CreateSub(B.CreatePtrToInt(F.getArg(2), Word), Base);
    repeat(B, {B.getInt64(0), B.getInt64(1), Count}, {}, [&](Value *Number, ArrayRef<Value *>) {
      using Header = ELF::Elf64_Phdr;
      Value *Segment = B.CreatePtrAdd(Headers, B.CreateMul(Number, B.getInt64(sizeof(Header))));
      Value *Kind = loadAt(B, B.getInt32Ty(), Segment, offsetof(Header, p_type));
      Value *Start = loadAt(B, Word, Segment, offsetof(Header, p_vaddr));
      Value *Size = loadAt(B, Word, Segment, offsetof(Header, p_memsz));
      Value *IsInside = B.CreateICmpULT(B.CreateSub(Offset, Start), Size);
      leaveIf(B, B.CreateAnd(IsInside, B.CreateICmpEQ(Kind, B.getInt32(ELF::PT_LOAD))),
              [&] { B.CreateRet(B.getInt32(1)); });
      return SmallVector<Value *>();
    });
    B.CreateRet(B.getInt32(0));
  });
}

void requireOwnedByLibm(IRBuilder<> &B, Module &M, Function &Symbol) {
  FunctionCallee Walk = weakFunction(
      M, WalkFunction, FunctionType::get(B.getInt32Ty(), {B.getPtrTy(), B.getPtrTy()}, false));
  returnZeroUnless(B, B.CreateIsNotNull(Walk.getCallee()));
  // Without -fPIE its address would otherwise be that of a stub in the program.
  Symbol.setDSOLocal(false);
  returnZeroUnless(B, B.CreateIsNotNull(B.CreateCall(Walk, {ownerTest(M), &Symbol})));
}

/// Calls the symbol on each witness, and folds the results into a digest as Witnesses.h describes.
Value *digestOfResults(IRBuilder<> &B, Module &M, LibmFunction Which, Function &Symbol) {
  const ArrayRef<uint64_t> Arguments = witnessesOf(Which).Arguments;
  Value *All = sharedVariable(M, "witnesses." + Which.name(), /*IsConstant=*/true,
                              [&] { return ConstantDataArray::get(M.getContext(), Arguments); });
  Type *Real = Which.real(M.getContext());
  Type *Bits = B.getIntNTy(Real->getPrimitiveSizeInBits());
  Type *Word = B.getInt64Ty();
  auto Round = [&](Value *First, ArrayRef<Value *> Sofar) -> SmallVector<Value *> {
    SmallVector<Value *> Operands;
    for (unsigned Each = 0; Each < Which.arguments(); ++Each)
      Operands.push_back(loadAt(B, Real, B.CreateGEP(Word, All, First), Each * sizeof(uint64_t)));
    if (Which.results() == 2)
      Operands.append({stackVariable(B, Real), stackVariable(B, Real)});
    CallInst *Call = B.CreateCall(&Symbol, Operands);
    Call->addFnAttr(Attribute::NoBuiltin);
    Value *Digest = Sofar[0];
    for (unsigned Each = 0; Each < Which.results(); ++Each) {
      Value *Result = Which.results() == 2 ? B.CreateLoad(Bits, Operands[1 + Each])
                                           : B.CreateBitCast(Call, Bits);
      Digest =
          B.CreateMul(B.CreateAdd(Digest, B.CreateZExt(Result, Word)), B.getInt64(DigestFactor));
    }
    return {Digest};
  };
  return repeat(B, {B.getInt64(0), B.getInt64(Which.arguments()), B.getInt64(Arguments.size())},
                {B.getInt64(0)}, Round)[0];
}

/// Leaves `errno` and the floating-point environment as it found them.
Function *identifier(Module &M, LibmFunction Which) {
  auto *Signature = FunctionType::get(Type::getInt1Ty(M.getContext()), false);
  return sharedFunction(M, "identify." + Which.name(), Signature, [&](Function &F, IRBuilder<> &B) {
    // Nothing may move the calls out from between the changes of mode.
    F.addFnAttr(Attribute::OptimizeNone);
    auto &Symbol = *cast<Function>(
        M.getOrInsertFunction(Which.name(), Which.signature(M.getContext())).getCallee());
    requireKnownVersion(B, M);
    requireOwnedByLibm(B, M, Symbol);
    requireFusingVariant(B, M);
    Value *Errno = B.CreateCall(M.getOrInsertFunction(ErrnoFunction, B.getPtrTy()));
    Value *Code = B.CreateLoad(B.getInt32Ty(), Errno);
    Value *Mode = readMode(B);
    writeMode(B, B.getInt32(DefaultMode));
    Value *Digest = digestOfResults(B, M, Which, Symbol);
    writeMode(B, Mode);
    B.CreateStore(Code, Errno);
    B.CreateRet(B.CreateICmpEQ(Digest, B.getInt64(witnessesOf(Which).Digest)));
  });
}

/// Threads that ask at the same time all find the same answer.
void requireMatch(IRBuilder<> &B, Module &M, LibmFunction Which) {
  enum State : uint8_t { Unknown, Matches, Differs };
  Value *Kept = sharedVariable(M, "state." + Which.name(), /*IsConstant=*/false,
                               [&] { return B.getInt8(Unknown); });
  LoadInst *Known = B.CreateLoad(B.getInt8Ty(), Kept);
  Known->setAtomic(AtomicOrdering::Monotonic);
  BasicBlock *Next = BasicBlock::Create(M.getContext(), "matches", B.GetInsertBlock()->getParent());
  leaveIf(B, B.CreateICmpEQ(Known, B.getInt8(Matches)), [&] { B.CreateBr(Next); });
  returnZeroUnless(B, B.CreateICmpEQ(Known, B.getInt8(Unknown)));
  Value *Found = B.CreateCall(identifier(M, Which));
  B.CreateStore(B.CreateSelect(Found, B.getInt8(Matches), B.getInt8(Differs)), Kept)
      ->setAtomic(AtomicOrdering::Monotonic);
  returnZeroUnless(B, Found);
  B.CreateBr(Next);
  B.SetInsertPoint(Next);
}

} // namespace

bool canIdentify(const Module &M, LibmFunction F) {
  auto IsForeign = [&](StringRef Name, const FunctionType *Signature = nullptr) {
    const GlobalValue *Symbol = M.getNamedValue(Name);
    return !Symbol || (isa<Function>(Symbol) && Symbol->isDeclaration() &&
                       (!Signature || Symbol->getValueType() == Signature));
  };
  const Triple &Target = M.getTargetTriple();
  return Target.getArch() == Triple::x86_64 && Target.isOSLinux() &&
         Target.getEnvironment() == Triple::GNU &&
         IsForeign(F.name(), F.signature(M.getContext())) && IsForeign(VersionFunction) &&
         IsForeign(WalkFunction) && IsForeign(FeatureFunction) && IsForeign(ErrnoFunction);
}

CallInst *emitMatchTest(IRBuilder<> &Builder, ArrayRef<LibmFunction> Symbols) {
  Module &M = *Builder.GetInsertBlock()->getModule();
  std::string Name = "matches";
  for (const LibmFunction Symbol : Symbols)
    Name += "." + Symbol.name();
  auto *Signature = FunctionType::get(Builder.getInt1Ty(), false);
  CallInst *Call =
      Builder.CreateCall(sharedFunction(M, Name, Signature, [&](Function &, IRBuilder<> &B) {
        for (const LibmFunction Symbol : Symbols)
          requireMatch(B, M, Symbol);
        B.CreateRet(
            B.CreateICmpEQ(B.CreateAnd(readMode(B), TrapsAndRounding), B.getInt32(DefaultMode)));
      }));
  Call->setOnlyAccessesInaccessibleMemory();
  Call->addFnAttr(Attribute::WillReturn);
  return Call;
}

} // namespace weft::math
