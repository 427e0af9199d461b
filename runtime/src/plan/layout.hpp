// Where a launch's data goes on a device, and which variant of the kernel can use it there. A
// layout suits any OpenCL device.
#pragma once

#include "plan/footprint.hpp"
#include "plan/piece.hpp"
#include "support/interval_list.hpp"

#include <kiln/detail/buffer_handle.hpp>
#include <kiln/range.hpp>

#include <cstdint>
#include <vector>

namespace kiln::detail {

/// Narrow atomics work on the aligned words of this size that hold them.
inline constexpr std::size_t atomicWordSize = 4;

/// One device buffer, or one stretch of group memory.
struct Block {
  enum class Kind : std::uint8_t { Host, Buffer, Local };

  Kind kind = Kind::Host;
  const char* name = nullptr; ///< Of its first region.
  std::size_t size = 0;
  std::size_t alignment = 1;
  BufferHandle* buffer = nullptr;

  bool isRead = false;
  bool isWritten = false;
  bool isOverwritten = false; ///< Every byte of its results is written, and none is read.
  bool isArgument = false;    ///< A kernel parameter points to it.
  bool isLocated = false;     ///< Its segments lie as far apart as they do on the host.
  bool hasObject = false;
  bool hasRawArray = false;
  bool isOnlyVectors = true; ///< So its extent changes only when a container does.
  bool isOnlyTable = true;   ///< So its bytes never change.

  /// The host memory that it mirrors.
  Pieces segments;
  /// The addresses in those at which there may be no memory.
  IntervalList unsure;
  std::vector<Patch> patches;
  /// What goes back whole.
  Pieces results;
  /// What goes back only where it changed.
  Pieces guardedResults;

  [[nodiscard]] bool needsContents() const noexcept {
    return (isRead || isWritten) && !isOverwritten;
  }
  [[nodiscard]] bool needsMemory() const noexcept { return isRead || isWritten || isArgument; }
  /// The host's address for the first byte, if the block is located or has one segment.
  [[nodiscard]] std::uintptr_t hostOrigin() const noexcept {
    if (kind == Kind::Buffer) return addressOf(buffer->host);
    return segments.empty() ? 0 : addressOf(segments[0].host) - segments[0].offset;
  }
};

struct Layout {
  static constexpr std::uint32_t noBlock = UINT32_MAX;

  /// For each of the variant's arguments: a block, or where its bytes are in `scalars`.
  struct Source {
    std::uint32_t block = noBlock;
    std::uint32_t scalarOffset = 0;
  };

  /// The launch's own, or one that was rewritten for arrays that overlap. The variant is its.
  const KernelDescriptor* kernel = nullptr;
  const Variant* variant = nullptr;
  /// An item stores through one array what it has loaded through another, so it must not run twice.
  bool overwritesInput = false;
  QuickVector<Block> blocks;
  QuickVector<Source> arguments;
  /// Copied from the host when the layout is made.
  QuickVector<std::byte> scalars;
  std::size_t groupMemorySize = 0;
  std::size_t largestLocalCount = 0;

  /// Extended with its sign.
  [[nodiscard]] std::int64_t scalarAt(std::size_t argument) const;
};

/// The variant that a launch with no overlap uses.
const Variant& preferredVariant(const KernelDescriptor& descriptor);
/// Why no program that is made from `text`, the kernel's IR or null, can replace this variant; or
/// null.
const char* obstacleToRewriting(const KernelDescriptor& descriptor, const char* text,
                                const Variant& variant);

/// When only the windows of containers are placed.
enum class Narrowing : std::uint8_t {
  Never,
  ToAvoidOverlap, ///< For data that is used where it lies.
  Always,
};

/// Throws `DeviceError` if only the host compiler's code can run the launch.
Layout planLayout(const Footprint& footprint, const Range& range,
                  Narrowing narrowing = Narrowing::Never);

/// The same for SIMD code, which is given each array where it lies on the host. The kernel is
/// always the launch's own.
Layout planLayoutOnHost(const Footprint& footprint, const Range& range);

} // namespace kiln::detail
