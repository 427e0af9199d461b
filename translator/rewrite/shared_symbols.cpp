#include "rewrite/shared_symbols.hpp"

#include "compat/clang.hpp"
#include "frontend/describe_globals.hpp"
#include "frontend/reach.hpp"
#include "frontend/type_walk.hpp"
#include "rewrite/captures.hpp"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/AST/Mangle.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace kiln::translator {
namespace {

using namespace clang;
using Kind = SymbolRule::Kind;

/// The identifiers of a declaration and of the functions and classes round it.
Words namesOf(const Decl& declaration) {
  Words names;
  for (const Decl* scope = &declaration; !scope->isFileContextDecl();) {
    if (const auto* named = dyn_cast<NamedDecl>(scope); named && named->getIdentifier())
      names.push_back(named->getName().str());
    const auto* lambda = dyn_cast<CXXRecordDecl>(scope);
    const auto* variable = lambda && lambda->isLambda()
                               ? dyn_cast_or_null<VarDecl>(lambda->getLambdaContextDecl())
                               : nullptr;
    scope = variable && !variable->isLocalVarDeclOrParm() ? variable
                                                          : cast<Decl>(scope->getDeclContext());
  }
  return names;
}

class SymbolFinder {
public:
  SymbolFinder(const ParsedUnit& unit, const ChangedClasses& changed, std::uint64_t unitHash)
      : unit_(unit), changed_(changed), ownSuffix_(".kiln_" + llvm::utohexstr(unitHash, true)),
        mangler_(unit.context().createMangleContext()) {}

  std::vector<SymbolRule> find() && {
    forEachDeclaration(*unit_.context().getTranslationUnitDecl(), [&](const Decl& declaration) {
      const auto* named = dyn_cast<NamedDecl>(&declaration);
      if (!named || named->isInvalidDecl() || named->isTemplated()) return;
      if (const auto* record = dyn_cast<CXXRecordDecl>(named)) addClass(*record);
      if (const auto* function = dyn_cast<FunctionDecl>(named)) addFunction(*function);
      if (const auto* variable = dyn_cast<VarDecl>(named)) addVariable(*variable);
    });
    if (!rules_.empty()) exemptNamesakes();
    return {rules_.begin(), rules_.end()};
  }

private:
  /// The edits that the type's objects depend on, or nothing.
  std::string changesOf(QualType type) {
    // Most types depend on none, and have most of their parts in common.
    const std::size_t known = unchanged_.tags.size();
    collectNameAndDataParts(type, unchanged_);
    std::set<std::string> changes;
    for (const TagDecl* tag : llvm::drop_begin(unchanged_.tags, known))
      if (const auto* record = dyn_cast<CXXRecordDecl>(tag))
        if (const auto found = changed_.find(&classPattern(*record)); found != changed_.end())
          changes.insert(found->second);
    while (!changes.empty() && unchanged_.tags.size() > known) unchanged_.tags.pop_back();
    return llvm::join(changes, ";");
  }

  /// A class that depends on an edit and that the declaration's symbol mentions, other than itself.
  const TagDecl* changedPartOfName(const Decl& declaration) {
    TypeParts parts;
    collectNameParts(declaration, parts);
    const auto* found = llvm::find_if(parts.tags, [&](const TagDecl* tag) {
      const auto* record = dyn_cast<CXXRecordDecl>(tag);
      return record && record != &declaration && !changesOf(compat::typeOf(*record)).empty();
    });
    return found == parts.tags.end() ? nullptr : *found;
  }

  /// It is in the linker's message, if a unit lacks the edit.
  static std::string sharedSuffix(const std::string& changes) {
    return ".kiln_needs_explicit_captures_" + llvm::utohexstr(llvm::xxh3_64bits(changes), true);
  }

  void addClass(const CXXRecordDecl& record) {
    if (!record.isThisDeclarationADefinition()) return;
    const std::string changes = changesOf(compat::typeOf(record));
    if (changes.empty() || !record.isExternallyVisible()) return;
    if (!record.hasNameForLinkage())
      rules_.insert({Kind::Unnamed, namesOf(record), ownSuffix_});
    else if (changedPartOfName(record))
      return;
    else if (record.isLocalClass())
      rules_.insert({Kind::Code, namesOf(record), ownSuffix_});
    else
      rules_.insert({Kind::Class, namesOf(record), sharedSuffix(changes)});
  }

  static bool isExplicitlyInstantiated(const FunctionDecl& function) {
    return llvm::is_contained(
        {TSK_ExplicitInstantiationDeclaration, TSK_ExplicitInstantiationDefinition},
        function.getTemplateSpecializationKind());
  }

  /// Rules match by identifiers alone. An inline function that they match by chance just gets a
  /// second copy, but these have one definition, which other units need.
  void exemptNamesakes() {
    ASTNameGenerator generator(unit_.context());
    std::vector<SymbolRule> exempt;
    for (const FunctionDecl* function : definedOnce_) {
      const Words symbols = isa<CXXConstructorDecl, CXXDestructorDecl>(function)
                                ? generator.getAllManglings(function)
                                : Words{symbolOf(function)};
      for (const std::string& symbol : symbols) {
        const auto isInSymbol = [&](StringRef name) { return StringRef(symbol).contains(name); };
        const auto matches = [&](const SymbolRule& rule) {
          return llvm::all_of(rule.names, isInSymbol);
        };
        if (llvm::any_of(rules_, matches) && !changedPartOfName(*function))
          exempt.push_back({Kind::Exempt, {symbol}, ownSuffix_});
      }
    }
    rules_.insert(exempt.begin(), exempt.end());
  }

  void addFunction(const FunctionDecl& function) {
    if (!function.isExternallyVisible() || isa<CXXDeductionGuideDecl>(function)) return;
    const std::string changes = changesOf(function.getReturnType());
    if (changes.empty() && (function.isUsed() || function.isThisDeclarationADefinition()) &&
        (isExplicitlyInstantiated(function) ||
         (!function.isInlined() && !function.isTemplateInstantiation())))
      definedOnce_.push_back(&function);
    if (changes.empty() || changedPartOfName(function)) return;
    const auto* owner = dyn_cast<CXXRecordDecl>(function.getDeclContext());
    if (owner && !owner->hasNameForLinkage())
      rules_.insert({Kind::Unnamed, namesOf(function), ownSuffix_});
    else if (isExplicitlyInstantiated(function))
      rules_.insert({Kind::Class, namesOf(function), sharedSuffix(changes)});
    else if (function.getDeclaredReturnType()->getContainedDeducedType() ||
             function.isTemplateInstantiation())
      rules_.insert({Kind::Code, namesOf(function), ownSuffix_});
    else
      rules_.insert({Kind::Symbol, {symbolOf(&function)}, sharedSuffix(changes)});
  }

  /// As a table of functions that a type-erasing wrapper keeps for each lambda.
  std::string changesOfInitialiser(const VarDecl& variable) {
    std::string changes;
    forEachStatement(variable.getInit(), [&](const Stmt& statement) {
      const auto* name = dyn_cast<DeclRefExpr>(&statement);
      const TagDecl* part = name ? changedPartOfName(*name->getDecl()) : nullptr;
      if (part) changes += changesOf(compat::typeOf(*cast<CXXRecordDecl>(part)));
      if (isa<Expr>(statement)) changes += changesOf(cast<Expr>(statement).getType());
    });
    return changes;
  }

  void addVariable(const VarDecl& variable) {
    if (!variable.hasGlobalStorage() || !variable.isExternallyVisible()) return;
    std::string changes = changesOf(variable.getType());
    const TagDecl* part = changedPartOfName(variable);
    if (changes.empty() && part && !variable.getType()->isArithmeticType())
      changes = changesOfInitialiser(variable);
    if (changes.empty()) return;

    SymbolRule rule{Kind::Data, namesOf(variable), sharedSuffix(changes),
                    !isKnownConstant(variable, unit_)};
    if (part) append(rule.names, namesOf(*part));
    if (!variable.isStaticLocal() && !variable.getTemplateInstantiationPattern()) {
      rule.kind = Kind::Symbol;
      rule.names = {symbolOf(&variable)};
      std::string guard;
      llvm::raw_string_ostream stream(guard);
      mangler_->mangleStaticGuardVariable(&variable, stream);
      rules_.insert({rule.kind, {guard}, rule.suffix, rule.forbidsOldName});
    }
    rules_.insert(std::move(rule));
  }

  [[nodiscard]] std::string symbolOf(GlobalDecl declaration) const {
    const auto& named = *cast<NamedDecl>(declaration.getDecl());
    if (!mangler_->shouldMangleDeclName(&named)) return named.getName().str();
    std::string symbol;
    llvm::raw_string_ostream stream(symbol);
    mangler_->mangleName(declaration, stream);
    return symbol;
  }

  const ParsedUnit& unit_;
  const ChangedClasses& changed_;
  std::string ownSuffix_;
  std::unique_ptr<MangleContext> mangler_;
  TypeParts unchanged_;
  std::set<SymbolRule> rules_;
  std::vector<const FunctionDecl*> definedOnce_; ///< Their results depend on no edit.
};

} // namespace

std::vector<SymbolRule> findSharedSymbols(const ParsedUnit& unit, const ChangedClasses& changed,
                                          std::uint64_t unitHash) {
  if (changed.empty()) return {};
  return SymbolFinder(unit, changed, unitHash).find();
}

} // namespace kiln::translator
