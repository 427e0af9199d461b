#include "plan/layout.hpp"

#include "plan/coverage.hpp"
#include "plan/packing.hpp"
#include "plan/patches.hpp"
#include "support/settings.hpp"
#include "support/text.hpp"

#include <kiln/error.hpp>

#include <algorithm>
#include <cstring>

namespace kiln::detail {

namespace {

void addResults(Packing& packing) {
  Layout& layout = packing.layout();
  for (const HostRange& range : packing.ranges()) {
    if (!layout.variant->uses[range.region].written) continue;
    const Region& region = packing.footprint().region(range.region);
    Block& block = layout.blocks[packing.planOf(range.region).block];
    Pieces& results = region.isObject || region.isConst ? block.guardedResults : block.results;
    if (results.empty()) results.reserve(block.segments.size());
    if (!results.empty() && range.offset < results.back().endOffset()) {
      Piece& last = results.back();
      last.size = std::max(last.size, range.offset + range.size - last.offset);
    } else {
      results.push_back({range.begin, range.offset, range.size});
    }
  }
  for (Block& block : layout.blocks) {
    if (block.patches.empty()) continue;
    block.results = withoutPatches(block.results, block.patches);
    block.guardedResults = withoutPatches(block.guardedResults, block.patches);
  }
}

void writeScalar(const Packing& packing, const Argument& argument, const Range& range,
                 std::byte* to) {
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
    if (const std::byte* object = footprint.extent(argument.index).begin; object != nullptr) {
      std::memcpy(to, object + argument.offset, argument.size);
    }
    break;
  case ArgumentKind::Distance:
    if (const Extent extent = footprint.extent(argument.index); extent.begin != nullptr) {
      const auto pointer = loadAt<std::uintptr_t>(extent.holder + argument.offset);
      store(static_cast<std::int64_t>(pointer - addressOf(extent.begin)) /
            static_cast<std::int64_t>(footprint.region(argument.index).elementSize));
    }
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

void markOverwritten(Packing& packing, const Range& range) {
  Layout& layout = packing.layout();
  const Footprint& footprint = packing.footprint();
  for (std::size_t index = 0; index < footprint.regionCount(); ++index) {
    const Use& use = layout.variant->uses[index];
    const Region& region = footprint.region(index);
    if (!use.written || !use.coverage.known || region.isFamily) continue;
    Block& block = layout.blocks[packing.planOf(index).block];
    const std::size_t size = footprint.extent(index).size;
    if (block.isRead || !block.guardedResults.empty() || size != block.size) continue;
    block.isOverwritten |= coversAll(use.coverage, range, size / region.elementSize, layout);
  }
}

Layout finish(Packing& packing, const Range& range) {
  addPatches(packing);
  addResults(packing);
  addArguments(packing, range);
  markOverwritten(packing, range);
  return std::move(packing.layout());
}

bool suitsPlain(const Packing& packing) {
  return packing.regionsStartBuffers() && !packing.hasAliasing();
}

} // namespace

const Variant& preferredVariant(const KernelDescriptor& descriptor) {
  if (settings().checkIndices && descriptor.checked.source != nullptr) return descriptor.checked;
  return descriptor.plain.source != nullptr ? descriptor.plain : descriptor.aliased;
}

Layout planLayout(const Footprint& footprint, const Range& range) {
  const KernelDescriptor& descriptor = footprint.descriptor();
  const Variant& preferred = preferredVariant(descriptor);
  Packing first(footprint, preferred, Sharing::WhenOverlapping);
  if (&preferred != &descriptor.plain || suitsPlain(first)) return finish(first, range);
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

} // namespace kiln::detail
