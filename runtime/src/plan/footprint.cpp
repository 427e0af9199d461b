#include "plan/footprint.hpp"

#include "support/text.hpp"

#include <kiln/detail/buffer_handle.hpp>
#include <kiln/error.hpp>

#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>

namespace kiln::detail {

namespace {

template <class Predicate>
bool anyUse(const KernelDescriptor& descriptor, std::size_t region, Predicate holds) {
  for (const Variant* variant : {&descriptor.plain, &descriptor.aliased, &descriptor.checked}) {
    if (variant->source != nullptr && holds(variant->uses[region])) return true;
  }
  return false;
}

std::uint64_t byteCount(const Region& region, const std::byte* holder, const std::byte* begin) {
  std::uint64_t count = region.count;
  switch (region.source) {
  case Source::PointerPair:
    return loadAt<std::uintptr_t>(holder + region.extentOffset) - addressOf(begin);
  case Source::PointerAndCount: count += loadAt<std::size_t>(holder + region.extentOffset); break;
  case Source::Buffer:
  case Source::Local: count = loadAt<std::size_t>(holder + region.extentOffset); break;
  default: break;
  }
  std::uint64_t bytes = 0;
  return __builtin_mul_overflow(count, region.elementSize, &bytes) ? UINT64_MAX : bytes;
}

/// Whether what planning a layout reads there is in memory. Where the system will not say, it is
/// taken to be.
bool canFollow(const Region& region, const Extent& extent) {
  const std::size_t size = region.source == Source::Buffer ? sizeof(BufferHandle)
                           : region.isObject               ? extent.size
                                                           : 0;
  if (size == 0) return true;
  std::vector<std::byte> copy(size);
  const iovec to{copy.data(), size};
  const iovec from{extent.begin, size};
  const ssize_t count = process_vm_readv(getpid(), &to, 1, &from, 1, 0);
  return count < 0 ? errno != EFAULT : std::size_t(count) == size;
}

} // namespace

Footprint::Footprint(const KernelDescriptor& descriptor, void* object, Members members)
    : descriptor_(descriptor) {
  extents_.reserve(regionCount());
  starts_.reserve(regionCount() + 1);
  starts_.push_back(0);
  for (const Region& region : descriptor.regions) {
    auto* const fixed = static_cast<std::byte*>(const_cast<void*>(region.address));
    if (region.source == Source::KernelObject) {
      extents_.push_back({static_cast<std::byte*>(object), descriptor.objectSize});
    } else if (region.source == Source::Variable) {
      const Locator locate = *static_cast<const Locator*>(region.address);
      extents_.push_back({static_cast<std::byte*>(const_cast<void*>(locate())),
                          region.count * region.elementSize});
    } else if (region.source == Source::Table) {
      extents_.push_back({fixed, region.count});
    } else if (members == Members::Valid || !region.isFamily) {
      const auto parent = static_cast<std::size_t>(region.parent);
      const Region& outer = descriptor.regions[parent];
      // By index, as the vector grows meanwhile.
      for (std::size_t index = starts_[parent]; index < starts_[parent + 1]; ++index) {
        const Extent range = extents_[index];
        const std::size_t stride =
            outer.source == Source::KernelObject ? range.size : outer.elementSize;
        if (starts_[parent + 1] - starts_[parent] == 1 && range.size > stride) {
          extents_.reserve(extents_.size() + range.size / stride + regionCount());
        }
        for (std::size_t offset = 0; offset < range.size; offset += stride) {
          addSlots(region, range.begin + offset, region.repeats);
        }
      }
      if (members == Members::MayBeUnset && extents_.size() > starts_.back() &&
          !canFollow(region, extents_.back()))
        extents_.back() = {nullptr, 0, extents_.back().holder};
    }
    starts_.push_back(extents_.size());
  }
}

// NOLINTNEXTLINE(misc-no-recursion): once for each level of nested arrays
void Footprint::addSlots(const Region& region, const std::byte* holder,
                         std::span<const Repeat> repeats) {
  if (!repeats.empty()) {
    for (std::uint64_t index = 0; index < repeats[0].count; ++index) {
      addSlots(region, holder + index * repeats[0].stride, repeats.subspan(1));
    }
    return;
  }
  auto* const begin = loadAt<std::byte*>(holder + region.pointerOffset);
  const std::uint64_t size = begin != nullptr ? byteCount(region, holder, begin) : 0;
  if (size > addressOffsetMask) {
    throw RangeError(concat("kernel '", descriptor_.name, "': '", region.name,
                            "' has an impossible size; it may be uninitialised or destroyed"));
  }
  extents_.push_back({begin, size, holder});
}

bool Footprint::mayWrite(std::size_t region) const {
  return anyUse(descriptor_, region, [](const Use& use) { return use.written; });
}

bool Footprint::mayAccess(std::size_t region) const {
  return anyUse(descriptor_, region, [](const Use& use) { return use.read || use.written; });
}

} // namespace kiln::detail
