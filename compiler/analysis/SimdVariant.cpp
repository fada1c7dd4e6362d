#include "analysis/SimdVariant.h"

#include "support/Vectors.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/VectorUtils.h"

namespace weft {
namespace {

using Kind = Variant::Parameter::Kind;

constexpr StringLiteral Prefix = "_ZGV";

/// Booleans travel as bytes, and pointers as integers.
Type *storedAs(Type *Scalar) {
  if (Scalar->isPointerTy())
    return Type::getInt64Ty(Scalar->getContext());
  return Scalar->isIntegerTy(1) ? Type::getInt8Ty(Scalar->getContext()) : Scalar;
}

unsigned bitsOf(Type *Scalar) { return storedAs(Scalar)->getScalarSizeInBits(); }

bool fitsInVector(Type *Scalar) {
  return Scalar->isFloatTy() || Scalar->isDoubleTy() ||
         (Scalar->isIntOrPtrTy() && is_contained({8U, 16U, 32U, 64U}, bitsOf(Scalar)));
}

std::optional<Variant::Parameter> parseParameter(StringRef &Codes) {
  Variant::Parameter P;
  const char Code = Codes.front();
  Codes = Codes.drop_front();
  if (StringRef("lRLU").contains(Code)) {
    if (Codes.consume_front("s")) {
      if (Codes.consumeInteger(10, P.StepIn.emplace()))
        return std::nullopt;
    } else {
      const bool IsNegative = Codes.consume_front("n");
      if (!Codes.empty() && isDigit(Codes.front()) && Codes.consumeInteger(10, P.Step))
        return std::nullopt;
      P.Step = IsNegative ? -P.Step : P.Step;
    }
    P.IsReference = Code == 'L';
    P.Passed = Code == 'L' ? Kind::Vector : Code == 'U' ? Kind::LinearReferent : Kind::Linear;
  } else if (Code == 'u') {
    P.Passed = Kind::Uniform;
  } else if (Code != 'v') {
    return std::nullopt;
  }
  if (Codes.consume_front("a"))
    Codes = Codes.drop_while(isDigit);
  return P;
}

/// A struct may have become several arguments or a pointer, and then the codes do not line up.
bool matchesSignature(const Variant &V) {
  const Function &F = *V.Scalar;
  if (F.isVarArg() || F.arg_size() != V.Parameters.size() ||
      (!F.getReturnType()->isVoidTy() && !fitsInVector(F.getReturnType())))
    return false;
  return all_of(F.args(), [&](const Argument &A) {
    const Variant::Parameter &P = V.Parameters[A.getArgNo()];
    if (A.hasPointeeInMemoryValueAttr() ||
        (P.StepIn &&
         (*P.StepIn >= F.arg_size() || V.Parameters[*P.StepIn].Passed != Kind::Uniform ||
          !F.getArg(*P.StepIn)->getType()->isIntegerTy())))
      return false;
    return P.Passed == Kind::Uniform ||
           (fitsInVector(A.getType()) && (P.Passed == Kind::Vector || A.getType()->isIntOrPtrTy()));
  });
}

std::optional<Variant> parse(Function &F, StringRef Name) {
  Variant V;
  V.Scalar = &F;
  if (!Name.consume_front(Prefix) || !Name.consume_back(F.getName()) || !Name.consume_back("_") ||
      Name.size() < 3 || !StringRef("bcde").contains(Name[0]))
    return std::nullopt;
  V.Set = Name[0];
  V.IsMasked = Name[1] == 'M';
  Name = Name.drop_front(2);
  constexpr unsigned MostLanes = 1024;
  if (Name.consumeInteger(10, V.Lanes) || V.Lanes < 2 || V.Lanes > MostLanes ||
      !isPowerOf2_32(V.Lanes))
    return std::nullopt;
  V.Codes = Name;
  while (!Name.empty()) {
    const std::optional<Variant::Parameter> P = parseParameter(Name);
    if (!P)
      return std::nullopt;
    V.Parameters.push_back(*P);
  }
  return matchesSignature(V) ? std::optional(V) : std::nullopt;
}

std::string nameWith(const Variant &V, StringRef Codes) {
  return (Prefix + Twine(V.Set) + (V.IsMasked ? "M" : "N") + Twine(V.Lanes) + Codes + "_" +
          V.Scalar->getName())
      .str();
}

Value *join(IRBuilder<> &Builder, ArrayRef<Value *> Arguments, Type *Part) {
  const auto Parts =
      map_to_vector(Arguments, [&](Value *A) { return Builder.CreateBitCast(A, Part); });
  return Parts.size() == 1 ? Parts.front() : concatenateVectors(Builder, Parts);
}

SmallVector<Value *> cut(IRBuilder<> &Builder, Value *Vector, unsigned Count, Type *Part) {
  const unsigned Width = widthOf(Vector) / Count;
  return map_to_vector(seq(Count), [&](unsigned Number) {
    return Builder.CreateBitCast(lanesOf(Builder, Vector, Number * Width, Width), Part);
  });
}

} // namespace

std::string Variant::name() const { return nameWith(*this, Codes); }

SmallVector<std::string> Variant::aliases() const {
  constexpr size_t MostSpellings = 8;
  SmallVector<std::string> Spellings{""};
  for (StringRef Rest = Codes; !Rest.empty();) {
    const StringRef Token =
        Rest.take_front(Rest.front() == 'a' ? Rest.find_if_not(isDigit, 1) : Rest.find('a'));
    Rest = Rest.drop_front(Token.size());
    const SmallVector<std::string> Without = Spellings;
    for (std::string &Spelling : Spellings)
      Spelling += Token;
    if (is_contained({"a16", "a32", "a64"}, Token) && Spellings.size() < MostSpellings)
      append_range(Spellings, Without);
  }
  return map_to_vector(drop_begin(Spellings), [&](StringRef S) { return nameWith(*this, S); });
}

StringRef Variant::feature() const {
  constexpr std::array<StringLiteral, 4> Features{"sse2", "avx", "avx2", "avx512f"};
  return Features.at(Set - 'b');
}

unsigned Variant::registerBits() const { return Set == 'b' ? 128 : Set == 'e' ? 512 : 256; }

Type *Variant::characteristicType() const {
  if (!Scalar->getReturnType()->isVoidTy())
    return storedAs(Scalar->getReturnType());
  for (auto [P, A] : zip(Parameters, Scalar->args()))
    if (P.Passed == Kind::Vector && !P.IsReference)
      return storedAs(A.getType());
  return Type::getInt32Ty(Scalar->getContext());
}

Variant::Parts Variant::partsOf(Type *Element) const {
  // AVX has 256-bit operations for floating point only.
  const unsigned Register = Set == 'c' && !Element->isFloatingPointTy() ? 128 : registerBits();
  const unsigned Width = std::min(Lanes, Register / bitsOf(Element));
  const unsigned Bits = Width * bitsOf(Element);
  Type *Part = widen(storedAs(Element), Width);
  Type *Passed = Bits > 64    ? Part
                 : Bits == 64 ? Type::getDoubleTy(Part->getContext())
                              : Type::getIntNTy(Part->getContext(), Bits);
  return {Lanes / Width, Part, Passed};
}

Variant::Parts Variant::partsOfMask() const {
  Type *Element = characteristicType();
  const Parts Like = partsOf(Element);
  if (Set != 'e')
    return Like;
  LLVMContext &Context = Element->getContext();
  return {Like.Count, widen(Type::getInt1Ty(Context), Lanes / Like.Count),
          Type::getIntNTy(Context, bitsOf(Element) == 8 ? 64 : 32)};
}

bool Variant::returnsInMemory() const {
  return !Scalar->getReturnType()->isVoidTy() && partsOf(Scalar->getReturnType()).Count > 1;
}

FunctionType *Variant::type() const {
  Type *Result = Scalar->getReturnType();
  SmallVector<Type *> Types;
  if (returnsInMemory()) {
    Types.push_back(PointerType::getUnqual(Result->getContext()));
    Result = Type::getVoidTy(Result->getContext());
  } else if (!Result->isVoidTy()) {
    Result = partsOf(Result).Passed;
  }
  for (auto [P, A] : zip(Parameters, Scalar->args()))
    if (P.Passed == Kind::Vector)
      Types.append(partsOf(A.getType()).Count, partsOf(A.getType()).Passed);
    else
      Types.push_back(A.getType());
  if (IsMasked)
    Types.append(partsOfMask().Count, partsOfMask().Passed);
  return FunctionType::get(Result, Types, false);
}

AttributeList Variant::attributes() const {
  LLVMContext &Context = Scalar->getContext();
  AttributeList List;
  unsigned Position = 0;
  if (returnsInMemory()) {
    const Parts Result = partsOf(Scalar->getReturnType());
    List = List.addParamAttribute(
        Context, Position++,
        Attribute::getWithStructRetType(Context, ArrayType::get(Result.Lanes, Result.Count)));
  }
  for (auto [P, A] : zip(Parameters, Scalar->args())) {
    for (const Attribute::AttrKind Extension : {Attribute::SExt, Attribute::ZExt})
      if (P.Passed != Kind::Vector && A.hasAttribute(Extension))
        List = List.addParamAttribute(Context, Position, Extension);
    Position += P.Passed == Kind::Vector ? partsOf(A.getType()).Count : 1;
  }
  return List;
}

SmallVector<Value *> Variant::pack(IRBuilder<> &Builder, Value *Vector) const {
  Type *Element = Vector->getType()->getScalarType();
  Type *Stored = widen(storedAs(Element), Lanes);
  const Parts Each = partsOf(Element);
  return cut(Builder,
             Element->isPointerTy() ? Builder.CreatePtrToInt(Vector, Stored)
                                    : Builder.CreateZExt(Vector, Stored),
             Each.Count, Each.Passed);
}

Value *Variant::unpack(IRBuilder<> &Builder, ArrayRef<Value *> Arguments, Type *Element) const {
  Value *Stored = join(Builder, Arguments, partsOf(Element).Lanes);
  return Element->isPointerTy() ? Builder.CreateIntToPtr(Stored, widen(Element, Lanes))
                                : Builder.CreateTrunc(Stored, widen(Element, Lanes));
}

SmallVector<Value *> Variant::packMask(IRBuilder<> &Builder, Value *Mask) const {
  const Parts Each = partsOfMask();
  if (Set == 'e')
    return map_to_vector(cut(Builder, Mask, Each.Count, Builder.getIntNTy(Lanes / Each.Count)),
                         [&](Value *Bits) { return Builder.CreateZExt(Bits, Each.Passed); });
  Type *Element = Builder.getIntNTy(bitsOf(characteristicType()));
  return cut(Builder, Builder.CreateSExt(Mask, widen(Element, Lanes)), Each.Count, Each.Passed);
}

Value *Variant::unpackMask(IRBuilder<> &Builder, ArrayRef<Value *> Arguments) const {
  const unsigned Width = Lanes / Arguments.size();
  if (Set != 'e')
    return Builder.CreateIsNotNull(
        join(Builder, Arguments, widen(Builder.getIntNTy(bitsOf(characteristicType())), Width)));
  const auto Bits = map_to_vector(
      Arguments, [&](Value *Word) { return Builder.CreateTrunc(Word, Builder.getIntNTy(Width)); });
  return join(Builder, Bits, partsOfMask().Lanes);
}

SmallVector<Variant, 0> variantsOf(Function &F) {
  SmallVector<Variant, 0> Found;
  const Triple &Machine = F.getParent()->getTargetTriple();
  if (!Machine.isX86_64() || Machine.isX32() || !Machine.isOSBinFormatELF())
    return Found;
  for (const Attribute &A : F.getAttributes().getFnAttrs()) {
    std::optional<Variant> V = A.isStringAttribute() ? parse(F, A.getKindAsString()) : std::nullopt;
    if (!V)
      continue;
    auto IsListed = [&](char Set, unsigned Lanes) {
      Variant Other = *V;
      Other.Set = Set;
      Other.Lanes = Lanes;
      return F.hasFnAttribute(Other.name());
    };
    // Without `simdlen`, Clang fills 256 bits with integers for AVX, and GCC 128.
    Type *Element = V->characteristicType();
    const bool IsHalved = V->Set == 'c' && Element->isIntegerTy() &&
                          V->Lanes * bitsOf(Element) == 256 && IsListed('b', V->Lanes / 2) &&
                          IsListed('e', 2 * V->Lanes);
    if (!IsHalved || IsListed('b', V->Lanes))
      Found.push_back(*V);
    if (IsHalved && !IsListed('c', V->Lanes / 2)) {
      V->Lanes /= 2;
      Found.push_back(*V);
    }
  }
  return Found;
}

} // namespace weft
