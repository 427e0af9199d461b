// The kernel IR's types and operations. One table says what each operation takes, does and costs,
// and how OpenCL C spells it. docs/kernel-ir.md describes the IR as a whole.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace kiln::detail::ir {

/// Integers have no sign: the operations do. The last two are what a wide access moves.
enum class Type : std::uint8_t { Void, Bool, I8, I16, I32, I64, F32, F64, I32x2, I32x4 };

std::string_view nameOf(Type type);
std::optional<Type> findType(std::string_view name);
/// In bytes.
std::int64_t sizeOf(Type type);
/// The integer type, or above 8 bytes the vector type, of this size.
Type integerOfSize(std::int64_t bytes);
inline bool isInteger(Type type) { return type >= Type::I8 && type <= Type::I64; }
inline bool isReal(Type type) { return type == Type::F32 || type == Type::F64; }

// clang-format off
enum class Op : std::uint8_t {
  Constant, Argument,
  GlobalId, LocalId, GroupId, GlobalSize, LocalSize, GroupCount, ShuffleWidth,
  ThreadId, ///< The thread's number in its group, which all the items that it runs share.

  Add, Subtract, Multiply, MultiplyAdd, SignExtend, ZeroExtend, Truncate,
  Induction, ///< `start + step * iteration`. With `noWrap` only the whole need fit the type.

  SignedDivide, UnsignedDivide, SignedRemainder, UnsignedRemainder,
  PositiveDivide, ///< `a / max(b, 1)`, which is safe to work out anywhere.
  Equal, SignedLess, UnsignedLess, Not, Select,
  And, Or, ///< An operand may be unspecified where an earlier one decides.

  ShiftLeft, SignedShiftRight, UnsignedShiftRight, BitAnd, BitOr, BitXor, LowBit,
  CountOnes, CountLeadingZeros, RotateLeft, MultiplyHigh,
  SignedToReal, UnsignedToReal, RealToSigned, RealToUnsigned, RealToReal, Bitcast,
  Opaque,  ///< Its operand, which the device's compiler cannot fold.
  Seal,    ///< The same, for a value that one fused launch leaves to the next. No pass removes it.
  Conceal, ///< Its operand, which NVIDIA's compiler cannot take for a loop's or thread's index.

  RealAdd, RealSubtract, RealMultiply, RealDivide, RealNegate,
  OrderedEqual, OrderedGreater, OrderedGreaterEqual, OrderedLess, OrderedLessEqual,
  OrderedNotEqual, Ordered, Unordered, UnorderedEqual, UnorderedGreater, UnorderedGreaterEqual,
  UnorderedLess, UnorderedLessEqual, UnorderedNotEqual,
  IsNan, IsInf, IsFinite, IsNormal, Ilogb,
  Ceil, Copysign, Fabs, Fdim, Floor, Fma, Fmax, Fmin, Fmod, Ldexp, Logb, Nextafter, Remainder,
  Rint, Round, Trunc,
  Acos, Acosh, Asin, Asinh, Atan, Atan2, Atanh, Cbrt, Cos, Cosh, Erf, Erfc, Exp, Exp10, Exp2,
  Expm1, Hypot, Lgamma, Log, Log10, Log1p, Log2, Pow, Pown, Rsqrt, Sin, Sinh, Sqrt, Tan, Tanh,
  Tgamma,

  Extract, ///< The value at a byte offset in a wide one.
  Pack,    ///< Its operands' bytes, one after another.

  Load, Store,
  AtomicAdd, AtomicSubtract, AtomicAnd, AtomicOr, AtomicXor, AtomicSignedMin, AtomicSignedMax,
  AtomicUnsignedMin, AtomicUnsignedMax, AtomicExchange, AtomicCompareExchange, AtomicRealAdd,

  Barrier, Fence, Shuffle,

  If,        ///< Its region runs if the operand is true.
  For,       ///< Its region runs as often as the operand says.
  End,       ///< Closes an `If` or a `For`.
  /// A do-while loop, entered if the first operand is true. Its value is the mask of the items that
  /// are still in it. The second operand, if there is one, is how often it will repeat.
  Loop,
  Repeat,    ///< Closes a `Loop`, which runs again if the operand is true.
  /// Counts the enclosing loop's iterations from 0. It follows a `Loop` at once, and an operand is
  /// the most that it can reach in one that has no count.
  Iteration,
  Phi,       ///< The first operand in the first iteration, then the previous one's second operand.
  ExitTest,  ///< Its operand, which is false in just the last iteration of a loop with a count.
  Result,    ///< For use after the enclosing loop: the operand in the item's last iteration.
  /// In `reduce`: its first operand, which is one id of the item that the thread now stands in for.
  /// The others are the first such id and how many there are. Each item passes one for each of its
  /// dimensions, in order, exactly once.
  StandIn,
  Assume,    ///< The kernel is right only for threads in which the operand is true.
};
// clang-format on

enum class Family : std::uint8_t {
  Leaf,
  Query,      ///< Of the launch's geometry.
  Linear,     ///< What the affine analysis follows.
  Arithmetic, ///< Other operations on indices and masks.
  Compute,
  Inexact, ///< A function that a compiler may round differently if it knows an operand.
  Access,
  Collective,
  Flow,
};

enum class Effect : std::uint8_t {
  None,
  MayTrap,
  Reads,
  Writes, ///< An atomic operation reads too.
  Synchronises,
  Positional, ///< It means something only where it stands.
};

/// What a result or an operand must be. `Same` is the first type that the signature leaves open.
enum class Slot : std::uint8_t { None, Bool, I32, I64, Same, Integer, Bits, Real, Any };

struct Signature {
  enum class Last : std::uint8_t { Required, Optional, Repeated };

  Slot result;
  std::array<Slot, 3> operands = {};
  Last last = Last::Required;
  /// What the text calls `Instruction::number`, if the operation has one.
  std::string_view immediate = {};
};

struct Operation {
  Op op;
  std::string_view name;
  Family family;
  Effect effect;
  Signature signature;
  /// In a GPU's instructions, for operands of 32 bits.
  double cost;
  /// As `opencl/print_opencl.cpp` reads it. If it is empty, a call of the function `name`.
  std::string_view spelling;
};

const Operation& describe(Op op);
std::optional<Op> findOperation(std::string_view name);

} // namespace kiln::detail::ir
