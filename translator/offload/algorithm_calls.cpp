#include "offload/algorithm_calls.hpp"

#include "offload/hazards.hpp"
#include "offload/weight.hpp"

#include <clang/AST/DeclTemplate.h>
#include <llvm/Support/FormatVariadic.h>

namespace kiln::translator::offload {
namespace {

using namespace clang;

StringRef policyOf(const CallExpr& call) {
  const FunctionDecl* callee = call.getDirectCallee();
  if (!callee || !callee->isInStdNamespace() || call.getNumArgs() < 3) return "";
  const CXXRecordDecl* first = call.getArg(0)->getType()->getAsCXXRecordDecl();
  return first && StringRef(first->getQualifiedNameAsString()).contains("execution::")
             ? identifierOf(*first)
             : "";
}

bool isOffered(StringRef name) {
  return llvm::is_contained({"for_each",
                             "for_each_n",
                             "transform",
                             "fill",
                             "fill_n",
                             "copy_n",
                             "copy",
                             "copy_if",
                             "remove_if",
                             "unique",
                             "reduce",
                             "transform_reduce",
                             "count",
                             "count_if",
                             "any_of",
                             "all_of",
                             "none_of",
                             "find_if",
                             "equal",
                             "min_element",
                             "max_element",
                             "minmax_element",
                             "inclusive_scan",
                             "exclusive_scan",
                             "transform_inclusive_scan",
                             "transform_exclusive_scan",
                             "sort",
                             "stable_sort"},
                            name);
}

/// The bodies that calling an argument may run.
std::vector<const FunctionDecl*> functionsOf(const Expr& argument) {
  if (const auto* name = dyn_cast<DeclRefExpr>(asWritten(&argument)))
    if (const auto* function = dyn_cast<FunctionDecl>(name->getDecl())) return {function};
  const CXXRecordDecl* record = argument.getType()->getAsCXXRecordDecl();
  std::vector<const FunctionDecl*> found;
  if (!record || !record->hasDefinition()) return found;
  for (const NamedDecl* call :
       record->lookup(record->getASTContext().DeclarationNames.getCXXOperatorName(OO_Call))) {
    if (const auto* generic = dyn_cast<FunctionTemplateDecl>(call))
      llvm::append_range(found, generic->specializations());
    else if (const auto* function = dyn_cast<FunctionDecl>(call))
      found.push_back(function);
  }
  return found;
}

} // namespace

bool hasExecutionPolicy(const CallExpr& call) { return policyOf(call).ends_with("_policy"); }

bool isParallel(const CallExpr& call) { return policyOf(call).starts_with("parallel_"); }

AlgorithmCall AlgorithmCall::of(const CallExpr& call, std::uint64_t id, const Source& source) {
  const StringRef name = identifierOf(*call.getDirectCallee());
  if (!isParallel(call)) throw Stays("its policy is not parallel in every instantiation");
  if (!isOffered(name)) throw Stays(("Kiln has no kernel for 'std::" + name + "'").str());

  AlgorithmCall made{source.tokensOf(call.getCallee()->getSourceRange()), "", "", {}};
  double weight = 2;
  for (const Expr* argument : call.arguments()) {
    for (const FunctionDecl* function : functionsOf(*argument)) {
      if (!function->getBody()) continue;
      if (!source.directivesIn(*function).empty())
        throw Stays("its function has OpenMP directives");
      checkRunsAsItems(*function->getBody(), source);
      weight += weightOf(function->getBody(), source);
      made.functions.push_back(function->getSourceRange());
    }
  }
  constexpr double passesOfSort = 16;
  if (name.ends_with("sort")) weight *= passesOfSort;
  made.replacement = llvm::formatv(
      " ::kiln::detail::kilnCall<{0}ULL>({1}.0, [](auto&&... kilnArguments) -> decltype(auto) {{ "
      "return {2}(static_cast<decltype(kilnArguments)&&>(kilnArguments)...); }, ",
      id, std::int64_t(weight), source.copy(made.callee));
  ++made.callee.end;
  made.definition = llvm::formatv(
      "template <> struct kiln::detail::KilnAlgorithm<{0}ULL> {{ static decltype(auto) "
      "call(auto&&... kilnArguments) {{ return ::std::{1}(::kiln::par, "
      "static_cast<decltype(kilnArguments)&&>(kilnArguments)...); } };\n",
      id, name);
  return made;
}

} // namespace kiln::translator::offload
