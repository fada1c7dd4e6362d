// The walk over the AST that fills the record. It keeps its own stack, because generated code has
// expressions that are tens of thousands of operators deep, and it visits parents before children,
// so that `a[i][j]` claims its position before `a[i]` can.

#include "source/Recorder.h"

#include "source/Record.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclOpenMP.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Basic/CodeGenOptions.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

using namespace clang;

namespace weft {
namespace {

/// Turns source locations into the positions that Clang's debug information gives them.
class Locator {
public:
  Locator(const SourceManager &Sources, const CodeGenOptions &Options, Record &Into)
      : Sources(Sources), Options(Options), Into(Into) {}

  Position operator()(SourceLocation Location) {
    if (!Options.DebugInfoMacroExpansionLoc)
      Location = Sources.getFileLoc(Location);
    PresumedLoc Presumed = Sources.getPresumedLoc(Location);
    if (Presumed.isInvalid())
      return {};
    unsigned &File = Files[Presumed.getFilename()];
    if (!File) {
      StringRef Name = Presumed.getFilename();
      File = Into.addFile(
          llvm::sys::path::is_absolute(Name) ? "" : remapped(Options.DebugCompilationDir),
          remapped(Name));
    }
    // A debug location has 16 bits for its column.
    bool HasColumn = Options.DebugColumnInfo && Presumed.getColumn() <= UINT16_MAX;
    return {File, Presumed.getLine(), HasColumn ? Presumed.getColumn() : 0};
  }

private:
  std::string remapped(StringRef Name) const {
    SmallString<256> Path(Name);
    for (const auto &[From, To] : llvm::reverse(Options.DebugPrefixMap))
      if (llvm::sys::path::replace_path_prefix(Path, From, To))
        break;
    return std::string(Path);
  }

  const SourceManager &Sources;
  const CodeGenOptions &Options;
  Record &Into;
  llvm::DenseMap<const char *, unsigned> Files;
};

//===--- Clauses ----------------------------------------------------------------------------===//

template <typename Clause> bool namesAggregate(const OMPExecutableDirective &Directive) {
  for (const Clause *C : Directive.getClausesOfKind<Clause>())
    for (const Expr *Item : C->varlist()) {
      Item = Item->IgnoreParenImpCasts();
      if (isa<ArraySectionExpr, ArraySubscriptExpr>(Item) || Item->getType()->isArrayType() ||
          Item->getType()->isRecordType())
        return true;
    }
  return false;
}

bool isScan(const OMPExecutableDirective &Directive) {
  return llvm::any_of(Directive.getClausesOfKind<OMPReductionClause>(), [](const auto *Clause) {
    return Clause->getModifier() == OMPC_REDUCTION_inscan;
  });
}

/// Whether the program can count on certain iterations running together or in order.
bool constrainsSchedule(const OMPLoopDirective &Directive) {
  const auto *Schedule = Directive.getSingleClause<OMPScheduleClause>();
  const auto *Distribution = Directive.getSingleClause<OMPDistScheduleClause>();
  return Directive.hasClausesOfKind<OMPOrderedClause>() ||
         (Schedule &&
          (Schedule->getChunkSize() || Schedule->getScheduleKind() == OMPC_SCHEDULE_runtime)) ||
         (Distribution && Distribution->getChunkSize());
}

Directives writtenOn(const OMPLoopDirective &Directive, const ASTContext &Context) {
  // The iterations of a scan depend on each other by design.
  if (isScan(Directive))
    return {};
  OpenMPDirectiveKind Kind = Directive.getDirectiveKind();
  Directives Written;
  Written.Simd = isOpenMPSimdDirective(Kind);
  if (const auto *Safelen = Directive.getSingleClause<OMPSafelenClause>()) {
    std::optional<llvm::APSInt> Length = Safelen->getSafelen()->getIntegerConstantExpr(Context);
    Written.Safelen = Length ? Length->getLimitedValue(std::numeric_limits<int>::max()) : 1;
  }
  const auto *Order = Directive.getSingleClause<OMPOrderClause>();
  Written.Concurrent =
      isOpenMPGenericLoopDirective(Kind) || (Order && Order->getKind() == OMPC_ORDER_concurrent);
  Written.FreelyShared = !Context.getLangOpts().OpenMPSimd && isOpenMPWorksharingDirective(Kind) &&
                         !isOpenMPGenericLoopDirective(Kind) && !constrainsSchedule(Directive);
  Written.PrivateAggregates = namesAggregate<OMPPrivateClause>(Directive) ||
                              namesAggregate<OMPFirstprivateClause>(Directive) ||
                              namesAggregate<OMPLastprivateClause>(Directive) ||
                              namesAggregate<OMPReductionClause>(Directive) ||
                              namesAggregate<OMPInReductionClause>(Directive);
  return Written;
}

/// The variable, or member of `*this`, that `E` is or is an element of.
const Decl *variableOf(const Expr *E) {
  while (E) {
    E = E->IgnoreParenImpCasts();
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(E)) {
      E = Element->getBase();
    } else if (const auto *Section = dyn_cast<ArraySectionExpr>(E)) {
      E = Section->getBase();
    } else if (const auto *Member = dyn_cast<MemberExpr>(E)) {
      bool IsOwn = isa<CXXThisExpr>(Member->getBase()->IgnoreParenImpCasts());
      return IsOwn ? Member->getMemberDecl()->getCanonicalDecl() : nullptr;
    } else if (const auto *Reference = dyn_cast<DeclRefExpr>(E)) {
      const auto *StandIn = dyn_cast<OMPCapturedExprDecl>(Reference->getDecl());
      if (!StandIn)
        return Reference->getDecl()->getCanonicalDecl();
      E = StandIn->getInit();
    } else {
      break;
    }
  }
  return nullptr;
}

bool reducesOnLanes(const OMPExecutableDirective *Directive, const Decl *Variable) {
  if (!Directive || !Variable || !isOpenMPSimdDirective(Directive->getDirectiveKind()) ||
      isScan(*Directive))
    return false;
  for (const auto *Clause : Directive->getClausesOfKind<OMPReductionClause>())
    for (const Expr *Item : Clause->varlist())
      if (variableOf(Item) == Variable)
        return true;
  return false;
}

//===--- Expressions ------------------------------------------------------------------------===//

/// What `E` changes, if it is an assignment, an increment or a decrement.
const Expr *targetOf(const Expr &E) {
  if (const auto *Binary = dyn_cast<BinaryOperator>(&E))
    return Binary->isAssignmentOp() ? Binary->getLHS() : nullptr;
  if (const auto *Unary = dyn_cast<UnaryOperator>(&E))
    return Unary->isIncrementDecrementOp() ? Unary->getSubExpr() : nullptr;
  if (const auto *Call = dyn_cast<CXXOperatorCallExpr>(&E))
    if (Call->isAssignmentOp() || Call->getOperator() == OO_PlusPlus ||
        Call->getOperator() == OO_MinusMinus)
      return Call->getArg(0);
  return nullptr;
}

bool designatesMemory(const Expr &E) {
  if (!E.isGLValue() || E.getType()->isFunctionType() || E.getType()->isArrayType())
    return false;
  if (const auto *Unary = dyn_cast<UnaryOperator>(&E))
    return Unary->getOpcode() == UO_Deref;
  if (const auto *Call = dyn_cast<CXXOperatorCallExpr>(&E))
    return llvm::is_contained({OO_Subscript, OO_Star, OO_Call}, Call->getOperator());
  return isa<DeclRefExpr, MemberExpr, ArraySubscriptExpr, CXXMemberCallExpr>(E);
}

NameRole readOf(const Expr &E) {
  return E.getType()->isPointerType() ? NameRole::PointerRead : NameRole::ValueRead;
}

//===--- The walk ---------------------------------------------------------------------------===//

class Recorder {
public:
  Recorder(std::vector<const Decl *> &Declarations, ASTContext &Context,
           const CodeGenOptions &Options, bool WithNames, Record &Into)
      : Declarations(Declarations), Context(Context), Sources(Context.getSourceManager()),
        WithNames(WithNames), Into(Into), Locate(Sources, Options, Into) {}

  void run() {
    while (!Declarations.empty()) {
      const Decl *Next = Declarations.back();
      Declarations.pop_back();
      if (!Next->isInvalidDecl() && Seen.insert(Next).second)
        visitDeclaration(*Next);
      while (!Pending.empty()) {
        auto [Statement, Around] = Pending.pop_back_val();
        visitStatement(*Statement, Around);
      }
    }
  }

private:
  /// What encloses a statement within its function.
  struct Surroundings {
    const OMPExecutableDirective *Directive = nullptr;
    bool WantsNames = false;
    /// The target of the innermost assignment.
    StringRef Assigned;
  };

  void push(const Stmt *S, const Surroundings &Around) {
    if (S)
      Pending.emplace_back(S, Around);
  }

  void visitDeclaration(const Decl &D) {
    if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl, CXXRecordDecl>(D)) {
      if (const auto &Scope = cast<DeclContext>(D); !Scope.isDependentContext())
        llvm::append_range(Declarations, Scope.noload_decls());
    } else if (const auto *Function = dyn_cast<FunctionDecl>(&D)) {
      if (Function->doesThisDeclarationHaveABody() && mayBeEmitted(D))
        visitFunction(*Function);
    } else if (const auto *Variable = dyn_cast<VarDecl>(&D)) {
      // Only a lambda can bring a loop into the initializer of a global.
      if (Context.getLangOpts().CPlusPlus && Variable->isFileVarDecl() && mayBeEmitted(D))
        push(Variable->getInit(), {});
    }
  }

  bool mayBeEmitted(const Decl &D) {
    return !D.isTemplated() && (D.isUsed() || Context.DeclMustBeEmitted(&D));
  }

  void visitFunction(const FunctionDecl &Function) {
    Surroundings Around;
    Around.WantsNames = WithNames && !Sources.isInSystemHeader(Function.getLocation());
    push(Function.getBody(), Around);
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
      for (const CXXCtorInitializer *Initializer : Constructor->inits())
        push(Initializer->getInit(), Around);
  }

  void visitStatement(const Stmt &S, Surroundings Around) {
    if (const auto *Directive = dyn_cast<OMPExecutableDirective>(&S))
      return visitDirective(*Directive, Around);
    if (const auto *Captured = dyn_cast<CapturedStmt>(&S))
      return push(Captured->getCapturedStmt(), Around);
    if (const auto *Group = dyn_cast<DeclStmt>(&S))
      return visitLocals(*Group, Around);
    if (const auto *Lambda = dyn_cast<LambdaExpr>(&S)) {
      Declarations.push_back(Lambda->getCallOperator());
      for (const Expr *Capture : Lambda->capture_inits())
        push(Capture, Around);
      return;
    }

    if (const auto *E = dyn_cast<Expr>(&S))
      visitExpression(*E, Around);
    else if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(S) && !Absorbed.contains(&S))
      Into.addLoop(Locate(S.getBeginLoc()), {});
    for (const Stmt *Child : S.children())
      push(Child, Around);
  }

  void visitLocals(const DeclStmt &Group, Surroundings Around) {
    for (const Decl *D : Group.decls()) {
      const auto *Variable = dyn_cast<VarDecl>(D);
      if (!Variable || !Variable->hasInit())
        continue;
      if (Around.WantsNames && Variable->getIdentifier() && !Variable->isImplicit()) {
        Around.Assigned = Variable->getName();
        addName(NameRole::Written, Variable->getLocation(), Around.Assigned);
        addName(NameRole::Assigned, Variable->getLocation(), Around.Assigned);
      }
      push(Variable->getInit(), Around);
    }
  }

  void visitDirective(const OMPExecutableDirective &Directive, Surroundings Around) {
    Position At = Locate(Directive.getBeginLoc());
    if (const auto *Outer = Around.Directive) {
      // Nested directives from one macro cannot be told from a chunk loop and its iterations, and
      // an `ordered simd` block takes back the permission to run in lockstep.
      Position OuterAt = Locate(Outer->getBeginLoc());
      if (OuterAt == At && isa<OMPLoopDirective>(Outer))
        Into.addLoop(At, {});
      else if (isa<OMPOrderedDirective>(Directive))
        Into.addLoop(OuterAt, {LoopRecord::Kind::Directive, {}, Into.loopAt(OuterAt).Keyword});
    }

    if (const auto *Loop = dyn_cast<OMPLoopDirective>(&Directive))
      recordLoopDirective(*Loop, At);
    else if (isa<OMPSectionsDirective, OMPParallelSectionsDirective>(Directive))
      Into.addLoop(At, {LoopRecord::Kind::Synthetic, {}, {}});

    Around.Directive = &Directive;
    if (Directive.hasAssociatedStmt())
      push(Directive.getAssociatedStmt(), Around);
  }

  void recordLoopDirective(const OMPLoopDirective &Directive, Position At) {
    // Under -fopenmp-simd the loops of any other directive are emitted as they stand.
    if (Context.getLangOpts().OpenMPSimd && !isOpenMPSimdDirective(Directive.getDirectiveKind()))
      return;
    LoopRecord Loop{LoopRecord::Kind::Directive, writtenOn(Directive, Context), {}};
    OMPLoopBasedDirective::doForAllLoops(Directive.getRawStmt(), /*TryImperfectlyNestedLoops=*/true,
                                         Directive.getLoopsNumber(),
                                         [&](unsigned Depth, const Stmt *Associated) {
                                           if (Depth == 0)
                                             Loop.Keyword = Locate(Associated->getBeginLoc());
                                           Absorbed.insert(Associated);
                                           return false;
                                         });
    Into.addLoop(At, Loop);
  }

  void visitExpression(const Expr &E, Surroundings &Around) {
    if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(&E))
      push(Default->getExpr(), Around);
    else if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(&E))
      push(Default->getExpr(), Around);

    if (const auto *Member = dyn_cast<MemberExpr>(&E))
      if (const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl()))
        Into.UsesStructsInUnions |= Field->getParent()->isUnion() &&
                                    Context.getBaseElementType(Field->getType())->isRecordType();

    const Expr *Target = targetOf(E);
    if (Target && Context.getLangOpts().OpenMP && Target->getType()->hasFloatingRepresentation())
      recordUpdate(E, *Target, Around);
    if (Around.WantsNames)
      recordNames(E, Target, Around);
  }

  void recordUpdate(const Expr &Update, const Expr &Target, const Surroundings &Around) {
    const Decl *Variable = variableOf(&Target);
    bool Reduces = reducesOnLanes(Around.Directive, Variable);
    Into.addUpdate(Locate(Update.getExprLoc()), Reduces);
    const auto *Assignment = dyn_cast<BinaryOperator>(&Update);
    if (!Assignment || !Around.Directive)
      return;

    // The operations on the way from the old value to the new, such as both sums of `s = s + x +
    // y`.
    constexpr size_t NoUser = std::numeric_limits<size_t>::max();
    SmallVector<std::pair<const Expr *, size_t>, 16> Operands{{Assignment->getRHS(), NoUser}};
    for (size_t Index = 0; Index < Operands.size(); ++Index) {
      const Expr *Operand = Operands[Index].first;
      if (isa<BinaryOperator, CallExpr, ConditionalOperator, CastExpr, ParenExpr>(Operand)) {
        for (const Stmt *Child : Operand->children())
          if (const auto *Next = dyn_cast_or_null<Expr>(Child); Next && !targetOf(*Next))
            Operands.emplace_back(Next, Index);
      } else if (Variable && variableOf(Operand) == Variable) {
        for (size_t User = Operands[Index].second; User != NoUser;
             User = std::exchange(Operands[User].second, NoUser))
          Into.addUpdate(Locate(Operands[User].first->getExprLoc()), Reduces);
      }
    }
  }

  void recordNames(const Expr &E, const Expr *Target, Surroundings &Around) {
    if (Target) {
      Around.Assigned = textOf(*Target);
      addName(NameRole::Written, E.getExprLoc(), Around.Assigned);
      if (!isa<BinaryOperator>(E) || isa<CompoundAssignOperator>(E))
        addName(readOf(*Target), E.getExprLoc(), Around.Assigned);
    } else if (const Expr *Access = E.IgnoreParens(); designatesMemory(*Access)) {
      // In a macro, the variables of a subscript would cancel the name of the element.
      if (!isa<DeclRefExpr>(Access) || Access->getExprLoc().isFileID())
        addName(readOf(E), Access->getExprLoc(), textOf(E));
    }
    if (!Around.Assigned.empty())
      addName(NameRole::Assigned, E.getExprLoc(), Around.Assigned);
  }

  void addName(NameRole Role, SourceLocation Location, StringRef Text) {
    Into.addName(Role, Locate(Location), Location.getRawEncoding(), Text);
  }

  /// `E` as the user wrote it, on one line. Empty if only part of a macro, or too long for a
  /// remark.
  StringRef textOf(const Expr &E) {
    constexpr size_t MaxLength = 120;
    const Expr *Bare = E.IgnoreParens();
    if (const auto *Reference = dyn_cast<DeclRefExpr>(Bare))
      return Reference->getDecl()->getIdentifier() ? Reference->getDecl()->getName() : "";
    for (const Expr *Candidate : {Bare, &E}) {
      StringRef Text =
          Lexer::getSourceText(CharSourceRange::getTokenRange(Candidate->getSourceRange()), Sources,
                               Context.getLangOpts());
      if (Text.empty() || Text.size() > MaxLength)
        continue;
      SmallVector<StringRef> Words;
      llvm::SplitString(Text, Words);
      return Texts.save(llvm::join(Words, " "));
    }
    return {};
  }

  std::vector<const Decl *> &Declarations;
  ASTContext &Context;
  const SourceManager &Sources;
  bool WithNames;
  Record &Into;
  Locator Locate;

  llvm::DenseSet<const Decl *> Seen;
  SmallVector<std::pair<const Stmt *, Surroundings>> Pending;
  /// Loop statements that Clang replaces with the loops of their directive.
  llvm::DenseSet<const Stmt *> Absorbed;
  llvm::BumpPtrAllocator TextStorage;
  llvm::UniqueStringSaver Texts{TextStorage};
};

} // namespace

void recordDeclarations(std::vector<const Decl *> &Declarations, ASTContext &Context,
                        const CodeGenOptions &Options, bool WithNames, Record &Into) {
  Recorder(Declarations, Context, Options, WithNames, Into).run();
}

} // namespace weft
