#include "frontend/unreadable_code.hpp"

#include "frontend/find_kernels.hpp"
#include "frontend/suspect_names.hpp"

#include <clang/AST/Expr.h>

namespace kiln::translator {
namespace {

using namespace clang;

/// Invalid if there is no such place.
SourceLocation firstRecovery(const FunctionDecl& function) {
  SourceLocation found = function.isInvalidDecl() ? function.getLocation() : SourceLocation();
  forEachStatement(function, [&](const Stmt& statement) {
    if (found.isInvalid() && isa<RecoveryExpr>(statement)) found = statement.getBeginLoc();
    if (const auto* declarations = dyn_cast<DeclStmt>(&statement);
        declarations && found.isInvalid())
      if (llvm::any_of(declarations->decls(), std::mem_fn(&Decl::isInvalidDecl)))
        found = statement.getBeginLoc();
  });
  return found;
}

class UnreadableFinder {
public:
  explicit UnreadableFinder(const ParsedUnit& unit) : unit_(unit), suspects_(unit) {}

  std::vector<Diagnostic> find(const Reach& reach) && {
    forEachDeclaration(*unit_.context().getTranslationUnitDecl(), [&](const Decl& declaration) {
      const auto* record = dyn_cast<CXXRecordDecl>(&declaration);
      if (record && record->isInvalidDecl() && record->hasDefinition() &&
          derivesFromKernel(*record))
        add(*record, record->getLocation());
    });
    for (const FunctionDecl* function : reach.functions) {
      checkRivals(*function);
      if (const SourceLocation place = firstRecovery(*function); place.isValid())
        add(*function, place);
      const FunctionDecl* pattern = function->getTemplateInstantiationPattern();
      checkText(*function, (pattern ? pattern : function)->getSourceRange());
    }
    for (const ValueDecl* value : reach.values) {
      const auto* variable = dyn_cast<VarDecl>(value);
      const Expr* initialiser = variable ? variable->getAnyInitializer() : nullptr;
      if (value->isInvalidDecl() || (initialiser && initialiser->containsErrors()))
        add(*value, value->getLocation());
      checkRivals(*value);
      checkText(*value, untilSemicolon(value->getLocation()));
    }
    for (const CXXRecordDecl* record : reach.classes) {
      if (record->isInvalidDecl()) add(*record, record->getLocation());
      checkRivals(*record);
    }
    return std::move(diagnostics_);
  }

private:
  /// A library may be what names the declaration, or its class.
  void checkRivals(const NamedDecl& declaration) {
    if (const NamedDecl* rival = suspects_.rivalOf(declaration)) add(*rival, rival->getLocation());
    if (const auto* owner = dyn_cast<CXXRecordDecl>(declaration.getDeclContext()))
      checkRivals(*owner);
  }

  /// A declaration's own range stops short of an initialiser that Clang has dropped.
  [[nodiscard]] SourceRange untilSemicolon(SourceLocation start) const {
    std::optional<std::size_t> index = unit_.findToken(start);
    if (!index) return {};
    while (!unit_.tokens[*index].isOneOf(tok::semi, tok::eof)) ++*index;
    return {start, unit_.tokens[*index].getLocation()};
  }

  void checkText(const NamedDecl& declaration, SourceRange text) {
    for (const StoredDiagnostic& error : unit_.clangErrors)
      if (error.getLevel() != DiagnosticsEngine::Note && unit_.isWithin(error.getLocation(), text))
        add(declaration, error.getLocation());
    const std::optional<std::size_t> first = unit_.findToken(text.getBegin());
    const std::optional<std::size_t> last = unit_.findToken(text.getEnd());
    if (!first || !last || !isUserCode(text.getBegin(), unit_)) return;
    for (std::size_t index = *first; index <= *last; ++index)
      if (const NamedDecl* used = suspects_.namedBy(index))
        add(*used, unit_.tokens[index].getLocation());
  }

  void add(const NamedDecl& declaration, SourceLocation place) {
    const Location location = presumedLocation(place, unit_.sources());
    if (llvm::none_of(diagnostics_, [&](const Diagnostic& known) {
          return known.location.file == location.file && known.location.line == location.line;
        }))
      diagnostics_.push_back(
          {Problem::Unreadable, "'" + declaration.getNameAsString() + "'", location, {}});
  }

  const ParsedUnit& unit_;
  SuspectNames suspects_;
  std::vector<Diagnostic> diagnostics_;
};

} // namespace

std::vector<Diagnostic> findUnreadableCode(const ParsedUnit& unit, const Reach& reach) {
  return UnreadableFinder(unit).find(reach);
}

bool isInReadableCode(const VarDecl& variable) {
  for (const DeclContext* scope = variable.getDeclContext(); scope; scope = scope->getParent())
    if (const auto* function = dyn_cast<FunctionDecl>(scope);
        function && (!function->getBody() || firstRecovery(*function).isValid()))
      return false;
  return true;
}

void dropUnreadableBodies(const ParsedUnit& unit) {
  forEachDeclaration(*unit.context().getTranslationUnitDecl(), [](Decl& declaration) {
    auto* function = dyn_cast<FunctionDecl>(&declaration);
    if (function && function->doesThisDeclarationHaveABody() && !function->isTemplated() &&
        firstRecovery(*function).isValid())
      function->setBody(nullptr);
  });
}

} // namespace kiln::translator
