// Small helpers for messages.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace kiln::detail {

/// The parts joined, with numbers in decimal.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  const auto append = [&text]<class Part>(const Part& part) {
    if constexpr (std::is_arithmetic_v<Part>) {
      text += std::to_string(part);
    } else {
      text += part;
    }
  };
  (append(parts), ...);
  return text;
}

std::string lowerCase(std::string_view text);

/// "7" for one dimension, and "(7, 3)" for more.
std::string formatTuple(std::span<const std::int64_t> values);

/// A JSON string, quotes included. Bytes that are not UTF-8 become U+FFFD.
std::string quoteJson(std::string_view text);

} // namespace kiln::detail
