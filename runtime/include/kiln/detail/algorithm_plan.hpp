// How the algorithms divide their work, and the checks that need no types.
#pragma once

#include <kiln/detail/export.hpp>
#include <kiln/detail/host_item.hpp>
#include <kiln/device.hpp>
#include <kiln/range.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace kiln {
class Kernel;
}

namespace kiln::detail {

/// A CPU is fastest when each thread takes a long stretch of the data by itself. A GPU is fastest
/// when the neighbouring items of a group take neighbouring elements.
enum class Strategy : std::uint8_t { SuitDevice, Chunks, Groups };

inline bool usesGroups(Strategy strategy, Device device) noexcept {
  return strategy == Strategy::SuitDevice ? device.getKind() < DeviceKind::Cpu
                                          : strategy == Strategy::Groups;
}

inline constexpr int algorithmGroupSize = 256;

/// Into how many parts to divide `count` things, each of at least `smallest` if there are that
/// many. It depends on nothing else, so that every run combines values in the same order.
KILN_API int countParts(Device device, std::int64_t count, std::int64_t smallest) noexcept;

/// The same for a kernel in groups. On a GPU each compute unit gets at most `forEachUnit` of them.
inline int countGroups(Device device, std::int64_t count, std::int64_t smallest,
                       int forEachUnit) noexcept {
  if (!usesGroups(Strategy::SuitDevice, device)) return countParts(device, count, smallest);
  const std::int64_t most = std::int64_t{forEachUnit} * device.getComputeUnits();
  return static_cast<int>(count < smallest ? 1 : count / smallest < most ? count / smallest : most);
}

/// How many neighbouring items the thread pool's SIMD code would run at once, or 0.
KILN_API int lanesOf(Kernel& kernel);

/// `count` things in parts whose sizes differ by at most one.
class Partition {
public:
  Partition() = default;
  Partition(std::int64_t count, std::int64_t parts) : each_(count / parts), extra_(count % parts) {}

  [[nodiscard]] std::int64_t startOf(std::int64_t part) const {
    return each_ * part + (part < extra_ ? part : extra_);
  }
  [[nodiscard]] std::int64_t sizeOf(std::int64_t part) const {
    return each_ + (part < extra_ ? 1 : 0);
  }

private:
  std::int64_t each_ = 0;
  std::int64_t extra_ = 0;
};

/// Throws `RangeError` unless a map with these parameters can take the range's ids.
KILN_API void checkReduceRange(const Range& range, const IdParameters& parameters);
/// A range of `count` items in x, with as many dimensions as `model`, so that errors print as many
/// ids.
KILN_API Range rangeLike(const Range& model, int count, int groupSize);
/// Calls `work(context)`, and turns what it throws into a `KernelError`.
KILN_API void finishReduction(void (*work)(void*), void* context);

KILN_API void checkScanSizes(std::size_t inCount, std::size_t outCount);
/// Throws `RangeError` if the two overlap, and are not the same.
KILN_API void checkScanOverlap(std::span<const std::byte> in, std::span<const std::byte> out);
KILN_API void checkSortSizes(std::size_t keyCount, std::size_t valueCount);
KILN_API void checkCopySizes(std::size_t keptCount, std::size_t outCount);
/// Throws `RangeError` with this message if the two overlap.
KILN_API void checkApart(std::span<const std::byte> a, std::span<const std::byte> b,
                         const char* message);

} // namespace kiln::detail
