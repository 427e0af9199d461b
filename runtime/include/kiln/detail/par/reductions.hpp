// The standard algorithms that add up or count.
#pragma once

#include <kiln/detail/par/sum_type.hpp>
#include <kiln/reduce.hpp>

#include <functional>

namespace kiln::detail {

template <class T, class Op, class Map>
T sumOf(T init, Op op, Map map) {
  using Sum = SumType<T, std::invoke_result_t<Map&, typename Map::Id>, Op>;
  if (map.items.count == 0) return init;
  const Range range = map.items.range();
  return static_cast<T>(detail::reduceWith(Strategy::SuitDevice, nullptr, range,
                                           static_cast<Sum>(init), std::move(op), std::move(map)));
}

/// Whether a predicate gives `Wanted`, as a `bool`.
template <bool Wanted, class P>
struct Gives {
  P predicate;

  template <class... Arguments>
  bool operator()(Arguments&&... arguments) {
    return detail::holds(predicate, std::forward<Arguments>(arguments)...) == Wanted;
  }
};

template <class T>
struct EqualTo {
  T value;

  template <class Element>
  bool operator()(const Element& element) const {
    return std::equal_to<>()(element, value);
  }
};

} // namespace kiln::detail

namespace std {

template <kiln::detail::ParInput I, class T, kiln::detail::ParFunction<iter_reference_t<I>> F,
          kiln::detail::Sums<T, kiln::detail::ResultOf<F, I>> Op>
T transform_reduce(kiln::ParallelPolicy /*policy*/, I first, I last, T init, Op op, F function) {
  return kiln::detail::sumOf(init, std::move(op),
                             kiln::detail::mapOf(first, last, std::move(function)));
}

template <kiln::detail::ParInput I, kiln::detail::ParInput J, class T,
          kiln::detail::ParFunction<iter_reference_t<I>, iter_reference_t<J>> F,
          kiln::detail::Sums<T, kiln::detail::ResultOf<F, I, J>> Op>
T transform_reduce(kiln::ParallelPolicy /*policy*/, I first, I last, J second, T init, Op op,
                   F function) {
  return kiln::detail::sumOf(init, std::move(op),
                             kiln::detail::mapOf(first, last, second, std::move(function)));
}

template <kiln::detail::ParInput I, kiln::detail::ParInput J, class T>
  requires kiln::detail::Sums<plus<>, T, kiln::detail::ResultOf<multiplies<>, I, J>>
T transform_reduce(kiln::ParallelPolicy policy, I first, I last, J second, T init) {
  return std::transform_reduce(policy, first, last, second, init, plus<>(), multiplies<>());
}

template <kiln::detail::PlainInput I, class T = iter_value_t<I>,
          kiln::detail::Sums<T, iter_value_t<I>> Op = plus<>>
T reduce(kiln::ParallelPolicy /*policy*/, I first, I last, T init = T(), Op op = {}) {
  return kiln::detail::sumOf(init, std::move(op), kiln::detail::mapOf(first, last, identity()));
}

template <kiln::detail::ParInput I, kiln::detail::ParPredicate<iter_reference_t<I>> P>
iter_difference_t<I> count_if(kiln::ParallelPolicy /*policy*/, I first, I last, P predicate) {
  return static_cast<iter_difference_t<I>>(kiln::detail::sumOf(
      int64_t{0}, plus<>(),
      kiln::detail::mapOf(first, last, kiln::detail::Gives<true, P>{std::move(predicate)})));
}

template <kiln::detail::ParInput I, kiln::detail::Plain T>
  requires kiln::detail::Predicate<equal_to<>, const iter_value_t<I>&, const T&>
iter_difference_t<I> count(kiln::ParallelPolicy policy, I first, I last, const T& value) {
  return std::count_if(policy, first, last, kiln::detail::EqualTo<T>{value});
}

} // namespace std
