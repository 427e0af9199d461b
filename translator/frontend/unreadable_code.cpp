#include "frontend/unreadable_code.hpp"

#include "frontend/find_kernels.hpp"
#include "frontend/type_walk.hpp"

#include <clang/AST/DeclTemplate.h>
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

bool mentionsInvalid(QualType type) {
  if (type.isNull()) return false;
  TypeParts parts;
  collectNameParts(type, parts);
  return type->containsErrors() || llvm::any_of(parts.tags, std::mem_fn(&Decl::isInvalidDecl));
}

class UnreadableFinder {
public:
  explicit UnreadableFinder(const ParsedUnit& unit) : unit_(unit), sources_(unit.sources()) {
    forEachDeclaration(*unit.context().getTranslationUnitDecl(), [&](const Decl& declaration) {
      const auto* record = dyn_cast<CXXRecordDecl>(&declaration);
      if (record && record->isInvalidDecl() && record->hasDefinition() &&
          derivesFromKernel(*record))
        add(*record, record->getLocation());
      if (const auto* named = dyn_cast<NamedDecl>(&declaration); named && isSpoilt(*named))
        spoilt_.emplace(named->getDeclName(), named);
    });
    for (const Type* type : unit.context().getTypes())
      if (const auto* alias = dyn_cast<TemplateSpecializationType>(type);
          alias && alias->isTypeAlias() && alias->getAsTagDecl() &&
          alias->getAsTagDecl()->isInvalidDecl())
        if (const TemplateDecl* named = alias->getTemplateName().getAsTemplateDecl())
          spoilt_.emplace(named->getDeclName(), named);
  }

  std::vector<Diagnostic> find(const Reach& reach) && {
    for (const FunctionDecl* function : reach.functions) {
      // A call may have gone to another overload than the one that Clang could not read.
      if (const NamedDecl* overload = spoiltNamed(function->getDeclName(), *function);
          overload && overload->getAsFunction() && overload->isInvalidDecl())
        add(*overload, overload->getLocation());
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
      checkText(*value, untilSemicolon(value->getLocation()));
    }
    for (const CXXRecordDecl* record : reach.classes)
      if (record->isInvalidDecl()) add(*record, record->getLocation());
    return std::move(diagnostics_);
  }

private:
  /// A library's members and locals are left out: their names are common, and code that uses one
  /// has named its class first.
  [[nodiscard]] bool isSpoilt(const NamedDecl& declaration) const {
    if (!isUserCode(declaration.getLocation(), unit_))
      return declaration.isInvalidDecl() && declaration.getDeclContext()->isFileContext();
    if (declaration.isInvalidDecl()) return true;
    if (const auto* alias = dyn_cast<TypedefNameDecl>(&declaration))
      return mentionsInvalid(alias->getUnderlyingType());
    return isa<ValueDecl>(declaration) && mentionsInvalid(cast<ValueDecl>(declaration).getType());
  }

  [[nodiscard]] const NamedDecl* spoiltNamed(DeclarationName name, const Decl& user) const {
    for (const auto& [same, candidate] : llvm::make_range(spoilt_.equal_range(name))) {
      const DeclContext* owner = candidate->getParentFunctionOrMethod();
      if (!owner || unit_.isWithin(user.getLocation(), cast<Decl>(owner)->getSourceRange()))
        return candidate;
    }
    return nullptr;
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
      if (const Token& token = unit_.tokens[index]; token.is(tok::identifier))
        if (const NamedDecl* used = spoiltNamed(token.getIdentifierInfo(), declaration))
          add(*used, token.getLocation());
  }

  void add(const NamedDecl& declaration, SourceLocation place) {
    const Location location = presumedLocation(place, sources_);
    if (llvm::none_of(diagnostics_, [&](const Diagnostic& known) {
          return known.location.file == location.file && known.location.line == location.line;
        }))
      diagnostics_.push_back(
          {Problem::Unreadable, "'" + declaration.getNameAsString() + "'", location, {}});
  }

  const ParsedUnit& unit_;
  const SourceManager& sources_;
  std::multimap<DeclarationName, const NamedDecl*> spoilt_;
  std::vector<Diagnostic> diagnostics_;
};

} // namespace

std::vector<Diagnostic> findUnreadableCode(const ParsedUnit& unit, const Reach& reach) {
  return UnreadableFinder(unit).find(reach);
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
