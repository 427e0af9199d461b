// A launch makes and drops dozens of short lists, and `malloc` would take a quarter of its time.
// So each thread keeps the last few small blocks of each size that it freed.
#pragma once

#include <cstddef>
#include <vector>

namespace kiln::detail {

void* takeRecycled(std::size_t bytes);
/// Any thread may give a block back.
void recycle(void* block, std::size_t bytes) noexcept;

template <class T>
struct Recycler {
  using value_type = T;

  Recycler() = default;
  template <class U>
  Recycler(Recycler<U> /*other*/) noexcept {}

  // NOLINTBEGIN(bugprone-sizeof-expression): `T` may be a pointer
  T* allocate(std::size_t count) { return static_cast<T*>(takeRecycled(count * sizeof(T))); }
  void deallocate(T* block, std::size_t count) noexcept {
    recycle(static_cast<void*>(block), count * sizeof(T));
  }
  // NOLINTEND(bugprone-sizeof-expression)

  friend bool operator==(Recycler, Recycler) = default;
};

/// A vector on the path of every launch.
template <class T>
using QuickVector = std::vector<T, Recycler<T>>;

} // namespace kiln::detail
