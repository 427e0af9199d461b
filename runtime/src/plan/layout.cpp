#include "plan/layout.hpp"

#include "plan/overlap.hpp"
#include "plan/packing.hpp"
#include "plan/patches.hpp"
#include "plan/results.hpp"
#include "plan/sharing_kernel.hpp"
#include "support/settings.hpp"
#include "support/text.hpp"

#include <kiln/error.hpp>

#include <algorithm>
#include <cstring>

namespace kiln::detail {

namespace {

void writeScalar(Packing& packing, const Argument& argument, const Range& range, std::byte* to) {
  const Footprint& footprint = packing.footprint();
  const auto store = [&](auto value) {
    std::memcpy(to, &value, std::min<std::size_t>(argument.size, sizeof value));
  };
  const auto dim = static_cast<int>(argument.index);
  switch (argument.kind) {
  case ArgumentKind::Address: store(packing.deviceAddressOf(argument.index)); break;
  case ArgumentKind::Start: store(packing.planOf(argument.index).offset); break;
  case ArgumentKind::GlobalOffset: store(range.getOffset(dim)); break;
  case ArgumentKind::GlobalSize: store(range.getGlobalSize(dim)); break;
  case ArgumentKind::Value:
    if (const Extent object = footprint.extent(argument.index); object.size != 0)
      std::memcpy(to, object.begin + argument.offset, argument.size);
    break;
  case ArgumentKind::Distance: store(footprint.distanceTo(argument)); break;
  case ArgumentKind::Length:
    store(footprint.region(argument.index).isFamily
              ? packing.layout().blocks[packing.planOf(argument.index).block].size
              : footprint.lengthOf(argument.index));
    break;
  default: break;
  }
}

void addArguments(Packing& packing, const Range& range) {
  Layout& layout = packing.layout();
  const std::span<const Argument> arguments = layout.variant->arguments;
  std::size_t scalarBytes = 0;
  for (const Argument& argument : arguments) scalarBytes += argument.size;
  layout.scalars.resize(scalarBytes);
  layout.arguments.reserve(arguments.size());

  std::uint32_t offset = 0;
  for (const Argument& argument : arguments) {
    const bool isMemory = argument.kind == ArgumentKind::Memory;
    layout.arguments.push_back(
        {isMemory ? packing.planOf(argument.index).block : Layout::noBlock, offset});
    if (argument.size != 0) writeScalar(packing, argument, range, layout.scalars.data() + offset);
    offset += argument.size;
  }
}

Layout finish(Packing& packing, const Range& range) {
  addPatches(packing);
  addResults(packing);
  addUnsureParts(packing);
  addArguments(packing, range);
  markOverwritten(packing, range);
  return std::move(packing.layout());
}

bool suitsPlain(const Packing& packing) {
  return packing.regionsStartBuffers() && !packing.hasAliasing();
}

/// Whether a window leaves out part of a container, or of what would come back from it.
bool wouldMoveLess(const Footprint& footprint) {
  for (std::size_t index = 0; index < footprint.regionCount(); ++index) {
    const Window* window = footprint.window(index);
    if (window == nullptr) continue;
    if (isRawArray(footprint.region(index))) {
      // It is as wide as its window, unless it extends over a heap block.
      if (footprint.purpose() == Footprint::Purpose::Lending && canBeNarrowed(footprint, index) &&
          std::int64_t(footprint.extent(index).size) > window->used.end - window->used.begin)
        return true;
      continue;
    }
    const Stretch whole{0, std::int64_t(footprint.extent(index).size)};
    const auto isPart = [&](Stretch part) {
      return part.begin > whole.begin || part.end < whole.end;
    };
    if (isPart(window->used) || footprint.isBehindRawPointer(index) ||
        (footprint.mayWrite(index) &&
         (isPart(window->written) || (window->exactWrites && !window->isRead))))
      return true;
  }
  return false;
}

/// With overlap, the kernel may change a value that a raw array's extent was worked out from.
void checkInputs(const Packing& packing) {
  const Footprint& footprint = packing.footprint();
  const Windows& windows = *footprint.windows();
  for (const std::vector<Windows::Input>* inputs : {&windows.arguments, &windows.loads}) {
    for (const Windows::Input& input : *inputs) {
      const Extent extent = footprint.extent(input.region);
      if (extent.begin == nullptr) continue;
      const std::uintptr_t place =
          footprint.originOf(input.region, extent) + std::uintptr_t(input.offset);
      for (const HostRange& range : packing.ranges()) {
        if (range.region == input.region || !footprint.mayWrite(range.region)) continue;
        const Window* window = packing.windowOf(range.region);
        const Interval written = window != nullptr ? range.partIn(window->written) : range.onHost();
        if (written.clippedTo({place, place + std::size_t(sizeOf(input.type))}).empty()) continue;
        throw DeviceError(concat("it may change '", footprint.region(input.region).name,
                                 "' through '", footprint.region(range.region).name,
                                 "', so its pointers have no known extent"));
      }
    }
  }
}

/// Arrays that overlap stay in one block.
std::optional<Layout> shareOnDevice(Packing& packing, const HarmlessOverlap& overlap,
                                    const Range& range) {
  const KernelDescriptor* const kernel = findSharingKernel(packing, overlap);
  if (kernel == nullptr) return std::nullopt;
  packing.layout().kernel = kernel;
  packing.layout().variant = &kernel->plain;
  packing.layout().overwritesInput = overlap.overwritesInput;
  return finish(packing, range);
}

/// Each gets a block of its own, and those overlap as the arrays do.
std::optional<Layout> shareOnHost(Packing& packing, const HarmlessOverlap& overlap,
                                  const Range& range) {
  Packing apart(packing.footprint(), *packing.layout().variant, Sharing::Never);
  if (!apart.regionsStartBuffers()) return std::nullopt;
  apart.layout().overwritesInput = overlap.overwritesInput;
  return finish(apart, range);
}

Layout planWith(const Footprint& footprint, const Range& range, Narrowing narrowing,
                decltype(shareOnDevice)& share) {
  const KernelDescriptor& descriptor = footprint.descriptor();
  if (const Region* region = footprint.unbounded()) {
    throw DeviceError(concat("the indices of '", region->name,
                             region->isOpen
                                 ? "' come from data, and it does not point into the managed heap"
                                 : "' have no useful bounds in this launch"));
  }
  const Variant& preferred = preferredVariant(descriptor);
  const bool isPlain = &preferred == &descriptor.plain;
  Packing first(footprint, preferred, Sharing::WhenOverlapping);
  if (isPlain && narrowing != Narrowing::Never && !footprint.areBlocksSettled() &&
      (suitsPlain(first) ? narrowing == Narrowing::Always && footprint.windows() != nullptr &&
                               wouldMoveLess(footprint)
                         : footprint.windows() != nullptr)) {
    Packing narrowed(footprint, preferred, Sharing::NeverAndNarrowed);
    if (suitsPlain(narrowed)) return finish(narrowed, range);
  }
  if (isPlain && suitsPlain(first)) return finish(first, range);
  if (footprint.hasRawArrays() && footprint.windows() != nullptr) checkInputs(first);
  if (!isPlain) return finish(first, range);
  if (const std::optional<HarmlessOverlap> overlap = proveHarmless(first)) {
    if (std::optional<Layout> layout = share(first, *overlap, range)) return std::move(*layout);
  }
  if (descriptor.aliased.source != nullptr) {
    Packing aliased(footprint, descriptor.aliased, Sharing::WhenOverlapping);
    return finish(aliased, range);
  }
  Packing apart(footprint, descriptor.plain, Sharing::Never);
  if (!suitsPlain(apart)) {
    throw DeviceError(concat("kernel '", descriptor.name,
                             "' has no code for data that overlaps, as this launch's does"));
  }
  return finish(apart, range);
}

} // namespace

std::int64_t Layout::scalarAt(std::size_t argument) const {
  const std::byte* const bytes = scalars.data() + arguments[argument].scalarOffset;
  switch (variant->arguments[argument].size) {
  case 1: return loadAt<std::int8_t>(bytes);
  case 2: return loadAt<std::int16_t>(bytes);
  case 4: return loadAt<std::int32_t>(bytes);
  case 8: return loadAt<std::int64_t>(bytes);
  default: return 0;
  }
}

const Variant& preferredVariant(const KernelDescriptor& descriptor) {
  if (settings().checkIndices && descriptor.checked.source != nullptr) return descriptor.checked;
  return descriptor.plain.source != nullptr ? descriptor.plain : descriptor.aliased;
}

const char* obstacleToRewriting(const KernelDescriptor& descriptor, const char* text,
                                const Variant& variant) {
  if (text == nullptr)
    return descriptor.mergeable.obstacle != nullptr ? descriptor.mergeable.obstacle
                                                    : "it has no IR";
  if (&variant == &descriptor.checked) return "its indices are checked";
  return &variant != &descriptor.plain ? "its data overlaps" : nullptr;
}

Layout planLayout(const Footprint& footprint, const Range& range, Narrowing narrowing) {
  return planWith(footprint, range, narrowing, shareOnDevice);
}

Layout planLayoutOnHost(const Footprint& footprint, const Range& range) {
  return planWith(footprint, range, Narrowing::ToAvoidOverlap, shareOnHost);
}

} // namespace kiln::detail
