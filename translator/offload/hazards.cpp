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

bool isAutomaticObject(const ValueDecl& variable) {
  const auto* local = dyn_cast<VarDecl>(&variable);
  return local && local->hasLocalStorage() && !local->getType()->isReferenceType();
}

Variables copiedParametersOf(const FunctionDecl& function) {
  Variables parameters;
  for (const ParmVarDecl* each : function.parameters())
    if (isAutomaticObject(*each)) parameters.insert(each);
  return parameters;
}

} // namespace

bool mayRunSerially(const Directive& directive, const Stmt& scope, const Variables& own,
                    const Source& source) {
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
  const Uses outside(&scope, loop);
  if (outside.namesAny(copied)) return false;
  for (const ValueDecl* variable : llvm::make_first_range(inside.all))
    if (copied.contains(variable) && !inside.declared.contains(variable) &&
        !own.contains(variable) &&
        !(outside.declared.contains(variable) && isAutomaticObject(*variable)))
      throw Stays("an inner " + directive.quoted() + " has copies of the shared " +
                  quoted(*variable) + "; declare that in its loop");
  return true;
}

void checkRunsAsItems(const Stmt& body, const Source& source) {
  const ReachedCode code(body, source);
  for (const FunctionDecl* function : code.functions()) {
    checkNoTeamQuery(*function);
    for (const Directive* directive : source.directivesIn(*function))
      if (!mayRunSerially(*directive, *function->getBody(), copiedParametersOf(*function), source))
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

} // namespace kiln::translator::offload
