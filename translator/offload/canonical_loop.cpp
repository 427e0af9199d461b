#include "offload/canonical_loop.hpp"

#include <clang/AST/StmtCXX.h>
#include <llvm/Support/FormatVariadic.h>

namespace kiln::translator::offload {
namespace {

using namespace clang;

struct Test {
  OverloadedOperatorKind kind;
  OverloadedOperatorKind mirrored;
  const char* name;
};

constexpr auto tests = std::to_array<Test>({{OO_Less, OO_Greater, "KilnLess"},
                                            {OO_LessEqual, OO_GreaterEqual, "KilnAtMost"},
                                            {OO_Greater, OO_Less, "KilnGreater"},
                                            {OO_GreaterEqual, OO_LessEqual, "KilnAtLeast"},
                                            {OO_ExclaimEqual, OO_ExclaimEqual, "KilnDiffers"}});

const Test* findTest(OverloadedOperatorKind kind) {
  const auto* found = std::ranges::find(tests, kind, &Test::kind);
  return found != tests.end() ? found : nullptr;
}

} // namespace

std::optional<CanonicalLoop> CanonicalLoop::of(const Stmt* statement, const Source& source) {
  if (const auto* ranged = dyn_cast_or_null<CXXForRangeStmt>(statement)) {
    if (ranged->getInit() || isa<InitListExpr>(asWritten(ranged->getRangeInit())))
      return std::nullopt;
    CanonicalLoop loop(source, *ranged, *ranged->getBody());
    loop.counter_ = ranged->getLoopVariable();
    loop.declaration_ = source.tokensOf({ranged->getForLoc(), ranged->getColonLoc()});
    loop.declaration_ = {loop.declaration_->begin + 2, loop.declaration_->end - 1};
    loop.first_ = ranged->getRangeInit();
    return loop;
  }
  const auto* counted = dyn_cast_or_null<ForStmt>(statement);
  if (!counted || counted->getConditionVariable()) return std::nullopt;
  CanonicalLoop loop(source, *counted, *counted->getBody());
  if (!loop.readStart(counted->getInit()) || !loop.readTest(counted->getCond()) ||
      !loop.readStep(counted->getInc()) || loop.dependsOn({loop.counter_}))
    return std::nullopt;
  loop.findFacts(*counted->getCond());
  return loop;
}

bool CanonicalLoop::isCounter(const Expr* expression) const {
  return expression && variableOf(expression) == counter_;
}

bool CanonicalLoop::readStart(const Stmt* start) {
  if (const auto* declaration = dyn_cast_or_null<DeclStmt>(start)) {
    const auto* variable =
        declaration->isSingleDecl() ? dyn_cast<VarDecl>(declaration->getSingleDecl()) : nullptr;
    if (!variable || !variable->hasInit() || variable->getType()->isReferenceType()) return false;
    counter_ = variable;
    first_ = variable->getInit();
    declaration_ = source_->statementTokens(*declaration);
  } else if (const Operation assignment = Operation::of(start); assignment.kind == OO_Equal) {
    counter_ = variableOf(assignment.left);
    first_ = assignment.right;
  }
  if (!counter_) return false;
  const QualType type = counter_->getType().getNonReferenceType();
  return (type->isIntegralType(counter_->getASTContext()) && !type->isBooleanType()) ||
         type->isPointerType() || type->isRecordType();
}

bool CanonicalLoop::readTest(const Expr* test) {
  const Operation comparison = Operation::of(test);
  const Test* found = findTest(comparison.kind);
  if (!found || !comparison.right || isCounter(comparison.left) == isCounter(comparison.right))
    return false;
  test_ = isCounter(comparison.left) ? found->kind : found->mirrored;
  limit_ = isCounter(comparison.left) ? comparison.right : comparison.left;
  return !limit_->getType()->isFloatingType();
}

bool CanonicalLoop::readStep(const Expr* step) {
  Operation operation = Operation::of(step);
  if (!isCounter(operation.left)) return false;
  if (operation.kind == OO_Equal) {
    operation = Operation::of(operation.right);
    if (operation.kind == OO_Plus && isCounter(operation.right))
      std::swap(operation.left, operation.right);
    if (!isCounter(operation.left) || !operation.right ||
        !llvm::is_contained({OO_Plus, OO_Minus}, operation.kind))
      return false;
  } else if (!operation.isStep() &&
             !llvm::is_contained({OO_PlusEqual, OO_MinusEqual}, operation.kind)) {
    return false;
  }
  step_ = operation.right;
  subtracts_ = llvm::is_contained({OO_Minus, OO_MinusEqual, OO_MinusMinus}, operation.kind);
  return !step_ || !step_->getType()->isFloatingType();
}

void CanonicalLoop::findFacts(const Expr& test) {
  const ASTContext& context = counter_->getASTContext();
  const QualType type = counter_->getType().getNonReferenceType();
  const auto* literal = dyn_cast_or_null<IntegerLiteral>(step_);
  if (!type->isIntegerType() || subtracts_ || (step_ && !(literal && literal->getValue() == 1)))
    return;
  const std::optional<std::int64_t> first = constantOf(first_, context);
  const bool startsNatural = first && *first >= 0;
  countsLikeAnId_ =
      !context.isPromotableIntegerType(type) &&
      (type->isSignedIntegerType() || context.getTypeSize(type) < 64 || startsNatural);
  const auto* comparison = dyn_cast<BinaryOperator>(asWritten(&test));
  hasPlainTest_ = countsLikeAnId_ && comparison && (test_ == OO_Less || test_ == OO_LessEqual) &&
                  (startsNatural || comparison->getLHS()->getType()->isSignedIntegerType() ==
                                        type->isSignedIntegerType());
  const std::optional<std::int64_t> limit = constantOf(limit_, context);
  if (startsNatural && limit && *limit >= *first && *limit < INT64_MAX)
    constantCount_ = *limit - *first + (test_ == OO_LessEqual ? 1 : 0);
}

Variables CanonicalLoop::variables() const {
  Variables found{counter_};
  if (const auto* whole = dyn_cast<DecompositionDecl>(counter_))
    found.insert(whole->bindings().begin(), whole->bindings().end());
  return found;
}

llvm::SmallVector<const Expr*, 3> CanonicalLoop::bounds() const {
  llvm::SmallVector<const Expr*, 3> found{first_, limit_, step_};
  llvm::erase(found, nullptr);
  return found;
}

bool CanonicalLoop::dependsOn(const Variables& variables) const {
  return llvm::any_of(bounds(), [&](const Expr* each) { return Uses(each).namesAny(variables); });
}

std::string CanonicalLoop::step() const {
  return (subtracts_ ? "-" : "") + (step_ ? "(long long)" + source_->copy(*step_) : "1LL");
}

std::string CanonicalLoop::declareAxis(std::size_t number, const std::string& condition,
                                       bool isOpenMps) const {
  const std::string name = counter_->getNameAsString();
  std::string before;
  std::string start;
  std::string arguments;
  if (isRangeBased()) {
    before = "auto&& kilnRange = " + source_->copy(*first_) + "; ";
    arguments = "::kiln::detail::kilnBegin(kilnRange), ::kiln::detail::kilnEnd(kilnRange)";
  } else {
    start = declaration_ ? source_->copy(*declaration_)
                         : "::kiln::detail::KilnPlain<decltype(" + name + ")> " + name + " = " +
                               source_->copy(*first_) + ";";
    arguments = name + ", " + source_->copy(*limit_);
  }
  const std::string stepIfAny =
      isOpenMps ? step() : source_->copy(*cast<ForStmt>(statement_)->getCond()) + " ? 1 : 0";
  return before +
         llvm::formatv(
             "const auto kilnFind{0} = [&] {{ {1} return "
             "::kiln::detail::kilnAxis<::kiln::detail::KilnTest::{2}>({3}, {4}); }; "
             "const auto kilnAxis{0} = {5} ? kilnFind{0}() : decltype(kilnFind{0}()){{}; "
             "using KilnCounter{0} = decltype(kilnAxis{0}.kilnFirst); using KilnId{0} = {6}; ",
             number, start, findTest(test_)->name, arguments, stepIfAny, condition,
             countsLikeAnId_ ? "KilnCounter" + std::to_string(number) : "long long")
             .str();
}

std::string CanonicalLoop::side(std::size_t number) const {
  const std::string axis = "kilnAxis" + std::to_string(number);
  return "{" + (countsLikeAnId_ ? "(long long)" + axis + ".kilnFirst" : "0") + ", " + axis +
         ".kilnCount}";
}

std::string CanonicalLoop::declareCounter(std::size_t number) const {
  const std::string name = counter_->getNameAsString();
  if (countsLikeAnId_) return llvm::formatv("KilnCounter{0} {1} = kilnId{0}; ", number, name);
  const std::string value = llvm::formatv(
      "KilnCounter{0}(kilnAxis{0}.kilnFirst + kilnId{0} * {1})", number,
      !step_ || isa<IntegerLiteral>(step_) ? step()
                                           : "kilnAxis" + std::to_string(number) + ".kilnStep");
  return isRangeBased() ? source_->copy(*declaration_) + " = *" + value + "; "
                        : "auto " + name + " = " + value + "; ";
}

std::string CanonicalLoop::header() const {
  return source_->copy(
      {source_->statementTokens(*statement_).begin, source_->statementTokens(*body_).begin});
}

} // namespace kiln::translator::offload
