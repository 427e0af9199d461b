// A variable is declared in the nearest common ancestor of the scopes that mention it:
//
//   if (c) { t = f(); x = t; }    =>    int x;
//   else x = 0;                         if (c) { const int t = f(); x = t; }
//   use(x);                             else x = 0;
//                                       use(x);
//
// With irreducible control flow a `goto` may enter a scope, so all are declared at the top.
#include "emit/declarations.hpp"

#include <llvm/ADT/MapVector.h>

#include <deque>

namespace kiln::translator {
namespace {

using namespace llvm;
using Kind = Statement::Kind;

struct Scope;

struct Position {
  const Scope* scope;
  const Statement* statement;
};

struct Scope {
  Position outer;
  unsigned depth;
};

class Placer {
public:
  Placer(const StructuredFunction& function, const Variables& variables)
      : function_(function), variables_(variables) {}

  Declarations place() {
    visit(function_.body, scopes_.emplace_back(Scope{{nullptr, nullptr}, 0}));
    Declarations declarations;
    for (const auto& [variable, first] : firstMentions_)
      declarations[function_.isIrreducible ? &function_.body.front() : first.statement].push_back(
          variable);
    return declarations;
  }

private:
  const Scope& enter(const Position& position) {
    return scopes_.emplace_back(Scope{position, position.scope->depth + 1});
  }

  void mention(const Instruction& variable, Position here) {
    Position& first = firstMentions_.try_emplace(&variable, here).first->second;
    while (first.scope != here.scope) {
      Position& deeper = first.scope->depth >= here.scope->depth ? first : here;
      deeper = deeper.scope->outer;
    }
  }

  void read(const Value& value, const Position& here) {
    variables_.forEachRead(value, [&](const Instruction& variable) { mention(variable, here); });
  }

  void visit(const Statements& list, const Scope& scope) {
    for (const Statement& statement : list) {
      Position here{&scope, &statement};
      if (statement.kind == Kind::Compute)
        for (const Value* operand : statement.target->operand_values()) read(*operand, here);
      if (statement.source) read(*statement.source, here);
      if (statement.target && !statement.target->use_empty()) mention(*statement.target, here);
      // A `for` is a scope of its own, around its body.
      if (!statement.start.empty()) {
        here = {&enter(here), &statement.start.front()};
        visit(statement.start, *here.scope);
      }
      statement.condition.forEachValue([&](const Value& value) { read(value, here); });
      for (const Statement& step : statement.step) mention(*step.target, here);

      if (statement.kind == Kind::Switch) {
        for (const Statement& option : statement.body) visit(option.body, enter(here));
      } else {
        if (!statement.body.empty()) visit(statement.body, enter(here));
        if (!statement.otherwise.empty()) visit(statement.otherwise, enter(here));
      }
    }
  }

  const StructuredFunction& function_;
  const Variables& variables_;
  std::deque<Scope> scopes_;
  MapVector<const Instruction*, Position> firstMentions_;
};

} // namespace

Declarations placeDeclarations(const StructuredFunction& function, const Variables& variables) {
  return Placer(function, variables).place();
}

} // namespace kiln::translator
