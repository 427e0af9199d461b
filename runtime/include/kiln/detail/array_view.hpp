// How an algorithm's kernels see a container: as a `Buffer` or a `std::span`. One that is not
// contiguous goes through a `Buffer` of its own.
#pragma once

#include <kiln/buffer.hpp>
#include <kiln/detail/container.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace kiln::detail {

/// Having `data()` is not enough: a row of a matrix may have that, and a stride.
template <class C>
concept Dense = Contiguous<C> && std::contiguous_iterator<decltype(std::begin(std::declval<C&>()))>;

template <class C>
std::int64_t countOf(const C& container) {
  return static_cast<std::int64_t>(std::size(container));
}

template <class C>
auto viewToRead(const C& in) {
  if constexpr (Dense<const C> && !isBuffer<C>) {
    return std::span<const ElementOf<const C>>(std::data(in), std::size(in));
  } else {
    return Buffer<ElementOf<const C>>(in);
  }
}

/// For the first `count` elements. `writeBack` must follow.
template <class C>
auto viewToWrite(C& out, std::size_t count) {
  if constexpr (isBuffer<C>) {
    return Buffer<ElementOf<C>>(out);
  } else if constexpr (Dense<C>) {
    return std::span<ElementOf<C>>(std::data(out), count);
  } else {
    return Buffer<ElementOf<C>>(count);
  }
}

/// `writeBack` must follow.
template <class C>
auto viewToUpdate(C& container) {
  if constexpr (Dense<C>) {
    return detail::viewToWrite(container, std::size(container));
  } else {
    return Buffer<ElementOf<C>>(container);
  }
}

template <class View, class C>
void writeBack(const View& view, C& container) {
  if constexpr (!Dense<C>) {
    auto next = std::begin(container);
    for (const auto& element : view.read()) *next++ = element;
  }
}

/// Where a view's elements are on the host, without fetching them.
template <class View>
std::span<const std::byte> hostBytesOf(const View& view) {
  if constexpr (isBuffer<View>) {
    if (view.empty()) return {};
    return {BufferAccess::handleOf(view)->host, view.size() * sizeof(typename View::value_type)};
  } else {
    return std::as_bytes(view);
  }
}

} // namespace kiln::detail
