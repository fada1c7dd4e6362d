// `#pragma weft consolidate(LEVEL)` becomes `switch (__builtin_annotation(N, "...")) default:`.
// That and the statement after it are one statement, which takes no `else` from an `if` around it,
// is instantiated with a template, and leaves a marker in the IR.

#include "source/Pragma.h"

#include "source/LevelNames.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/RecursiveASTVisitor.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

// See FrontendPlugin.cpp.
asm(".weak _ZN5clang11ASTConsumer21HandleInterestingDeclENS_12DeclGroupRefE\n"
    ".weak _ZN5clang11ASTConsumer24HandleImplicitImportDeclEPNS_10ImportDeclE\n"
    ".weak _ZN5clang11ASTConsumer33HandleTopLevelDeclInObjCContainerENS_12DeclGroupRefE\n"
    ".weak _ZN5clang11ASTConsumer18HandleTopLevelDeclENS_12DeclGroupRefE\n"
    ".weak _ZN5clang13PragmaHandlerD2Ev\n"
    ".weak _ZTIN5clang11ASTConsumerE\n"
    ".weak _ZTIN5clang13PragmaHandlerE\n"
    ".weak _ZTVN5clang11ASTConsumerE\n"
    ".weak _ZTVN5clang13PragmaHandlerE\n");

namespace weft {
namespace {

using Places = llvm::SmallSetVector<SourceLocation, 4>;

void report(DiagnosticsEngine &Diagnostics, SourceLocation At, StringRef Message) {
  Diagnostics.Report(At, Diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "%0")) << Message;
}

class Handler : public PragmaHandler {
public:
  explicit Handler(std::shared_ptr<Places> Seen) : PragmaHandler("weft"), Seen(std::move(Seen)) {}

  void HandlePragma(Preprocessor &Lexer, PragmaIntroducer, Token &First) override {
    Token Next;
    auto Word = [&] {
      Lexer.LexUnexpandedToken(Next);
      return Next.is(tok::eod) ? "" : Lexer.getSpelling(Next);
    };
    auto Fail = [&](StringRef Message) {
      report(Lexer.getDiagnostics(), Next.getLocation(), Message);
    };
    if (Word() != "consolidate" || Word() != "(")
      return Fail("expected 'consolidate(LEVEL)' after '#pragma weft'");
    const std::optional<cuda::abi::Level> Gather = levelNamed(Word());
    if (!Gather || Gather == cuda::abi::Level::Auto)
      return Fail("unknown level of consolidation; valid levels are warp, block, grid and off");
    if (Word() != ")" || !Word().empty())
      return Fail("expected ')' and nothing else after the level of consolidation");
    Seen->insert(First.getLocation());
    enterMarker(Lexer, *Gather, First.getLocation());
  }

private:
  static void enterMarker(Preprocessor &Lexer, cuda::abi::Level Gather, SourceLocation At) {
    static constexpr std::array Kinds = {
        tok::kw_switch,        tok::l_paren,    tok::identifier,     tok::l_paren,
        tok::numeric_constant, tok::comma,      tok::string_literal, tok::r_paren,
        tok::r_paren,          tok::kw_default, tok::colon};
    auto Tokens = std::make_unique<Token[]>(Kinds.size());
    for (size_t I = 0; I < Kinds.size(); ++I) {
      Token &Made = Tokens[I];
      Made.startToken();
      Made.setKind(Kinds[I]);
      Made.setLocation(At);
      if (const char *Keyword = tok::getKeywordSpelling(Kinds[I]))
        Made.setIdentifierInfo(Lexer.getIdentifierInfo(Keyword));
      else if (Made.is(tok::identifier))
        Made.setIdentifierInfo(Lexer.getIdentifierInfo("__builtin_annotation"));
      else if (Made.is(tok::numeric_constant))
        Lexer.CreateString(std::to_string(static_cast<unsigned>(Gather)), Made, At, At);
      else if (Made.is(tok::string_literal))
        Lexer.CreateString('"' + LevelMarker.str() + '"', Made, At, At);
    }
    Lexer.EnterTokenStream(std::move(Tokens), Kinds.size(), /*DisableMacroExpansion=*/true,
                           /*IsReinject=*/false);
  }

  std::shared_ptr<Places> Seen;
};

/// Crosses off the pragmas that precede a device-side launch.
class Checker : public RecursiveASTVisitor<Checker> {
public:
  explicit Checker(Places &Unmatched) : Unmatched(Unmatched) {}

  bool TraverseDecl(Decl *D) {
    const llvm::SaveAndRestore Around(OnDevice, isa_and_present<FunctionDecl>(D)
                                                    ? D->hasAttr<CUDADeviceAttr>() ||
                                                          D->hasAttr<CUDAGlobalAttr>()
                                                    : OnDevice);
    return RecursiveASTVisitor::TraverseDecl(D);
  }

  bool TraverseLambdaExpr(LambdaExpr *Lambda) {
    const auto *Device = Lambda->getCallOperator()->getAttr<CUDADeviceAttr>();
    const llvm::SaveAndRestore Around(OnDevice, OnDevice || (Device && !Device->isImplicit()));
    return RecursiveASTVisitor::TraverseLambdaExpr(Lambda);
  }

  bool VisitSwitchStmt(SwitchStmt *Switch) {
    if (const auto *Label = dyn_cast_if_present<DefaultStmt>(Switch->getBody()))
      if (const auto *Next = dyn_cast<Expr>(Label->getSubStmt()))
        if (OnDevice && isa<CUDAKernelCallExpr, RecoveryExpr>(Next->IgnoreImplicit()))
          Unmatched.remove(Switch->getSwitchLoc());
    return true;
  }

private:
  Places &Unmatched;
  bool OnDevice = false;
};

class Consumer : public ASTConsumer {
public:
  void HandleTranslationUnit(ASTContext &Context) override {
    if (!Seen->empty())
      Checker(*Seen).TraverseAST(Context);
    for (const SourceLocation At : *Seen)
      report(Context.getDiagnostics(), At,
             "'#pragma weft consolidate' must directly precede a kernel launch in device code");
  }

  std::shared_ptr<Places> Seen = std::make_shared<Places>();
};

} // namespace

std::unique_ptr<ASTConsumer> handlePragmas(CompilerInstance &Compiler) {
  auto Made = std::make_unique<Consumer>();
  Compiler.getPreprocessor().AddPragmaHandler(new Handler(Made->Seen));
  return Made;
}

} // namespace weft
