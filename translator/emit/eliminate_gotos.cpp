#include "emit/eliminate_gotos.hpp"

#include <map>

namespace kiln::translator {
namespace {

using namespace llvm;
using Kind = Statement::Kind;

/// After this many `if`s that each end the one before, the next leaves by a jump instead, as
/// compilers limit how deep braces nest.
constexpr unsigned longestChain = 12;

/// Where control goes without a `goto`.
struct Context {
  Label next;
  Label onBreak;
  Label onContinue;
  unsigned chain = 0;
};

bool endsInJump(const Statements& list) { return !list.empty() && list.back().isJump(); }

std::size_t roughSize(const Statements& list) {
  std::size_t size = list.size();
  for (const Statement& statement : list)
    size += statement.body.size() + statement.otherwise.size();
  return size;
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
    const bool wasInverted = roughSize(branch.otherwise) < roughSize(branch.body);
    if (wasInverted) invert(branch);
    // A guard is dealt with first, so that a long run of them is not moved once for each.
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
            ? !endsInJump(branch.body) || roughSize(branch.otherwise) < roughSize(branch.body)
            : branch.body.empty();
    if (otherGoesFirst) invert(branch);
    Statements rest = endsInJump(branch.body) ? std::exchange(branch.otherwise, {}) : Statements();
    if (!branch.body.empty()) out.push_back(std::move(branch));
    std::ranges::move(rest, std::back_inserter(out));
  }

  void rewriteLoop(Statement& loop, const Context& context, Statements& out) {
    Statements& body = loop.body;
    const Label end = body.back().label;
    // A counter that is stepped on the only way back can move into the loop's head. If the step
    // is a block of its own, `continue` goes there.
    const std::size_t size = body.size();
    const bool endsInStep = size > 4 && gotos_[end] == 1 && body[size - 2].kind == Kind::Goto &&
                            body[size - 2].label == end && isSimpleStep(body[size - 3]) &&
                            body[size - 4].kind == Kind::Label;
    if (endsInStep) {
      --gotos_[end];
      loop.step.push_back(std::move(body[size - 3]));
      body.erase(body.end() - 3, body.end());
    }
    const bool hasOneWayBack = gotos_[end] == 1;
    rewrite(body, {body.back().label, context.next, body.back().label});

    // If nothing else can leave the loop for what follows it, a return can wait until then.
    const bool startsWithExit =
        body[0].kind == Kind::If && body[0].otherwise.empty() && body[0].body.size() == 1;
    const bool returnsAfter =
        startsWithExit && body[0].body[0].kind == Kind::Return && !jumpsBy(Kind::Break, body);
    if (returnsAfter || (startsWithExit && body[0].body[0].kind == Kind::Break)) {
      loop.condition = body[0].condition.negated();
      body.erase(body.begin());
    }
    if (hasOneWayBack && gotos_[end] == 0 && body.size() > 1 &&
        isCounterCopy(body[body.size() - 2], loop) && !jumpsBy(Kind::Continue, body)) {
      loop.step.push_back(std::move(body[body.size() - 2]));
      body.erase(body.end() - 2);
    }
    if (!loop.step.empty() && !out.empty() && out.back().kind == Kind::Assign &&
        out.back().target == loop.step[0].target) {
      loop.start.push_back(std::move(out.back()));
      out.pop_back();
    }
    out.push_back(std::move(loop));
    if (returnsAfter) out.emplace_back(Kind::Return);
  }

  /// A loop's head cannot see the variables of its body.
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

  /// Outside any inner loop.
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
