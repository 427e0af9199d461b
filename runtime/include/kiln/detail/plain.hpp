// Values that an algorithm may keep in scratch, local and private memory.
#pragma once

#include <cstddef>
#include <type_traits>

namespace kiln::detail {

/// Wider than trivially copyable, which `std::pair` is not. A pointer inside a class cannot be seen
/// from here, and is left to the translator.
template <class T>
concept Plain = std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T> &&
                std::is_copy_assignable_v<T> &&
                (std::is_default_constructible_v<T> || std::is_trivially_copyable_v<T>) &&
                !std::is_pointer_v<T> && !std::is_volatile_v<T> && !std::is_same_v<T, long double>;

/// For a variable that is assigned before it is used: a `T` may have no default constructor.
template <class T>
inline T anyValue() {
  struct Bytes {
    unsigned char each[sizeof(T)];
  };
  if constexpr (std::is_default_constructible_v<T>) {
    return T();
  } else {
    return __builtin_bit_cast(T, Bytes{});
  }
}

/// An item's own array, whose elements are not constructed.
template <class T, int Count>
union Slots {
  Slots() {} // NOLINT(modernize-use-equals-default): that would be deleted for some `T`s
  T& operator[](int index) { return each[index]; }

  T each[std::size_t{Count}];
};

} // namespace kiln::detail
