#include <kiln/fetch.hpp>

#include "heap/heap_pager.hpp"
#include "plan/footprint.hpp"

namespace kiln {

void fetch(const void* pointer, std::size_t bytes) {
  const std::uintptr_t begin = detail::addressOf(pointer);
  if (detail::isHeapResident())
    detail::HeapPager::instance().fetch({begin, begin + std::min(bytes, SIZE_MAX - begin)});
}

} // namespace kiln
