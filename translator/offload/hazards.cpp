#include "offload/hazards.hpp"

#include "frontend/find_kernels.hpp"
#include "offload/canonical_loop.hpp"
#include "offload/purity.hpp"
#include "offload/reached_code.hpp"

namespace kiln::translator::offload {
namespace {

using namespace clang;

void checkNoTeamQuery(const FunctionDecl& function) {
  if (identifierOf(function).starts_with("omp_") && identifierOf(function) != "omp_get_wtime")
    throw Stays("it calls " + quoted(function) +
                "; use the loop's counter, a reduction or an atomic in place of threads and locks");
}

bool mentions(StringRef text, std::initializer_list<StringRef> words) {
  return llvm::any_of(words, [&](StringRef word) { return text.contains(word); });
}

/// Threads make progress while one waits, and items need not. Retrying a compare-exchange is no
/// wait, unless it takes a lock that a store releases.
void checkNoWaiting(const ReachedCode& code, const Source& source) {
  bool releases = false;
  std::vector<const Stmt*> openLoops;
  code.forEachOfUsers([&](const Stmt& each) {
    const std::string name = synchronisationOf(each);
    releases |= mentions(name, {"store", "clear", "release", "operator=", "exchange"}) &&
                !mentions(name, {"compare"});
    if (isa<WhileStmt, DoStmt>(each) || (isa<ForStmt>(each) && !CanonicalLoop::of(&each, source)))
      openLoops.push_back(&each);
  });
  for (const Stmt* loop : openLoops) {
    std::string names;
    ReachedCode(*loop, source).forEachOfUsers([&](const Stmt& each) {
      names += synchronisationOf(each) + " ";
    });
    for (const Directive* directive : source.directivesIn(source.statementTokens(*loop)))
      if (directive->find("read") || directive->find("capture")) names += "load ";
    if (mentions(names, {"compare"}) ? releases
                                     : mentions(names, {"load", "exchange", "test", "wait"}))
      throw Stays("one thread may wait for another, in a loop over an atomic or a volatile");
  }
}

/// A device keeps only so much of a launch's output.
void checkPrintsRarely(const Stmt* statement, llvm::DenseSet<const FunctionDecl*>& seen) {
  if (!statement || isa<IfStmt, SwitchStmt, AbstractConditionalOperator>(statement)) return;
  if (const FunctionDecl* callee = calleeOf(*statement); callee && seen.insert(callee).second) {
    if (llvm::is_contained({"printf", "fprintf", "puts", "fputs", "putchar"},
                           identifierOf(*callee)))
      throw Stays("every iteration prints; store the values, and print them after the loop");
    checkPrintsRarely(callee->getBody(), seen);
  }
  for (const Stmt* child : statement->children()) checkPrintsRarely(child, seen);
}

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

/// Which indices of a loop's body, and of its callees, several iterations may have in common.
class Indices {
public:
  Indices(const ReachedCode& code, const Source& source) {
    Variables counters;
    code.forEachOfUsers([&](const Stmt& each) {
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
bool hasSharedStore(const ReachedCode& code, const Variables& locals, const Indices& indices) {
  bool isFound = false;
  code.forEachOfUsers([&](const Stmt& each) {
    const Operation store = Operation::of(&each);
    if (store.stores() && !variableOf(store.left) && !locals.contains(storageOf(store.left)))
      isFound |= indices.areQuotients(store.left) || indices.comeFromData(store.left);
  });
  return isFound;
}

/// As in `a[i] += a[i - 1]`, or `depth[i] = depth[parent[i]] + 1`.
bool hasNeighbourOfStore(const Stmt& body, const ValueDecl& counter, const Variables& locals,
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
    const Operation operation = Operation::of(&each);
    if (operation.stores() && !variableOf(operation.left)) stored.push_back(operation.left);
    if (indexOf(each)) elements.push_back(cast<Expr>(&each));
  });
  for (const Expr* store : stored)
    for (const Expr* other : elements)
      if (arrayOf(store) == arrayOf(other) && !locals.contains(storageOf(store)) &&
          (indices.comeFromData(other) ||
           (isShifted(store) != isShifted(other) && Uses(other).all.contains(&counter))))
        return true;
  return false;
}

} // namespace

bool mayRunSerially(const Directive& directive, const Stmt& scope, const Source& source) {
  const auto isOfLoop = [](StringRef name) {
    return llvm::is_contained({"parallel", "for", "simd", "loop", "unroll"}, name);
  };
  const auto isHarmless = [](const Clause& clause) {
    return llvm::is_contained({"private", "reduction", "shared", "default", "schedule", "collapse",
                               "if", "num_threads", "proc_bind", "safelen", "simdlen", "aligned",
                               "nontemporal", "order", "bind", "full", "partial"},
                              clause.name);
  };
  const Stmt* loop = source.statementAt(&scope, directive.next, true);
  if (!loop || directive.names == Words{"parallel"} || !llvm::all_of(directive.names, isOfLoop) ||
      !llvm::all_of(directive.clauses, isHarmless))
    return false;
  // Without the directive, the loop would change the variables that it has copies of.
  const Uses inside(loop);
  Variables copied;
  for (const Clause& clause : directive.clauses)
    if (clause.name == "private")
      for (const std::string& name : clause.arguments) copied.insert(inside.outerNamed(name));
  std::optional<CanonicalLoop> nested = CanonicalLoop::of(loop, source);
  for (; nested && directive.has("for") && !directive.has("simd");
       nested = directive.find("collapse")
                    ? CanonicalLoop::of(soleStatement(&nested->body()), source)
                    : std::nullopt)
    copied.insert(&nested->counter());
  return !Uses(&scope, loop).namesAny(copied);
}

void checkRunsAsItems(const Stmt& body, const Source& source) {
  const ReachedCode code(body, source);
  for (const FunctionDecl* function : code.functions()) {
    checkNoTeamQuery(*function);
    for (const Directive* directive : source.directivesIn(*function))
      if (!mayRunSerially(*directive, *function->getBody(), source))
        throw Stays("it calls " + quoted(*function) + ", which has " + directive->quoted());
  }
  code.forEachOfUsers([](const Stmt& each) {
    if (const FunctionDecl* callee = calleeOf(each); callee && isHostOnly(*callee))
      throw Stays("it calls " + quoted(*callee) + ", which is KILN_HOST_ONLY");
  });
  checkNoWaiting(code, source);
  llvm::DenseSet<const FunctionDecl*> seen;
  checkPrintsRarely(&body, seen);
}

void checkCopyable(const Stmt& statement, bool becomesLambda) {
  if (const FunctionDecl* callee = calleeOf(statement);
      callee && identifierOf(*callee) == "__assert_fail")
    return;
  if (becomesLambda ? isa<PredefinedExpr>(statement) : isa<LabelStmt>(statement))
    throw Stays(becomesLambda ? "it uses its function's name" : "its region has a label");
  if (const auto* declarations = dyn_cast<DeclStmt>(&statement))
    for (const Decl* each : declarations->decls())
      if (const auto* variable = dyn_cast<VarDecl>(each);
          variable && variable->isStaticLocal() &&
          !(isDeclaredConstant(*variable) && variable->hasConstantInitialization()))
        throw Stays("it declares the static " + quoted(*variable) + "; declare that outside");
  for (const Stmt* child : statement.children())
    if (child) checkCopyable(*child, becomesLambda);
}

void checkIgnoresTeam(const Stmt& statement, const Source& source) {
  const ReachedCode code(statement, source);
  for (const FunctionDecl* function : code.functions()) {
    checkNoTeamQuery(*function);
    const bool isUnseen = !function->hasBody() && !function->isTrivial() &&
                          !function->isImplicit() &&
                          isUserCode(function->getLocation(), source.unit);
    if (isUnseen || !source.directivesIn(*function).empty())
      throw Stays("its region calls " + quoted(*function) + ", which may use the team");
  }
  code.forEachOfUsers([&](const Stmt& each) {
    const auto* method = dyn_cast_or_null<CXXMethodDecl>(calleeOf(each));
    const bool isIndirect = method && (method->isVirtual() ||
                                       (method->getParent()->isInStdNamespace() &&
                                        identifierOf(*method->getParent()).contains("function")));
    if (isa<CallExpr>(each) && (!calleeOf(each) || isIndirect))
      throw Stays("its region calls through a pointer, to what may use the team");
  });
  checkNoWaiting(code, source);
}

void checkIgnoresChunks(const Stmt& body, const ValueDecl& counter, const Source& source) {
  const ReachedCode code(body, source);
  const Variables locals = Uses(&body).declared;
  const Indices indices(code, source);
  if (hasSharedStore(code, locals, indices) ||
      hasNeighbourOfStore(body, counter, locals, indices, source))
    throw Stays("it may rely on one thread running each chunk of its schedule; if it does not, "
                "leave the chunk size out");
}

} // namespace kiln::translator::offload
