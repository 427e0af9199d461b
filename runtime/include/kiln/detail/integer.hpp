// Sizes and offsets arrive as any integer type, and must not change value on the way in.
#pragma once

#include <kiln/detail/export.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace kiln::detail {

template <class T>
concept IntegerLike = (std::is_integral_v<T> && sizeof(T) <= sizeof(std::int64_t)) ||
                      (std::is_enum_v<T> && std::is_convertible_v<T, std::int64_t>);

[[noreturn]] KILN_API void throwIntegerTooLarge(std::uint64_t value);

/// A parameter that takes any integer without a conversion warning, and no floating type.
struct Integer {
  template <IntegerLike T>
  constexpr Integer(T given) : value(static_cast<std::int64_t>(given)) {
    if constexpr (std::is_unsigned_v<T>) {
      if (value < 0) throwIntegerTooLarge(given);
    }
  }

  std::int64_t value;
};

} // namespace kiln::detail
