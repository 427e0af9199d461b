// A lowered function as nested C statements.
#pragma once

#include <llvm/IR/Instructions.h>

#include <list>
#include <vector>

namespace kiln::translator {

/// One value, or the `&&` or `||` of several conditions.
struct Condition {
  const llvm::Value* value = nullptr;
  bool isNegated = false;
  bool isConjunction = false;
  std::vector<Condition> parts;

  [[nodiscard]] Condition negated() const {
    Condition result{value, !isNegated, !isConjunction, {}};
    for (const Condition& part : parts) result.parts.push_back(part.negated());
    return result;
  }
  [[nodiscard]] bool isEmpty() const { return !value && parts.empty(); }

  template <class Visit>
  void forEachValue(const Visit& visit) const {
    if (value) visit(*value);
    for (const Condition& part : parts) part.forEachValue(visit);
  }
};

/// The start of a block or, for an edge back to a loop's header, the end of that loop's body.
struct Label {
  const llvm::BasicBlock* block = nullptr;
  bool isLoopEnd = false;

  auto operator<=>(const Label&) const = default;
};

struct Statement;
/// A list, as eliminating gotos moves the whole rest of a function out of one `if` after another.
using Statements = std::list<Statement>;

struct Statement {
  enum class Kind : std::uint8_t {
    Compute, ///< `target` is the instruction.
    Assign,  ///< The phi `target` gets `source`.
    If,
    Switch, ///< On `source`; `body` holds its cases.
    Case,   ///< With no `values`, the default.
    Loop,   ///< With an empty condition, endless. `start` and `step` hold at most one assignment.
    Label,
    Goto,
    Break,
    Continue,
    Return,
  };

  explicit Statement(Kind kind, Label label = {}) : kind(kind), label(label) {}

  Kind kind;
  Label label;
  const llvm::Instruction* target = nullptr;
  const llvm::Value* source = nullptr;
  Condition condition;
  std::vector<const llvm::ConstantInt*> values;
  Statements body;
  Statements otherwise;
  Statements start;
  Statements step;

  [[nodiscard]] bool isJump() const { return kind >= Kind::Goto; }
};

} // namespace kiln::translator
