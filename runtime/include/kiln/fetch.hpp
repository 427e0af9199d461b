#pragma once

#include <kiln/detail/export.hpp>
#include <kiln/detail/host_bytes.hpp>

#include <cstddef>

namespace kiln {

/// Brings managed memory to the host, readable and writable until the next launch that uses it.
/// Call it before giving that memory to what bypasses the C library: MPI, a driver, or a raw system
/// call. It does nothing to other memory, or in a build without `MANAGED`.
KILN_API void fetch(const void* pointer, std::size_t bytes);

/// For a container's elements, and for containers that are its elements.
template <class Container>
  requires requires(const Container& container, detail::HostBytes& bytes) {
    detail::collectBytes(container, bytes);
  }
void fetch(const Container& container) {
  detail::HostBytes bytes;
  detail::collectBytes(container, bytes);
  for (const detail::ByteSpan part : bytes) kiln::fetch(part.data(), part.size());
}

} // namespace kiln
