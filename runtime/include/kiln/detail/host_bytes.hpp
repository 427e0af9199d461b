// The memory that `Kernel::put`, `Kernel::get` and `fetch` move for a container.
#pragma once

#include <kiln/buffer.hpp>
#include <kiln/detail/container.hpp>

#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

namespace kiln::detail {

using ByteSpan = std::span<const std::byte>;
using HostBytes = std::vector<ByteSpan>;

/// A `Buffer` keeps track of itself.
template <class T>
void collectBytes(const Buffer<T>& /*buffer*/, HostBytes& /*bytes*/) {}

template <class Allocator>
void collectBytes(const std::vector<bool, Allocator>& bits, HostBytes& bytes) {
  // The standard gives no access to the words, but an iterator starts with a pointer to its own.
  const auto first = bits.begin();
  const std::byte* words = nullptr;
  __builtin_memcpy(static_cast<void*>(&words), static_cast<const void*>(&first), sizeof words);
  bytes.emplace_back(words, (bits.size() + 63) / 64 * 8);
}

template <Contiguous C>
void collectBytes(const C& container, HostBytes& bytes) {
  using Element = ElementOf<const C>;
  bytes.push_back(std::as_bytes(std::span(std::data(container), std::size(container))));
  if constexpr (Iterable<const Element>) {
    if constexpr (Borrowed<Element> || !std::is_trivially_copyable_v<Element>) {
      for (const Element& row : container) collectBytes(row, bytes);
    }
  }
}

} // namespace kiln::detail
