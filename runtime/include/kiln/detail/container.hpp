// What Kiln asks of a container, without the cost of parsing <ranges>.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

namespace kiln::detail {

template <class C>
concept Iterable = requires(C& container) {
  std::begin(container);
  std::end(container);
  std::size(container);
};

template <class C>
concept Contiguous = Iterable<C> && requires(C& container) { std::data(container); };

template <Iterable C>
using ElementOf = std::iter_value_t<decltype(std::begin(std::declval<C&>()))>;

/// A view, whose elements outlive it.
template <class C>
concept Borrowed = std::ranges::enable_borrowed_range<std::remove_cvref_t<C>>;

} // namespace kiln::detail
