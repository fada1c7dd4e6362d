#pragma once

// The x86 vector function ABI, as GCC implements it. A variant's name says all about it:
//
//   _ZGV <instruction set> <M if masked, else N> <lanes> <one code a parameter> _ <function>
//
// Clang leaves these names as attributes of a function that has `omp declare simd`.

#include "support/Llvm.h"

namespace weft {

struct Variant {
  struct Parameter {
    enum class Kind : uint8_t {
      Vector,
      Uniform,
      /// Lane 0's value is passed, and each further lane adds the step.
      Linear,
      /// A reference to lane 0's value is passed.
      LinearReferent,
    };
    Kind Passed = Kind::Vector;
    /// A vector of references, under `linear(val(x))`.
    bool IsReference = false;
    /// In bytes for a pointer.
    int64_t Step = 1;
    /// The uniform parameter that holds the step, if that is no constant.
    std::optional<unsigned> StepIn;
  };

  /// How the lanes of one value are spread over arguments.
  struct Parts {
    unsigned Count;
    /// One part as a vector, and the type that makes LLVM pass it where the ABI does.
    Type *Lanes, *Passed;
  };

  [[nodiscard]] std::string name() const;
  /// Other names for it: GCC leaves out an alignment that the clause does not spell.
  [[nodiscard]] SmallVector<std::string> aliases() const;
  /// LLVM's name for the feature that it needs.
  [[nodiscard]] StringRef feature() const;
  [[nodiscard]] unsigned registerBits() const;

  [[nodiscard]] FunctionType *type() const;
  /// A result of several parts is stored through a first argument.
  [[nodiscard]] bool returnsInMemory() const;
  [[nodiscard]] AttributeList attributes() const;
  [[nodiscard]] Parts partsOf(Type *Element) const;
  [[nodiscard]] Parts partsOfMask() const;

  /// These convert between arguments and one vector of all lanes. A mask is a vector of i1.
  SmallVector<Value *> pack(IRBuilder<> &Builder, Value *Vector) const;
  SmallVector<Value *> packMask(IRBuilder<> &Builder, Value *Mask) const;
  Value *unpack(IRBuilder<> &Builder, ArrayRef<Value *> Arguments, Type *Element) const;
  Value *unpackMask(IRBuilder<> &Builder, ArrayRef<Value *> Arguments) const;

  /// The type that decides the number of lanes and the form of the mask.
  [[nodiscard]] Type *characteristicType() const;

  Function *Scalar = nullptr;
  /// b: SSE2, c: AVX, d: AVX2, e: AVX-512.
  char Set = 'b';
  bool IsMasked = false;
  unsigned Lanes = 0;
  SmallVector<Parameter> Parameters;
  /// The parameters as the name spells them.
  StringRef Codes;
};

/// The variants that GCC gives `F`; none if they would hold a type that lanes cannot.
SmallVector<Variant, 0> variantsOf(Function &F);

} // namespace weft
