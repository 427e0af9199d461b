#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace kiln::detail {

/// The text of the `printf` calls that a kernel recorded, laid out as `Report` describes.
std::string formatRecords(std::span<const std::uint64_t> words,
                          std::span<const char* const> formats);

} // namespace kiln::detail
