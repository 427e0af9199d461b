#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace kiln::detail {

/// The text of the `printf` calls that a kernel recorded, laid out as `Report` describes.
/// `stream` is 0 for those to the standard output, or `standardErrorBit`.
std::string formatRecords(std::span<const std::uint64_t> words,
                          std::span<const char* const> formats, std::uint64_t stream = 0);

} // namespace kiln::detail
