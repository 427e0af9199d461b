#include "frontend/plan_binding.hpp"

#include "compat/clang.hpp"
#include "frontend/captures.hpp"
#include "frontend/find_kernels.hpp"
#include "frontend/site_arguments.hpp"
#include "frontend/type_walk.hpp"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace kiln::translator {
namespace {

using namespace clang;

/// Differs between any two units that could mean different things by one site.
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

const CXXRecordDecl& classPattern(const CXXRecordDecl& record) {
  const CXXRecordDecl* pattern = record.getTemplateInstantiationPattern();
  return pattern ? *pattern : record;
}

/// The function or variable through whose deduced type other units get a lambda, if any.
const DeclaratorDecl* exporter(const CXXRecordDecl& lambda) {
  const CXXRecordDecl* outermost = &lambda;
  while (isLambdaCallOperator(outermost->getDeclContext()))
    outermost = cast<CXXMethodDecl>(outermost->getDeclContext())->getParent();
  const DeclaratorDecl* owner = dyn_cast<FunctionDecl>(outermost->getDeclContext());
  if (owner && !cast<FunctionDecl>(owner)->getDeclaredReturnType()->getContainedDeducedType())
    return nullptr;
  if (!owner) owner = dyn_cast_or_null<VarDecl>(outermost->getLambdaContextDecl());
  if (!owner || isa<ParmVarDecl>(owner) || !owner->isExternallyVisible()) return nullptr;
  const auto* function = dyn_cast<FunctionDecl>(owner);
  const bool isInEveryUnit =
      owner->isTemplated() || (function ? function->isInlined() : cast<VarDecl>(owner)->isInline());
  return isInEveryUnit ? owner : nullptr;
}

bool hasMutableStatics(const DeclContext& scope) {
  return llvm::any_of(scope.decls(), [](const Decl* declaration) {
    if (const auto* inner = dyn_cast<DeclContext>(declaration)) return hasMutableStatics(*inner);
    const auto* variable = dyn_cast<VarDecl>(declaration);
    return variable && variable->isStaticLocal() && !variable->getType().isConstQualified();
  });
}

class Planner {
public:
  Planner(const ParsedUnit& unit, TokenEdits& edits)
      : unit_(unit), edits_(edits), unitHash_(hashUnit(unit)) {}

  std::vector<Diagnostic> plan() {
    TypeParts crossing;
    for (const FunctionKernel& kernel : findFunctionKernels(unit_)) {
      collectNameAndDataParts(kernel.type, crossing);
      if (const CXXRecordDecl* functor = kernel.type->getAsCXXRecordDecl()) nameIfUnnamed(*functor);
    }
    llvm::MapVector<const CXXRecordDecl*, unsigned> kernelInstances;
    for (const CXXRecordDecl* record : findKernelClasses(unit_)) {
      collectNameAndDataParts(compat::typeOf(*record), crossing);
      ++kernelInstances[&classPattern(*record)];
    }
    for (const auto& [pattern, count] : kernelInstances) bindClass(*pattern, count);

    llvm::MapVector<const CXXRecordDecl*, std::vector<const CXXRecordDecl*>> lambdas;
    for (const TagDecl* tag : crossing.tags)
      if (const auto* record = dyn_cast<CXXRecordDecl>(tag); record && record->isLambda())
        lambdas[lambdaPattern(*record).getParent()].push_back(record);
    for (const auto& [pattern, instances] : lambdas) nameLambda(*pattern, instances);
    return std::move(diagnostics_);
  }

private:
  std::string site(const CXXRecordDecl& pattern) {
    const std::string place =
        std::to_string(unitHash_) + ":" + std::to_string(edits_.indexOf(pattern.getBeginLoc()));
    return "::kiln::detail::Site<" + std::to_string(llvm::xxh3_64bits(place)) + "ULL" +
           siteArguments(pattern, edits_) + ">";
  }

  void nameIfUnnamed(const CXXRecordDecl& functor) {
    if (functor.isLambda() || functor.hasNameForLinkage()) return;
    const std::size_t keyword = edits_.indexOf(functor.getInnerLocStart());
    edits_[keyword].after = " KilnFunctor" + std::to_string(keyword) + " ";
  }

  void bindClass(const CXXRecordDecl& pattern, unsigned kernelInstances) {
    // A template whose base is a parameter may have instantiations that are no kernels.
    const auto instances = llvm::count_if(unit_.classes, [&](const CXXRecordDecl* record) {
      return !record->isDependentContext() && &classPattern(*record) == &pattern;
    });
    const std::string key =
        hasQualifiedName(pattern) ? "::std::remove_pointer_t<decltype(this)>" : site(pattern);
    edits_.at(pattern.getBraceRange().getEnd()).before =
        std::string(" private: ::kiln::detail::Binding kilnBinding() ") +
        (instances == kernelInstances ? "override " : "") + "{ return ::kiln::detail::bindClass<" +
        key + ">(this); } ";
  }

  void nameLambda(const CXXRecordDecl& pattern, llvm::ArrayRef<const CXXRecordDecl*> instances) {
    const std::size_t open = edits_.indexOf(pattern.getBeginLoc());
    const std::string name = site(pattern);
    edits_[open].before = " ::kiln::detail::nameClosure<" + name + ">(";
    edits_.at(pattern.getLambdaCallOperator()->getBody()->getEndLoc()).after = ")";
    if (pattern.getLambdaCaptureDefault() == LCD_None) return;

    // The default goes, and what it stood for follows the explicit captures, as it did before.
    const bool hasExplicit = unit_.tokens[open + 2].is(tok::comma);
    edits_[open + 1].removed = true;
    if (hasExplicit) edits_[open + 2].removed = true;
    const std::vector<std::string> captures = implicitCaptures(pattern, instances);
    if (!captures.empty())
      edits_[closingBracket(open)].before = (hasExplicit ? ", " : "") + llvm::join(captures, ", ");
    if (const DeclaratorDecl* owner = exporter(pattern)) keepToThisUnit(*owner);
  }

  [[nodiscard]] std::size_t closingBracket(std::size_t index) const {
    for (int depth = 0;; ++index) {
      if (unit_.tokens[index].is(tok::l_square)) ++depth;
      if (unit_.tokens[index].is(tok::r_square) && --depth == 0) return index;
    }
  }

  /// Another unit may not send this lambda to a device, and so lay it out as its compiler likes.
  /// The linker must not take that unit's copy of the code for this one's.
  void keepToThisUnit(const DeclaratorDecl& owner) {
    if (const auto* function = dyn_cast<FunctionDecl>(&owner);
        function && hasMutableStatics(*function)) {
      diagnostics_.push_back({Problem::SharedClosure,
                              "'" + owner.getNameAsString() + "'",
                              presumedLocation(owner.getLocation(), unit_.sources()),
                              {}});
      return;
    }
    const auto* first = cast<DeclaratorDecl>(owner.getCanonicalDecl());
    edits_.at(first->getInnerLocStart()).before =
        " __attribute__((abi_tag(\"kiln" + std::to_string(unitHash_) + "\"))) ";
  }

  const ParsedUnit& unit_;
  TokenEdits& edits_;
  std::uint64_t unitHash_;
  std::vector<Diagnostic> diagnostics_;
};

} // namespace

std::vector<Diagnostic> planBinding(const ParsedUnit& unit, TokenEdits& edits) {
  return Planner(unit, edits).plan();
}

} // namespace kiln::translator
