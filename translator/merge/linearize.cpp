#include "merge/linearize.hpp"

#include "merge/loop_counts.hpp"
#include "model/ir.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

namespace kiln::translator {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;
using detail::Op;
using detail::Scalar;
using detail::Step;

using Edge = std::pair<BasicBlock*, BasicBlock*>;
using Edges = SmallVector<Edge>;

/// The body of a loop, or of the function, as a graph with no cycles. Its nodes are its own blocks,
/// and the headers of the loops directly inside it, each of which stands for its whole loop.
struct Level {
  struct Node {
    BasicBlock* dominator = nullptr;
    std::int32_t reached = none; ///< By an item that reached the dominator.
    std::int32_t mask = none;
    std::int32_t guard = none;
  };

  explicit Level(const Loop* loop) : loop(loop) {}

  const Loop* loop;
  DenseMap<const BasicBlock*, Node> nodes;
  /// Whether an item that reached the edge's node leaves it by that edge.
  DenseMap<Edge, std::int32_t> conditions;
  DenseMap<Edge, std::int32_t> reachedFrom;
};

class Linearizer {
public:
  explicit Linearizer(Function& function)
      : function_(function), dominators_(function), loops_(dominators_), order_(&function),
        counts_(function, dominators_, loops_, builder_) {}

  LinearKernel run() {
    Level top{nullptr};
    addBody(top, function_.getEntryBlock(), builder_.truth(true));
    return std::move(builder_.steps);
  }

private:
  /// Null for a block outside the level.
  BasicBlock* nodeOf(const Level& level, BasicBlock* block) const {
    const Loop* loop = loops_.getLoopFor(block);
    if (loop == level.loop) return block;
    while (loop && loop->getParentLoop() != level.loop) loop = loop->getParentLoop();
    return loop ? loop->getHeader() : nullptr;
  }

  Edges edgesInto(BasicBlock& block, bool areBackEdges) const {
    Edges edges;
    for (BasicBlock* from : SetVector<BasicBlock*>(pred_begin(&block), pred_end(&block)))
      if (dominators_.isReachableFromEntry(from) &&
          dominators_.dominates(&block, from) == areBackEdges)
        edges.emplace_back(from, &block);
    return edges;
  }

  SmallVector<BasicBlock*> successorsOf(const Level& level, BasicBlock& node) const {
    SmallVector<BasicBlock*> next;
    if (const Loop* loop = loops_.getLoopFor(&node); loop != level.loop)
      loop->getExitBlocks(next);
    else
      append_range(next, successors(&node));
    return next;
  }

  /// Whether every path from `dominator` comes to `node` in the same round.
  bool alwaysFollows(const Level& level, BasicBlock& node, BasicBlock& dominator) const {
    SetVector<BasicBlock*> between;
    between.insert(&node);
    for (std::size_t index = 0; index < between.size(); ++index)
      if (between[index] != &dominator)
        for (const Edge& edge : edgesInto(*between[index], false))
          between.insert(nodeOf(level, edge.first));
    return all_of(drop_begin(between), [&](BasicBlock* from) {
      return all_of(successorsOf(level, *from),
                    [&](BasicBlock* to) { return to != &dominator && between.contains(to); });
    });
  }

  std::int32_t reached(Level& level, BasicBlock* node, BasicBlock* dominator) {
    if (node == dominator) return builder_.truth(true);
    if (const auto known = level.reachedFrom.find({dominator, node});
        known != level.reachedFrom.end())
      return known->second;
    const Level::Node own = level.nodes.lookup(node);
    const std::int32_t step = builder_.both(reached(level, own.dominator, dominator), own.reached);
    return level.reachedFrom[{dominator, node}] = step;
  }

  std::int32_t taken(Level& level, ArrayRef<Edge> edges, BasicBlock* dominator) {
    std::int32_t any = builder_.truth(false);
    for (const Edge& edge : edges)
      any = builder_.either(any, builder_.both(reached(level, nodeOf(level, edge.first), dominator),
                                               level.conditions.lookup(edge)));
    return any;
  }

  /// What each phi gets from whichever of `edges` an item takes.
  SmallVector<std::int32_t> incoming(Level& level, ArrayRef<PHINode*> phis, ArrayRef<Edge> edges,
                                     BasicBlock* dominator) {
    SmallVector<std::int32_t> values;
    for (const Edge& edge : reverse(edges)) {
      std::int32_t isTaken = none;
      for (const auto& [index, phi] : enumerate(phis)) {
        const std::int32_t value = builder_.of(*phi->getIncomingValueForBlock(edge.first));
        if (index == values.size()) values.push_back(value);
        if (value == values[index]) continue;
        if (isTaken == none) isTaken = taken(level, edge, dominator);
        values[index] =
            builder_.add(Op::Select, scalarOf(*phi->getType()), {isTaken, value, values[index]});
      }
    }
    return values;
  }

  void addBody(Level& level, BasicBlock& first, std::int32_t mask) {
    level.nodes[&first].mask = mask;
    addBlock(level, first);
    for (BasicBlock* block : order_) {
      if (block == &first || nodeOf(level, block) != block) continue;
      BasicBlock* dominator = nodeOf(level, dominators_.getNode(block)->getIDom()->getBlock());
      const Edges edges = edgesInto(*block, false);
      const std::int32_t isReached = alwaysFollows(level, *block, *dominator)
                                         ? builder_.truth(true)
                                         : taken(level, edges, dominator);
      const std::int32_t own = builder_.both(level.nodes[dominator].mask, isReached);
      level.nodes[block] = {dominator, isReached, own};
      const SmallVector<PHINode*> phis(make_pointer_range(block->phis()));
      for (const auto& [phi, value] : zip(phis, incoming(level, phis, edges, dominator)))
        builder_.bind(*phi, value);
      if (const Loop* loop = loops_.getLoopFor(block); loop != level.loop)
        addLoop(level, *loop);
      else
        addBlock(level, *block);
    }
  }

  std::int32_t open(Level& level, const BasicBlock& block, Op op, std::int32_t count) {
    const Level::Node node = level.nodes.lookup(&block);
    return level.nodes[&block].guard = builder_.add(
               op, Scalar::Bool, {node.mask, level.nodes.lookup(node.dominator).guard, count});
  }

  void close(std::int32_t guard) { builder_.steps[guard].number = std::ssize(builder_.steps); }

  void addBlock(Level& level, BasicBlock& block) {
    const std::int32_t guard = open(level, block, Op::Guard, none);
    for (Instruction& instruction : block)
      if (!isa<PHINode>(instruction) && !instruction.isTerminator())
        builder_.translate(instruction);
    close(guard);
    if (auto* choice = dyn_cast<SwitchInst>(block.getTerminator()))
      addConditions(level, *choice);
    else if (auto* branch = dyn_cast<BranchInst>(block.getTerminator()))
      addConditions(level, *branch);
  }

  void addConditions(Level& level, BranchInst& branch) {
    BasicBlock* block = branch.getParent();
    if (branch.isUnconditional() || branch.getSuccessor(0) == branch.getSuccessor(1)) {
      level.conditions[{block, branch.getSuccessor(0)}] = builder_.truth(true);
      return;
    }
    std::int32_t holds = branch.hasMetadata(guardMetadata) ? builder_.truth(false)
                                                           : builder_.of(*branch.getCondition());
    unsigned side = 0;
    const std::int32_t loop = level.loop ? open_.lookup(level.loop) : none;
    if (loop != none && builder_.steps[loop].c != none && level.loop->isLoopExiting(block)) {
      side = level.loop->contains(branch.getSuccessor(0)) ? 0 : 1;
      holds = builder_.add(Op::Stays, Scalar::Bool,
                           {side == 0 ? holds : builder_.negation(holds), none, none}, loop);
    }
    level.conditions[{block, branch.getSuccessor(side)}] = holds;
    level.conditions[{block, branch.getSuccessor(1 - side)}] = builder_.negation(holds);
  }

  void addConditions(Level& level, SwitchInst& choice) {
    const auto include = [&](BasicBlock* target, std::int32_t holds) {
      std::int32_t& known =
          level.conditions.try_emplace({choice.getParent(), target}, builder_.truth(false))
              .first->second;
      known = builder_.either(known, holds);
    };
    const std::int32_t value = builder_.of(*choice.getCondition());
    std::int32_t anyCase = builder_.truth(false);
    for (const auto& option : choice.cases()) {
      const ConstantInt& label = *option.getCaseValue();
      const std::int32_t holds =
          label.getBitWidth() > 1
              ? builder_.add(Op::Equal, Scalar::Bool, {value, builder_.of(label), none})
          : label.isOne() ? value
                          : builder_.negation(value);
      include(option.getCaseSuccessor(), holds);
      anyCase = builder_.either(anyCase, holds);
    }
    include(choice.getDefaultDest(), builder_.negation(anyCase));
  }

  /// For a phi that grows by the same amount each round, its step.
  std::int32_t induction(const Loop& loop, PHINode& phi) {
    const BasicBlock* latch = loop.getLoopLatch();
    const Scalar type = scalarOf(*phi.getType());
    if (!latch || type == Scalar::Bool) return none;
    Value* next = phi.getIncomingValueForBlock(latch);
    Value* change = nullptr;
    const APInt* decrease = nullptr;
    std::int32_t amount = none;
    if (match(next, m_c_Add(m_Specific(&phi), m_Value(change))) && loop.isLoopInvariant(change))
      amount = builder_.of(*change);
    else if (match(next, m_Sub(m_Specific(&phi), m_APInt(decrease))) &&
             !decrease->isMinSignedValue())
      amount = builder_.constant(type, -decrease->getSExtValue());
    if (amount == none) return none;
    return builder_.add(Op::Induction, type, {builder_.of(phi), amount, none}, open_.lookup(&loop),
                        cast<Instruction>(next)->hasNoSignedWrap() ? Step::cannotWrap : 0);
  }

  void addLoop(Level& outer, const Loop& loop) {
    BasicBlock& header = *loop.getHeader();
    const std::int32_t step = open(outer, header, Op::Loop, counts_.count(loop, open_));
    open_[&loop] = step;
    SmallVector<PHINode*> carried;
    for (PHINode& phi : header.phis()) {
      std::int32_t value = induction(loop, phi);
      if (value == none) {
        value = builder_.add(Op::Carried, scalarOf(*phi.getType()), {builder_.of(phi), none, none});
        carried.push_back(&phi);
      }
      builder_.bind(phi, value);
    }

    Level level{&loop};
    addBody(level, header, step);
    const Edges back = edgesInto(header, true);
    for (const auto& [phi, next] : zip(carried, incoming(level, carried, back, &header)))
      builder_.steps[builder_.of(*phi)].b = next;
    const std::int32_t repeats = taken(level, back, &header);
    addResults(outer, level);
    builder_.add(Op::Repeat, Scalar::None, {repeats, none, none});
    close(step);
    open_.erase(&loop);
  }

  void addResults(Level& outer, Level& level) {
    const Loop& loop = *level.loop;
    const auto result = [&](std::int32_t value) {
      return builder_.steps[value].op == Op::Constant
                 ? value
                 : builder_.add(Op::Result, builder_.steps[value].type, {value, none, none});
    };
    Edges exits;
    loop.getExitEdges(exits);
    SmallVector<std::int32_t> conditions;
    for (const Edge& edge : exits)
      conditions.push_back(exits.size() == 1 ? builder_.truth(true)
                                             : taken(level, edge, loop.getHeader()));
    for (const auto& [edge, condition] : zip(exits, conditions))
      outer.conditions[edge] = result(condition);

    const auto isOutside = [&](const User* user) {
      return !loop.contains(cast<Instruction>(user));
    };
    for (const BasicBlock* block : loop.blocks())
      for (const Instruction& value : *block)
        builder_.bind(value, any_of(value.users(), isOutside) ? result(builder_.of(value)) : none);
  }

  Function& function_;
  DominatorTree dominators_;
  LoopInfo loops_;
  ReversePostOrderTraversal<Function*> order_;
  StepBuilder builder_;
  LoopCounts counts_;
  LoopCounts::OpenLoops open_;
};

} // namespace

LinearKernel linearize(Function& function) { return Linearizer(function).run(); }

} // namespace kiln::translator
