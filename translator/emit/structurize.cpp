// Turns a control-flow graph into a tree of statements, by a walk of its dominator tree:
//
//   A: br %c, B, C          A; if (c) { B; goto D; } else { C; goto D; }
//   B: br D           =>    D: ...
//   C: br D
//
// A block with one forward edge into it is *inline*: it is printed where that edge is taken. Any
// other is a *follower* of its immediate dominator, and is printed after that block's statement, or
// after the outermost loop that it leaves. A back edge is a `goto` to the end of the loop's body.
#include "emit/structurize.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace kiln::translator {
namespace {

using namespace llvm;
using Kind = Statement::Kind;

constexpr std::size_t longestCondition = 8;

struct Edge {
  const BasicBlock* from;
  const BasicBlock* to;
};

/// A block, together with any later ones that were merged into its condition as `&&` or `||`.
struct Node {
  Condition condition;
  SmallVector<Edge, 2> edges; ///< For a condition: where it holds, then where it does not.
  unsigned merged = 1;
  unsigned entries = 0; ///< Not counting edges back from its own loop.
  bool isInline = false;
  std::vector<const BasicBlock*> followers;
  std::vector<const BasicBlock*> loopFollowers;
};

bool onlyReturns(const BasicBlock& block) {
  return isa<ReturnInst, UnreachableInst>(block.front());
}

Condition combine(bool isConjunction, Condition left, Condition right) {
  Condition result{nullptr, false, isConjunction, {}};
  for (Condition* side : {&left, &right}) {
    if (!side->value && side->isConjunction == isConjunction)
      append_range(result.parts, side->parts);
    else
      result.parts.push_back(std::move(*side));
  }
  return result;
}

class Structurizer {
public:
  Structurizer(Function& function, const Variables& variables)
      : variables_(variables), dominators_(function), loops_(dominators_), order_(&function) {
    for (const BasicBlock* block : order_) addNode(*block);
    for (const BasicBlock* block : reverse(order_))
      while (mergeCondition(*block)) {
      }
    for (const BasicBlock* block : order_)
      if (!mergedInto_.contains(block))
        for (const Edge& edge : nodes_[block].edges)
          nodes_[edge.to].entries += isBackEdge(edge) ? 0 : 1;
    for (const BasicBlock* block : drop_begin(order_))
      if (!mergedInto_.contains(block) && !onlyReturns(*block)) place(*block);
  }

  StructuredFunction run() {
    StructuredFunction result;
    result.isIrreducible = containsIrreducibleCFG<const BasicBlock*>(order_, loops_);
    addTree(**order_.begin(), result.body);
    return result;
  }

private:
  void addNode(const BasicBlock& block) {
    Node& node = nodes_[&block];
    SmallPtrSet<const BasicBlock*, 2> seen;
    for (const BasicBlock* next : successors(&block))
      if (seen.insert(next).second) node.edges.push_back({&block, next});
    if (const auto* branch = dyn_cast<BranchInst>(block.getTerminator());
        branch && node.edges.size() == 2)
      node.condition.value = branch->getCondition();
  }

  [[nodiscard]] const BasicBlock* representativeOf(const BasicBlock* block) const {
    while (const BasicBlock* earlier = mergedInto_.lookup(block)) block = earlier;
    return block;
  }

  [[nodiscard]] bool isBackEdge(const Edge& edge) const {
    return dominators_.dominates(edge.to, edge.from);
  }

  /// Recovers `&&` and `||`: a block that only tests again, and shares a target with this one.
  bool mergeCondition(const BasicBlock& block) {
    Node& node = nodes_[&block];
    if (node.condition.isEmpty()) return false;
    for (const unsigned side : {0U, 1U}) {
      const BasicBlock& next = *node.edges[side].to;
      const Node& inner = nodes_[&next];
      const Edge other = node.edges[1 - side];
      const auto isOwnEdge = [&](const BasicBlock* from) {
        return representativeOf(from) == &block;
      };
      if (inner.condition.isEmpty() || &next == &block || !all_of(predecessors(&next), isOwnEdge) ||
          isa<PHINode>(next.front()) || loops_.getLoopFor(&next) != loops_.getLoopFor(&block) ||
          node.merged + inner.merged > longestCondition ||
          any_of(next, [&](const Instruction& instruction) {
            return variables_.isStatement(instruction);
          }))
        continue;
      for (const unsigned shared : {0U, 1U}) {
        const Edge& again = inner.edges[shared];
        const auto agrees = [&](const PHINode& phi) {
          return &variables_.incomingValue(phi, *other.from) ==
                 &variables_.incomingValue(phi, *again.from);
        };
        if (again.to != other.to || !all_of(other.to->phis(), agrees)) continue;
        node.condition = combine(true, side == 0 ? node.condition : node.condition.negated(),
                                 shared == 1 ? inner.condition : inner.condition.negated());
        node.edges = {inner.edges[1 - shared], other};
        node.merged += inner.merged;
        mergedInto_[&next] = &block;
        return true;
      }
    }
    return false;
  }

  /// The block where a loop ends in the ordinary way, which belongs after it.
  const BasicBlock* mainExit(const Loop& loop) {
    for (const BasicBlock* block : {loop.getHeader(), loop.getLoopLatch()})
      if (block)
        for (const Edge& edge : nodes_[representativeOf(block)].edges)
          if (!loop.contains(edge.to)) return edge.to;
    return nullptr;
  }

  void place(const BasicBlock& block) {
    const BasicBlock* dominator =
        representativeOf(dominators_.getNode(&block)->getIDom()->getBlock());
    const Loop* exited = nullptr;
    for (const Loop* loop = loops_.getLoopFor(dominator); loop && !loop->contains(&block);
         loop = loop->getParentLoop())
      exited = loop;
    Node& node = nodes_[&block];
    if (node.entries == 1 && (!exited || mainExit(*exited) != &block))
      node.isInline = true;
    else if (exited)
      nodes_[exited->getHeader()].loopFollowers.push_back(&block);
    else
      nodes_[dominator].followers.push_back(&block);
  }

  void addFollowers(ArrayRef<const BasicBlock*> followers, Statements& out) {
    for (const BasicBlock* follower : followers) {
      out.emplace_back(Kind::Label, Label{follower});
      addTree(*follower, out);
    }
  }

  void addTree(const BasicBlock& block, Statements& out) {
    if (!loops_.isLoopHeader(&block)) return addBlock(block, out);
    Statement loop(Kind::Loop);
    addBlock(block, loop.body);
    loop.body.emplace_back(Kind::Label, Label{&block, true});
    out.push_back(std::move(loop));
    addFollowers(nodes_[&block].loopFollowers, out);
  }

  void addBlock(const BasicBlock& block, Statements& out) {
    for (const Instruction& instruction : block)
      if (variables_.isStatement(instruction))
        out.emplace_back(Kind::Compute).target = &instruction;
    const Node& node = nodes_[&block];
    if (node.edges.empty()) {
      out.emplace_back(Kind::Return);
    } else if (node.edges.size() == 1) {
      addEdge(node.edges[0], out);
    } else if (const auto* choice = dyn_cast<SwitchInst>(block.getTerminator())) {
      out.push_back(makeSwitch(*choice));
    } else {
      Statement branch(Kind::If);
      branch.condition = node.condition;
      addEdge(node.edges[0], branch.body);
      addEdge(node.edges[1], branch.otherwise);
      out.push_back(std::move(branch));
    }
    addFollowers(node.followers, out);
  }

  Statement makeSwitch(const SwitchInst& choice) {
    MapVector<const BasicBlock*, std::vector<const ConstantInt*>> cases;
    for (const auto& option : choice.cases())
      if (option.getCaseSuccessor() != choice.getDefaultDest())
        cases[option.getCaseSuccessor()].push_back(option.getCaseValue());
    // A default that cannot happen gives its place to the last case.
    if (isa<UnreachableInst>(choice.getDefaultDest()->front()))
      cases.back().second.clear();
    else
      cases[choice.getDefaultDest()];

    Statement result(Kind::Switch);
    result.source = choice.getCondition();
    for (const auto& [target, values] : cases) {
      Statement& option = result.body.emplace_back(Kind::Case);
      option.values = values;
      addEdge({choice.getParent(), target}, option.body);
    }
    return result;
  }

  void addEdge(const Edge& edge, Statements& out) {
    for (const PHINode* phi : variables_.copiesOn(*edge.from, *edge.to)) {
      Statement& copy = out.emplace_back(Kind::Assign);
      copy.target = phi;
      copy.source = &variables_.incomingValue(*phi, *edge.from);
    }
    if (onlyReturns(*edge.to))
      out.emplace_back(Kind::Return);
    else if (isBackEdge(edge))
      out.emplace_back(Kind::Goto, Label{edge.to, true});
    else if (nodes_[edge.to].isInline)
      addTree(*edge.to, out);
    else
      out.emplace_back(Kind::Goto, Label{edge.to});
  }

  const Variables& variables_;
  DominatorTree dominators_;
  LoopInfo loops_;
  ReversePostOrderTraversal<const Function*> order_;
  std::map<const BasicBlock*, Node> nodes_;
  DenseMap<const BasicBlock*, const BasicBlock*> mergedInto_;
};

} // namespace

StructuredFunction structurize(Function& function, const Variables& variables) {
  return Structurizer(function, variables).run();
}

} // namespace kiln::translator
