#include "ir/operations.hpp"

#include <algorithm>
#include <stdexcept>

namespace kiln::detail::ir {

namespace {

using enum Op;
using Last = Signature::Last;
using Text = std::string_view;

constexpr std::array<Text, 10> typeNames{"void", "bool", "i8",  "i16",   "i32",
                                         "i64",  "f32",  "f64", "i32x2", "i32x4"};
constexpr std::array typeSizes{0, 1, 1, 2, 4, 8, 4, 8, 8, 16};

constexpr Signature oneInteger{Slot::Integer, {Slot::Same}};
constexpr Signature twoIntegers{Slot::Integer, {Slot::Same, Slot::Same}};
constexpr Signature integerCast{Slot::Integer, {Slot::Integer}};
constexpr Signature integerTest{Slot::Bool, {Slot::Integer, Slot::Same}};
constexpr Signature truths{Slot::Bool, {Slot::Bool, Slot::Bool}, Last::Repeated};
constexpr Signature oneReal{Slot::Real, {Slot::Same}};
constexpr Signature twoReals{Slot::Real, {Slot::Same, Slot::Same}};
constexpr Signature realAndInteger{Slot::Real, {Slot::Same, Slot::I32}};
constexpr Signature realTest{Slot::Bool, {Slot::Real, Slot::Same}};
constexpr Signature orders{Slot::None, {}, Last::Required, "memory"};

/// A byte offset into the array comes first, and then the values.
constexpr Signature access(Slot type, int values) {
  return {type,
          {Slot::I64, values > 0 ? Slot::Same : Slot::None, values > 1 ? Slot::Same : Slot::None},
          Last::Required,
          "offset"};
}

constexpr double divisionCost = 20;
constexpr double functionCost = 20;
/// Where items meet at one place, atomics on global memory queue up.
constexpr double atomicCost = 100;

constexpr Operation query(Op op, Text name) {
  return {op, name, Family::Query, Effect::None, {Slot::Integer, {}, Last::Required, "dim"}, 0, ""};
}
constexpr Operation linear(Op op, Text name, Signature signature, Text spelling, double cost = 1) {
  return {op, name, Family::Linear, Effect::None, signature, cost, spelling};
}
constexpr Operation arithmetic(Op op, Text name, Signature signature, Text spelling,
                               double cost = 1) {
  return {op, name, Family::Arithmetic, Effect::None, signature, cost, spelling};
}
constexpr Operation division(Op op, Text name, Text spelling) {
  return {op, name, Family::Arithmetic, Effect::MayTrap, twoIntegers, divisionCost, spelling};
}
constexpr Operation compute(Op op, Text name, Signature signature, Text spelling = "",
                            double cost = 1) {
  return {op, name, Family::Compute, Effect::None, signature, cost, spelling};
}
constexpr Operation inexact(Op op, Text name, Signature signature = oneReal) {
  return {op, name, Family::Inexact, Effect::None, signature, functionCost, ""};
}
constexpr Operation atomic(Op op, Text name, Text spelling,
                           Signature signature = access(Slot::Integer, 1)) {
  return {op, name, Family::Access, Effect::Writes, signature, atomicCost, spelling};
}
constexpr Operation collective(Op op, Text name, Signature signature, Text spelling) {
  return {op, name, Family::Collective, Effect::Synchronises, signature, 1, spelling};
}
constexpr Operation flow(Op op, Text name, Signature signature, double cost, Text spelling = "") {
  return {op, name, Family::Flow, Effect::Positional, signature, cost, spelling};
}

constexpr auto operations = std::to_array<Operation>({
    {Constant, "constant", Family::Leaf, Effect::None, {Slot::Any}, 0, ""},
    {Argument, "argument", Family::Leaf, Effect::None, {Slot::Any}, 0, ""},
    query(GlobalId, "get_global_id"),
    query(LocalId, "get_local_id"),
    query(GroupId, "get_group_id"),
    query(GlobalSize, "get_global_size"),
    query(LocalSize, "get_local_size"),
    query(GroupCount, "get_num_groups"),
    {ShuffleWidth, "kiln_shuffle_width", Family::Query, Effect::None, {Slot::I32}, 0, ""},
    {ThreadId, "thread_id", Family::Query, Effect::None, {Slot::I32}, 0, ""},

    linear(Add, "add", twoIntegers, "$w0 + $w1"),
    linear(Subtract, "sub", twoIntegers, "$w0 - $w1"),
    linear(Multiply, "mul", twoIntegers, "$w0 * $w1"),
    linear(MultiplyAdd, "mad", {Slot::Integer, {Slot::Same, Slot::Same, Slot::Same}},
           "$w0 * $w1 + $w2"),
    linear(SignExtend, "sext", integerCast, "$0", 0),
    linear(ZeroExtend, "zext", integerCast, "$u0"),
    linear(Truncate, "itrunc", integerCast, "$0", 0),
    linear(Induction, "induction", {Slot::Integer, {Slot::Same, Slot::Same, Slot::I64}},
           "$w0 + $w1 * $w2"),

    division(SignedDivide, "sdiv", "$0 / $1"),
    division(UnsignedDivide, "udiv", "$u0 / $u1"),
    division(SignedRemainder, "srem", "$0 % $1"),
    division(UnsignedRemainder, "urem", "$u0 % $u1"),
    arithmetic(PositiveDivide, "positive_div", twoIntegers, "$0 / max($1, ($T)1)", divisionCost),
    arithmetic(Equal, "eq", integerTest, "$0 == $1"),
    arithmetic(SignedLess, "slt", integerTest, "$0 < $1"),
    arithmetic(UnsignedLess, "ult", integerTest, "$u0 < $u1"),
    arithmetic(Not, "not", {Slot::Bool, {Slot::Bool}}, "!$0", 0),
    arithmetic(Select, "select", {Slot::Any, {Slot::Bool, Slot::Same, Slot::Same}}, "$0 ? $1 : $2"),
    arithmetic(And, "and", truths, " && "),
    arithmetic(Or, "or", truths, " || "),

    compute(ShiftLeft, "shl", twoIntegers, "$w0 << $1"),
    compute(SignedShiftRight, "ashr", twoIntegers, "$0 >> $1"),
    compute(UnsignedShiftRight, "lshr", twoIntegers, "$u0 >> $1"),
    compute(BitAnd, "bit_and", twoIntegers, "$0 & $1"),
    compute(BitOr, "bit_or", twoIntegers, "$0 | $1"),
    compute(BitXor, "bit_xor", {Slot::Bits, {Slot::Same, Slot::Same}}, "$0 ^ $1"),
    compute(LowBit, "low_bit", {Slot::Bool, {Slot::Integer}}, "($0 & 1) != 0"),
    compute(CountOnes, "popcount", oneInteger, "popcount($u0)"),
    compute(CountLeadingZeros, "clz", oneInteger, "clz($u0)"),
    compute(RotateLeft, "rotate", twoIntegers, "rotate($u0, $u1)"),
    compute(MultiplyHigh, "mul_hi", twoIntegers, "mul_hi($u0, $u1)"),
    compute(SignedToReal, "sitofp", {Slot::Real, {Slot::Integer}}, "($T)$0"),
    compute(UnsignedToReal, "uitofp", {Slot::Real, {Slot::Bits}}, "($T)$u0"),
    compute(RealToSigned, "fptosi", {Slot::Bits, {Slot::Real}}, "($T)$0"),
    compute(RealToUnsigned, "fptoui", {Slot::Bits, {Slot::Real}}, "($U)$0"),
    compute(RealToReal, "fpcast", {Slot::Real, {Slot::Real}}, "($T)$0"),
    compute(Bitcast, "bitcast", {Slot::Any, {Slot::Any}}, "as_$T($0)"),
    compute(Opaque, "opaque", {Slot::Any, {Slot::Same}}, "as_$T(as_$I($0) ^ hidden_zero)"),
    compute(Seal, "seal", {Slot::Any, {Slot::Same}}, "as_$T(as_$I($0) ^ hidden_zero)"),
    compute(Conceal, "conceal", oneInteger, "kiln_conceal($0)"),

    compute(RealAdd, "fadd", twoReals, "$0 + $1"),
    compute(RealSubtract, "fsub", twoReals, "$0 - $1"),
    compute(RealMultiply, "fmul", twoReals, "$0 * $1"),
    compute(RealDivide, "fdiv", twoReals, "$0 / $1", divisionCost),
    compute(RealNegate, "fneg", oneReal, "-$0"),
    compute(OrderedEqual, "fcmp_oeq", realTest, "$0 == $1"),
    compute(OrderedGreater, "fcmp_ogt", realTest, "$0 > $1"),
    compute(OrderedGreaterEqual, "fcmp_oge", realTest, "$0 >= $1"),
    compute(OrderedLess, "fcmp_olt", realTest, "$0 < $1"),
    compute(OrderedLessEqual, "fcmp_ole", realTest, "$0 <= $1"),
    compute(OrderedNotEqual, "fcmp_one", realTest, "islessgreater($0, $1)"),
    compute(Ordered, "fcmp_ord", realTest, "isordered($0, $1)"),
    compute(Unordered, "fcmp_uno", realTest, "isunordered($0, $1)"),
    compute(UnorderedEqual, "fcmp_ueq", realTest, "!islessgreater($0, $1)"),
    compute(UnorderedGreater, "fcmp_ugt", realTest, "!($0 <= $1)"),
    compute(UnorderedGreaterEqual, "fcmp_uge", realTest, "!($0 < $1)"),
    compute(UnorderedLess, "fcmp_ult", realTest, "!($0 >= $1)"),
    compute(UnorderedLessEqual, "fcmp_ule", realTest, "!($0 > $1)"),
    compute(UnorderedNotEqual, "fcmp_une", realTest, "$0 != $1"),
    compute(IsNan, "isnan", {Slot::I32, {Slot::Real}}),
    compute(IsInf, "isinf", {Slot::I32, {Slot::Real}}),
    compute(IsFinite, "isfinite", {Slot::I32, {Slot::Real}}),
    compute(IsNormal, "isnormal", {Slot::I32, {Slot::Real}}),
    compute(Ilogb, "ilogb", {Slot::I32, {Slot::Real}}),
    compute(Ceil, "ceil", oneReal),
    compute(Copysign, "copysign", twoReals),
    compute(Fabs, "fabs", oneReal),
    compute(Fdim, "fdim", twoReals),
    compute(Floor, "floor", oneReal),
    compute(Fma, "fma", {Slot::Real, {Slot::Same, Slot::Same, Slot::Same}}),
    compute(Fmax, "fmax", twoReals),
    compute(Fmin, "fmin", twoReals),
    compute(Fmod, "fmod", twoReals),
    compute(Ldexp, "ldexp", realAndInteger),
    compute(Logb, "logb", oneReal),
    compute(Nextafter, "nextafter", twoReals),
    compute(Remainder, "remainder", twoReals),
    compute(Rint, "rint", oneReal),
    compute(Round, "round", oneReal),
    compute(Trunc, "trunc", oneReal),
    inexact(Acos, "acos"),
    inexact(Acosh, "acosh"),
    inexact(Asin, "asin"),
    inexact(Asinh, "asinh"),
    inexact(Atan, "atan"),
    inexact(Atan2, "atan2", twoReals),
    inexact(Atanh, "atanh"),
    inexact(Cbrt, "cbrt"),
    inexact(Cos, "cos"),
    inexact(Cosh, "cosh"),
    inexact(Erf, "erf"),
    inexact(Erfc, "erfc"),
    inexact(Exp, "exp"),
    inexact(Exp10, "exp10"),
    inexact(Exp2, "exp2"),
    inexact(Expm1, "expm1"),
    inexact(Hypot, "hypot", twoReals),
    inexact(Lgamma, "lgamma"),
    inexact(Log, "log"),
    inexact(Log10, "log10"),
    inexact(Log1p, "log1p"),
    inexact(Log2, "log2"),
    inexact(Pow, "pow", twoReals),
    inexact(Pown, "pown", realAndInteger),
    inexact(Rsqrt, "rsqrt"),
    inexact(Sin, "sin"),
    inexact(Sinh, "sinh"),
    inexact(Sqrt, "sqrt"),
    inexact(Tan, "tan"),
    inexact(Tanh, "tanh"),
    inexact(Tgamma, "tgamma"),

    compute(Extract, "extract", {Slot::Any, {Slot::Any}, Last::Required, "offset"}, "", 0),
    compute(Pack, "pack", {Slot::Any, {Slot::Any}, Last::Repeated}, "", 0),

    {Load, "load", Family::Access, Effect::Reads, access(Slot::Any, 0), 1, "$M"},
    {Store, "store", Family::Access, Effect::Writes, access(Slot::Any, 1), 1, "$M = $1"},
    atomic(AtomicAdd, "atomic_add", "$Aadd($P, $1)"),
    atomic(AtomicSubtract, "atomic_sub", "$Asub($P, $1)"),
    atomic(AtomicAnd, "atomic_and", "$Aand($P, $1)"),
    atomic(AtomicOr, "atomic_or", "$Aor($P, $1)"),
    atomic(AtomicXor, "atomic_xor", "$Axor($P, $1)"),
    atomic(AtomicSignedMin, "atomic_min", "$Amin($P, $1)"),
    atomic(AtomicSignedMax, "atomic_max", "$Amax($P, $1)"),
    atomic(AtomicUnsignedMin, "atomic_umin", "$Amin($Q, $u1)"),
    atomic(AtomicUnsignedMax, "atomic_umax", "$Amax($Q, $u1)"),
    atomic(AtomicExchange, "atomic_xchg", "$Axchg($P, $1)"),
    atomic(AtomicCompareExchange, "atomic_cmpxchg", "$Acmpxchg($P, $1, $2)",
           access(Slot::Integer, 2)),
    atomic(AtomicRealAdd, "atomic_fadd", "$F($P, $1)", access(Slot::Real, 1)),

    collective(Barrier, "barrier", orders, "barrier($S)"),
    collective(Fence, "kiln_fence", orders, "kiln_fence($S)"),
    collective(Shuffle, "kiln_shuffle", {Slot::I32, {Slot::I32, Slot::I32, Slot::I32}},
               "kiln_shuffle($u0, $u1, $u2)"),

    flow(If, "if", {Slot::None, {Slot::Bool}}, 1),
    flow(For, "for", {Slot::None, {Slot::Integer}}, 2),
    flow(End, "end", {Slot::None}, 1),
    flow(Loop, "loop", {Slot::Bool, {Slot::Bool, Slot::I64}, Last::Optional}, 2),
    flow(Repeat, "repeat", {Slot::None, {Slot::Bool}}, 2),
    flow(Iteration, "iteration", {Slot::Integer, {Slot::I64}, Last::Optional}, 0),
    flow(Phi, "phi", {Slot::Any, {Slot::Same, Slot::Same}}, 1, "$0"),
    flow(ExitTest, "exit_test", {Slot::Bool, {Slot::Bool}}, 0, "$0"),
    flow(Result, "result", {Slot::Any, {Slot::Same}}, 0, "$0"),
    flow(StandIn, "stand_in", {Slot::I64, {Slot::I64, Slot::I64, Slot::I64}, Last::Required, "dim"},
         0, "$0"),
    flow(Assume, "assume", {Slot::None, {Slot::Bool}}, 0),
});

constexpr bool hasOneRowForEachOp() {
  for (std::size_t index = 0; index < operations.size(); ++index) {
    if (operations[index].op != Op(index)) return false;
  }
  return operations.back().op == Assume;
}
static_assert(hasOneRowForEachOp(), "the table must follow the order of `Op`");

} // namespace

Text nameOf(Type type) { return typeNames.at(std::size_t(type)); }

std::optional<Type> findType(Text name) {
  const auto* found = std::ranges::find(typeNames, name);
  return found != typeNames.end() ? std::optional(Type(found - typeNames.begin())) : std::nullopt;
}

std::int64_t sizeOf(Type type) { return typeSizes.at(std::size_t(type)); }

Type integerOfSize(std::int64_t bytes) {
  for (const Type type : {Type::I8, Type::I16, Type::I32, Type::I64, Type::I32x4}) {
    if (sizeOf(type) == bytes) return type;
  }
  throw std::logic_error("the kernel IR has no integer of this size");
}

const Operation& describe(Op op) { return operations.at(std::size_t(op)); }

std::optional<Op> findOperation(Text name) {
  const auto* found = std::ranges::find(operations, name, &Operation::name);
  return found != operations.end() ? std::optional(found->op) : std::nullopt;
}

} // namespace kiln::detail::ir
