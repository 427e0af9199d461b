// The standard algorithms that look for an element. Each is a reduction over indices, and reads no
// element on the host, which would fetch it from the device.
#pragma once

#include <kiln/detail/par/reductions.hpp>
#include <kiln/detail/shapes.hpp>

#include <functional>
#include <utility>

namespace kiln::detail {

template <class Map>
struct IndexIf {
  Map map;

  std::int64_t operator()(typename Map::Id id) {
    return map(id) ? map.items.indexOf(id) : map.items.count;
  }
};

struct Least {
  std::int64_t operator()(std::int64_t a, std::int64_t b) const { return lesserOf(a, b); }
};

/// The first index for which the map gives true, or else the count. A launch cannot stop early, so
/// each takes a stretch 16 times as long as the last.
template <class Map>
std::int64_t firstIndexOf(const Map& map) {
  const std::int64_t count = map.items.count;
  std::int64_t found = count;
  for (std::int64_t start = 0, length = 1 << 20; start < count && found == count; length *= 16) {
    length = lesserOf(length, count - start);
    found = detail::reduceWith(Strategy::SuitDevice, nullptr, map.items.range(start, length), count,
                               Least{}, IndexIf<Map>{map});
    start += length;
  }
  return found;
}

template <class T>
struct Nominee {
  T value;
  /// Negative for the initial value, which loses to any other.
  std::int64_t index;
};

enum class Extreme : std::uint8_t { FirstLeast, FirstGreatest, LastGreatest };

/// Ties are settled by index, so the choice is commutative.
template <Extreme Wanted, class T, class Less>
inline Nominee<T> choose(Nominee<T> early, Nominee<T> late, Less& less) {
  if (late.index < early.index) std::swap(early, late);
  const bool takesLate = early.index < 0 || (Wanted == Extreme::FirstGreatest
                                                 ? detail::holds(less, early.value, late.value)
                                                 : detail::holds(less, late.value, early.value) ==
                                                       (Wanted == Extreme::FirstLeast));
  if (takesLate) early = late;
  return early;
}

/// A nominee for each extreme that is wanted.
template <class T, Extreme... Wanted>
struct Nominees {
  Nominee<T> each[sizeof...(Wanted)];

  static Nominees of(const T& value, std::int64_t index) {
    return {{(static_cast<void>(Wanted), Nominee<T>{value, index})...}};
  }
};

template <class Less>
struct ChooseEach {
  Less less;

  template <class T, Extreme... Wanted>
  auto operator()(Nominees<T, Wanted...> a, const Nominees<T, Wanted...>& b) {
    int i = 0;
    ((a.each[i] = detail::choose<Wanted>(a.each[i], b.each[i], less), ++i), ...);
    return a;
  }
};

template <class It, class Result>
struct Nominate {
  Items<It> items;

  Result operator()(typename Items<It>::Id id) const {
    return Result::of(items(id), items.indexOf(id));
  }
};

/// The first and the last of the extremes that are wanted.
template <Extreme... Wanted, class It, class Less>
std::pair<It, It> findExtremes(It first, It last, Less less) {
  using Result = Nominees<ValueOf<It>, Wanted...>;
  if (first == last) return {last, last};
  const Items<It> items{first, detail::lengthOf(first, last)};
  const Result result = detail::reduceWith(
      Strategy::SuitDevice, nullptr, items.range(), Result::of(detail::anyValue<ValueOf<It>>(), -1),
      ChooseEach<Less>{std::move(less)}, Nominate<It, Result>{items});
  return {detail::advanced(first, result.each[0].index),
          detail::advanced(first, result.each[sizeof...(Wanted) - 1].index)};
}

} // namespace kiln::detail

namespace std {

template <kiln::detail::ParInput It, kiln::detail::ParPredicate<iter_reference_t<It>> Condition>
It find_if(kiln::ParallelPolicy /*policy*/, It first, It last, Condition predicate) {
  const auto map =
      kiln::detail::mapOf(first, last, kiln::detail::Gives<true, Condition>{std::move(predicate)});
  return kiln::detail::advanced(first, kiln::detail::firstIndexOf(map));
}

template <kiln::detail::ParInput It, kiln::detail::ParPredicate<iter_reference_t<It>> Condition>
bool any_of(kiln::ParallelPolicy policy, It first, It last, Condition predicate) {
  return std::find_if(policy, first, last, std::move(predicate)) != last;
}

template <kiln::detail::ParInput It, kiln::detail::ParPredicate<iter_reference_t<It>> Condition>
bool none_of(kiln::ParallelPolicy policy, It first, It last, Condition predicate) {
  return std::find_if(policy, first, last, std::move(predicate)) == last;
}

template <kiln::detail::ParInput It, kiln::detail::ParPredicate<iter_reference_t<It>> Condition>
bool all_of(kiln::ParallelPolicy /*policy*/, It first, It last, Condition predicate) {
  const auto map =
      kiln::detail::mapOf(first, last, kiln::detail::Gives<false, Condition>{std::move(predicate)});
  return kiln::detail::firstIndexOf(map) == map.items.count;
}

template <
    kiln::detail::ParInput It, kiln::detail::ParInput It2,
    kiln::detail::ParPredicate<iter_reference_t<It>, iter_reference_t<It2>> Condition = equal_to<>>
bool equal(kiln::ParallelPolicy /*policy*/, It first, It last, It2 second,
           Condition predicate = {}) {
  const auto map = kiln::detail::mapOf(first, last, second,
                                       kiln::detail::Gives<false, Condition>{std::move(predicate)});
  return kiln::detail::firstIndexOf(map) == map.items.count;
}

template <
    kiln::detail::ParInput It, kiln::detail::ParInput It2,
    kiln::detail::ParPredicate<iter_reference_t<It>, iter_reference_t<It2>> Condition = equal_to<>>
bool equal(kiln::ParallelPolicy policy, It first, It last, It2 second, It2 secondLast,
           Condition predicate = {}) {
  return kiln::detail::lengthOf(first, last) == kiln::detail::lengthOf(second, secondLast) &&
         std::equal(policy, first, last, second, std::move(predicate));
}

template <kiln::detail::PlainInput It, kiln::detail::Compares<It> Less = less<>>
It min_element(kiln::ParallelPolicy /*policy*/, It first, It last, Less compare = {}) {
  using enum kiln::detail::Extreme;
  return kiln::detail::findExtremes<FirstLeast>(first, last, std::move(compare)).first;
}

template <kiln::detail::PlainInput It, kiln::detail::Compares<It> Less = less<>>
It max_element(kiln::ParallelPolicy /*policy*/, It first, It last, Less compare = {}) {
  using enum kiln::detail::Extreme;
  return kiln::detail::findExtremes<FirstGreatest>(first, last, std::move(compare)).first;
}

template <kiln::detail::PlainInput It, kiln::detail::Compares<It> Less = less<>>
pair<It, It> minmax_element(kiln::ParallelPolicy /*policy*/, It first, It last, Less compare = {}) {
  using enum kiln::detail::Extreme;
  return kiln::detail::findExtremes<FirstLeast, LastGreatest>(first, last, std::move(compare));
}

} // namespace std
