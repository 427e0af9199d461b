// The type in which the standard's reductions and scans are worked out. The standard applies the
// operation to elements as they are, while a kernel first converts them all to one type. That type
// must lose nothing: `reduce` of {2.5, 0.5} from 10 by multiplication is 12, and not 0.
#pragma once

#include <kiln/detail/par/iterators.hpp>
#include <kiln/scan.hpp>

#include <type_traits>

namespace kiln::detail {

/// `void` where there is none.
template <class T, class Element, class Op>
auto chooseSumType() {
  using Result = std::decay_t<std::invoke_result_t<Op&, T&, Element&>>;
  if constexpr (!std::is_arithmetic_v<T> || !std::is_arithmetic_v<Element>) {
    constexpr bool holdsAll = std::is_same_v<Element, T> || std::is_same_v<Result, T>;
    return std::conditional<
        holdsAll && std::is_convertible_v<Element, T> && !std::is_arithmetic_v<T>, T, void>{};
  } else if constexpr (Widens<Element, T>) {
    return std::type_identity<T>{};
  } else if constexpr (std::is_arithmetic_v<Result>) {
    using Common = std::common_type_t<T, Element, Result>;
    constexpr bool roundsResult = std::is_integral_v<Result> && !std::is_integral_v<Common> &&
                                  sizeof(Result) >= sizeof(Common);
    if constexpr (std::is_unsigned_v<Common> && std::is_signed_v<Result>) {
      return std::conditional<sizeof(Common) < sizeof(std::int64_t), std::int64_t, void>{};
    } else {
      return std::conditional<roundsResult, void, Common>{};
    }
  } else {
    return std::type_identity<void>{};
  }
}

/// For an initial value of type `T`.
template <class T, class Element, class Op>
using SumType = typename decltype(detail::chooseSumType<T, std::decay_t<Element>, Op>())::type;

template <class Op, class Sum>
concept Combines = Plain<Sum> && ParFunction<Op, Sum&, Sum&> &&
                   std::is_convertible_v<std::invoke_result_t<Op&, Sum&, Sum&>, Sum>;

template <class Op, class T, class Element>
concept Sums = Plain<T> && ParFunction<Op, T&, std::decay_t<Element>&> &&
               Combines<Op, SumType<T, Element, Op>>;

} // namespace kiln::detail
