#include "kernel_ir/if_conversion.hpp"

#include "kernel_ir/loop_counts.hpp"
#include "model/ir.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

namespace kiln::translator {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;
using ir::always;
using ir::never;
using ir::none;
using ir::Op;
using ir::Ref;

using Edge = std::pair<BasicBlock*, BasicBlock*>;
using Edges = SmallVector<Edge>;

/// The body of a loop, or of the function, as a graph with no cycles. Its nodes are its own basic
/// blocks, and the headers of the loops directly inside it, each of which stands for its whole
/// loop.
struct Level {
  struct Node {
    BasicBlock* dominator = nullptr;
    Ref reached = none; ///< By an item that reached the dominator.
    Ref mask = none;
  };

  explicit Level(const Loop* loop) : loop(loop) {}

  const Loop* loop;
  DenseMap<const BasicBlock*, Node> nodes;
  /// Whether an item that reached the edge's node leaves it by that edge.
  DenseMap<Edge, Ref> conditions;
  DenseMap<Edge, Ref> reachedFrom;
};

class IfConverter {
public:
  IfConverter(Function& function, InstructionBuilder& builder, LoopFacts facts)
      : function_(function), builder_(builder), facts_(facts), dominators_(function),
        loops_(dominators_) {
    if (facts != LoopFacts::None) counts_.emplace(function, dominators_, loops_, builder_);
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
      const Loop* loop = loops_.getLoopFor(block);
      if (block != &function.getEntryBlock())
        laterNodes_[loops_.isLoopHeader(block) ? loop->getParentLoop() : loop].push_back(block);
    }
  }

  void run() {
    Level top{nullptr};
    addBody(top, function_.getEntryBlock(), always);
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

  /// Whether every path from `dominator` comes to `node` in the same iteration.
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

  Ref reached(Level& level, BasicBlock* node, BasicBlock* dominator) {
    if (node == dominator) return always;
    if (const auto known = level.reachedFrom.find({dominator, node});
        known != level.reachedFrom.end())
      return known->second;
    const Level::Node own = level.nodes.lookup(node);
    const Ref isReached = builder_.both(reached(level, own.dominator, dominator), own.reached);
    return level.reachedFrom[{dominator, node}] = isReached;
  }

  Ref taken(Level& level, ArrayRef<Edge> edges, BasicBlock* dominator) {
    Ref any = never;
    for (const Edge& edge : edges)
      any = builder_.either(any, builder_.both(reached(level, nodeOf(level, edge.first), dominator),
                                               level.conditions.lookup(edge)));
    return any;
  }

  /// What each phi gets from whichever of `edges` an item takes.
  SmallVector<Ref> incoming(Level& level, ArrayRef<PHINode*> phis, ArrayRef<Edge> edges,
                            BasicBlock* dominator) {
    SmallVector<Ref> values;
    for (const Edge& edge : reverse(edges)) {
      Ref isTaken = none;
      for (const auto& [index, phi] : enumerate(phis)) {
        const Ref value = builder_.of(*phi->getIncomingValueForBlock(edge.first));
        if (index == values.size()) values.push_back(value);
        if (value == values[index]) continue;
        if (isTaken == none) isTaken = taken(level, edge, dominator);
        values[index] =
            builder_.add(Op::Select, typeOf(*phi->getType()), {isTaken, value, values[index]});
      }
    }
    return values;
  }

  void addBody(Level& level, BasicBlock& first, Ref mask) {
    level.nodes[&first].mask = mask;
    addBlock(level, first);
    for (BasicBlock* block : laterNodes_.lookup(level.loop)) {
      BasicBlock* dominator = nodeOf(level, dominators_.getNode(block)->getIDom()->getBlock());
      const Edges edges = edgesInto(*block, false);
      const Ref isReached =
          alwaysFollows(level, *block, *dominator) ? always : taken(level, edges, dominator);
      const Ref own = builder_.both(level.nodes[dominator].mask, isReached);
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

  void addBlock(Level& level, BasicBlock& block) {
    builder_.openIf(level.nodes.lookup(&block).mask);
    for (Instruction& instruction : block)
      if (!isa<PHINode>(instruction) && !instruction.isTerminator())
        builder_.translate(instruction);
    builder_.close();
    if (auto* choice = dyn_cast<SwitchInst>(block.getTerminator()))
      addConditions(level, *choice);
    else if (auto* branch = dyn_cast<BranchInst>(block.getTerminator()))
      addConditions(level, *branch);
  }

  void addConditions(Level& level, BranchInst& branch) {
    BasicBlock* block = branch.getParent();
    if (branch.isUnconditional() || branch.getSuccessor(0) == branch.getSuccessor(1)) {
      level.conditions[{block, branch.getSuccessor(0)}] = always;
      return;
    }
    Ref holds = branch.hasMetadata(guardMetadata) ? never : builder_.of(*branch.getCondition());
    unsigned side = 0;
    const Ref loop = builder_.kernel().openRegion();
    if (loop != none && builder_[loop].operand(1) != none && level.loop->isLoopExiting(block)) {
      side = level.loop->contains(branch.getSuccessor(0)) ? 0 : 1;
      holds = builder_.add(Op::ExitTest, ir::Type::Bool,
                           {side == 0 ? holds : builder_.negation(holds)});
    }
    level.conditions[{block, branch.getSuccessor(side)}] = holds;
    level.conditions[{block, branch.getSuccessor(1 - side)}] = builder_.negation(holds);
  }

  void addConditions(Level& level, SwitchInst& choice) {
    const auto include = [&](BasicBlock* target, Ref holds) {
      Ref& known = level.conditions.try_emplace({choice.getParent(), target}, never).first->second;
      known = builder_.either(known, holds);
    };
    const Ref value = builder_.of(*choice.getCondition());
    Ref anyCase = never;
    for (const auto& option : choice.cases()) {
      const ConstantInt& label = *option.getCaseValue();
      const Ref holds = label.getBitWidth() > 1
                            ? builder_.add(Op::Equal, ir::Type::Bool, {value, builder_.of(label)})
                        : label.isOne() ? value
                                        : builder_.negation(value);
      include(option.getCaseSuccessor(), holds);
      anyCase = builder_.either(anyCase, holds);
    }
    include(choice.getDefaultDest(), builder_.negation(anyCase));
  }

  /// For a phi that grows by the same amount each iteration, its `Induction`.
  Ref induction(const Loop& loop, PHINode& phi) {
    const BasicBlock* latch = loop.getLoopLatch();
    const ir::Type type = typeOf(*phi.getType());
    if (!latch || !isInteger(type)) return none;
    Value* next = phi.getIncomingValueForBlock(latch);
    Value* change = nullptr;
    const APInt* decrease = nullptr;
    Ref amount = none;
    if (match(next, m_c_Add(m_Specific(&phi), m_Value(change))) && loop.isLoopInvariant(change))
      amount = builder_.of(*change);
    else if (match(next, m_Sub(m_Specific(&phi), m_APInt(decrease))) &&
             !decrease->isMinSignedValue())
      amount = builder_.constant(type, -decrease->getSExtValue());
    else if (counts_ && facts_ == LoopFacts::CountOrLimit)
      amount = counts_->stepOf(phi, loop, iterations_);
    if (amount == none) return none;
    const auto* update = dyn_cast<OverflowingBinaryOperator>(next);
    const std::uint8_t flags =
        update && update->hasNoSignedWrap() && is_contained(update->operand_values(), &phi)
            ? ir::Instruction::noWrap
            : 0;
    return builder_.add(
        {Op::Induction, type, {builder_.of(phi), amount, iterations_.lookup(&loop)}, 0, flags});
  }

  void addLoop(Level& outer, const Loop& loop) {
    BasicBlock& header = *loop.getHeader();
    ir::Refs operands{outer.nodes.lookup(&header).mask};
    if (const Ref count = counts_ ? counts_->count(loop, iterations_) : none; count != none)
      operands.push_back(count);
    ir::Refs limit;
    if (counts_ && facts_ == LoopFacts::CountOrLimit && operands.size() == 1) {
      builder_.openIf(operands[0]); // It may divide.
      if (const Ref most = counts_->limit(loop, iterations_); most != none) limit.push_back(most);
      builder_.close();
    }
    const Ref mask = builder_.open({Op::Loop, ir::Type::Bool, std::move(operands)});
    iterations_[&loop] = builder_.add(Op::Iteration, ir::Type::I64, std::move(limit));
    SmallVector<PHINode*> phis;
    for (PHINode& phi : header.phis()) {
      Ref value = induction(loop, phi);
      if (value == none) {
        value = builder_.add(Op::Phi, typeOf(*phi.getType()), {builder_.of(phi), none});
        phis.push_back(&phi);
      }
      builder_.bind(phi, value);
    }

    Level level{&loop};
    addBody(level, header, mask);
    const Edges back = edgesInto(header, true);
    for (const auto& [phi, next] : zip(phis, incoming(level, phis, back, &header)))
      builder_[builder_.of(*phi)].operands[1] = next;
    const Ref repeats = taken(level, back, &header);
    addResults(outer, level);
    builder_.close(repeats);
    iterations_.erase(&loop);
  }

  void addResults(Level& outer, Level& level) {
    const Loop& loop = *level.loop;
    const auto result = [&](Ref value) {
      return builder_[value].op == Op::Constant
                 ? value
                 : builder_.add(Op::Result, builder_[value].type, {value});
    };
    Edges exits;
    loop.getExitEdges(exits);
    SmallVector<Ref> conditions;
    for (const Edge& edge : exits)
      conditions.push_back(exits.size() == 1 ? always : taken(level, edge, loop.getHeader()));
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
  InstructionBuilder& builder_;
  LoopFacts facts_;
  DominatorTree dominators_;
  LoopInfo loops_;
  /// For each loop, and null for the function: its nodes but the first, in reverse post-order.
  DenseMap<const Loop*, SmallVector<BasicBlock*>> laterNodes_;
  std::optional<LoopCounts> counts_;
  LoopCounts::Iterations iterations_;
};

} // namespace

void ifConvert(Function& function, InstructionBuilder& builder, LoopFacts facts) {
  IfConverter(function, builder, facts).run();
}

} // namespace kiln::translator
