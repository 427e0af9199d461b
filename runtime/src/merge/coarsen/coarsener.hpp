// Evaluates a kernel symbolically for all the items of a block in lockstep, and writes what is left
// to do at run time. instructions.cpp has the single instructions, and regions.cpp guards and
// loops.
#pragma once

#include "ir/analysis/algebra.hpp"
#include "merge/block_shape.hpp"
#include "merge/coarsen/items.hpp"

#include <set>

namespace kiln::detail::ir {

struct Unrolling {
  /// A loop is unrolled fully if it is known to repeat no more often than this,
  std::int64_t mostFullRepeats;
  /// unless it is one of these.
  std::set<Ref> keptLoops;
  /// Iterations at a time, for any other innermost loop with a count.
  int factor;
};

/// The code has grown past its limit.
struct TooLong {
  /// The loop whose full unrolling is most to blame, or `none`.
  Ref loop;
};

class Coarsener {
public:
  struct Setting {
    std::array<ItemAxis, 3> axes;
    Unrolling unrolling;
    Ref mostInstructions;
    BlockShape shape;
  };

  Coarsener(const Kernel& source, Builder& builder, Ranges& ranges, Algebra& algebra,
            Setting setting);

  /// Throws `TooLong`.
  void run();

private:
  /// A source instruction's value in each of its sets of items.
  using Values = std::vector<Affine>;
  /// For each source mask that has guarded something at this level, what that left in scope.
  using Dominators = std::map<Ref, Builder::Scope>;

  /// Each set of items has its own copy of an array whose contents vary between them.
  struct Copies {
    Dimensions varies;
    /// The array for the second set. The first has the original.
    std::int32_t second;
  };

  struct LoopState {
    Affine iteration;
    /// What its `ExitTest` is known to be.
    std::optional<bool> repeats;
  };

  [[nodiscard]] Dimensions varianceOf(Ref ref) const { return variance_[std::size_t(ref)]; }
  [[nodiscard]] const std::vector<ItemPlace>& setsOf(Ref ref) const {
    return sets_.firsts(varianceOf(ref));
  }
  Values& valuesOf(Ref ref) { return values_[std::size_t(ref)]; }
  const Affine& valueOf(Ref ref, const ItemPlace& item) {
    return valuesOf(ref)[sets_.setOf(item, varianceOf(ref))];
  }
  /// Gives each of the sets of `to` its value of `from`.
  void copyValues(Ref to, Ref from);
  /// For each set of items, whether any of them has the mask.
  Refs masksOf(Ref mask, Dimensions varies);

  void addCopies();
  void runInstruction(Ref ref);
  void runBarrier(const Instruction& barrier);
  Affine query(const Instruction& each, const ItemPlace& item);
  Affine evaluate(Ref ref, const ItemPlace& item, Ref mask);
  void runAccess(Ref ref);
  Ref addAtomic(Instruction atomic, const ItemPlace& item, const Refs& earlier);

  void runRange(Ref first, Ref end);
  void runGuarded(Ref region, Dominators& dominators);
  void runLoop(Ref loop);
  void runIteration(Ref loop, Affine iteration, std::optional<bool> repeats);
  void advancePhis(Ref loop);
  Refs phiValues(Ref loop);
  void setPhis(Ref loop, const Refs& values);
  void runCounted(Ref loop, const Affine& count);
  void addFor(Ref loop, const Affine& first, const Affine& times, int factor);
  void runUncounted(Ref loop);
  Refs keepResults(Ref loop, const Refs& running, const Refs& kept);
  void checkLength() const;

  const Kernel& source_;
  Builder& builder_;
  Ranges& ranges_;
  Algebra& algebra_;
  Setting setting_;
  ItemSets sets_;
  std::vector<Dimensions> variance_;
  std::vector<bool> isIndex_;
  std::vector<Values> values_;
  /// By array.
  std::vector<Copies> copies_;
  std::map<Ref, LoopState> loops_;
  /// The loops that are being unrolled fully, outermost first, and the code that others took.
  Refs fullLoops_;
  std::map<Ref, Ref> lengthByFullLoop_;
  std::size_t work_ = 0;
  Values operands_;
};

} // namespace kiln::detail::ir
