// An inner loop can be a dimension if its iterations can be counted before the launch, and no
// private value passes from one of them to the next. Their accesses are left to the runtime's
// proof.
//
//   #pragma omp parallel for
//   for (int y = 0; y < n; ++y)          declared
//     for (int k = 0; k < n; ++k)        counted, but left to each item: the store does not use k
//       for (int x = 0; x < n; ++x)      a dimension
//         c[y * n + x] += ...;
#include "offload/widening.hpp"

#include "frontend/reach.hpp"
#include "offload/purity.hpp"

#include <clang/AST/StmtCXX.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/SetOperations.h>

namespace kiln::translator::offload {
namespace {

using namespace clang;

bool mayBreakOut(const Stmt* statement) {
  if (!statement || isa<LambdaExpr>(statement)) return false;
  if (isa<GotoStmt, IndirectGotoStmt, BreakStmt>(statement)) return true;
  if (!isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt, SwitchStmt>(statement))
    return llvm::any_of(statement->children(), mayBreakOut);
  bool jumps = false;
  forEachStatement(statement,
                   [&](const Stmt& each) { jumps |= isa<GotoStmt, IndirectGotoStmt>(each); });
  return jumps;
}

bool mayChangeInMemory(const Expr* bound) {
  bool mayChange = false;
  forEachStatement(bound, [&](const Stmt& each) {
    const ValueDecl* variable = variableOf(&each);
    mayChange |=
        isa<CallExpr, CXXThisExpr>(each) ||
        (variable && !(variable->getType()->isIntegerType() &&
                       (variable->getType().isConstQualified() || isUnaliased(*variable))));
  });
  return mayChange;
}

class WideningFinder {
public:
  WideningFinder(ArrayRef<CanonicalLoop> nest, const Levels& declared, const Sharing& sharing,
                 const Source& source)
      : nest_(nest), declared_(declared), sharing_(sharing), source_(source) {}

  [[nodiscard]] std::optional<Widening> find() const {
    if (!sharing_.lastPrivates.empty() || mayBreakOut(&nest_.back().body()) ||
        llvm::any_of(sharing_.reductions, std::mem_fn(&Reduction::isOfArray)))
      return {};
    const Uses uses(&nest_[0].body());
    if (changesCopyOfElement(uses)) return {};
    Variables counters;
    for (const CanonicalLoop& loop : nest_) llvm::set_union(counters, loop.variables());
    Variables unstable = counters;
    for (const ValueDecl* variable : llvm::make_first_range(uses.all))
      if (uses.mayWrite(variable) && (variable->getType().getNonReferenceType()->isScalarType() ||
                                      !sharing_.isShared(variable)))
        unstable.insert(variable);
    Levels inner;
    for (std::size_t level = nest_.size() - 1; level > declared_.back(); --level) {
      const CanonicalLoop& loop = nest_[level];
      if (uses.all.contains(&loop.counter()) &&
          Uses(&nest_.back().body()).mayWrite(&loop.counter()))
        return {};
      Variables others = unstable;
      for (std::size_t outer = 0; outer < level; ++outer)
        llvm::set_subtract(others, nest_[outer].variables());
      if (loop.dependsOn(others)) return {};
      if (declared_.size() + inner.size() < mostDimensions && mayBeCounted(level, unstable) &&
          doStoresFollow(loop.counter()) &&
          (!inner.empty() || loop.constantCount().value_or(shortestRow) >= shortestRow))
        inner.insert(inner.begin(), level);
    }
    if (inner.empty() || !isFreshInside(counters)) return {};
    Widening found{declared_, declared_};
    found.dimensions.append(inner);
    for (const std::size_t level : llvm::seq_inclusive(declared_.size(), inner.back()))
      if (mayBeCounted(level, unstable)) found.counted.push_back(level);
    for (const std::size_t level : inner)
      found.boundsMayChange |= llvm::any_of(nest_[level].bounds(), mayChangeInMemory);
    return found;
  }

private:
  /// Whether an inner loop's iterations can be counted before the launch, and then run in any order
  /// if their accesses allow.
  [[nodiscard]] bool mayBecomeDimension(std::size_t level, const Variables& unstable) const {
    const CanonicalLoop& loop = nest_[level];
    return loop.hasPlainTest() && !loop.dependsOn(unstable) &&
           (loop.declaresCounter() || sharing_.privates.contains(&loop.counter())) &&
           !Uses(&loop.body()).mayWrite(&loop.counter()) &&
           llvm::all_of(loop.bounds(), [&](const Expr* each) { return isPure(*each, source_); });
  }

  /// A bound such as `total / parts` or `rows[0].size()` may be evaluated only if each loop round
  /// it has an iteration, so those must be counted too.
  [[nodiscard]] bool mayBeCounted(std::size_t level, const Variables& unstable) const {
    const auto isSafe = [&](const Expr* bound) { return isSafeAnywhere(*bound, source_); };
    const auto isRegular = [&](std::size_t each) { return mayBecomeDimension(each, unstable); };
    return isRegular(level) && (llvm::all_of(nest_[level].bounds(), isSafe) ||
                                llvm::all_of(llvm::seq(declared_.size(), level), isRegular));
  }

  /// A guess that saves building a kernel whose proof must fail: does every store seem to use the
  /// counter?
  [[nodiscard]] bool doStoresFollow(const ValueDecl& counter) const {
    const Stmt& body = nest_.back().body();
    const Variables locals = Uses(&body).declared;
    Variables derived{&counter};
    bool doAll = true;
    forEachStatement(&body, [&](const Stmt& each) {
      if (const auto* declarations = dyn_cast<DeclStmt>(&each))
        for (const Decl* declared : declarations->decls())
          if (const auto* local = dyn_cast<VarDecl>(declared);
              local && Uses(local->getInit()).namesAny(derived))
            derived.insert(local);
      const Operation store = Operation::of(&each);
      if (!store.stores()) return;
      const ValueDecl* variable = storageOf(store.left);
      const bool isOwn = variable && !variable->getType()->isReferenceType() &&
                         (locals.contains(variable) || !sharing_.isShared(variable));
      if (!isOwn) doAll &= Uses(store.left).namesAny(derived);
      if (isOwn && Uses(store.right).namesAny(derived)) derived.insert(variable);
    });
    return doAll;
  }

  /// As in `for (Random rng : streams) for (...) sum += rng.next();`. Each item would make a copy
  /// of its own, so the runtime's proof would not see that the inner iterations share one.
  [[nodiscard]] bool changesCopyOfElement(const Uses& ofBody) const {
    const auto mayWrite = [&](const ValueDecl* variable) { return ofBody.mayWrite(variable); };
    return llvm::any_of(nest_, [&](const CanonicalLoop& loop) {
      return loop.isRangeBased() && !isAlias(loop.counter()) &&
             llvm::any_of(loop.variables(), mayWrite);
    });
  }

  [[nodiscard]] bool isFreshInside(const Variables& counters) const try {
    return Environment::of(sharing_, nest_.back().body(), counters, {}, false).isFresh;
  } catch (const Stays&) {
    return false;
  }

  ArrayRef<CanonicalLoop> nest_;
  const Levels& declared_;
  const Sharing& sharing_;
  const Source& source_;
};

} // namespace

Widening Widening::of(ArrayRef<CanonicalLoop> nest, const Levels& declared, const Sharing& sharing,
                      const Source& source) {
  return WideningFinder(nest, declared, sharing, source).find().value_or(Widening{{}, declared});
}

} // namespace kiln::translator::offload
