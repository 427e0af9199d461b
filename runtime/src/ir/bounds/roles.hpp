// What the bounds analysis may do with each kind of region. The translator's check and the runtime
// must agree on it.
#pragma once

#include "ir/bounds/bounds.hpp"

#include <kiln/detail/descriptor.hpp>

#include <algorithm>

namespace kiln::detail::ir {

/// `arrays` has the region of each of the kernel's arrays.
inline ArrayRole roleOfRegion(std::span<const Region> regions, std::span<const Use> uses,
                              std::span<const std::int32_t> arrays, std::int32_t index) {
  const Region& region = regions[std::size_t(index)];
  if (region.source == Source::Buffer || region.source == Source::Local) return {};
  bool holdsAddresses = false;
  for (std::size_t child = 0; child < regions.size(); ++child)
    holdsAddresses |= regions[child].parent == index && uses[child].patched;

  ArrayRole role{.isOnHost = !region.isFamily && !holdsAddresses};
  if (region.isOpen) return role;
  if (isRawArray(region)) {
    role.wanted = ArrayRole::Wanted::Yes;
    const auto table = std::ranges::find(arrays, region.parent);
    if (region.isFamily && table != arrays.end()) role.table = std::int32_t(table - arrays.begin());
  } else if (role.isOnHost && !region.isObject && region.source != Source::Table) {
    role.wanted = ArrayRole::Wanted::UnlessIndexedByData;
  }
  return role;
}

} // namespace kiln::detail::ir
