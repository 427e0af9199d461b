//   #pragma omp atomic capture                slot = kilnUpdate<KilnAdd>(count, 1).kilnOld;
//   slot = count++;
//
//   top[k] = std::max(top[k], v);             kilnPart<KilnMax>(top[k]).kilnValue() =
//     under reduction(max : top[:n])            std::max(kilnPart<KilnMax>(top[k]).kilnValue(), v);
#include "offload/atomic_updates.hpp"

#include "frontend/reach.hpp"
#include "offload/uses.hpp"

#include <clang/AST/ParentMap.h>

namespace kiln::translator::offload {
namespace {

using namespace clang;

struct Spelling {
  OverloadedOperatorKind plain;
  OverloadedOperatorKind compound;
  StringRef name;
};

constexpr auto spellings = std::to_array<Spelling>({
    {OO_Plus, OO_PlusEqual, "Add"},
    {OO_Minus, OO_MinusEqual, "Subtract"},
    {OO_Star, OO_StarEqual, "Multiply"},
    {OO_Slash, OO_SlashEqual, "Divide"},
    {OO_Amp, OO_AmpEqual, "BitAnd"},
    {OO_Pipe, OO_PipeEqual, "BitOr"},
    {OO_Caret, OO_CaretEqual, "BitXor"},
    {OO_LessLess, OO_LessLessEqual, "ShiftLeft"},
    {OO_GreaterGreater, OO_GreaterGreaterEqual, "ShiftRight"},
    {OO_AmpAmp, OO_AmpAmp, "And"},
    {OO_PipePipe, OO_PipePipe, "Or"},
});

/// `place = place name operand`
struct Update {
  const Expr* place;
  StringRef name;
  const Expr* operand; ///< Null for 1.
  bool isReversed = false;
  bool givesOld = false;
};

/// Any other assignment is an "Assign".
std::optional<Update> readUpdate(const Stmt* statement, const Source& source) {
  const Operation outer = Operation::of(statement);
  if (!outer.stores()) return std::nullopt;
  if (outer.isStep())
    return Update{outer.left, outer.kind == OO_PlusPlus ? "Add" : "Subtract", nullptr, false,
                  outer.isPostfix};
  const Operation inner = Operation::of(outer.right);
  for (const Spelling& each : spellings) {
    if (outer.kind == each.compound) return Update{outer.left, each.name, outer.right};
    if (outer.kind != OO_Equal || inner.kind != each.plain || !inner.right) continue;
    if (source.areSpelledAlike(*outer.left, *inner.left))
      return Update{outer.left, each.name, inner.right};
    if (source.areSpelledAlike(*outer.left, *inner.right))
      return Update{outer.left, each.name, inner.left, true};
  }
  if (outer.kind != OO_Equal) return std::nullopt;
  return Update{outer.left, "Assign", outer.right};
}

bool contains(const Expr* whole, const Expr& part, const Source& source) {
  bool isFound = false;
  forEachStatement(whole, [&](const Stmt& each) {
    isFound |= each.getStmtClass() == part.getStmtClass() &&
               source.areSpelledAlike(cast<Expr>(each), part);
  });
  return isFound;
}

class AtomicWriter {
public:
  AtomicWriter(const Source& source, const TokenEdits& edits) : source_(source), edits_(edits) {}

  std::string write(const Directive& directive, const Stmt& statement) const {
    if (directive.find("read")) {
      const Operation assignment = assignmentOf(&statement);
      return copy(*assignment.left) + " = ::kiln::detail::kilnRead" + copy(*assignment.right);
    }
    if (directive.find("write")) {
      const Operation assignment = assignmentOf(&statement);
      return call({assignment.left, "Assign", assignment.right});
    }
    if (!directive.find("capture")) return call(updateOf(&statement, false));
    const auto* block = dyn_cast<CompoundStmt>(&statement);
    if (!block) {
      const Operation assignment = assignmentOf(&statement);
      const Update update = updateOf(assignment.right, false);
      return capture(*assignment.left, update, update.givesOld);
    }
    if (block->size() != 2) refuse();
    const Operation first = Operation::of(block->body_front());
    const Operation second = Operation::of(block->body_back());
    const bool readsFirst = first.kind == OO_Equal && second.stores() &&
                            source_.areSpelledAlike(*first.right, *second.left);
    const Operation read = assignmentOf(readsFirst ? block->body_front() : block->body_back());
    const Update update =
        updateOf(readsFirst ? block->body_back() : block->body_front(), readsFirst);
    if (!source_.areSpelledAlike(*read.right, *update.place)) refuse();
    return capture(*read.left, update, readsFirst);
  }

private:
  [[noreturn]] static void refuse() {
    throw Stays("an 'omp atomic' has an unusual form; write it as 'x += value' or the like");
  }

  static Operation assignmentOf(const Stmt* statement) {
    const Operation assignment = Operation::of(statement);
    if (assignment.kind != OO_Equal) refuse();
    return assignment;
  }

  Update updateOf(const Stmt* statement, bool mayAssign) const {
    const std::optional<Update> update = readUpdate(statement, source_);
    if (!update || (update->name == "Assign" && !mayAssign) ||
        contains(update->operand, *update->place, source_))
      refuse();
    return *update;
  }

  [[nodiscard]] std::string copy(const Expr& expression) const {
    return "(" + source_.copy(source_.tokensOf(expression.getSourceRange()), edits_) + ")";
  }

  [[nodiscard]] std::string call(const Update& update) const {
    return "::kiln::detail::kilnUpdate<" + operatorName(update.name) +
           (update.isReversed ? ", true>(" : ">(") + copy(*update.place) + ", " +
           (update.operand ? copy(*update.operand) : "1") + ")";
  }

  [[nodiscard]] std::string capture(const Expr& target, const Update& update, bool isOld) const {
    return copy(target) + " = " + call(update) + (isOld ? ".kilnOld" : ".kilnNew");
  }

  const Source& source_;
  const TokenEdits& edits_;
};

class ArrayReduction {
public:
  ArrayReduction(StringRef reduction, const Stmt& body, const Source& source)
      : reduction_(reduction), source_(source), parents_(const_cast<Stmt*>(&body)) {}

  /// The element that a use of the array's name leads to, or null.
  [[nodiscard]] const Expr* elementOf(const Expr* name) const {
    while (!name->getType()->isArithmeticType()) {
      const auto* element = dyn_cast_or_null<ArraySubscriptExpr>(
          parents_.getParentIgnoreParenImpCasts(const_cast<Expr*>(name)));
      if (!element || asWritten(element->getBase()) != name) return nullptr;
      name = element;
    }
    return name;
  }

  /// The statement that the access is part of decides.
  [[nodiscard]] bool isInUpdate(const Expr& element) const {
    const Stmt* statement = &element;
    for (const Stmt* parent = nullptr;
         (parent = parents_.getParent(statement)) && isa<Expr>(parent) &&
         !(isa<BinaryOperator>(parent) && cast<BinaryOperator>(parent)->isCommaOp());)
      statement = parent;
    if (const IfStmt* choice = enclosingChoice(statement);
        choice && isGuardedStore(*choice, element))
      return true;
    const std::optional<Update> update = readUpdate(statement, source_);
    if (!update || !isDiscarded(statement) || !source_.areSpelledAlike(*update->place, element))
      return false;
    if (update->name == "Assign") return isExtreme() && contains(update->operand, element, source_);
    const bool subtracts = update->name == "Subtract" && !update->isReversed && reduction_ == "Add";
    return (update->name == reduction_ || subtracts) &&
           !contains(update->operand, element, source_);
  }

private:
  [[nodiscard]] bool isExtreme() const { return reduction_ == "Min" || reduction_ == "Max"; }

  [[nodiscard]] bool isDiscarded(const Stmt* expression) const {
    const auto* comma = dyn_cast_or_null<BinaryOperator>(parents_.getParent(expression));
    if (!comma) return !parents_.isConsumedExpr(cast<Expr>(expression));
    return comma->getLHS() == expression || isDiscarded(comma);
  }

  [[nodiscard]] const IfStmt* enclosingChoice(const Stmt* statement) const {
    const Stmt* parent = parents_.getParent(statement);
    if (isa_and_nonnull<CompoundStmt>(parent)) parent = parents_.getParent(parent);
    return dyn_cast_or_null<IfStmt>(parent);
  }

  /// `if (v > top[k]) top[k] = v;`
  [[nodiscard]] bool isGuardedStore(const IfStmt& choice, const Expr& element) const {
    const Operation store = Operation::of(soleStatement(choice.getThen()));
    return isExtreme() && !choice.getElse() && store.kind == OO_Equal &&
           source_.areSpelledAlike(*store.left, element) &&
           contains(choice.getCond(), element, source_);
  }

  StringRef reduction_;
  const Source& source_;
  ParentMap parents_;
};

} // namespace

std::string operatorName(StringRef name) {
  return ("::kiln::detail::KilnOperator::Kiln" + name).str();
}

void rewriteAtomic(const Directive& directive, const Stmt& statement, const Source& source,
                   TokenEdits& edits) {
  const auto setsOrder = [](const Directive& each) {
    return each.find("atomic_default_mem_order");
  };
  for (const Clause& clause : directive.clauses)
    if (!llvm::is_contained({"read", "write", "update", "capture", "relaxed", "hint"}, clause.name))
      throw Stays("it has 'omp atomic " + clause.name +
                  "', and a kernel's atomics are relaxed updates");
  if (llvm::any_of(source.directives, setsOrder))
    throw Stays("its atomics may order other accesses, and a kernel's do not");
  edits.replace(source.statementTokens(statement),
                AtomicWriter(source, edits).write(directive, statement) + ";");
}

void rewriteArrayReduction(const ValueDecl& array, StringRef reduction, const Stmt& body,
                           const Source& source, TokenEdits& edits) {
  const ArrayReduction checker(reduction, body, source);
  const Uses uses(&body);
  for (const Use& use : uses.of(&array)) {
    const Expr* element = checker.elementOf(use.name);
    if (!element || use.isInLambda || !checker.isInUpdate(*element))
      throw Stays("it uses " + quoted(array) + " other than in updates such as '" +
                  array.getNameAsString() + "[k] += value', with its reduction's operator");
    const TokenRange tokens = source.tokensOf(element->getSourceRange());
    edits[tokens.begin].before += " ::kiln::detail::kilnPart<" + operatorName(reduction) + ">(";
    edits[tokens.end - 1].after += ").kilnValue() ";
  }
}

} // namespace kiln::translator::offload
