#include "cpu/host_layout.hpp"

#include "cpu/overlap.hpp"

#include <algorithm>

namespace kiln::detail {

namespace {

Block blockInPlace(const Footprint& footprint, std::size_t index) {
  const Region& region = footprint.region(index);
  const Use& use = footprint.descriptor().plain.uses[index];
  const Extent first = footprint.extent(index);
  Block block;
  block.name = region.name;
  block.alignment = region.alignment;
  block.isRead = use.read;
  block.isWritten = use.written;
  block.isArgument = true;
  if (const std::span<const Extent> rows = footprint.extents(index); !rows.empty())
    block.size = rows.size() * rows[rows.size() / 2].size;
  if (region.source == Source::Local) {
    block.kind = Block::Kind::Local;
  } else if (region.source == Source::Buffer && first.begin != nullptr) {
    block.kind = Block::Kind::Buffer;
    block.buffer = reinterpret_cast<BufferHandle*>(first.begin);
  } else if (!region.isFamily) {
    block.segments.push_back({first.begin, 0, first.size});
  }
  return block;
}

/// Each thread has its own memory for a `Local`, which therefore keeps a tag.
std::uint64_t addressInPlace(const Footprint& footprint, std::size_t index) {
  const Region& region = footprint.region(index);
  const std::byte* const begin = footprint.extent(index).begin;
  if (region.isFamily || begin == nullptr) return 0;
  if (region.source == Source::Local) return (firstBufferTag + index) << addressTagShift;
  return addressOf(
      region.source == Source::Buffer ? reinterpret_cast<const BufferHandle*>(begin)->host : begin);
}

/// A scalar is in the low bytes.
std::uint64_t wordInPlace(const Footprint& footprint, const Argument& argument,
                          const Range& range) {
  std::uint64_t word = 0;
  switch (argument.kind) {
  case ArgumentKind::Address: return addressInPlace(footprint, argument.index);
  case ArgumentKind::GlobalOffset: return range.getOffset(int(argument.index));
  case ArgumentKind::GlobalSize: return range.getGlobalSize(int(argument.index));
  case ArgumentKind::Distance: return footprint.distanceTo(argument);
  case ArgumentKind::Length: return footprint.lengthOf(argument.index);
  case ArgumentKind::Value:
    if (const Extent object = footprint.extent(argument.index); object.size != 0)
      std::memcpy(&word, object.begin + argument.offset, argument.size);
    return word;
  default: return 0;
  }
}

} // namespace

bool tryLayOutAsOnHost(const Footprint& footprint, const Range& range, Layout& layout) {
  if (hasWrittenOverlap(footprint)) return false;
  layout.variant = &footprint.descriptor().plain;
  const std::span<const Argument> arguments = layout.variant->arguments;
  layout.blocks.reserve(
      std::size_t(std::ranges::count(arguments, ArgumentKind::Memory, &Argument::kind)));
  layout.arguments.reserve(arguments.size());
  layout.scalars.resize(arguments.size() * sizeof(std::uint64_t));
  for (const Argument& argument : arguments) {
    Layout::Source source{.scalarOffset =
                              std::uint32_t(layout.arguments.size() * sizeof(std::uint64_t))};
    const std::uint64_t word = wordInPlace(footprint, argument, range);
    std::memcpy(&layout.scalars[source.scalarOffset], &word, sizeof word);
    if (argument.kind == ArgumentKind::Memory) {
      source.block = std::uint32_t(layout.blocks.size());
      layout.blocks.push_back(blockInPlace(footprint, argument.index));
    }
    layout.arguments.push_back(source);
  }
  return true;
}

} // namespace kiln::detail
