#include "source/DeclareSimd.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"
#include "clang/Basic/TargetInfo.h"

using namespace clang;

namespace weft {

static bool hasDeclareSimd(const FunctionDecl *F) { return F->hasAttr<OMPDeclareSimdDeclAttr>(); }

void inheritDeclareSimd(Decl &D) {
  if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl>(D))
    for (Decl *Member : cast<DeclContext>(D).decls())
      inheritDeclareSimd(*Member);
  auto *F = dyn_cast<FunctionDecl>(&D);
  if (!F || F->isTemplated() || hasDeclareSimd(F) || llvm::none_of(F->redecls(), hasDeclareSimd))
    return;
  ASTContext &Context = F->getASTContext();
  if (!Context.getTargetInfo().getTriple().isX86_64())
    return;
  // Given any such directive, Clang reads those of all declarations. A copy would name another
  // declaration's parameters, so this one is `simdlen(1)`, which stands for no clone.
  Expr *One = IntegerLiteral::Create(Context, llvm::APInt(Context.getIntWidth(Context.IntTy), 1),
                                     Context.IntTy, F->getLocation());
  F->addAttr(OMPDeclareSimdDeclAttr::CreateImplicit(Context, OMPDeclareSimdDeclAttr::BS_Notinbranch,
                                                    One, nullptr, 0, nullptr, 0, nullptr, 0,
                                                    nullptr, 0, nullptr, 0, nullptr, 0));
}

} // namespace weft
