#pragma once

namespace clang {
class Decl;
} // namespace clang

namespace weft {

/// Clang names a function's vector variants in the IR only if the declaration that it compiles has
/// `omp declare simd` itself. This makes it do so too when an earlier one has it, as in a header.
/// Also looks inside a namespace or an `extern "C"` block.
void inheritDeclareSimd(clang::Decl &D);

} // namespace weft
