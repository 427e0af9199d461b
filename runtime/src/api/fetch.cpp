#include <kiln/fetch.hpp>

#include "plan/footprint.hpp"
#include "support/managed_heap.hpp"

namespace kiln {

void fetch(const void* pointer, std::size_t bytes) {
  const std::uintptr_t begin = detail::addressOf(pointer);
  detail::HostPins().add({begin, begin + std::min(bytes, SIZE_MAX - begin)},
                         detail::PageAccess::Write, "kiln::fetch");
}

} // namespace kiln
