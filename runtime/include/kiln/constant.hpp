#pragma once

#include <kiln/detail/container.hpp>

#include <cstddef>
#include <type_traits>

namespace kiln {

/// A read-only view of a container, which a device keeps in constant memory when it fits. As with
/// `std::span`, the container must outlive the view and must not be reallocated.
template <class T>
class Constant {
  template <class C>
  static constexpr bool canView = !std::is_same_v<std::remove_cvref_t<C>, Constant> &&
                                  std::is_same_v<detail::ElementOf<C>, std::remove_cv_t<T>>;

public:
  using value_type = std::remove_cv_t<T>;

  Constant() = default;

  template <detail::Contiguous C>
    requires(canView<C> && (std::is_lvalue_reference_v<C> || detail::Borrowed<C>))
  Constant(C&& container) // NOLINT(bugprone-forwarding-reference-overload): see `canView`
      : data_(std::data(container)), size_(std::size(container)) {}

  /// A temporary container would be gone before the kernel runs.
  template <detail::Contiguous C>
    requires(canView<C> && !std::is_lvalue_reference_v<C> && !detail::Borrowed<C>)
  Constant(C&& temporary) = delete;

  const T& operator[](std::size_t index) const noexcept { return data_[index]; }
  [[nodiscard]] const T* data() const noexcept { return data_; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
  [[nodiscard]] const T* begin() const noexcept { return data_; }
  [[nodiscard]] const T* end() const noexcept { return data_ + size_; }

private:
  const T* data_ = nullptr;
  std::size_t size_ = 0;
};

template <detail::Contiguous C>
Constant(C&&) -> Constant<detail::ElementOf<C>>;

} // namespace kiln
