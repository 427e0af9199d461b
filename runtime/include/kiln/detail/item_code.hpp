// The part of a descriptor from which the runtime writes programs that run several items as one.
//
// It is the plain variant with its branches turned into masks: a list of steps, each of which gives
// a value that later steps name by its index. Any number of items can follow it in lockstep.
#pragma once

#include <cstdint>
#include <span>

namespace kiln::detail {

enum class Scalar : std::uint8_t { None, Bool, Char, Short, Int, Long, Float, Double };

/// `a`, `b` and `c` are the step's operands.
enum class Op : std::uint8_t {
  Constant, ///< `number`, or for a real type `text`.
  Argument, ///< The variant's argument `number`.
  Id,       ///< The item's place in dimension `number`, counted from the range's first.

  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  ShiftRight, ///< By `number` bits.
  LowBits,    ///< The lowest `number` bits.
  Convert,    ///< Between integer types.
  Less,
  Equal,
  Not,
  And, ///< Here and in `Or`, `b` may be rubbish where `a` decides.
  Or,
  Select,     ///< `a ? b : c`.
  Expression, ///< `text`, in which `$0` to `$2` are the operands. Its integers are all signed.

  Load,   ///< From byte `a` of array `number`.
  Store,  ///< Of `b`, likewise.
  Atomic, ///< As `Expression`, with `$0` a pointer to byte `a` of array `number`.

  /// The steps before index `number` are for the items that have mask `a`. Those items have all
  /// been through the `Guard` or `Loop` `b`, if there is one. Guards do not nest, and only a guard
  /// holds accesses, expressions and divisions by a variable.
  Guard,
  /// As `Guard`, but for steps that repeat, the last of which is a `Repeat`. Its value is the mask
  /// of the items still in the loop. `c`, if there is one, is how often they will go round again.
  Loop,
  Carried,   ///< `a` in the first round, and then the previous round's `b`, a later step.
  Induction, ///< `a + b * round`, counting the rounds of `Loop` `number` from 0.
  Stays,     ///< `a`, which is the only test that ends the counted `Loop` `number`.
  Result,    ///< After the loop: `a` in the item's last round. These come just before the `Repeat`.
  Repeat,    ///< Items with `a` go round again.
};

struct Step {
  static constexpr std::int32_t none = -1;

  static constexpr std::uint8_t isUnsigned = 1;
  static constexpr std::uint8_t cannotWrap = 2;
  /// An address or a comparison depends on it.
  static constexpr std::uint8_t isIndex = 4;
  /// A function that a compiler may round one way if it knows an operand, and another if not.
  static constexpr std::uint8_t isInexact = 8;
  /// The compiler could work it out in the plain variant too.
  static constexpr std::uint8_t isFixed = 16;
  /// Part of working out a loop's count.
  static constexpr std::uint8_t isCount = 32;

  Op op = Op::Constant;
  Scalar type = Scalar::None; ///< Of its value, or of what it stores.
  std::uint8_t flags = 0;
  /// A bit for each dimension. Items that differ only in the others have the same value, if they
  /// both reach the step.
  std::uint8_t varies = 0;
  std::int32_t a = none;
  std::int32_t b = none;
  std::int32_t c = none;
  std::int64_t number = 0;
  const char* text = nullptr;
};

struct ItemArray {
  std::int32_t argument;  ///< Or -1 for a private array, and for a table in the preamble.
  const char* qualifiers; ///< Empty for a private array.
  const char* table;      ///< A table's name, or null.
  std::uint64_t privateBytes;
  bool isWritten;

  /// If not null, the array is only ever updated by one atomic operation whose order does not
  /// matter, and whose result is not used. A group may then update a copy that starts as
  /// `identity`, and finally apply this, with `$0` a pointer to an element and `$1` the copy's.
  const char* accumulate;
  Scalar element;
  std::int64_t identity;
};

struct ItemCode {
  const char* obstacle; ///< Why the items cannot be merged. If not null, the rest is empty.
  const char* preamble;
  std::span<const Step> steps;
  std::span<const ItemArray> arrays;
};

} // namespace kiln::detail
