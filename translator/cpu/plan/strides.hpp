// Uniformity and stride analysis: how a value changes from one item to the next, when a block of
// them is in lockstep. With lanes along x,
//
//   y * n              Zero: one scalar serves all the lanes
//   4 * (y * n + x)    Constant, 4: an access there is one vector load
//   4 * (x * n + y)    Variable: a scalar base and a scalar stride
//   min(x + 1, n)      Constant, 1, in a block that passes a test
//   table[x]           Irregular: a vector
#pragma once

#include "ir/analysis/affine_analysis.hpp"
#include "kernel_ir/operations.hpp"

namespace kiln::translator {

/// For a value that is regular in most blocks, but not in all: an edge test, a clamp, a remainder.
enum class Speculation : std::uint8_t {
  None,
  Guess,  ///< The block is tested, and either answer can be handled.
  Assume, ///< A block that fails the test is run some other way.
};

struct Stride {
  enum class Kind : std::uint8_t {
    Zero,
    Constant,
    Variable, ///< The same between all neighbours, but not known yet.
    Irregular
  };

  Kind kind = Kind::Zero;
  std::int64_t amount = 0;
  /// The series, worked out in 64 bits, is the signed value. If not, only its low bits are right.
  bool fits = true;
  bool isTested = false;    ///< This instruction has a test of its own.
  bool isGuess = false;     ///< It holds only if its test and its operands' tests pass.
  bool isTentative = false; ///< It rests on a test, whether guessed or assumed.

  [[nodiscard]] bool isUniform() const { return kind == Kind::Zero && !isGuess; }
  [[nodiscard]] bool isRegular() const { return kind != Kind::Irregular; }
  [[nodiscard]] bool isExactly(std::int64_t value) const {
    return kind == Kind::Constant && amount == value && !isGuess;
  }
};

using Strides = std::vector<Stride>;

struct StrideQuestion {
  unsigned dim = 0;
  /// Whether each item along `dim` enters a guard alone, so that they share nothing inside it.
  bool splitsGuards = false;
  llvm::function_ref<Speculation(ir::Ref)> speculation;
};

/// Ids are taken to fit in an `int`. All of a block loads at one moment, so a uniform address gives
/// a uniform value even where the array is written.
Strides findStrides(const ir::Kernel& code, const ir::AffineAnalysis& forms,
                    const StrideQuestion& question);

/// Whether it is worked out by `lanes/lane_math.cpp`, and has no form but scalars or vectors.
bool isComputation(const ir::Kernel& code, const ir::Instruction& each);
/// Whether it is run only for the items that have its guard's mask.
bool needsGuard(const ir::Kernel& code, const ir::Instruction& each);

inline bool isId(const ir::Instruction& each) {
  return each.op == ir::Op::GlobalId || each.op == ir::Op::LocalId;
}
inline bool isRemainder(ir::Op op) {
  return op == ir::Op::SignedRemainder || op == ir::Op::UnsignedRemainder || op == ir::Op::BitAnd;
}

} // namespace kiln::translator
