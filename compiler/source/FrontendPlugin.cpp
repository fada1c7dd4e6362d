// The Clang plugin. Its consumer hears of everything just before the code generator does, so it
// can ask for debug locations in time and has filled the record when the optimizer starts.

#include "source/DeclareSimd.h"
#include "source/Pragma.h"
#include "source/Record.h"
#include "source/Recorder.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/Decl.h"
#include "clang/AST/DeclGroup.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Serialization/ASTDeserializationListener.h"

#include <dlfcn.h>

using namespace clang;

// opt, lld and Flang load this library too, and may lack Clang's symbols. Calls are bound lazily
// and never made there, but data, and the functions that vtables point to, are bound on loading.
asm(".weak _ZN4llvm8RegistryIN5clang15PluginASTActionEE4HeadE\n"
    ".weak _ZN4llvm8RegistryIN5clang15PluginASTActionEE4TailE\n"
    ".weak _ZN5clang11ASTConsumer21HandleInterestingDeclENS_12DeclGroupRefE\n"
    ".weak _ZN5clang11ASTConsumer24HandleImplicitImportDeclEPNS_10ImportDeclE\n"
    ".weak _ZN5clang11ASTConsumer33HandleTopLevelDeclInObjCContainerENS_12DeclGroupRefE\n"
    ".weak _ZN5clang14FrontendAction13EndSourceFileEv\n"
    ".weak _ZN5clang14FrontendAction22shouldEraseOutputFilesEv\n"
    ".weak _ZN5clang14FrontendActionD2Ev\n"
    ".weak _ZN5clang15PluginASTAction6anchorEv\n"
    ".weak _ZN5clang17ASTFrontendAction13ExecuteActionEv\n"
    ".weak _ZTIN5clang11ASTConsumerE\n"
    ".weak _ZTIN5clang15PluginASTActionE\n"
    ".weak _ZTIN5clang26ASTDeserializationListenerE\n"
    ".weak _ZTVN5clang11ASTConsumerE\n"
    ".weak _ZTVN5clang15PluginASTActionE\n"
    ".weak _ZTVN5clang17ASTFrontendActionE\n"
    ".weak _ZTVN5clang26ASTDeserializationListenerE\n");

namespace weft {
namespace {

bool wantsRemarks(const CodeGenOptions &Options) {
  return Record::AlwaysHasNames || Options.OptimizationRemark.hasValidPattern() ||
         Options.OptimizationRemarkMissed.hasValidPattern() ||
         Options.OptimizationRemarkAnalysis.hasValidPattern() || !Options.OptRecordFile.empty();
}

bool generatesCode(const CompilerInstance &Compiler) {
  using namespace frontend;
  return llvm::is_contained(
      {EmitAssembly, EmitBC, EmitLLVM, EmitLLVMOnly, EmitCodeGenOnly, EmitObj},
      Compiler.getFrontendOpts().ProgramAction);
}

/// All that is needed at -O0, where other objects may still need a function's clones.
class SimdConsumer : public ASTConsumer {
public:
  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    for (Decl *D : Group)
      if (D->getLangOpts().OpenMP)
        inheritDeclareSimd(*D);
    return true;
  }
};

class Consumer : public SimdConsumer, public ASTDeserializationListener {
public:
  explicit Consumer(CompilerInstance &Compiler)
      : Options(Compiler.getCodeGenOpts()), AskedFor(Options.getDebugInfo()),
        NeedsWalk(Compiler.getLangOpts().OpenMP || wantsRemarks(Options)) {}

  // The code generator decides once, as it initializes, whether to track locations. The option is
  // put back before it emits anything, or it would write source positions into the object for the
  // OpenMP runtime.
  void Initialize(ASTContext &) override {
    if (AskedFor == llvm::codegenoptions::NoDebugInfo)
      Options.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
  }

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    Options.setDebugInfo(AskedFor);
    for (const Decl *D : Group)
      note(D);
    return SimdConsumer::HandleTopLevelDecl(Group);
  }

  void HandleInlineFunctionDefinition(FunctionDecl *Function) override { note(Function); }

  ASTDeserializationListener *GetASTDeserializationListener() override { return this; }

  void DeclRead(GlobalDeclID, const Decl *D) override {
    if (isa<FunctionDecl, VarDecl>(D))
      note(D);
  }

  void HandleTranslationUnit(ASTContext &Context) override {
    Options.setDebugInfo(AskedFor);
    if (Context.getDiagnostics().hasErrorOccurred())
      return;
    Record &Seen = Record::current().emplace();
    Seen.OwnsLocations = AskedFor == llvm::codegenoptions::NoDebugInfo;
    recordDeclarations(Declarations, Context, Options, wantsRemarks(Options), Seen);
  }

private:
  void note(const Decl *D) {
    if (NeedsWalk)
      Declarations.push_back(D);
  }

  CodeGenOptions &Options;
  llvm::codegenoptions::DebugInfoKind AskedFor;
  /// Without OpenMP, the IR already tells all that there is to know about a loop.
  bool NeedsWalk;
  std::vector<const Decl *> Declarations;
};

class Action : public PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance &Compiler, const std::vector<std::string> &) override {
    Record::current().reset();
    return generatesCode(Compiler);
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler, StringRef) override {
    if (Compiler.getCodeGenOpts().OptimizationLevel == 0)
      return std::make_unique<SimdConsumer>();
    return std::make_unique<Consumer>(Compiler);
  }
};

class PragmaAction : public PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance &Compiler, const std::vector<std::string> &) override {
    return Compiler.getLangOpts().CUDA;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler, StringRef) override {
    return handlePragmas(Compiler);
  }
};

[[gnu::constructor]] void registerIfHostIsClang() {
  if (!dlsym(RTLD_DEFAULT, "_ZN5clang15PluginASTAction6anchorEv"))
    return;
  static FrontendPluginRegistry::Add<Action> Entry("weft", "Records loop directives and names");
  static FrontendPluginRegistry::Add<PragmaAction> Pragmas("weft-pragmas", "Reads #pragma weft");
}

} // namespace
} // namespace weft
