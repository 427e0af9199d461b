#pragma once

#include <kiln/detail/export.hpp>
#include <kiln/detail/integer.hpp>

#include <cstddef>
#include <type_traits>

namespace kiln {

namespace detail {

/// Never defined: a pointer to it is a serial number, which copies of a `Local` share.
struct LocalName;

KILN_API LocalName* nameLocal(std::int64_t count, std::size_t elementSize);
/// The current group's memory. The answer cannot change while a work-item runs.
[[gnu::const]] KILN_API void* hostLocalMemory(const LocalName* name, std::size_t bytes,
                                              std::size_t alignment) noexcept;

} // namespace detail

/// An array that the items of one group share. It starts each group with unspecified contents.
/// Copies are the same memory; assign a new `Local` to resize.
template <class T>
class Local {
  static_assert(std::is_trivially_destructible_v<T>,
                "The elements of a kiln::Local are never constructed or destroyed");

public:
  using value_type = T;

  Local() = default;
  explicit Local(detail::Integer count)
      : handle_(detail::nameLocal(count.value, sizeof(T))),
        size_(static_cast<std::size_t>(count.value)) {}

  [[nodiscard]] T* data() const noexcept {
#ifdef KILN_TRANSLATING
    return reinterpret_cast<T*>(handle_);
#else
    return static_cast<T*>(detail::hostLocalMemory(handle_, size_ * sizeof(T), alignof(T)));
#endif
  }
  T& operator[](std::size_t index) const noexcept { return data()[index]; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
  [[nodiscard]] T* begin() const noexcept { return data(); }
  [[nodiscard]] T* end() const noexcept { return data() + size_; }

private:
  detail::LocalName* handle_ = nullptr;
  std::size_t size_ = 0;
};

} // namespace kiln
