// How a value changes from one item to the next, when a block of them is in lockstep.
#pragma once

#include "merge/linear_kernel.hpp"
#include "model/lowered_kernel.hpp"

namespace kiln::translator {

/// For a step that is regular in most blocks, but not in all: an edge test, a clamp, a remainder.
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
  bool isTested = false;    ///< This step has a test of its own.
  bool isGuess = false;     ///< It holds only if this step's test and its operands' tests pass.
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
  llvm::function_ref<Speculation(std::size_t step)> speculation;
};

/// Refines `varies`. Ids are taken to fit in an `int`. All of a block loads at one moment, so a
/// uniform address gives a uniform value even where the array is written.
Strides findStrides(const LinearKernel& steps, const LoweredVariant& variant,
                    const StrideQuestion& question);

/// The same from one round of a loop to the next, for one item.
Strides findGrowth(const LinearKernel& steps, const LoweredVariant& variant, std::size_t loop);

/// Whether a step may run only for the items that have its guard's mask.
bool needsGuard(const LinearKernel& steps, const LinearStep& step);

/// The dimension of a global or local id, or -1 for anything else.
int idDimension(const llvm::Value& value);
inline int idDimension(const LinearStep& step) {
  return step.origin ? idDimension(*step.origin) : -1;
}

} // namespace kiln::translator
