// With a chunk size, OpenMP promises that one thread runs each chunk in order, so its iterations
// may share an element. Work-items may not. This guesses from the form of the indices:
//
//   words[i / 64] |= bit;    sums[key[i]] += x;    a[i] += a[i - 1];    the loop stays
//   out[i] = in[key[i]];                                                it may be a kernel
#include "offload/chunks.hpp"

#include "offload/reached_code.hpp"

namespace kiln::translator::offload {
namespace {

using namespace clang;

bool hasOperator(const Stmt* statement, std::initializer_list<OverloadedOperatorKind> kinds) {
  bool isFound = false;
  forEachStatement(statement, [&](const Stmt& each) {
    const Operation operation = Operation::of(&each);
    isFound |= operation.right && llvm::is_contained(kinds, operation.kind);
  });
  return isFound;
}

/// The index of `a[index]`, or null.
const Expr* indexOf(const Stmt& statement) {
  if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(&statement)) return subscript->getIdx();
  const Operation operation = Operation::of(&statement);
  return operation.kind == OO_Subscript ? operation.right : nullptr;
}

/// Picks out the stores to elements that other iterations could see, and that are not atomic.
class PlainStores {
public:
  PlainStores(const Stmt& body, const Sharing& sharing, ArrayRef<const Stmt*> atomics)
      : locals_(Uses(&body).declared) {
    for (const Reduction& each : sharing.reductions)
      if (each.isOfArray()) reduced_.insert(each.variable);
    for (const Stmt* atomic : atomics)
      forEachStatement(atomic, [&](const Stmt& each) { inAtomics_.insert(&each); });
  }

  [[nodiscard]] bool isInAtomic(const Stmt& statement) const {
    return inAtomics_.contains(&statement);
  }

  /// The element, or null if the statement is no such store.
  [[nodiscard]] const Expr* targetOf(const Stmt& statement) const {
    const Operation store = Operation::of(&statement);
    const bool isPlain = store.stores() && !isInAtomic(statement) && !variableOf(store.left) &&
                         !locals_.contains(storageOf(store.left)) &&
                         !Uses(store.left).namesAny(reduced_);
    return isPlain ? store.left : nullptr;
  }

private:
  Variables locals_;
  Variables reduced_;
  llvm::DenseSet<const Stmt*> inAtomics_;
};

/// Which indices of a loop's body, and of its callees, several iterations may have in common.
class Indices {
public:
  Indices(const ReachedCode& code, const PlainStores& stores, const Source& source) {
    Variables counters;
    code.forEachOfUsers([&](const Stmt& each) {
      // What an atomic captures, as in `slot = ends[key]++`, is one iteration's own.
      if (stores.isInAtomic(each)) return;
      if (const std::optional<CanonicalLoop> loop = CanonicalLoop::of(&each, source))
        (loop->isRangeBased() ? loaded_ : counters).insert(&loop->counter());
      const auto note = [&](const ValueDecl* variable, const Expr* value) {
        if (!variable || !variable->getType().getNonReferenceType()->isIntegerType()) return;
        if (isQuotient(value)) quotients_.insert(variable);
        if (hasOperator(value, {OO_Percent, OO_Amp})) remainders_.insert(variable);
        if (isLoaded(value) && !counters.contains(variable)) loaded_.insert(variable);
      };
      if (const auto* declarations = dyn_cast<DeclStmt>(&each))
        for (const Decl* declared : declarations->decls())
          if (const auto* local = dyn_cast<VarDecl>(declared)) note(local, local->getInit());
      if (const Operation store = Operation::of(&each); store.stores())
        note(variableOf(store.left), store.right);
      const auto* call = dyn_cast<CallExpr>(&each);
      if (const FunctionDecl* callee = calleeOf(each); call && callee && callee->getDefinition())
        for (const auto& [parameter, argument] :
             llvm::zip(llvm::reverse(callee->getDefinition()->parameters()),
                       llvm::reverse(ArrayRef(call->getArgs(), call->getNumArgs()))))
          if (isLoaded(argument)) note(parameter, argument);
    });
  }

  /// As in `words[i / 64]`.
  [[nodiscard]] bool areQuotients(const Expr* element) const {
    return isQuotient(element) && !Uses(element).namesAny(remainders_);
  }

  /// As in `sums[key[i]]`.
  [[nodiscard]] bool comeFromData(const Expr* element) const {
    bool isFound = false;
    forEachStatement(element, [&](const Stmt& each) { isFound |= isLoaded(indexOf(each)); });
    return isFound;
  }

private:
  [[nodiscard]] bool isQuotient(const Expr* value) const {
    return value && !hasOperator(value, {OO_Percent, OO_Amp}) &&
           (hasOperator(value, {OO_Slash, OO_GreaterGreater}) || Uses(value).namesAny(quotients_));
  }

  [[nodiscard]] bool isLoaded(const Expr* value) const {
    bool isFound = value && Uses(value).namesAny(loaded_);
    forEachStatement(value, [&](const Stmt& each) {
      const Operation operation = Operation::of(&each);
      isFound |= indexOf(each) || (operation.kind == OO_Star && !operation.right);
    });
    return isFound;
  }

  Variables quotients_;
  Variables remainders_;
  Variables loaded_;
};

/// Whether neighbouring iterations may write one element.
bool hasSharedStore(const ReachedCode& code, const PlainStores& stores, const Indices& indices) {
  bool isFound = false;
  code.forEachOfUsers([&](const Stmt& each) {
    if (const Expr* target = stores.targetOf(each))
      isFound |= indices.areQuotients(target) || indices.comeFromData(target);
  });
  return isFound;
}

/// As in `a[i] += a[i - 1]`, or `depth[i] = depth[parent[i]] + 1`.
bool hasNeighbourOfStore(const Stmt& body, const ValueDecl& counter, const PlainStores& stores,
                         const Indices& indices, const Source& source) {
  std::vector<const Expr*> stored;
  std::vector<const Expr*> elements;
  const auto arrayOf = [](const Expr* element) {
    while (true) {
      if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(element))
        element = asWritten(subscript->getBase());
      else if (const Operation operation = Operation::of(element); operation.kind == OO_Subscript)
        element = operation.left;
      else if (const auto* member = dyn_cast<MemberExpr>(element); member && !variableOf(member))
        element = asWritten(member->getBase());
      else
        return variableOf(element);
    }
  };
  const auto isShifted = [&](const Expr* element) {
    bool isFound = false;
    forEachStatement(element, [&](const Stmt& each) {
      const Operation sum = Operation::of(&each);
      isFound |= llvm::is_contained({OO_Plus, OO_Minus}, sum.kind) &&
                 variableOf(sum.left) == &counter && constantOf(sum.right, source.unit.context());
    });
    return isFound;
  };
  forEachStatement(&body, [&](const Stmt& each) {
    if (const Expr* target = stores.targetOf(each)) stored.push_back(target);
    if (indexOf(each)) elements.push_back(cast<Expr>(&each));
  });
  for (const Expr* store : stored)
    for (const Expr* other : elements)
      if (arrayOf(store) == arrayOf(other) &&
          (indices.comeFromData(other) ||
           (isShifted(store) != isShifted(other) && Uses(other).all.contains(&counter))))
        return true;
  return false;
}

} // namespace

void checkIgnoresChunks(const CanonicalLoop& loop, const Sharing& sharing,
                        ArrayRef<const Stmt*> atomics, const Source& source) {
  const ReachedCode code(loop.body(), source);
  const PlainStores stores(loop.body(), sharing, atomics);
  const Indices indices(code, stores, source);
  if (hasSharedStore(code, stores, indices) ||
      hasNeighbourOfStore(loop.body(), loop.counter(), stores, indices, source))
    throw Stays("it may rely on one thread running each chunk of its schedule; if it does not, "
                "leave the chunk size out");
}

} // namespace kiln::translator::offload
