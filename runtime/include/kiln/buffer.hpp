#pragma once

#include <kiln/detail/buffer_handle.hpp>
#include <kiln/detail/container.hpp>
#include <kiln/detail/host_item.hpp>
#include <kiln/detail/integer.hpp>

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

namespace kiln {

namespace detail {
struct BufferAccess;
}

/// An array that stays where it was last used. Copies share the storage, and const-ness is
/// shallow, as with `std::span`. Elements are moved as bytes, and must hold no pointers.
template <class T>
class Buffer {
  static_assert(std::is_trivially_destructible_v<T> && !std::is_const_v<T>,
                "The elements of a kiln::Buffer are plain, writable data");

public:
  using value_type = T;

  Buffer() = default;

  /// Every byte is zero.
  explicit Buffer(detail::Integer count)
      : handle_(detail::createBuffer(count.value, sizeof(T), alignof(T))),
        size_(static_cast<std::size_t>(count.value)) {}

  /// Copies the elements.
  template <detail::Iterable C>
    requires(!std::is_base_of_v<Buffer, C> && std::is_convertible_v<detail::ElementOf<const C>, T>)
  explicit Buffer(const C& container) : Buffer(detail::Integer(std::size(container))) {
    T* to = data();
    for (auto&& element : container) *to++ = element;
  }

  Buffer(const Buffer& other) noexcept : handle_(other.handle_), size_(other.size_) {
#ifndef KILN_TRANSLATING
    detail::retainBuffer(handle_);
#endif
  }

  Buffer(Buffer&& other) noexcept : handle_(other.handle_), size_(other.size_) {
#ifndef KILN_TRANSLATING
    other.handle_ = nullptr;
    other.size_ = 0;
#endif
  }

  Buffer& operator=(Buffer other) noexcept {
    swap(*this, other);
    return *this;
  }

  ~Buffer() {
#ifndef KILN_TRANSLATING
    detail::releaseBuffer(handle_);
#endif
  }

  friend void swap(Buffer& a, Buffer& b) noexcept {
    std::swap(a.handle_, b.handle_);
    std::swap(a.size_, b.size_);
  }

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }

  // These four work in kernels. On the host they fetch the whole array, and count as a write.

  [[nodiscard]] T* data() const {
#ifdef KILN_TRANSLATING
    return reinterpret_cast<T*>(handle_);
#else
    return handle_ != nullptr ? elements() : nullptr;
#endif
  }
  T& operator[](std::size_t index) const {
#ifdef KILN_TRANSLATING
    return data()[index];
#else
    return elements()[index];
#endif
  }
  [[nodiscard]] T* begin() const { return data(); }
  [[nodiscard]] T* end() const { return data() + size_; }

  // The rest is for the host. A span is valid until the next launch that uses the buffer, or the
  // next `fill`. A part that does not lie within the buffer is a `RangeError`.

  /// Devices keep their copies.
  // NOLINTNEXTLINE(modernize-use-nodiscard): also called only to fetch
  std::span<const T> read() const { return read(0, size_); }
  std::span<const T> read(detail::Integer first, detail::Integer count) const {
    return access(first.value, count.value, detail::Access::Read);
  }

  /// The elements keep their values until written. The next launch uploads this part.
  [[nodiscard]] std::span<T> write() const { return write(0, size_); }
  [[nodiscard]] std::span<T> write(detail::Integer first, detail::Integer count) const {
    return access(first.value, count.value, detail::Access::Write);
  }

  /// Works where the data is.
  void fill(const T& value) const { detail::fillBuffer(handle_, __builtin_addressof(value)); }

  /// A copy with storage of its own, made where the data is.
  [[nodiscard]] Buffer clone() const {
    Buffer copy;
    copy.handle_ = detail::cloneBuffer(handle_);
    copy.size_ = size_;
    return copy;
  }

private:
  friend detail::BufferAccess;

  std::span<T> access(std::int64_t first, std::int64_t count, detail::Access kind) const {
    return {static_cast<T*>(detail::accessBuffer(handle_, first, count, kind)),
            static_cast<std::size_t>(count)};
  }

  T* elements() const {
    if (detail::hostItem.checked != detail::Checked::Everything &&
        !handle_->hostOwns.load(std::memory_order_acquire)) [[unlikely]] {
      detail::accessBuffer(handle_, 0, static_cast<std::int64_t>(size_), detail::Access::Write);
    }
    return reinterpret_cast<T*>(handle_->host);
  }

  detail::BufferHandle* handle_ = nullptr;
  std::size_t size_ = 0;
};

template <detail::Iterable C>
Buffer(const C&) -> Buffer<detail::ElementOf<const C>>;

namespace detail {

template <class T>
std::true_type derivesFromBuffer(const Buffer<T>*);
std::false_type derivesFromBuffer(const void*);

template <class C>
inline constexpr bool isBuffer =
    decltype(detail::derivesFromBuffer(static_cast<std::remove_reference_t<C>*>(nullptr)))::value;

/// The library's way to a buffer's storage.
struct BufferAccess {
  template <class T>
  static BufferHandle* handleOf(const Buffer<T>& buffer) noexcept {
    return buffer.handle_;
  }

  /// Takes over the caller's reference.
  template <class T>
  static Buffer<T> adopt(BufferHandle* handle, std::size_t count) noexcept {
    Buffer<T> buffer;
    buffer.handle_ = handle;
    buffer.size_ = count;
    return buffer;
  }

  /// Its contents are unspecified, so no device has to be given them.
  template <class T>
  static Buffer<T> scratch(std::int64_t count) {
    return adopt<T>(createScratch(count, sizeof(T), alignof(T)), static_cast<std::size_t>(count));
  }

  /// Scratch that one launch writes, and that the host then reads.
  template <class T>
  static Buffer<T> results(std::int64_t count) {
    return adopt<T>(createResults(count, sizeof(T), alignof(T)), static_cast<std::size_t>(count));
  }
};

} // namespace detail

} // namespace kiln
