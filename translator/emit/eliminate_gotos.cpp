//   k = 0;
//   while (true) {                                 for (k = 0; k < n; ++k) {
//     if (k < n) { S; k = k + 1; goto next; }  =>    S;
//     else goto after;                             }
//     next:
//   }
//   after:
//
// The walk carries the labels that falling through, `break` and `continue` would reach. A `goto` to
// one of them is replaced.
#include "emit/eliminate_gotos.hpp"

#include <map>

namespace kiln::translator {
namespace {

using namespace llvm;
using Kind = Statement::Kind;

/// Compilers limit how deep braces nest. After this many `if`s that are each the last statement of
/// the one before, gotos are kept, which lets the following `if`s move out of their arms.
constexpr unsigned longestChain = 12;

/// Where control goes without a `goto`.
struct Context {
  Label next;
  Label onBreak;
  Label onContinue;
  unsigned chain = 0; ///< As for `longestChain`.
};

bool endsInJump(const Statements& list) { return !list.empty() && list.back().isJump(); }

/// Counts statements two levels deep, and may stop once the count exceeds `limit`.
std::size_t roughSize(const Statements& list, std::size_t limit = SIZE_MAX) {
  std::size_t size = list.size();
  for (auto statement = list.begin(); statement != list.end() && size <= limit; ++statement)
    size += statement->body.size() + statement->otherwise.size();
  return size;
}

/// Takes time in proportion to the shorter list, as the other may be the rest of the function.
bool isShorter(const Statements& left, const Statements& right) {
  const std::size_t limit = roughSize(left.size() < right.size() ? left : right);
  return roughSize(left, limit) < roughSize(right, limit);
}

void invert(Statement& branch) {
  branch.body.swap(branch.otherwise);
  branch.condition = branch.condition.negated();
}

void countGotos(const Statements& list, std::map<Label, unsigned>& counts) {
  for (const Statement& statement : list) {
    if (statement.kind == Kind::Goto) ++counts[statement.label];
    countGotos(statement.body, counts);
    countGotos(statement.otherwise, counts);
  }
}

class GotoEliminator {
public:
  GotoEliminator(const Statements& body, const Variables& variables) : variables_(variables) {
    countGotos(body, gotos_);
  }

  void rewrite(Statements& list, const Context& context) {
    append(std::exchange(list, {}), context, list);
  }

  void append(Statements input, const Context& outer, Statements& list) {
    for (auto statement = input.begin(); statement != input.end(); ++statement) {
      Context context = outer;
      if (const auto following = std::next(statement); following != input.end()) {
        context.next = following->kind == Kind::Label ? following->label : Label();
        context.chain = 0;
      }
      switch (statement->kind) {
      case Kind::Goto: rewriteGoto(*statement, context, list); break;
      case Kind::If: rewriteIf(*statement, context, list); break;
      case Kind::Loop: rewriteLoop(*statement, context, list); break;
      case Kind::Switch:
        for (Statement& option : statement->body)
          rewrite(option.body, {context.next, context.next, context.onContinue, context.chain + 1});
        [[fallthrough]];
      default: list.push_back(std::move(*statement));
      }
    }
  }

  void dropUnusedLabels(Statements& list) {
    std::erase_if(list, [&](const Statement& statement) {
      return statement.kind == Kind::Label && gotos_[statement.label] == 0;
    });
    for (Statement& statement : list) {
      dropUnusedLabels(statement.body);
      dropUnusedLabels(statement.otherwise);
    }
  }

private:
  void rewriteGoto(Statement& jump, const Context& context, Statements& out) {
    const bool fallsThrough = jump.label == context.next && context.chain <= longestChain;
    if (!fallsThrough && jump.label != context.onBreak && jump.label != context.onContinue)
      return out.push_back(std::move(jump));
    --gotos_[jump.label];
    if (!fallsThrough)
      out.emplace_back(jump.label == context.onBreak ? Kind::Break : Kind::Continue);
  }

  void rewriteIf(Statement& branch, Context context, Statements& out) {
    const bool wasInverted = isShorter(branch.otherwise, branch.body);
    if (wasInverted) invert(branch);
    // If the shorter arm jumps away, the longer one needs no `else`, and follows the `if`.
    if (const Statement& last = branch.body.back();
        last.isJump() && (last.kind != Kind::Goto || last.label != context.next)) {
      Statements rest = std::exchange(branch.otherwise, {});
      rewrite(branch.body, context);
      out.push_back(std::move(branch));
      return append(std::move(rest), context, out);
    }
    if (wasInverted) invert(branch);
    ++context.chain;
    rewrite(branch.body, context);
    rewrite(branch.otherwise, context);
    // An arm that jumps away needs no `else`; if both do, the shorter one is the special case.
    const bool otherGoesFirst =
        endsInJump(branch.otherwise)
            ? !endsInJump(branch.body) || isShorter(branch.otherwise, branch.body)
            : branch.body.empty();
    if (otherGoesFirst) invert(branch);
    Statements rest = endsInJump(branch.body) ? std::exchange(branch.otherwise, {}) : Statements();
    if (!branch.body.empty()) out.push_back(std::move(branch));
    out.splice(out.end(), rest);
  }

  void rewriteLoop(Statement& loop, const Context& context, Statements& out) {
    Statements& body = loop.body;
    const Label end = body.back().label;
    // An induction variable that is updated on the only back edge can move into a `for`. If the
    // update is a block of its own, `continue` stands for the gotos to that block.
    const auto fromEnd = [&](std::ptrdiff_t count) { return std::prev(body.end(), count); };
    const bool endsInStep = body.size() > 4 && gotos_[end] == 1 && fromEnd(2)->kind == Kind::Goto &&
                            fromEnd(2)->label == end && isSimpleStep(*fromEnd(3)) &&
                            fromEnd(4)->kind == Kind::Label;
    if (endsInStep) {
      --gotos_[end];
      loop.step.push_back(std::move(*fromEnd(3)));
      body.erase(fromEnd(3), body.end());
    }
    const bool hasOneWayBack = gotos_[end] == 1;
    rewrite(body, {body.back().label, context.next, body.back().label});

    // An exit test at the top becomes the loop's condition. One that returns can too, with the
    // `return` after the loop, unless a `break` would then reach that.
    const Statement& first = body.front();
    const bool startsWithExit =
        first.kind == Kind::If && first.otherwise.empty() && first.body.size() == 1;
    const bool returnsAfter =
        startsWithExit && first.body.front().kind == Kind::Return && !jumpsBy(Kind::Break, body);
    if (returnsAfter || (startsWithExit && first.body.front().kind == Kind::Break)) {
      loop.condition = first.condition.negated();
      body.pop_front();
    }
    if (hasOneWayBack && gotos_[end] == 0 && body.size() > 1 && isCounterCopy(*fromEnd(2), loop) &&
        !jumpsBy(Kind::Continue, body)) {
      loop.step.push_back(std::move(*fromEnd(2)));
      body.erase(fromEnd(2));
    }
    if (!loop.step.empty() && !out.empty() && out.back().kind == Kind::Assign &&
        out.back().target == loop.step.front().target) {
      loop.start.push_back(std::move(out.back()));
      out.pop_back();
    }
    out.push_back(std::move(loop));
    if (returnsAfter) out.emplace_back(Kind::Return);
  }

  /// Whether it is an assignment that reads only its own variable. The head of a `for` cannot see
  /// the variables of its body.
  [[nodiscard]] bool isSimpleStep(const Statement& statement) const {
    bool isSimple = statement.kind == Kind::Assign;
    if (isSimple)
      variables_.forEachRead(*statement.source, [&](const Instruction& read) {
        isSimple &= &read == statement.target;
      });
    return isSimple;
  }

  [[nodiscard]] bool isCounterCopy(const Statement& statement, const Statement& loop) const {
    bool isTested = false;
    if (isSimpleStep(statement))
      loop.condition.forEachValue(
          [&](const Value& value) { isTested |= variables_.reads(value, *statement.target); });
    return isTested;
  }

  /// Whether the list has this kind of jump, outside any inner loop.
  static bool jumpsBy(Kind jump, const Statements& list) {
    return any_of(list, [&](const Statement& statement) {
      return statement.kind == jump ||
             (statement.kind != Kind::Loop &&
              (jumpsBy(jump, statement.body) || jumpsBy(jump, statement.otherwise)));
    });
  }

  const Variables& variables_;
  std::map<Label, unsigned> gotos_;
};

} // namespace

void eliminateGotos(Statements& body, const Variables& variables) {
  GotoEliminator eliminator(body, variables);
  eliminator.rewrite(body, {});
  eliminator.dropUnusedLabels(body);
  if (!body.empty() && body.back().kind == Kind::Return) body.pop_back();
}

} // namespace kiln::translator
