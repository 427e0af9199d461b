// `new` and `delete`. An allocator such as jemalloc has its own, which would bypass `malloc`; and
// the C++ library's would make all their callers one allocation site.
//
// Each form calls the one that the standard says, since a program may replace only some.
#include "state.hpp"
#include "support/heap_interface.hpp"

#include <cstdlib>
#include <new>

namespace kiln::detail {
namespace {

/// Until it is destroyed, a large block counts as the site's.
class SiteScope {
public:
  SiteScope(std::size_t size, const void* site) noexcept
      : isOutermost_(size >= smallestLargeBlock && heapThread.site == nullptr) {
    if (isOutermost_) heapThread.site = site;
  }
  SiteScope(const SiteScope&) = delete;
  SiteScope& operator=(const SiteScope&) = delete;
  ~SiteScope() {
    if (isOutermost_) heapThread.site = nullptr;
  }

private:
  bool isOutermost_;
};

template <class Allocate>
void* allocateOrThrow(const Allocate& allocate) {
  for (;;) {
    if (void* memory = allocate()) return memory;
    const std::new_handler handler = std::get_new_handler();
    if (handler == nullptr) throw std::bad_alloc();
    handler();
  }
}

template <class Allocate>
void* allocateOrNull(const Allocate& allocate) noexcept {
  try {
    return allocate();
  } catch (...) {
    return nullptr;
  }
}

} // namespace
} // namespace kiln::detail

using kiln::detail::allocateOrNull;
using kiln::detail::allocateOrThrow;
using kiln::detail::SiteScope;
using Alignment = std::align_val_t;
using NoThrow = const std::nothrow_t&;

// NOLINTBEGIN(*-inconsistent-declaration-parameter-name, *-named-parameter)

[[gnu::weak]] void* operator new(std::size_t size) {
  const SiteScope scope(size, __builtin_return_address(0));
  return allocateOrThrow([&] { return std::malloc(size); });
}
[[gnu::weak]] void* operator new(std::size_t size, Alignment alignment) {
  const SiteScope scope(size, __builtin_return_address(0));
  return allocateOrThrow([&] {
    void* memory = nullptr;
    return posix_memalign(&memory, std::max(std::size_t(alignment), sizeof memory), size) == 0
               ? memory
               : nullptr;
  });
}
[[gnu::weak]] void* operator new[](std::size_t size) {
  const SiteScope scope(size, __builtin_return_address(0));
  return operator new(size);
}
[[gnu::weak]] void* operator new[](std::size_t size, Alignment alignment) {
  const SiteScope scope(size, __builtin_return_address(0));
  return operator new(size, alignment);
}
[[gnu::weak]] void* operator new(std::size_t size, NoThrow) noexcept {
  const SiteScope scope(size, __builtin_return_address(0));
  return allocateOrNull([&] { return operator new(size); });
}
[[gnu::weak]] void* operator new(std::size_t size, Alignment alignment, NoThrow) noexcept {
  const SiteScope scope(size, __builtin_return_address(0));
  return allocateOrNull([&] { return operator new(size, alignment); });
}
[[gnu::weak]] void* operator new[](std::size_t size, NoThrow) noexcept {
  const SiteScope scope(size, __builtin_return_address(0));
  return allocateOrNull([&] { return operator new[](size); });
}
[[gnu::weak]] void* operator new[](std::size_t size, Alignment alignment, NoThrow) noexcept {
  const SiteScope scope(size, __builtin_return_address(0));
  return allocateOrNull([&] { return operator new[](size, alignment); });
}

[[gnu::weak]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::weak]] void operator delete(void* memory, Alignment) noexcept { std::free(memory); }
[[gnu::weak]] void operator delete(void* memory, std::size_t) noexcept { operator delete(memory); }
[[gnu::weak]] void operator delete(void* memory, NoThrow) noexcept { operator delete(memory); }
[[gnu::weak]] void operator delete(void* memory, std::size_t, Alignment alignment) noexcept {
  operator delete(memory, alignment);
}
[[gnu::weak]] void operator delete(void* memory, Alignment alignment, NoThrow) noexcept {
  operator delete(memory, alignment);
}
[[gnu::weak]] void operator delete[](void* memory) noexcept { operator delete(memory); }
[[gnu::weak]] void operator delete[](void* memory, Alignment alignment) noexcept {
  operator delete(memory, alignment);
}
[[gnu::weak]] void operator delete[](void* memory, std::size_t) noexcept {
  operator delete[](memory);
}
[[gnu::weak]] void operator delete[](void* memory, NoThrow) noexcept { operator delete[](memory); }
[[gnu::weak]] void operator delete[](void* memory, std::size_t, Alignment alignment) noexcept {
  operator delete[](memory, alignment);
}
[[gnu::weak]] void operator delete[](void* memory, Alignment alignment, NoThrow) noexcept {
  operator delete[](memory, alignment);
}

// NOLINTEND(*-inconsistent-declaration-parameter-name, *-named-parameter)
