// The IR as text, which is how descriptors hold it, and how tests give it to a pass:
//
//   kernel scale over @size_x
//   parameter @data global written
//   parameter @size_x i32
//   %0 = get_global_id i64 dim=0
//   %1 = mul i64 %0 4:i64
//   if true
//     %2 = load f32 @data %1
//     %3 = fmul f32 %2 0.5:f32
//     store f32 @data %1 %3
//   end
//
// Constants are written where they are used. One with no type is an `i32`.
#pragma once

#include "ir/kernel.hpp"

namespace kiln::detail::ir {

std::string print(const Kernel& kernel);

/// Gives a verified kernel, or throws `InvalidKernel`. A `;` starts a comment. Decimals are read
/// rightly only in the default rounding mode.
Kernel parse(std::string_view text);

/// The shortest decimal that reads back as this real constant. Nothing for a subnormal number, an
/// infinity or a NaN.
std::optional<std::string> decimalOf(const Instruction& constant);
std::string hexadecimal(std::uint64_t number);

} // namespace kiln::detail::ir
