#include "rewrite/plan_binding.hpp"

#include "compat/clang.hpp"
#include "frontend/describe_globals.hpp"
#include "frontend/find_kernels.hpp"
#include "rewrite/captures.hpp"
#include "rewrite/export_statics.hpp"
#include "rewrite/local_layouts.hpp"
#include "rewrite/shared_symbols.hpp"

#include <clang/AST/Attr.h>
#include <llvm/ADT/StringExtras.h>

namespace kiln::translator {
namespace {

using namespace clang;

/// Clang ignores OpenMP's pragmas here, and they can name variables too.
bool capturesAsClangDoes(const HostCompiler& host) {
  return host.isClang && host.majorVersion == CLANG_VERSION_MAJOR &&
         !host.macros.contains("_OPENMP");
}

class Planner {
public:
  Planner(const ParsedUnit& unit, TokenEdits& edits)
      : unit_(unit), edits_(edits), sites_(unit, edits), namings_(unit) {}

  std::vector<SymbolRule> plan(const Reach& reach,
                               llvm::function_ref<bool(const Location&)> isEdited) && {
    for (const FunctionKernel& kernel : findFunctionKernels(unit_)) addFunctionKernel(kernel.type);
    llvm::MapVector<const CXXRecordDecl*, unsigned> kernelInstances;
    for (const CXXRecordDecl* record : findKernelClasses(unit_)) {
      addKernelClass(*record);
      ++kernelInstances[&classPattern(*record)];
    }
    for (const VarDecl* variable : staticVariables(reach))
      if (!isKnownConstant(*variable, unit_) || variable->getType()->isReferenceType())
        collectNameAndDataParts(variable->getType(), crossing_);
    exportStatics(unit_, reach, sites_, namings_, edits_);
    checkLocalLayouts(unit_, crossing_, edits_);
    for (const auto& [pattern, count] : kernelInstances) bindClass(*pattern, count);
    if (!capturesAsClangDoes(unit_.host)) settleLayouts();
    for (const auto& [pattern, naming] : namings_.all())
      pattern->isLambda() ? nameLambda(*pattern, naming) : nameClass(*pattern);
    if (isEdited) noteRenumbered(isEdited);
    return findSharedSymbols(unit_, changed_, sites_.unitHash());
  }

private:
  void addFunctionKernel(QualType type) {
    namings_.addType(type);
    const CXXRecordDecl* functor = type->getAsCXXRecordDecl();
    if (functor && functor->isLambda() && isHostOnly(*functor->getLambdaCallOperator())) return;
    collectNameAndDataParts(type, crossing_);
    if (!functor || functor->isLambda() || functor->hasNameForLinkage()) return;
    const std::size_t keyword = edits_.indexOf(functor->getInnerLocStart());
    edits_[keyword].after = " KilnFunctor" + sites_.idOf(*functor) + " ";
    noteChange(classPattern(*functor), "named");
  }

  void addKernelClass(const CXXRecordDecl& record) {
    if (hasQualifiedName(record))
      namings_.addType(compat::typeOf(record));
    else
      namings_.addSite(record);
    collectNameAndDataParts(compat::typeOf(record), crossing_);
  }

  void bindClass(const CXXRecordDecl& pattern, unsigned kernelInstances) {
    // A template whose base is a parameter may have instantiations that are no kernels.
    const auto instances = llvm::count_if(unit_.classes, [&](const CXXRecordDecl* record) {
      return !record->isDependentContext() && &classPattern(*record) == &pattern;
    });
    const std::string type = hasQualifiedName(pattern) ? "::std::remove_pointer_t<decltype(this)>"
                                                       : sites_.siteOf(pattern);
    edits_.at(pattern.getBraceRange().getEnd()).before +=
        std::string(" private: ::kiln::detail::Binding kilnBinding() ") +
        (instances == kernelInstances ? "override " : "") +
        "{ return ::kiln::detail::kilnBindClass<::kiln::detail::KilnKeyOf<" + type + ">>(this); } ";
  }

  void settleLayouts() {
    llvm::MapVector<const CXXRecordDecl*, std::vector<const CXXRecordDecl*>> lambdas;
    for (const TagDecl* tag : crossing_.tags) {
      const auto* record = dyn_cast<CXXRecordDecl>(tag);
      if (!record || !record->hasDefinition()) continue;
      if (record->isLambda()) lambdas[&classPattern(*record)].push_back(record);
      for (const CXXBaseSpecifier& base : record->bases()) keepTailPadding(base.getType());
      for (const FieldDecl* field : record->fields())
        if (field->hasAttr<NoUniqueAddressAttr>()) keepTailPadding(field->getType());
    }
    for (const auto& [pattern, instances] : lambdas) listCaptures(*pattern, instances);
  }

  void keepTailPadding(QualType type) {
    const CXXRecordDecl* record = type->getAsCXXRecordDecl();
    if (!record || !record->isLambda()) return;
    const auto isPointer = [](const FieldDecl* field) {
      return field->getType()->isPointerType() || field->getType()->isReferenceType();
    };
    if (record->getLambdaCaptureDefault() == LCD_ByCopy ||
        !llvm::all_of(record->fields(), isPointer))
      namings_.addClass(*record, Naming::Wrapped);
  }

  void listCaptures(const CXXRecordDecl& pattern, llvm::ArrayRef<const CXXRecordDecl*> instances) {
    if (pattern.getLambdaCaptureDefault() == LCD_None) return;
    const std::vector<std::string> captures = implicitCaptures(pattern, instances);
    if (leavesNoChoice(captures, instances)) return;

    // The default goes, and what it stood for follows the explicit captures, as it did before.
    const std::size_t open = edits_.indexOf(pattern.getBeginLoc());
    const bool hasExplicit = unit_.tokens[open + 2].is(tok::comma);
    edits_[open + 1].removed = true;
    if (hasExplicit) edits_[open + 2].removed = true;
    const std::string list = llvm::join(captures, ", ");
    edits_[closingBracket(open)].before = (hasExplicit ? ", " : "") + list;
    noteChange(pattern, list);
  }

  /// The parentheses round `true` keep -Wunreachable-code quiet.
  void nameLambda(const CXXRecordDecl& pattern, Naming naming) {
    const std::string site = sites_.siteOf(pattern);
    const bool isWrapped = naming == Naming::Wrapped;
    edits_.at(pattern.getBeginLoc()).before +=
        isWrapped ? " ::kiln::detail::kilnWrap<" + site + ">(" : " ((true) ? ";
    edits_.at(pattern.getLambdaCallOperator()->getBody()->getEndLoc()).after +=
        isWrapped ? ")" : " : ::kiln::detail::KilnName<" + site + ">{})";
    if (isWrapped) noteChange(pattern, "wrapped");
  }

  void nameClass(const CXXRecordDecl& pattern) {
    edits_.at(pattern.getBraceRange().getEnd()).before +=
        " static_assert(sizeof(::kiln::detail::KilnBind<" + pattern.getName().str() + ", " +
        sites_.siteOf(pattern) + ">) != 0); ";
  }

  /// A lambda's symbol has its number within its function.
  void noteRenumbered(llvm::function_ref<bool(const Location&)> isEdited) {
    forEachDeclaration(*unit_.context().getTranslationUnitDecl(), [&](const Decl& declaration) {
      const auto* lambda = dyn_cast<CXXRecordDecl>(&declaration);
      if (!lambda || !lambda->isLambda() || !lambda->isExternallyVisible()) return;
      const SourceManager& sources = unit_.sources();
      for (const DeclContext* scope = lambda; scope; scope = scope->getLexicalParent())
        if (const auto* function = dyn_cast<FunctionDecl>(scope);
            function &&
            isEdited(presumedLocation(sources.getExpansionLoc(function->getLocation()), sources)))
          changed_.try_emplace(&classPattern(*lambda), "renumbered");
    });
  }

  void noteChange(const CXXRecordDecl& pattern, const std::string& change) {
    changed_[&pattern] += change;
  }

  [[nodiscard]] std::size_t closingBracket(std::size_t index) const {
    for (int depth = 0;; ++index) {
      if (unit_.tokens[index].is(tok::l_square)) ++depth;
      if (unit_.tokens[index].is(tok::r_square) && --depth == 0) return index;
    }
  }

  const ParsedUnit& unit_;
  TokenEdits& edits_;
  Sites sites_;
  TypeParts crossing_;
  Namings namings_;
  ChangedClasses changed_;
};

} // namespace

std::vector<SymbolRule> planBinding(const ParsedUnit& unit, const Reach& reach, TokenEdits& edits,
                                    llvm::function_ref<bool(const Location& function)> isEdited) {
  return Planner(unit, edits).plan(reach, isEdited);
}

} // namespace kiln::translator
