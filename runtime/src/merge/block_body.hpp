// The code for one block of items.
#pragma once

#include "merge/accesses.hpp"
#include "merge/block_shape.hpp"
#include "merge/effort.hpp"
#include "merge/facts.hpp"

namespace kiln::detail {

/// The program declares these. A block's first item in a dimension is its name there, times
/// `BlockShape::run`.
inline constexpr std::array blockNames{"block_x", "block_y", "block_z"};
std::string argumentName(std::size_t argument);

enum class Path : std::uint8_t {
  Interior, ///< For a block that lies wholly in the range, and meets the body's assumptions.
  Edge,     ///< For any block whose first item is in the range.
};

struct BlockBody {
  Listing listing;
  std::vector<std::string> assumptions;
};

/// Empty if the body would be too long.
std::optional<BlockBody> makeBlockBody(const KernelDescriptor& kernel, const BlockShape& shape,
                                       const Facts& facts, std::span<const ArrayPlace> arrays,
                                       Path path);

} // namespace kiln::detail
