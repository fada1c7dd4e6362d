#pragma once

#include <vector>

namespace clang {
class ASTContext;
class CodeGenOptions;
class Decl;
} // namespace clang

namespace weft {

class Record;

/// Records the loops, and with `WithNames` the names, of all code in `Declarations` that Clang may
/// emit. The list may grow meanwhile, as reading a precompiled header brings more to light.
void recordDeclarations(std::vector<const clang::Decl *> &Declarations, clang::ASTContext &Context,
                        const clang::CodeGenOptions &Options, bool WithNames, Record &Into);

} // namespace weft
