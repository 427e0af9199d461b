// Defines the reductions and atomic updates that offload_front.hpp declares.
#pragma once

#include <kiln/atomic.hpp>
#include <kiln/detail/offload_front.hpp>

#include <limits>
#include <type_traits>

namespace kiln::detail {

template <KilnOperator Op, class Left, class Right>
auto applyOperator([[maybe_unused]] Left left, Right right) {
  using enum KilnOperator;
  // clang-format off
  if constexpr (Op == KilnAdd) return left + right;
  else if constexpr (Op == KilnSubtract) return left - right;
  else if constexpr (Op == KilnMultiply) return left * right;
  else if constexpr (Op == KilnDivide) return left / right;
  else if constexpr (Op == KilnBitAnd) return left & right;
  else if constexpr (Op == KilnBitOr) return left | right;
  else if constexpr (Op == KilnBitXor) return left ^ right;
  else if constexpr (Op == KilnShiftLeft) return left << right;
  else if constexpr (Op == KilnShiftRight) return left >> right;
  else if constexpr (Op == KilnAnd) return left && right;
  else if constexpr (Op == KilnOr) return left || right;
  else if constexpr (Op == KilnMin) return right < left ? right : left;
  else if constexpr (Op == KilnMax) return right > left ? right : left;
  else return right;
  // clang-format on
}

template <KilnOperator Op, class T>
T kilnIdentityOf() {
  using enum KilnOperator;
  using Limits = std::numeric_limits<T>;
  static_assert(Limits::is_specialized, "the standard library knows no limits of this type");
  constexpr bool hasInfinity = Limits::has_infinity && !__FINITE_MATH_ONLY__;
  // clang-format off
  if constexpr (Op == KilnMultiply || Op == KilnAnd) return T{1};
  else if constexpr (Op == KilnBitAnd) return static_cast<T>(-1);
  else if constexpr (Op == KilnMin) return hasInfinity ? Limits::infinity() : Limits::max();
  else if constexpr (Op == KilnMax && hasInfinity) return -Limits::infinity();
  else if constexpr (Op == KilnMax) return Limits::lowest();
  // A compiler may drop the addition of this zero, but not of the other.
  else if constexpr (Op == KilnAdd && std::is_floating_point_v<T>) return -T{};
  else return T{};
  // clang-format on
}

/// Unlike `atomicLoad`, it takes any type that `omp atomic` does, such as `bool` or a pointer.
template <class T>
T kilnRead(const T& place) {
  T value;
  __atomic_load(&place, &value, __ATOMIC_RELAXED);
  return value;
}

template <KilnOperator Op, bool IsReversed, class T, class Operand>
KilnChange<T> kilnUpdate(T& place, Operand operand) {
  using enum KilnOperator;
  const auto updated = [&](T old) {
    if constexpr (IsReversed) {
      return static_cast<T>(detail::applyOperator<Op>(operand, old));
    } else {
      return static_cast<T>(detail::applyOperator<Op>(old, operand));
    }
  };
  // Whether converting the operand first gives the same result.
  constexpr bool isDirect =
      AtomicNumber<T> && (std::is_integral_v<T> ? !std::is_floating_point_v<Operand>
                                                : std::is_same_v<decltype(place + operand), T>);
  using Value = std::conditional_t<AtomicNumber<T>, T, Operand>;
  const auto value = static_cast<Value>(operand);
  T old;
  // clang-format off
  if constexpr (Op == KilnAssign && AtomicNumber<T>) old = kiln::atomicExchange(place, value);
  else if constexpr (isDirect && Op == KilnAdd) old = kiln::atomicAdd(place, value);
  else if constexpr (isDirect && Op == KilnSubtract && !IsReversed) old = kiln::atomicSub(place, value);
  else if constexpr (isDirect && Op == KilnBitAnd) old = kiln::atomicAnd(place, value);
  else if constexpr (isDirect && Op == KilnBitOr) old = kiln::atomicOr(place, value);
  else if constexpr (isDirect && Op == KilnBitXor) old = kiln::atomicXor(place, value);
  else if constexpr (isDirect && Op == KilnMin) old = kiln::atomicMin(place, value);
  else if constexpr (isDirect && Op == KilnMax) old = kiln::atomicMax(place, value);
  else for (old = detail::kilnRead(place); !detail::tryReplace(place, old, updated(old));) continue;
  // clang-format on
  return {old, updated(old)};
}

/// Combines the `kilnTotals` of reductions with these operators.
template <KilnOperator Op, KilnOperator... Rest>
struct CombineTotals {
  template <class T>
  T operator()(const T& left, const T& right) const {
    if constexpr (sizeof...(Rest) == 0) {
      return static_cast<T>(detail::applyOperator<Op>(left, right));
    } else {
      return {CombineTotals<Op>{}(left.kilnHead, right.kilnHead),
              CombineTotals<Rest...>{}(left.kilnRest, right.kilnRest)};
    }
  }
};

template <class Totals, class T, class... Rest>
void storeTotals(const Totals& totals, T& place, Rest&... rest) {
  if constexpr (sizeof...(rest) == 0) {
    place = totals;
  } else {
    place = totals.kilnHead;
    detail::storeTotals(totals.kilnRest, rest...);
  }
}

} // namespace kiln::detail
