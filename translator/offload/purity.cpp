#include "offload/purity.hpp"

#include "frontend/find_kernels.hpp"
#include "frontend/objections.hpp"
#include "frontend/reach.hpp"

#include <clang/AST/Attr.h>
#include <clang/Basic/Builtins.h>

namespace kiln::translator::offload {
namespace {

using namespace clang;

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

/// What the node evaluates without having it as a child, or null.
const Expr* defaultOf(const Stmt& node) {
  if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(&node)) return argument->getExpr();
  if (const auto* member = dyn_cast<CXXDefaultInitExpr>(&node)) return member->getExpr();
  const auto* list = dyn_cast<InitListExpr>(&node);
  return list ? list->getArrayFiller() : nullptr;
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
    if (const Expr* unwritten = defaultOf(node);
        unwritten && (usesThis(unwritten) || hasEffect(unwritten, {})))
      return "evaluates a default value that may differ between threads";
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

/// A trivial constructor, a library's `size`, or a function that only returns what is safe.
bool isSafeToCall(const FunctionDecl& function, const Source& source) {
  if (isa<CXXConstructorDecl>(function)) return function.isTrivial();
  if (!isUserCode(function.getLocation(), source.unit)) return identifierOf(function) == "size";
  const auto* result = dyn_cast_or_null<ReturnStmt>(soleStatement(function.getBody()));
  return result && result->getRetValue() && isSafeAnywhere(*result->getRetValue(), source);
}

} // namespace

std::optional<std::string> findEffect(const Stmt& node, const Variables& own,
                                      const Source& source) {
  return EffectFinder(source).ofNode(node, own);
}

bool isPure(const Expr& expression, const Source& source) {
  return !EffectFinder(source).hasEffect(&expression, {});
}

bool isSafeAnywhere(const Expr& bound, const Source& source) {
  if (!isPure(bound, source)) return false;
  bool isSafe = true;
  forEachStatement(&bound, [&](const Stmt& each) {
    const Operation operation = Operation::of(&each);
    const auto* member = dyn_cast<MemberExpr>(&each);
    const FunctionDecl* callee = calleeOf(each);
    const bool divides = llvm::is_contained({OO_Slash, OO_Percent}, operation.kind) &&
                         !constantOf(operation.right, source.unit.context());
    isSafe &= !divides && !isa<ArraySubscriptExpr, CXXThrowExpr>(each) &&
              !(operation.kind == OO_Star && !operation.right) &&
              !(member && member->isArrow() && !isa<CXXThisExpr>(asWritten(member->getBase()))) &&
              (callee ? isSafeToCall(*callee, source) : !isa<CallExpr>(each));
  });
  return isSafe;
}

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

} // namespace kiln::translator::offload
