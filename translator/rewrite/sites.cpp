#include "rewrite/sites.hpp"

#include <clang/AST/DeclTemplate.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/xxhash.h>

namespace kiln::translator {
namespace {

using namespace clang;

class Speller {
public:
  explicit Speller(TokenEdits& edits) : edits_(edits) {}

  void declaration(const Decl& scope) {
    if (const auto* declarator = dyn_cast<DeclaratorDecl>(&scope)) outerLists(*declarator);
    if (const auto* tag = dyn_cast<TagDecl>(&scope)) outerLists(*tag);
    const TemplateParameterList* own = scope.getDescribedTemplateParams();
    if (!own) return;
    list(*own);
    const auto* function = dyn_cast<FunctionDecl>(&scope);
    if (!function ||
        llvm::none_of(*own, [](const NamedDecl* parameter) { return parameter->isImplicit(); }))
      return;
    for (const ParmVarDecl* parameter : function->parameters())
      if (parameter->getType()->isDependentType())
        add("decltype(" + nameOf(*parameter) + ")", *parameter);
  }

  std::string take() { return std::move(text_); }

private:
  /// An out-of-line definition repeats the lists of its classes, under names of its own.
  template <class Qualified>
  void outerLists(const Qualified& scope) {
    for (unsigned index = 0; index < scope.getNumTemplateParameterLists(); ++index)
      list(*scope.getTemplateParameterList(index));
  }

  void list(const TemplateParameterList& parameters) {
    for (const NamedDecl* parameter : parameters) {
      if (parameter->isImplicit() || isConstraintOnly(*parameter)) continue;
      const std::string name = nameOf(*parameter);
      if (isa<TemplateTypeParmDecl>(parameter))
        add(name, *parameter);
      else if (const auto* value = dyn_cast<NonTypeTemplateParmDecl>(parameter))
        add("::kiln::detail::KilnValue<" +
                (value->getType().getNonPackExpansionType()->isReferenceType()
                     ? "__builtin_addressof(" + name + ")"
                     : name) +
                ">",
            *parameter);
      else
        add("decltype(::kiln::detail::kilnTemplateOf<" + name + ">(0))", *parameter);
    }
  }

  /// `class = enable_if_t<...>` and the like follow from the other parameters.
  static bool isConstraintOnly(const NamedDecl& parameter) {
    if (!parameter.getName().empty()) return false;
    if (const auto* type = dyn_cast<TemplateTypeParmDecl>(&parameter))
      return type->hasDefaultArgument() &&
             type->getDefaultArgument().getArgument().isInstantiationDependent();
    const auto* value = dyn_cast<NonTypeTemplateParmDecl>(&parameter);
    return value && value->hasDefaultArgument() && value->getType()->isInstantiationDependentType();
  }

  std::string nameOf(const NamedDecl& parameter) {
    if (!parameter.getName().empty()) return parameter.getName().str();
    // An unnamed parameter's location is the token before which its name would stand, except
    // that a type parameter has its keyword's.
    std::size_t index = edits_.indexOf(parameter.getLocation());
    if (isa<TemplateTypeParmDecl>(parameter) && parameter.getLocation() == parameter.getBeginLoc())
      index += parameter.isParameterPack() ? 2 : 1;
    std::string name = "kilnParameter" + std::to_string(index);
    edits_[index].before = " " + name + " ";
    return name;
  }

  void add(const std::string& argument, const Decl& parameter) {
    text_ += parameter.isParameterPack() ? ", ::kiln::detail::KilnPack<" + argument + "...>"
                                         : ", " + argument;
  }

  TokenEdits& edits_;
  std::string text_;
};

std::uint64_t hashUnit(const ParsedUnit& unit) {
  const SourceManager& sources = unit.sources();
  std::string text = sources.getBufferData(sources.getMainFileID()).str();
  for (const Inclusion& inclusion : unit.inclusions)
    if (inclusion.entered.isValid())
      text += std::to_string(llvm::xxh3_64bits(sources.getBufferData(inclusion.entered)));
  for (const auto& [macro, isUndefined] : unit.compiler.getPreprocessorOpts().Macros)
    text += (isUndefined ? "-U" : "-D") + macro;
  return llvm::xxh3_64bits(text);
}

} // namespace

Sites::Sites(const ParsedUnit& unit, TokenEdits& edits)
    : edits_(edits), unitHash_(hashUnit(unit)) {}

std::string Sites::idOf(const Decl& pattern) const {
  const SourceLocation place =
      isa<VarDecl>(pattern) ? pattern.getLocation() : pattern.getBeginLoc();
  return std::to_string(
      llvm::xxh3_64bits(std::to_string(unitHash_) + ":" + std::to_string(edits_.indexOf(place))));
}

std::string Sites::siteOf(const Decl& pattern) {
  Speller speller(edits_);
  const auto* own = dyn_cast<DeclContext>(&pattern);
  for (const DeclContext* scope = own ? own : pattern.getLexicalDeclContext();
       !scope->isFileContext(); scope = scope->getLexicalParent()) {
    speller.declaration(*cast<Decl>(scope));
    // A variable's initialiser is no scope of its own.
    const auto* lambda = dyn_cast<CXXRecordDecl>(scope);
    if (lambda && lambda->isLambda())
      if (const auto* variable = dyn_cast_or_null<VarDecl>(lambda->getLambdaContextDecl()))
        speller.declaration(*variable);
  }
  return "::kiln::detail::KilnSite<" + idOf(pattern) + "ULL" + speller.take() + ">";
}

} // namespace kiln::translator
