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
template <bool Wanted, class Condition>
struct Gives {
  Condition predicate;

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

template <kiln::detail::ParInput It, class T, kiln::detail::ParFunction<iter_reference_t<It>> F,
          kiln::detail::Sums<T, kiln::detail::ResultOf<F, It>> Op>
T transform_reduce(kiln::ParallelPolicy /*policy*/, It first, It last, T init, Op op, F function) {
  return kiln::detail::sumOf(init, std::move(op),
                             kiln::detail::mapOf(first, last, std::move(function)));
}

template <kiln::detail::ParInput It, kiln::detail::ParInput It2, class T,
          kiln::detail::ParFunction<iter_reference_t<It>, iter_reference_t<It2>> F,
          kiln::detail::Sums<T, kiln::detail::ResultOf<F, It, It2>> Op>
T transform_reduce(kiln::ParallelPolicy /*policy*/, It first, It last, It2 second, T init, Op op,
                   F function) {
  return kiln::detail::sumOf(init, std::move(op),
                             kiln::detail::mapOf(first, last, second, std::move(function)));
}

template <kiln::detail::ParInput It, kiln::detail::ParInput It2, class T>
  requires kiln::detail::Sums<plus<>, T, kiln::detail::ResultOf<multiplies<>, It, It2>>
T transform_reduce(kiln::ParallelPolicy policy, It first, It last, It2 second, T init) {
  return std::transform_reduce(policy, first, last, second, init, plus<>(), multiplies<>());
}

template <kiln::detail::PlainInput It, class T = iter_value_t<It>,
          kiln::detail::Sums<T, iter_value_t<It>> Op = plus<>>
T reduce(kiln::ParallelPolicy /*policy*/, It first, It last, T init = T(), Op op = {}) {
  return kiln::detail::sumOf(init, std::move(op), kiln::detail::mapOf(first, last, identity()));
}

template <kiln::detail::ParInput It, kiln::detail::ParPredicate<iter_reference_t<It>> Condition>
iter_difference_t<It> count_if(kiln::ParallelPolicy /*policy*/, It first, It last,
                               Condition predicate) {
  return static_cast<iter_difference_t<It>>(kiln::detail::sumOf(
      int64_t{0}, plus<>(),
      kiln::detail::mapOf(first, last,
                          kiln::detail::Gives<true, Condition>{std::move(predicate)})));
}

template <kiln::detail::ParInput It, kiln::detail::Plain T>
  requires kiln::detail::Predicate<equal_to<>, const iter_value_t<It>&, const T&>
iter_difference_t<It> count(kiln::ParallelPolicy policy, It first, It last, const T& value) {
  return std::count_if(policy, first, last, kiln::detail::EqualTo<T>{value});
}

} // namespace std
