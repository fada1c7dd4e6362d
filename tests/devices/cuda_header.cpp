// Weft's own declarations of the driver API agree with the toolkit's header.
// REQUIRES: ptxas
// RUN: %clangxx -std=c++20 -fsyntax-only -I%root/runtime -isystem %cuda-include %s

#include <cuda.h>
#include <type_traits>

#include "device/cuda/Api.h"

using namespace weft::runtime::cuda;

/// What a type is to the calling convention: handles are alike, and an enumeration is an `int`.
template <class T> struct Plain {
  using Type =
      std::conditional_t<std::is_enum_v<T>, int, std::conditional_t<std::is_class_v<T>, void, T>>;
};
template <class T> struct Plain<T *> {
  using Type = typename Plain<T>::Type *;
};
template <class R, class... A> struct Plain<R(A...)> {
  using Type = typename Plain<R>::Type(typename Plain<A>::Type...);
};

// The header makes the name of an outdated version a macro for the current one.
#define CHECK_FUNCTION(Name, Symbol, ...)                                                          \
  static_assert(std::is_same_v<Plain<decltype(Api::Name)>::Type, Plain<decltype(&Symbol)>::Type>); \
  static_assert(std::string_view(#Symbol) == QUOTE(Symbol));
#define QUOTE(Word) #Word
WEFT_CUDA_FUNCTIONS(CHECK_FUNCTION)

#define CHECK_CONSTANT(Name, Value, Original) static_assert(Name == Original);
WEFT_CUDA_CONSTANTS(CHECK_CONSTANT)
