#include "plan/windows.hpp"

#include "ir/bounds/roles.hpp"
#include "ir/text.hpp"
#include "plan/footprint.hpp"
#include "plan/kept_state.hpp"
#include "support/managed_heap.hpp"
#include "support/safe_read.hpp"

#include <kiln/detail/buffer_handle.hpp>

#include <algorithm>
#include <bit>
#include <mutex>

namespace kiln::detail {

namespace {

/// -1 for memory that is not a region's.
std::int32_t regionOf(const ir::Array& array, const KernelDescriptor& descriptor) {
  if (array.parameter < 0) return -1;
  const Argument& argument = descriptor.plain.arguments[std::size_t(array.parameter)];
  return argument.kind == ArgumentKind::Memory ? std::int32_t(argument.index) : -1;
}

ir::ArrayRole roleForReaches(const Region& region) {
  using enum ir::ArrayRole::Wanted;
  return {region.isFamily || region.source == Source::Local ? No : Yes};
}

ir::BoundsAnalysis analyse(const KernelDescriptor& descriptor, KeptPart part) {
  const OwnWork own;
  ir::Kernel kernel = ir::parse(descriptor.bounds.text);
  std::vector<std::int32_t> regions;
  regions.reserve(kernel.arrays.size());
  for (const ir::Array& array : kernel.arrays) regions.push_back(regionOf(array, descriptor));
  std::vector<ir::ArrayRole> roles;
  roles.reserve(regions.size());
  for (const std::int32_t index : regions) {
    roles.push_back(
        index < 0 ? ir::ArrayRole()
        : part == KeptPart::Reaches
            ? roleForReaches(descriptor.regions[std::size_t(index)])
            : ir::roleOfRegion(descriptor.regions, descriptor.plain.uses, regions, index));
  }
  return {std::move(kernel), std::move(roles)};
}

struct Answer {
  QuickVector<ir::Range> key;
  std::shared_ptr<const Windows> windows;
};

struct WindowState {
  WindowState(const KernelDescriptor& descriptor, KeptPart part)
      : analysis(analyse(descriptor, part)) {}

  ir::BoundsAnalysis analysis;
  /// A thread that finds it taken does without the answers, so a `fork` cannot leave it stuck.
  std::mutex mutex;
  /// A ring. A program may go round a few sizes in every step.
  std::array<Answer, 16> answers;
  std::size_t latest = 0;
};

WindowState& stateOf(const KernelDescriptor& descriptor, WindowDetail detail) {
  const KeptPart part = detail == WindowDetail::Reaches ? KeptPart::Reaches : KeptPart::Windows;
  return keptIn<WindowState>(slotOf(descriptor, part), descriptor, part);
}

std::optional<std::int64_t> read(const Footprint& footprint, const Windows::Input& input) {
  const Extent extent = footprint.extent(input.region);
  const auto size = std::size_t(sizeOf(input.type));
  const bool isRaw =
      isRawArray(footprint.region(input.region)) && !footprint.region(input.region).isOpen;
  if (extent.begin == nullptr ||
      (!isRaw && (input.offset < 0 || std::size_t(input.offset) + size > extent.size)))
    return std::nullopt;
  std::int64_t bits = 0;
  const auto* const from = std::bit_cast<const std::byte*>(
      footprint.originOf(input.region, extent) + std::uintptr_t(input.offset));
  auto* const to = reinterpret_cast<std::byte*>(&bits);
  if (input.isSurelyThere || (!isRaw && !footprint.isBehindRawPointer(input.region))) {
    std::memcpy(to, from, size);
  } else if (!tryRead(to, from, size)) {
    return std::nullopt;
  }
  return ir::Affine::number(input.type, bits).constant;
}

/// What the kernel sees for the region's start, but for the tag. That only has to be the same for
/// two regions just if it will be on a device.
std::int64_t addressFor(const Footprint& footprint, std::uint32_t region) {
  const std::byte* begin = footprint.extent(region).begin;
  if (footprint.region(region).isFamily || begin == nullptr) return 0;
  std::uint32_t first = 0;
  const auto isRaw = [&](std::uint32_t index) { return isRawArray(footprint.region(index)); };
  const bool isLocated = footprint.descriptor().plain.uses[region].located;
  while (first < region &&
         (isLocated || isRaw(region) || isRaw(first) || footprint.extent(first).begin != begin))
    ++first;
  const std::uint64_t tag = (firstBufferTag + first) << addressTagShift;
  // An index may be negative, and must not reach the tag below.
  if (!isLocated) return std::int64_t(tag + (isRaw(region) ? addressOffsetMask / 2 + 1 : 0));
  const bool isBuffer = footprint.region(region).source == Source::Buffer;
  return std::int64_t(
      locatedAddressBit | tag |
      addressOf(isBuffer ? reinterpret_cast<const BufferHandle*>(begin)->host : begin));
}

std::int64_t valueOf(const Argument& argument, ir::Type type, const Footprint& footprint,
                     const Range& range) {
  switch (argument.kind) {
  case ArgumentKind::Address: return addressFor(footprint, argument.index);
  case ArgumentKind::Value:
    return read(footprint, {argument.index, std::int64_t(argument.offset), type, {}, true})
        .value_or(0);
  case ArgumentKind::Distance: return footprint.distanceTo(argument);
  case ArgumentKind::Length:
    return footprint.region(argument.index).isFamily
               ? INT64_MAX
               : std::int64_t(footprint.lengthOf(argument.index));
  case ArgumentKind::GlobalOffset: return range.getOffset(int(argument.index));
  case ArgumentKind::GlobalSize: return range.getGlobalSize(int(argument.index));
  default: return 0;
  }
}

Stretch stretchOf(const ir::Reach& reach, std::int64_t size) {
  constexpr ir::WideInt farthest = ir::WideInt{1} << 61;
  // Past this the sum may have wrapped round.
  if (!reach.offsets.isWithin({-farthest, farthest}))
    return {-std::int64_t(farthest), std::int64_t(farthest)};
  return {std::int64_t(reach.offsets.least), std::int64_t(reach.offsets.most) + size};
}

/// No gap that is shorter than this can hold an unmapped page.
constexpr std::int64_t smallestPage = 4096;

/// From the first access of an exact reach, as far as the gaps are short.
Stretch denseStartOf(const ir::Reach& reach, std::int64_t size) {
  for (const auto& [stride, count] : reach.repeats) {
    if (stride - size >= smallestPage) break;
    size += stride * (count - 1);
  }
  return {std::int64_t(reach.offsets.least), std::int64_t(reach.offsets.least) + size};
}

Stretch longestRun(std::vector<Stretch> parts) {
  std::ranges::sort(parts, {}, &Stretch::begin);
  Stretch longest;
  Stretch run;
  for (const Stretch part : parts) {
    if (run.empty() || part.begin - run.end >= smallestPage) run = part;
    run.include(part);
    if (longest.empty() || run.end - run.begin > longest.end - longest.begin) longest = run;
  }
  return longest;
}

Window windowOf(std::int32_t array, std::span<const ir::Reach> reaches, const ir::Kernel& kernel,
                WindowDetail detail) {
  Window window;
  std::vector<Pattern> exact;
  std::vector<Stretch> mapped;
  bool hasOtherWrites = false;
  for (const ir::Reach& reach : reaches) {
    const ir::Instruction& access = kernel[reach.access];
    if (access.array != array) continue;
    const Stretch stretch = stretchOf(reach, sizeOf(access.type));
    window.used.include(stretch);
    if (reach.isExact) mapped.push_back(denseStartOf(reach, sizeOf(access.type)));
    window.isRead |= access.op != ir::Op::Store;
    if (access.op == ir::Op::Load) continue;
    window.written.include(stretch);
    hasOtherWrites |= !reach.isExact;
    if (reach.isExact)
      exact.push_back({reach.repeats, {stretch.begin, stretch.begin + sizeOf(access.type)}});
  }
  window.sure = longestRun(std::move(mapped));
  if (detail == WindowDetail::Extents) return window;
  window.exactWrites = unionOf(std::move(exact));
  if (hasOtherWrites && window.exactWrites != std::vector{window.written})
    window.exactWrites.reset();
  return window;
}

/// Takes the array's reaches.
Window windowWithReaches(std::int32_t array, std::span<ir::Reach> reaches,
                         const ir::Kernel& kernel) {
  Window window;
  std::vector<ir::Reach> own;
  for (ir::Reach& reach : reaches) {
    if (kernel[reach.access].array != array) continue;
    window.used.include(stretchOf(reach, sizeOf(kernel[reach.access].type)));
    own.push_back(std::move(reach));
  }
  window.reaches = std::make_shared<const std::vector<ir::Reach>>(std::move(own));
  return window;
}

Windows evaluate(const ir::BoundsAnalysis& analysis, ir::BoundsAnalysis::Launch launch,
                 const Footprint& footprint, WindowDetail detail) {
  const ir::Kernel& kernel = analysis.kernel();
  const KernelDescriptor& descriptor = footprint.descriptor();
  Windows windows{
      std::vector<std::optional<Window>>(footprint.regionCount()), {}, {}, detail, &kernel};
  launch.wantsLattices = detail == WindowDetail::Reaches;
  launch.load = [&](const ir::Instruction& load, std::int64_t offset) {
    const auto region = std::uint32_t(regionOf(kernel.arrayOf(load), descriptor));
    for (const Windows::Input& known : windows.loads) {
      if (known.region == region && known.offset == offset && known.type == load.type)
        return known.value;
    }
    const bool isUnconditional = kernel[load.parent].operand(0) == ir::always;
    Windows::Input& input =
        windows.loads.emplace_back(Windows::Input{region, offset, load.type, {}, isUnconditional});
    return input.value = read(footprint, input);
  };
  std::vector<ir::Reach> reaches = analysis.evaluate(launch);
  for (std::int32_t array = 0; array < std::ssize(kernel.arrays); ++array) {
    if (analysis.covers(array))
      windows.byRegion[std::size_t(regionOf(kernel.arrays[std::size_t(array)], descriptor))] =
          launch.wantsLattices ? windowWithReaches(array, reaches, kernel)
                               : windowOf(array, reaches, kernel, detail);
  }
  return windows;
}

/// An earlier launch's windows, moved; or nothing if this one's may have other shapes.
std::optional<Windows> shifted(const Answer& earlier, const ir::BoundsAnalysis& analysis,
                               std::span<const ir::Range> key, const KernelDescriptor& descriptor) {
  // Past this a window is not that of the reaches, but was cut.
  constexpr std::int64_t farthest = std::int64_t{1} << 56;
  const std::optional<std::vector<std::int64_t>> shifts = analysis.findShifts(earlier.key, key);
  if (!shifts) return std::nullopt;
  Windows windows = *earlier.windows;
  for (std::size_t array = 0; array < shifts->size(); ++array) {
    const std::int64_t shift = (*shifts)[array];
    if (shift == 0) continue;
    std::optional<Window>& window =
        windows.byRegion[std::size_t(regionOf(analysis.kernel().arrays[array], descriptor))];
    if (!window || window->used.begin < -farthest || window->used.end > farthest)
      return std::nullopt;
    const auto move = [&](Stretch& stretch) {
      stretch = {stretch.begin + shift, stretch.end + shift};
    };
    for (Stretch* stretch : {&window->used, &window->written, &window->sure}) {
      if (!stretch->empty()) move(*stretch);
    }
    if (window->exactWrites) std::ranges::for_each(*window->exactWrites, move);
    window->shift += shift;
  }
  return windows;
}

void noteArguments(Windows& windows, const ir::BoundsAnalysis& analysis,
                   std::span<const ir::Range> key, const KernelDescriptor& descriptor) {
  const ir::Kernel& kernel = analysis.kernel();
  windows.arguments.clear();
  for (std::size_t index = 0; const Argument& argument : descriptor.plain.arguments) {
    if (analysis.needs(index) && argument.kind == ArgumentKind::Value &&
        isInteger(kernel.parameters[index].type))
      windows.arguments.push_back({argument.index, std::int64_t(argument.offset),
                                   kernel.parameters[index].type, key[index].least, true});
    ++index;
  }
}

} // namespace

std::shared_ptr<const Windows> findWindows(const Footprint& footprint, const Range& range,
                                           int passes, WindowDetail detail) {
  const KernelDescriptor& descriptor = footprint.descriptor();
  WindowState& state = stateOf(descriptor, detail);
  // The parameters, and then each dimension's size and group.
  QuickVector<ir::Range> key(descriptor.plain.arguments.size() + 3, {0, 0});
  for (std::size_t index = 0; const Argument& argument : descriptor.plain.arguments) {
    if (state.analysis.needs(index)) {
      const ir::Type type = state.analysis.kernel().parameters[index].type;
      const std::int64_t value =
          ir::Affine::number(type, valueOf(argument, type, footprint, range)).constant;
      key[index] = {value, argument.kind == ArgumentKind::Pass ? passes - 1 : value};
    }
    ++index;
  }
  ir::BoundsAnalysis::Launch launch{key, {}, {}, {}};
  for (std::size_t dim = 0; dim < 3; ++dim) {
    launch.size[dim] = range.getGlobalSize(int(dim));
    launch.group[dim] =
        descriptor.usesGroups && range.getLocalSize(0) != 0 ? range.getLocalSize(int(dim)) : 0;
    key[key.size() - 3 + dim] = {launch.size[dim], launch.group[dim]};
  }

  const std::unique_lock lock(state.mutex, std::try_to_lock);
  const auto isUnchanged = [&](const Windows::Input& input) {
    return read(footprint, input) == input.value;
  };
  const auto isAlike = [&](const Answer& answer) {
    return answer.windows && answer.windows->detail >= detail &&
           std::ranges::equal(std::span(key).last(3), std::span(answer.key).last(3)) &&
           state.analysis.haveOneShape(answer.key, key) &&
           std::ranges::all_of(answer.windows->loads, isUnchanged);
  };
  Answer* alike = nullptr;
  for (std::size_t age = 0; lock && alike == nullptr && age < state.answers.size(); ++age) {
    Answer& answer = state.answers[(state.latest - age) % state.answers.size()];
    if (isAlike(answer)) alike = &answer;
  }
  if (alike != nullptr && alike->key == key) return alike->windows;
  std::optional<Windows> moved =
      alike != nullptr ? shifted(*alike, state.analysis, key, descriptor) : std::nullopt;
  auto windows = std::make_shared<Windows>(
      moved ? std::move(*moved) : evaluate(state.analysis, launch, footprint, detail));
  noteArguments(*windows, state.analysis, key, descriptor);
  if (lock) {
    Answer& replaced = moved ? *alike : state.answers[++state.latest % state.answers.size()];
    replaced = {std::move(key), windows};
  }
  return windows;
}

bool areCurrent(const Windows& windows, const Footprint& footprint) {
  const auto isSame = [&](const Windows::Input& input) {
    return read(footprint, input).value_or(0) == input.value.value_or(0);
  };
  return std::ranges::all_of(windows.arguments, isSame) &&
         std::ranges::all_of(windows.loads, isSame);
}

} // namespace kiln::detail
