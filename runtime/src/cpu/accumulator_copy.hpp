// A thread's own copy of an array that items only accumulate into.
#pragma once

#include <kiln/detail/simd_code.hpp>

namespace kiln::detail {

void startCopy(const Accumulator& accumulator, std::span<std::byte> copy) noexcept;
/// Other threads may be doing the same.
void applyCopy(const Accumulator& accumulator, std::span<const std::byte> copy,
               std::byte* array) noexcept;

} // namespace kiln::detail
