#include "plan/footprint.hpp"

#include "plan/leeway.hpp"
#include "support/managed_heap.hpp"
#include "support/safe_read.hpp"
#include "support/text.hpp"

#include <kiln/detail/buffer_handle.hpp>
#include <kiln/error.hpp>

#include <algorithm>
#include <bit>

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
  case Source::LongString:
  case Source::PointerAndCount: count += loadAt<std::size_t>(holder + region.extentOffset); break;
  case Source::Buffer:
  case Source::Local: count = loadAt<std::size_t>(holder + region.extentOffset); break;
  default: break;
  }
  std::uint64_t bytes = 0;
  return __builtin_mul_overflow(count, region.elementSize, &bytes) ? UINT64_MAX : bytes;
}

/// Only such a region can have a window.
bool isHostArray(const Region& region) { return isHostMemory(region) && !region.isObject; }

/// Whether what planning a layout reads there is in memory. What only looks like a container is
/// harmless if it is small.
bool canFollow(const Region& region, const Extent& extent) {
  constexpr std::size_t largestUnchecked = std::size_t{1} << 20;
  if (region.source == Source::Buffer) return isReadable(extent.begin, sizeof(BufferHandle));
  if (region.isObject) return isReadable(extent.begin, extent.size);
  if (!region.isFamily || extent.size <= largestUnchecked) return true;
  const ManagedHeap* const heap = managedHeap();
  // Asking the system would bring its pages home.
  if (const std::optional<Interval> block =
          heap != nullptr ? heap->extentOf(addressOf(extent.begin)) : std::nullopt)
    return extent.interval().end <= block->end;
  return isReadable(extent.begin, extent.size);
}

/// The bytes of `block` that come before its first element, for elements in step with `pointer`.
std::size_t leadOf(Interval block, std::uintptr_t pointer, const Region& region) {
  return std::size_t(
      ir::modulo(std::int64_t(pointer - block.begin), std::int64_t(region.elementSize)));
}

/// The large heap block that a raw array lies in, if that is an array of its elements which could
/// be lent to a device. A window that is too wide may reach beyond the block.
const HeapBlock* lendableBlockOf(const Region& region, std::uintptr_t pointer,
                                 const Window& window) {
  const Stretch known = window.sure.empty() || region.isFamily ? window.used : window.sure;
  const std::uintptr_t first = pointer + std::uintptr_t(known.begin);
  const HeapBlock* const block = managedHeap()->blockAt(first);
  if (block == nullptr || block->pins != 0 || block->isKept) return nullptr;
  const bool isInside = pointer + std::uintptr_t(known.end) <= block->pages().end;
  return isInside && leadOf(block->bytes(), pointer, region) == 0 ? block : nullptr;
}

} // namespace

Footprint::Footprint(const KernelDescriptor& descriptor, void* object, Members members)
    : descriptor_(descriptor), object_(object), members_(members) {
  extents_.reserve(regionCount());
  starts_.reserve(regionCount() + 1);
  follow();
}

Footprint::Footprint(const KernelDescriptor& descriptor, void* object, const Range& range,
                     int passes, Purpose purpose)
    : Footprint(descriptor, object) {
  purpose_ = purpose;
  range_ = range;
  passes_ = passes;
  areBlocksSettled_ = purpose == Purpose::Lending && findIfSettled();
  if (!hasRawArrays_) return;
  // That was a guess, as only a window says which block a pointer leads to.
  if (areBlocksSettled_) {
    windows_ = findWindows(*this, range, passes, WindowDetail::Extents);
    areBlocksSettled_ = findIfSettled();
  }
  if (!areBlocksSettled_) windows_ = findWindows(*this, range, passes, detail());
  const auto isInRawArray = [&](const Region& each) {
    return each.parent >= 0 && isRawArray(region(std::size_t(each.parent)));
  };
  if (std::ranges::any_of(descriptor.regions, isInRawArray)) {
    follow();
    return;
  }
  for (std::size_t index = 0; index < regionCount(); ++index) {
    for (std::size_t place = starts_[index]; place < starts_[index + 1]; ++place)
      fitToWindow(index, extents_[place]);
  }
}

/// Arrays that share a block need their windows, to be told apart.
bool Footprint::findIfSettled() const {
  QuickVector<const HeapBlock*> blocks;
  blocks.reserve(regionCount());
  for (std::size_t index = 0; index < regionCount(); ++index) {
    const Region& own = region(index);
    const Extent whole = extent(index);
    if (own.isFamily) return false;
    if (!isHostMemory(own) || whole.begin == nullptr) continue;
    const std::uintptr_t first = addressOf(whole.begin);
    const Window* const known = isRawArray(own) ? window(index) : nullptr;
    if (known != nullptr && known->used.empty()) continue;
    const HeapBlock* const block =
        known != nullptr ? lendableBlockOf(own, first, *known) : managedHeap()->blockAt(first);
    if (block == nullptr) {
      // It is copied whole, so it must be small, sure to be there, and only read.
      if (own.isObject || (known == nullptr && whole.size < smallestLargeBlock &&
                           !isBehindRawPointer(index) && !mayWrite(index)))
        continue;
      return false;
    }
    if (!block->isSettled || std::ranges::find(blocks, block) != blocks.end()) return false;
    // A container behind a pointer that dangles may have any size.
    if (!isRawArray(own) && whole.interval().end > block->pages().end) return false;
    blocks.push_back(block);
  }
  return !blocks.empty();
}

void Footprint::follow() {
  extents_.clear();
  starts_.assign(1, 0);
  for (std::size_t index = 0; index < regionCount(); ++index) {
    const Region& own = region(index);
    hasRawArrays_ |= isRawArray(own);
    if (own.source == Source::KernelObject) {
      extents_.push_back({static_cast<std::byte*>(object_), descriptor_.objectSize});
    } else if (own.source == Source::Variable) {
      const Locator locate = *static_cast<const Locator*>(own.address);
      extents_.push_back(
          {static_cast<std::byte*>(const_cast<void*>(locate())), own.count * own.elementSize});
    } else if (own.source == Source::Table) {
      extents_.push_back({static_cast<std::byte*>(const_cast<void*>(own.address)), own.count});
    } else if (members_ == Members::Valid || !own.isFamily) {
      const auto parent = static_cast<std::size_t>(own.parent);
      // By index, as the vector grows meanwhile.
      for (std::size_t place = starts_[parent]; place < starts_[parent + 1]; ++place)
        addChildren(index, extents_[place]);
    }
    starts_.push_back(extents_.size());
  }
}

void Footprint::addChildren(std::size_t index, Extent parent) {
  constexpr std::size_t page = 4096;
  const auto outerIndex = std::size_t(region(index).parent);
  const Region& outer = region(outerIndex);
  const std::size_t stride = outer.source == Source::KernelObject ? parent.size : outer.elementSize;
  const bool isSure = outer.isObject || !isBehindRawPointer(index);
  if (isSure && extents(outerIndex).size() == 1 && parent.size > stride)
    extents_.reserve(extents_.size() + parent.size / stride + regionCount());
  std::uintptr_t readableEnd = 0;
  for (std::size_t offset = 0; offset < parent.size; offset += stride) {
    const std::byte* element = parent.begin + offset;
    if (!isSure && addressOf(element) + stride > readableEnd) {
      // A window may start before its array. A container that is not there at all has no end.
      if (!isReadable(element, stride)) {
        if (isRawArray(outer)) continue;
        return;
      }
      readableEnd = roundUp(addressOf(element) + stride, page);
    }
    addSlots(index, element, region(index).repeats);
  }
}

// NOLINTNEXTLINE(misc-no-recursion): once for each level of nested arrays
void Footprint::addSlots(std::size_t index, const std::byte* holder,
                         std::span<const Repeat> repeats) {
  if (!repeats.empty()) {
    for (std::uint64_t count = 0; count < repeats[0].count; ++count)
      addSlots(index, holder + count * repeats[0].stride, repeats.subspan(1));
    return;
  }
  const Region& own = region(index);
  auto* const begin =
      holdsPointer(own, holder) ? loadAt<std::byte*>(holder + own.pointerOffset) : nullptr;
  Extent extent{begin, begin != nullptr ? byteCount(own, holder, begin) : 0, holder};
  const bool mayDangle = own.source == Source::RawPointer || isBehindRawPointer(index);
  if (extent.size > addressOffsetMask && !mayDangle) {
    throw RangeError(concat("kernel '", descriptor_.name, "': '", own.name,
                            "' has an impossible size; it may be uninitialised or destroyed"));
  }
  if (begin != nullptr && (mayDangle || members_ == Members::MayBeUnset) &&
      (extent.size > addressOffsetMask || !canFollow(own, extent)))
    extent = {isHostMemory(own) ? begin : nullptr, 0, holder};
  if (own.isOpen && begin != nullptr) fitToHeapBlock(own, extent);
  if (windows_) fitToWindow(index, extent);
  extents_.push_back(extent);
}

/// A pointer that dangles is left empty, as the kernel may not follow it.
void Footprint::fitToHeapBlock(const Region& own, Extent& extent) {
  const ManagedHeap* const heap = managedHeap();
  const std::uintptr_t pointer = addressOf(extent.begin);
  const auto blockOf = [&](std::uintptr_t address) {
    return heap != nullptr ? heap->extentOf(address) : std::nullopt;
  };
  std::optional<Interval> block = blockOf(pointer);
  // An array that is indexed from 1 has its pointer in whatever lies before its block.
  const std::uintptr_t second = pointer + own.elementSize;
  const std::optional<Interval> next = block && second <= block->end ? block : blockOf(second);
  const bool mayCountFromOne = next && next->begin == second;
  if (mayCountFromOne && !block) block = next;
  if (mayCountFromOne && block != next && Leeway::mayIndexFromOne()) {
    unbounded_ = &own;
  } else if (block) {
    const std::size_t lead = leadOf(*block, pointer, own);
    extent = {std::bit_cast<std::byte*>(block->begin + lead),
              (block->size() - lead) / own.elementSize * own.elementSize, extent.holder};
  } else if (heap == nullptr || heap->blockAt(pointer) != nullptr ||
             (!heap->wasFreed(pointer) && isReadable(extent.begin, 1))) {
    unbounded_ = &own;
  }
}

/// A raw array gets whole elements. Bytes may hold anything, so they start at a multiple of 16.
void Footprint::fitToWindow(std::size_t index, Extent& extent) {
  // Each element of an array of pointers is visited, so a wrong guess at its length must be modest.
  constexpr std::int64_t widestUnsureTable = std::int64_t{1} << 28;
  const Region& own = region(index);
  const Window* known = window(index);
  if (!isRawArray(own) || extent.begin == nullptr || known == nullptr || known->used.empty())
    return;
  const std::int64_t width = known->used.end - known->used.begin;
  const bool isTable =
      std::ranges::count(descriptor_.regions, std::int32_t(index), &Region::parent) != 0;
  if (width > (isTable && known->sure != known->used ? widestUnsureTable
                                                     : std::int64_t(addressOffsetMask) / 2)) {
    unbounded_ = &own;
    return;
  }
  if (purpose_ == Purpose::Lending && !isTable) {
    if (const HeapBlock* block = lendableBlockOf(own, addressOf(extent.begin), *known)) {
      extent = {std::bit_cast<std::byte*>(block->begin), block->size, extent.holder};
      return;
    }
  }
  const auto size = std::int64_t(own.elementSize);
  const std::uintptr_t first = addressOf(extent.begin) + std::uintptr_t(known->used.begin);
  const std::size_t lead =
      size == 1 ? first % ir::widestAccess : std::size_t(ir::modulo(known->used.begin, size));
  extent.size = roundUp(lead + std::size_t(width), own.elementSize);
  // Only a pointer that is not followed leads outside the address space.
  auto start = std::int64_t(first - lead);
  if (start <= 0 && start + std::int64_t(extent.size) > 0) {
    const std::size_t skipped =
        std::min(extent.size,
                 roundUp(std::size_t(1 - start), size == 1 ? ir::widestAccess : own.elementSize));
    start += std::int64_t(skipped);
    extent.size -= skipped;
  }
  if (start > 0 && std::uint64_t(start) <= addressOffsetMask) {
    extent.begin = std::bit_cast<std::byte*>(start);
  } else {
    extent.size = 0;
  }
}

const Windows* Footprint::windows() const {
  if (!windows_ && range_ && descriptor_.bounds.text != nullptr &&
      std::ranges::any_of(descriptor_.regions, isHostArray))
    windows_ = findWindows(*this, *range_, passes_, detail());
  return windows_.get();
}

std::uintptr_t Footprint::originOf(std::size_t index, const Extent& extent) const {
  const Region& own = region(index);
  return isRawArray(own) && !own.isOpen ? loadAt<std::uintptr_t>(extent.holder + own.pointerOffset)
                                        : addressOf(extent.begin);
}

std::int64_t Footprint::distanceTo(const Argument& argument) const {
  const Extent own = extent(argument.index);
  if (own.begin == nullptr) return 0;
  const auto pointer = loadAt<std::uintptr_t>(own.holder + argument.offset);
  return std::int64_t(pointer - addressOf(own.begin)) /
         std::int64_t(region(argument.index).elementSize);
}

bool Footprint::isBehindRawPointer(std::size_t index) const {
  for (std::int32_t outer = region(index).parent; outer >= 0;
       outer = region(std::size_t(outer)).parent) {
    if (region(std::size_t(outer)).source == Source::RawPointer) return true;
  }
  return false;
}

bool Footprint::mayWrite(std::size_t region) const {
  return anyUse(descriptor_, region, [](const Use& use) { return use.written; });
}

bool Footprint::mayAccess(std::size_t region) const {
  return anyUse(descriptor_, region, [](const Use& use) { return use.read || use.written; });
}

} // namespace kiln::detail
