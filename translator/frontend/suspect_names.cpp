#include "frontend/suspect_names.hpp"

#include "frontend/find_kernels.hpp"
#include "frontend/reach.hpp"
#include "frontend/type_walk.hpp"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Expr.h>

namespace kiln::translator {
namespace {

using namespace clang;

bool mentionsInvalid(QualType type) {
  if (type.isNull()) return false;
  TypeParts parts;
  collectNameParts(type, parts);
  return type->containsErrors() || llvm::any_of(parts.tags, std::mem_fn(&Decl::isInvalidDecl));
}

/// A library's members and locals are left out: their names are common, and code that uses one has
/// named its class first.
bool isKnownToBeBroken(const NamedDecl& declaration, const ParsedUnit& unit) {
  if (!isUserCode(declaration.getLocation(), unit))
    return declaration.isInvalidDecl() && declaration.getDeclContext()->isFileContext();
  if (declaration.isInvalidDecl()) return true;
  if (const auto* alias = dyn_cast<TypedefNameDecl>(&declaration))
    return mentionsInvalid(alias->getUnderlyingType());
  return isa<ValueDecl>(declaration) && mentionsInvalid(cast<ValueDecl>(declaration).getType());
}

DeclarationName nameOfClass(const NamedDecl& member) {
  const auto* owner = dyn_cast<CXXRecordDecl>(member.getDeclContext());
  return owner ? owner->getDeclName() : DeclarationName();
}

/// Whether a name that Clang took for `meant` could stand for `suspect`, which is spelled alike.
bool couldMean(const NamedDecl& meant, const NamedDecl& suspect) {
  if (meant.getLocation() == suspect.getLocation() || declaresSameEntity(&meant, &suspect))
    return true;
  const auto hasRivals = [](const NamedDecl& declaration) {
    return isa<FunctionDecl, TemplateDecl, ClassTemplateSpecializationDecl,
               VarTemplateSpecializationDecl>(declaration);
  };
  return hasRivals(meant) && hasRivals(suspect) && nameOfClass(meant) == nameOfClass(suspect);
}

/// A kernel gets the value of any other variable or member from the host.
bool isInitialisedAtCompileTime(const NamedDecl& declaration) {
  const auto* variable = dyn_cast<VarDecl>(&declaration);
  if (!variable) return !isa<FieldDecl>(declaration);
  return variable->isConstexpr() ||
         (!variable->hasLocalStorage() &&
          variable->mightBeUsableInConstantExpressions(variable->getASTContext()));
}

} // namespace

SuspectNames::SuspectNames(const ParsedUnit& unit) : unit_(unit) {
  forEachDeclaration(*unit.context().getTranslationUnitDecl(), [&](const Decl& declaration) {
    if (const auto* named = dyn_cast<NamedDecl>(&declaration)) index(*named);
  });
  for (const Type* type : unit.context().getTypes())
    if (const auto* alias = dyn_cast<TemplateSpecializationType>(type);
        alias && alias->isTypeAlias() && alias->getAsTagDecl() &&
        alias->getAsTagDecl()->isInvalidDecl())
      if (const TemplateDecl* named = alias->getTemplateName().getAsTemplateDecl()) add(*named);

  std::vector<std::size_t> identifiers;
  boundaries_.insert({0, unit.tokens.size() - 1});
  for (const auto& [position, token] : llvm::enumerate(unit.tokens)) {
    if (token.is(tok::semi)) boundaries_.insert(position);
    if (token.is(tok::identifier) && isUserCode(token.getLocation(), unit))
      identifiers.push_back(position);
  }
  for (const StoredDiagnostic& error : unit.clangErrors)
    if (const std::optional<std::size_t> token = unit.findToken(error.getLocation());
        token && error.getLevel() != DiagnosticsEngine::Note &&
        isUserCode(error.getLocation(), unit))
      spreadFrom(*token);
  // A template may be used before the specialisation that makes it suspect.
  for (std::size_t known = 0; std::exchange(known, suspects_.size()) != suspects_.size();)
    for (const std::size_t token : identifiers)
      if (!declared_.contains(token) && namedBy(token)) spreadFrom(token);
}

void SuspectNames::index(const NamedDecl& declaration) {
  if (isKnownToBeBroken(declaration, unit_)) add(declaration);
  if (isa<TemplateDecl>(declaration)) templates_.emplace(declaration.getDeclName(), &declaration);
  if (!isUserCode(declaration.getLocation(), unit_) || declaration.isImplicit()) return;
  noteMeaning(declaration.getLocation(), declaration);
  if (const std::optional<std::size_t> token = unit_.findToken(declaration.getLocation());
      token && !isa<ParmVarDecl, NamespaceDecl>(declaration))
    declared_.emplace(*token, &declaration);

  SourceRange braces;
  if (const auto* tag = dyn_cast<TagDecl>(&declaration)) braces = tag->getBraceRange();
  if (const auto* function = dyn_cast<FunctionDecl>(&declaration);
      function && function->hasBody()) {
    braces = function->getBody()->getSourceRange();
    if (function->getIdentifier() &&
        (function->isConstexpr() || function->getDeclaredReturnType()->getContainedDeducedType()))
      compileTimeFunctions_.push_back(function);
    forEachStatement(*function, [&](const Stmt& statement) {
      if (const auto* name = dyn_cast<DeclRefExpr>(&statement))
        noteMeaning(name->getLocation(), *name->getDecl());
      if (const auto* member = dyn_cast<MemberExpr>(&statement))
        noteMeaning(member->getMemberLoc(), *member->getMemberDecl());
    });
  }
  for (const SourceLocation brace : {braces.getBegin(), braces.getEnd()})
    if (const std::optional<std::size_t> token = unit_.findToken(brace)) boundaries_.insert(*token);
}

void SuspectNames::noteMeaning(SourceLocation place, const NamedDecl& meant) {
  if (const std::optional<std::size_t> token = unit_.findToken(place);
      token && unit_.tokens[*token].getIdentifierInfo() == meant.getIdentifier())
    meanings_.emplace(*token, &meant);
}

void SuspectNames::add(const NamedDecl& declaration) {
  const DeclarationName name = declaration.getDeclName();
  if (llvm::is_contained(llvm::make_second_range(llvm::make_range(suspects_.equal_range(name))),
                         &declaration))
    return;
  suspects_.emplace(name, &declaration);
  if (const auto* field = dyn_cast<FieldDecl>(&declaration)) add(*field->getParent());
}

void SuspectNames::spreadFrom(std::size_t token) {
  for (const FunctionDecl* function : compileTimeFunctions_)
    if (unit_.isWithin(unit_.tokens[token].getLocation(), function->getSourceRange()))
      add(*function);

  const auto next = boundaries_.lower_bound(std::max<std::size_t>(token, 1));
  const std::size_t begin = *std::prev(next);
  const auto declared =
      llvm::make_range(declared_.upper_bound(begin), declared_.lower_bound(*next));
  if (declared.empty()) return addTemplatesNamed(begin + 1, *next);
  bool isInInitialiser = false;
  for (std::size_t before = declared.begin()->first; before < token; ++before)
    isInInitialiser |= unit_.tokens[before].isOneOf(tok::equal, tok::l_paren, tok::l_brace);
  for (const NamedDecl* declaration : llvm::make_second_range(declared))
    if (declaration->getDeclName() &&
        (!isInInitialiser || isInitialisedAtCompileTime(*declaration)))
      add(*declaration);
}

/// If these tokens are a specialisation, its template is one of those named outside all brackets.
void SuspectNames::addTemplatesNamed(std::size_t begin, std::size_t end) {
  bool isSpecialisation = false;
  int parentheses = 0;
  int angles = 0;
  for (const Token& token : ArrayRef(unit_.tokens).slice(begin, end - begin)) {
    isSpecialisation |= token.is(tok::kw_template) && (&token + 1)->is(tok::less);
    parentheses += token.is(tok::l_paren) ? 1 : token.is(tok::r_paren) ? -1 : 0;
    if (parentheses > 0 || !isSpecialisation) continue;
    angles += token.is(tok::less) ? 1 : token.is(tok::greater) ? -1 : 0;
    angles -= token.is(tok::greatergreater) ? 2 : 0;
    if (angles > 0 || token.isNot(tok::identifier)) continue;
    if (const auto found = templates_.find(token.getIdentifierInfo()); found != templates_.end())
      add(*found->second);
  }
}

const NamedDecl* SuspectNames::namedBy(std::size_t token) const {
  const Token& name = unit_.tokens[token];
  if (name.isNot(tok::identifier)) return nullptr;
  if (const auto meant = meanings_.find(token); meant != meanings_.end())
    return rivalOf(*meant->second);
  for (const auto& [same, suspect] :
       llvm::make_range(suspects_.equal_range(name.getIdentifierInfo()))) {
    const DeclContext* owner = suspect->getParentFunctionOrMethod();
    if (!owner || unit_.isWithin(name.getLocation(), cast<Decl>(owner)->getSourceRange()))
      return suspect;
  }
  return nullptr;
}

const NamedDecl* SuspectNames::rivalOf(const NamedDecl& chosen) const {
  if (!chosen.getDeclName()) return nullptr;
  for (const auto& [same, suspect] : llvm::make_range(suspects_.equal_range(chosen.getDeclName())))
    if (couldMean(chosen, *suspect)) return suspect;
  return nullptr;
}

} // namespace kiln::translator
