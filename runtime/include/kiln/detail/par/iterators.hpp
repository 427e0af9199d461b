// What the overloads for `kiln::par` accept, and how kernels see their iterators.
#pragma once

#include <kiln/detail/plain.hpp>
#include <kiln/detail/user_code.hpp>
#include <kiln/range.hpp>
#include <kiln/work_item.hpp>

#include <cstdint>
#include <functional>
#include <iterator>
#include <ranges>
#include <span>
#include <type_traits>

namespace kiln {

/// The type of `kiln::par`. It is no `std::is_execution_policy`, which would offer the standard
/// library's own overloads a policy that they cannot run.
struct ParallelPolicy {};

} // namespace kiln

namespace kiln::detail {

template <class It>
using ValueOf = std::iter_value_t<It>;
template <class It>
using ReferenceOf = std::iter_reference_t<It>;

template <class It>
concept ArrayIterator =
    std::contiguous_iterator<It> && !std::is_volatile_v<std::remove_reference_t<ReferenceOf<It>>>;

template <class It, class Bound>
concept CountsTo =
    std::is_same_v<It, std::ranges::iterator_t<std::ranges::iota_view<ValueOf<It>, Bound>>>;

/// A view's iterator does not name the view, so each likely bound is tried.
template <class It>
concept IotaIterator =
    std::random_access_iterator<It> && IdType<ReferenceOf<It>> &&
    (CountsTo<It, ValueOf<It>> || CountsTo<It, std::unreachable_sentinel_t> || CountsTo<It, int> ||
     CountsTo<It, long> || CountsTo<It, long long> || CountsTo<It, unsigned> ||
     CountsTo<It, unsigned long> || CountsTo<It, unsigned long long>);

template <class It>
concept ParInput = ArrayIterator<It> || IotaIterator<It>;

/// An input whose elements the algorithm copies.
template <class It>
concept PlainInput = ParInput<It> && Plain<ValueOf<It>>;

template <class It, class From>
concept ParOutput =
    ArrayIterator<It> && Plain<ValueOf<It>> && std::is_assignable_v<ReferenceOf<It>, From>;

/// An array whose elements the algorithm moves about.
template <class It>
concept PlainArray = ParOutput<It, ValueOf<It>&>;

/// A kernel cannot call through a pointer that the host made.
template <class F, class... Arguments>
concept ParFunction =
    std::is_class_v<F> && std::is_copy_constructible_v<F> && std::is_invocable_v<F&, Arguments...>;

template <class F, class... Arguments>
concept ParPredicate = ParFunction<F, Arguments...> && Predicate<F, Arguments...>;

template <class Less, class It>
concept Compares = ParPredicate<Less, ValueOf<It>&, ValueOf<It>&>;

/// What a function gives for the elements of these iterators.
template <class F, class... It>
using ResultOf = std::invoke_result_t<F&, ReferenceOf<It>...>;

/// An iota may be longer, but only a search that ends early could be run over it.
template <class It>
std::int64_t lengthOf(It first, It last) {
  return last - first > INT64_MAX ? INT64_MAX : static_cast<std::int64_t>(last - first);
}

template <class It>
It advanced(It first, std::int64_t count) {
  return first + static_cast<std::iter_difference_t<It>>(count);
}

/// An iota iterator, as plain data.
template <class T>
struct Counter {
  T first;

  T operator[](std::int64_t index) const {
    return static_cast<T>(static_cast<std::uint64_t>(first) + static_cast<std::uint64_t>(index));
  }
};

/// A pointer or a `Counter`. The iterator of an empty range is not looked at.
template <ParInput It>
auto cursorOf(It first, std::int64_t count) {
  if constexpr (ArrayIterator<It>) {
    return count > 0 ? std::to_address(first) : nullptr;
  } else {
    return Counter<ValueOf<It>>{count > 0 ? *first : ValueOf<It>{}};
  }
}

template <class It>
using CursorOf = decltype(detail::cursorOf(std::declval<It>(), 0));

/// The input of a launch with an item for each element. An array is a raw pointer here, so that a
/// function may reach an element's neighbours through its address.
///
/// A narrow iota's values are the items' ids themselves. The translator then knows that `a[i]` is a
/// run of neighbours, which it would not for a 64-bit index that is narrowed.
template <ParInput It>
struct Items {
  static constexpr bool areIds = !ArrayIterator<It> && sizeof(ValueOf<It>) < sizeof(std::int64_t);
  using Id = std::conditional_t<areIds, ValueOf<It>, std::int64_t>;

  Items(It first, std::int64_t length) : cursor(detail::cursorOf(first, length)), count(length) {}

  [[nodiscard]] Range range() const { return range(0, count); }
  [[nodiscard]] Range range(std::int64_t start, std::int64_t length) const {
    return Range::create(length).withOffset(firstId() + start);
  }
  [[nodiscard]] std::int64_t indexOf(Id id) const { return id - firstId(); }

  ReferenceOf<It> operator()(Id id) const {
    if constexpr (areIds) {
      return id;
    } else {
      return cursor[id];
    }
  }

  [[nodiscard]] std::int64_t firstId() const {
    if constexpr (areIds) {
      return cursor.first;
    } else {
      return 0;
    }
  }

  CursorOf<It> cursor;
  std::int64_t count;
};

/// A function of each item's element. This and the next are *maps*: they take an id, and have
/// `items`.
template <class It, class F>
struct MapOfOne {
  using Id = typename Items<It>::Id;
  Items<It> items;
  F function;

  auto operator()(Id id) {
    return detail::callAs<std::decay_t<ResultOf<F, It>>>(function, items(id));
  }
};

/// A function of each item's element, and of the one at the same index in a second input.
template <class It, class It2, class F>
struct MapOfTwo {
  using Id = typename Items<It>::Id;
  Items<It> items;
  CursorOf<It2> second;
  F function;

  auto operator()(Id id) {
    return detail::callAs<std::decay_t<ResultOf<F, It, It2>>>(function, items(id),
                                                              second[items.indexOf(id)]);
  }
};

template <class It, class F>
MapOfOne<It, F> mapOf(It first, It last, F function) {
  return {{first, detail::lengthOf(first, last)}, std::move(function)};
}

template <class It, class It2, class F>
MapOfTwo<It, It2, F> mapOf(It first, It last, It2 second, F function) {
  const std::int64_t count = detail::lengthOf(first, last);
  return {{first, count}, detail::cursorOf(second, count), std::move(function)};
}

/// A stretch of an iota, as a view like `std::span`.
template <class T>
struct CountedView {
  T first, last;

  [[nodiscard]] CountedView data() const { return *this; }

  /// The clamp changes nothing. It bounds the raw pointers that a function indexes with the value.
  T operator[](std::int64_t index) const {
    const T value = Counter<T>{first}[index];
    return value < first ? first : value > last ? last : value;
  }
};

/// The input of a kernel whose indices the translator cannot bound, which so needs an extent.
template <ParInput It>
auto viewOf(It first, std::int64_t count) {
  const auto cursor = detail::cursorOf(first, count);
  if constexpr (ArrayIterator<It>) {
    return std::span(cursor, static_cast<std::size_t>(count));
  } else {
    return CountedView<ValueOf<It>>{cursor[0], cursor[count - 1]};
  }
}

/// A stretch of an array, from which a function may reach the elements on either side.
template <class T>
struct OpenEndedView {
  T* first;
  std::int64_t lastIndex;

  [[nodiscard]] OpenEndedView data() const { return *this; }

  /// The clamp changes nothing. It bounds the pointer.
  T& operator[](std::int64_t index) const {
    return first[index < 0 ? 0 : index > lastIndex ? lastIndex : index];
  }
};

/// As `viewOf`, for the elements that an `F` is given.
template <class F, ParInput It>
auto viewFor(It first, std::int64_t count) {
  if constexpr (ArrayIterator<It> && !std::is_same_v<F, std::identity>) {
    return OpenEndedView<std::remove_reference_t<ReferenceOf<It>>>{detail::cursorOf(first, count),
                                                                   count - 1};
  } else {
    return detail::viewOf(first, count);
  }
}

template <class F, class It>
using ViewFor = decltype(detail::viewFor<F>(std::declval<It>(), 0));

} // namespace kiln::detail
