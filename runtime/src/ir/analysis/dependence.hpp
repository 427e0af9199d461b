// What values depend on, and what depends on them. Each answer is indexed by instruction.
#pragma once

#include "ir/kernel.hpp"

#include <functional>

namespace kiln::detail::ir {

/// A bit for each dimension of the range.
using Dimensions = std::uint8_t;
inline constexpr Dimensions everyDimension = 7;

/// Which items a value's variance is about.
enum class Compared : std::uint8_t {
  AnyItems,
  OneGroup, ///< Those of one group. They see the same local memory.
  /// Those with one local id, in different groups. An access to local memory then varies at least
  /// as the array's contents do, and a store exactly so.
  OneLocalId,
};

/// Uniformity analysis, for predicated form: items that differ only outside a value's dimensions
/// have the same value, if they both reach it. `y * n` varies in y alone. A loop is uniform in a
/// dimension unless its `Repeat` varies in it.
std::vector<Dimensions> findVariance(const Kernel& kernel, Compared compared = Compared::AnyItems);

/// The arithmetic on which an address, a loop's count or an integer comparison depends, and the
/// values that it starts from.
std::vector<bool> findIndices(const Kernel& kernel);

/// The instructions that `isRoot` accepts, and all that they use.
std::vector<bool> findLive(const Kernel& kernel,
                           const std::function<bool(const Instruction&)>& isRoot);
/// Whether it must stay even if nothing uses its value.
bool hasEffect(const Instruction& instruction);

std::vector<bool> findUsed(const Kernel& kernel);

/// What a device's compiler might work out for itself, in some iteration: values that depend on no
/// argument, id or shared memory.
std::vector<bool> findFoldable(const Kernel& kernel);

} // namespace kiln::detail::ir
