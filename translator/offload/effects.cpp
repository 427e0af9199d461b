#include "offload/effects.hpp"

#include "frontend/find_kernels.hpp"
#include "frontend/objections.hpp"
#include "frontend/reach.hpp"
#include "offload/canonical_loop.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/Builtins.h>

namespace kiln::translator::offload {
namespace {

using namespace clang;

Reach reachOf(const Stmt& statement) {
  std::vector<const ValueDecl*> used;
  forEachStatement(&statement, [&](const Stmt& each) {
    if (const FunctionDecl* callee = calleeOf(each)) used.push_back(callee);
    if (const auto* name = dyn_cast<DeclRefExpr>(&each); name && isa<FunctionDecl>(name->getDecl()))
      used.push_back(name->getDecl());
  });
  return findReach(used);
}

/// Visits the statement, and the user's functions that it may call.
void forEachOfUsers(const Stmt& statement, const Source& source,
                    llvm::function_ref<void(const Stmt&)> visit) {
  forEachStatement(&statement, visit);
  for (const FunctionDecl* function : reachOf(statement).functions)
    if (isUserCode(function->getLocation(), source.unit)) forEachStatement(*function, visit);
}

void checkNoTeamQuery(const FunctionDecl& function) {
  if (identifierOf(function).starts_with("omp_") && identifierOf(function) != "omp_get_wtime")
    throw Stays("it calls " + quoted(function) +
                "; use the loop's counter, a reduction or an atomic in place of threads and locks");
}

/// The name of an operation on an atomic or a volatile object, or nothing.
std::string synchronisationOf(const Stmt& statement) {
  if (const auto* conversion = dyn_cast<ImplicitCastExpr>(&statement))
    return conversion->getCastKind() == CK_LValueToRValue &&
                   conversion->getSubExpr()->getType().isVolatileQualified()
               ? "load"
               : "";
  if (const auto* builtin = dyn_cast<AtomicExpr>(&statement)) return builtin->getOpAsString().str();
  const FunctionDecl* callee = isa<CallExpr>(statement) ? calleeOf(statement) : nullptr;
  const std::string name = callee ? callee->getQualifiedNameAsString() : "";
  if (!StringRef(name).contains("atomic") && !name.starts_with("__sync_")) return "";
  return isa<CXXConversionDecl>(callee) ? "load" : callee->getNameAsString();
}

bool mentions(StringRef text, std::initializer_list<StringRef> words) {
  return llvm::any_of(words, [&](StringRef word) { return text.contains(word); });
}

/// Threads make progress while one waits, and items need not. Retrying a compare-exchange is no
/// wait, unless it takes a lock that a store releases.
void checkNoWaiting(const Stmt& body, const Source& source) {
  bool releases = false;
  std::vector<const Stmt*> openLoops;
  forEachOfUsers(body, source, [&](const Stmt& each) {
    const std::string name = synchronisationOf(each);
    releases |= mentions(name, {"store", "clear", "release", "operator=", "exchange"}) &&
                !mentions(name, {"compare"});
    if (isa<WhileStmt, DoStmt>(each) || (isa<ForStmt>(each) && !CanonicalLoop::of(&each, source)))
      openLoops.push_back(&each);
  });
  for (const Stmt* loop : openLoops) {
    std::string names;
    forEachOfUsers(*loop, source,
                   [&](const Stmt& each) { names += synchronisationOf(each) + " "; });
    for (const Directive* directive : source.directivesIn(source.statementTokens(*loop)))
      if (directive->find("read") || directive->find("capture")) names += "load ";
    if (mentions(names, {"compare"}) ? releases
                                     : mentions(names, {"load", "exchange", "test", "wait"}))
      throw Stays("an iteration may wait for another, in a loop over an atomic or a volatile");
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

bool isPureBuiltin(const FunctionDecl& function) {
  const Builtin::Context& builtins = function.getASTContext().BuiltinInfo;
  const unsigned id = function.getBuiltinID();
  return function.hasAttr<ConstAttr>() || function.hasAttr<PureAttr>() ||
         (id != 0 &&
          (builtins.isConst(id) || builtins.isPure(id) ||
           builtins.isConstWithoutErrnoAndExceptions(id) || builtins.isConstWithoutExceptions(id)));
}

/// An object that points into itself could be written through what looks like a read.
bool usesThis(const Expr* initialiser) {
  bool isFound = false;
  forEachStatement(initialiser, [&](const Stmt& each) { isFound |= isa<CXXThisExpr>(each); });
  return isFound;
}

class EffectFinder {
public:
  explicit EffectFinder(const Source& source) : source_(source) {}

  std::optional<std::string> ofNode(const Stmt& node, const Variables& own) {
    if (isa<CXXNewExpr, CXXDeleteExpr>(node)) return "allocates memory";
    if (isa<AsmStmt>(node) || !synchronisationOf(node).empty()) return "synchronises";
    if (const auto* variable = dyn_cast_or_null<VarDecl>(variableOf(&node));
        variable && variable->hasGlobalStorage() && isPerThread(*variable, source_.unit))
      return "uses " + quoted(*variable) + ", of which each thread has one";
    if (const auto* declarations = dyn_cast<DeclStmt>(&node))
      for (const Decl* each : declarations->decls())
        if (const auto* variable = dyn_cast<VarDecl>(each);
            variable && variable->getType().isDestructedType() != QualType::DK_none)
          return "constructs " + quoted(*variable);
    const FunctionDecl* callee = calleeOf(node);
    const bool isPlainOperator =
        isa<BinaryOperator, UnaryOperator>(node) || (callee && callee->isTrivial());
    if (const Operation operation = Operation::of(&node); isPlainOperator && operation.stores())
      return ofStore(operation.left, own);
    if (callee && callee->isInStdNamespace() && identifierOf(*callee) == "swap" &&
        cast<CallExpr>(node).getArg(0)->getType()->isScalarType()) {
      const std::optional<std::string> first = ofStore(cast<CallExpr>(node).getArg(0), own);
      return first ? first : ofStore(cast<CallExpr>(node).getArg(1), own);
    }
    if (isa<CallExpr>(node) && !callee) return "calls through a pointer";
    if (callee && !isPure(*callee)) return "calls " + quoted(*callee);
    return std::nullopt;
  }

  bool hasEffect(const Stmt* statement, const Variables& own) {
    if (!statement) return false;
    return ofNode(*statement, own) || llvm::any_of(statement->children(), [&](const Stmt* each) {
             return hasEffect(each, own);
           });
  }

private:
  static std::optional<std::string> ofStore(const Expr* place, const Variables& own) {
    const ValueDecl* variable = storageOf(place);
    if (own.contains(variable) && !variable->getType()->isReferenceType()) return std::nullopt;
    return "writes " + (variable ? quoted(*variable) : "memory");
  }

  bool isPure(const FunctionDecl& function) {
    if (identifierOf(function).starts_with("omp_")) return false;
    if (function.isTrivial() || function.isNoReturn()) return true;
    if (const auto* method = dyn_cast<CXXMethodDecl>(&function); method && method->isVirtual())
      return false;
    const FunctionDecl* definition = function.getDefinition();
    if (!definition || !definition->getBody())
      return function.getBuiltinID() && isPureBuiltin(function);
    if (const auto [known, isNew] = purity_.try_emplace(definition, false); !isNew)
      return known->second;
    Variables own = Uses(definition->getBody()).declared;
    own.insert(definition->param_begin(), definition->param_end());
    own.remove_if([](const ValueDecl* each) {
      return !isa<VarDecl>(each) || !cast<VarDecl>(each)->hasLocalStorage();
    });
    bool isFree =
        source_.directivesIn(*definition).empty() && !hasEffect(definition->getBody(), own);
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(definition))
      for (const CXXCtorInitializer* each : constructor->inits())
        isFree = isFree && !hasEffect(each->getInit(), own) && !usesThis(each->getInit());
    return purity_[definition] = isFree;
  }

  const Source& source_;
  llvm::DenseMap<const FunctionDecl*, bool> purity_;
};

class Weigher {
public:
  explicit Weigher(const Source& source) : source_(source) {}

  double of(const Stmt* statement) {
    constexpr double typicalTrips = 32;
    constexpr double ofLibraryCall = 20;
    constexpr double heaviest = 1e9;
    if (!statement) return 0;
    double weight = isa<BinaryOperator, UnaryOperator, ArraySubscriptExpr>(statement) ? 1 : 0;
    for (const Stmt* child : statement->children()) weight += of(child);
    if (const FunctionDecl* callee = calleeOf(*statement); callee && !callee->isTrivial()) {
      if (known_.try_emplace(callee, ofLibraryCall).second && callee->getBody()) {
        const double ofBody = of(callee->getBody());
        known_[callee] = ofBody;
      }
      weight += known_[callee];
    }
    if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(statement)) {
      const std::optional<CanonicalLoop> loop = CanonicalLoop::of(statement, source_);
      weight *= loop && loop->constantCount() ? double(*loop->constantCount()) : typicalTrips;
    }
    return std::min(weight, heaviest);
  }

private:
  const Source& source_;
  llvm::DenseMap<const FunctionDecl*, double> known_;
};

} // namespace

bool mayRunSerially(const Directive& directive) {
  const auto isOfLoop = [](StringRef name) {
    return llvm::is_contained({"parallel", "for", "simd", "loop", "unroll"}, name);
  };
  const auto isHarmless = [](const Clause& clause) {
    return llvm::is_contained({"reduction", "shared", "default", "schedule", "collapse", "if",
                               "num_threads", "proc_bind", "safelen", "simdlen", "aligned",
                               "nontemporal", "order", "bind", "full", "partial"},
                              clause.name);
  };
  return directive.names != Words{"parallel"} && llvm::all_of(directive.names, isOfLoop) &&
         llvm::all_of(directive.clauses, isHarmless);
}

void checkRunsAsItems(const Stmt& body, const Source& source) {
  for (const FunctionDecl* function : reachOf(body).functions) {
    checkNoTeamQuery(*function);
    for (const Directive* directive : source.directivesIn(*function))
      if (!mayRunSerially(*directive))
        throw Stays("it calls " + quoted(*function) + ", which has " + directive->quoted());
  }
  forEachOfUsers(body, source, [](const Stmt& each) {
    if (const FunctionDecl* callee = calleeOf(each); callee && isHostOnly(*callee))
      throw Stays("it calls " + quoted(*callee) + ", which is KILN_HOST_ONLY");
  });
  checkNoWaiting(body, source);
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
  for (const FunctionDecl* function : reachOf(statement).functions) {
    checkNoTeamQuery(*function);
    const bool isUnseen = !function->hasBody() && !function->isTrivial() &&
                          !function->isImplicit() &&
                          isUserCode(function->getLocation(), source.unit);
    if (isUnseen || !source.directivesIn(*function).empty())
      throw Stays("its region calls " + quoted(*function) + ", which may use the team");
  }
  forEachOfUsers(statement, source, [&](const Stmt& each) {
    if (isa<CallExpr>(each) && !calleeOf(each))
      throw Stays("its region calls through a pointer, to what may use the team");
  });
}

std::optional<std::string> findEffect(const Stmt& node, const Variables& own,
                                      const Source& source) {
  return EffectFinder(source).ofNode(node, own);
}

bool isPure(const Expr& expression, const Source& source) {
  return !EffectFinder(source).hasEffect(&expression, {});
}

const ValueDecl* storageOf(const Expr* place) {
  for (place = asWritten(place); !variableOf(place); place = asWritten(place)) {
    const auto* member = dyn_cast<MemberExpr>(place);
    const auto* element = dyn_cast<ArraySubscriptExpr>(place);
    if (member && !member->isArrow() && !member->getMemberDecl()->getType()->isReferenceType())
      place = member->getBase();
    else if (element && asWritten(element->getBase())->getType()->isArrayType())
      place = element->getBase();
    else
      return nullptr;
  }
  return variableOf(place);
}

double weightOf(const Stmt* statement, const Source& source) {
  return std::max(Weigher(source).of(statement), 1.0);
}

} // namespace kiln::translator::offload
