#include "cpu/simd_run.hpp"

#include "cpu/cache_size.hpp"
#include "cpu/host_devices.hpp"
#include "cpu/simd_arguments.hpp"
#include "cpu/simd_walk.hpp"
#include "cpu/work_shares.hpp"
#include "support/first_error.hpp"
#include "support/log.hpp"
#include "support/trace.hpp"

#include <kiln/error.hpp>

#include <algorithm>

namespace kiln::detail {

namespace {

/// About what it costs to bring in another thread, and to lay out the arguments.
constexpr std::int64_t stepsForThread = 1 << 15;
constexpr std::int64_t stepsForLayout = 1 << 11;
constexpr std::int64_t fewestLanes = 4;
constexpr std::size_t mostScratchBytes = std::size_t{64} << 20;

/// Whether a launch's results would have left the caches before anything read them.
bool shouldStream(const Layout& layout, int threads) {
  // No level-3 cache is smaller, so a small launch need not ask.
  constexpr std::size_t smallestCache = std::size_t{1} << 20;
  std::size_t bytes = 0;
  for (const Block& block : layout.blocks) bytes += block.size;
  const std::size_t cacheBytes = bytes > smallestCache ? sharedCacheBytes(threads) : 0;
  return cacheBytes != 0 && bytes > cacheBytes;
}

bool isChecked(const KernelDescriptor& descriptor) {
  return &preferredVariant(descriptor) == &descriptor.checked;
}

/// A small atomic load has become an update, which a read-only page would not allow.
bool mayUpdateConstant(const KernelDescriptor& descriptor, const Variant& variant) {
  if (!descriptor.simdCode.hasWordAtomics) return false;
  for (std::size_t index = 0; index < variant.uses.size(); ++index)
    if (variant.uses[index].written && descriptor.regions[index].isConst &&
        isHostMemory(descriptor.regions[index]))
      return true;
  return false;
}

/// Fills `layout`, or else says why routines cannot use the data where it lies.
const char* planInPlace(const Footprint& footprint, const Range& range, Layout& layout) {
  const KernelDescriptor& descriptor = footprint.descriptor();
  try {
    layout = planLayout(footprint, range);
  } catch (const DeviceError&) {
    return "its data overlaps";
  }
  if (layout.variant != &preferredVariant(descriptor)) return "its data overlaps";
  if (!SimdArguments::canBind(layout, descriptor.simdCode) ||
      mayUpdateConstant(descriptor, *layout.variant))
    return "its data cannot be used in place";
  return nullptr;
}

class SimdRun {
public:
  SimdRun(const DeviceInfo& pool, const Job& job, const Footprint& footprint, Profile& profile)
      : pool_(pool), job_(job), footprint_(footprint), profile_(profile),
        descriptor_(footprint.descriptor()), code_(descriptor_.simdCode),
        isChecked_(isChecked(descriptor_)),
        threads_(usefulThreads(job, pool.computeUnits, stepsForThread)),
        program_(loadProgram(code_, setting_, isChecked_)) {}

  /// Gives the reason if it did not run.
  const char* run() {
    if (program_.obstacle != nullptr) return program_.obstacle;
    const Triple size = job_.size();
    const Triple group = job_.givenGroup()[0] != 0 ? job_.givenGroup() : Triple{1, 1, 1};
    if (std::ranges::max(size) > longestSimdSide) return "its range is too long";
    if (!setting_.isForced && !isChecked_ && !isWorthwhile(size, group))
      return "its range is too small";
    job_.checkGroup(group, pool_.maxGroupSize, pool_.name);

    Layout layout;
    if (const char* obstacle = planInPlace(footprint_, job_.range(), layout)) return obstacle;
    return descriptor_.usesGroups ? runPasses(GroupWalk(program_, size, group), layout)
                                  : runPasses(BlockWalk(program_, size, threads_), layout);
  }

private:
  /// Lanes must not take the work of whole threads. Even one lane is faster than fibers.
  [[nodiscard]] bool isWorthwhile(const Triple& size, const Triple& group) const {
    if (descriptor_.usesGroups) return group[0] * group[1] * group[2] >= fewestLanes;
    const std::int64_t items = job_.range().getItemCount();
    if (code_.itemSteps != 0 && items < stepsForLayout / code_.itemSteps / job_.passes())
      return false;
    return size[program_.laneDim] >= fewestLanes &&
           items / threads_ >= program_.narrow.routine->width;
  }

  template <class Walk>
  const char* runPasses(const Walk& walk, const Layout& layout) {
    if (walk.scratchBytes() > mostScratchBytes) return "its groups need too much private memory";
    WorkShares shares(walk.units(), threads_);
    SimdArguments arguments(layout, job_.range(),
                            isChecked_ ? std::span<const Accumulator>() : code_.accumulators,
                            walk.scratchBytes(), shares.threads());
    const bool streams = shouldStream(layout, shares.threads());
    profile_.instructionSet = nameOf(program_.set);

    const TimedSpan span(profile_.kernelTime, "kernel", job_.name(), pool_.name);
    for (int pass = 0; job_.tryStartPass(pass); ++pass) {
      arguments.setPass(pass);
      FirstError error;
      shares.run([&](WorkShares::Cursor cursor) noexcept {
        if (!cursor.advance()) return;
        SimdCall call{};
        call.streams = streams ? 1 : 0;
        arguments.begin(cursor.thread(), call);
        do {
          if (!walk.run(call, cursor.begin, cursor.end)) error.offer(disagreement(call));
        } while (!error.isSet() && !arguments.hasFailed() && cursor.advance());
        arguments.end(cursor.thread());
        if (streams) finishStreaming();
      });
      if (arguments.hasFailed())
        throw KernelError(describe(arguments.report(), *layout.variant, pass));
      error.rethrow();
    }
    return nullptr;
  }

  /// Stores that pass the caches are not ordered by anything less.
  static void finishStreaming() noexcept {
#ifdef __x86_64__
    __builtin_ia32_sfence();
#endif
  }

  /// The item must need no others, and must find all that it reads as it did before.
  [[nodiscard]] bool wouldThrowAgain(const Report& report, const Variant& variant) const {
    const auto isUpdated = [](const Use& use) { return use.read && use.written; };
    return !isChecked_ && !descriptor_.usesGroups &&
           std::ranges::none_of(variant.uses, isUpdated) &&
           report.failure <= variant.failureSites.size() &&
           std::string_view(variant.failureSites[report.failure - 1].what).starts_with("threw");
  }

  /// Only the host compiler's code makes an exception's text, so it runs the item once more.
  [[nodiscard]] std::string describe(const Report& report, const Variant& variant, int pass) const {
    std::string message = job_.describeFailure(report, variant);
    if (!wouldThrowAgain(report, variant)) return message;
    const std::string text = whatItemThrows(job_, std::to_array(report.item), pass);
    return text.empty() || message.find(": " + text + " (") != std::string::npos
               ? message
               : concat(message, ": ", text);
  }

  [[nodiscard]] std::exception_ptr disagreement(const SimdCall& call) const {
    Triple item{};
    for (int dim = 0; dim < 3; ++dim) item[dim] = job_.range().getOffset(dim) + call.first[dim];
    return std::make_exception_ptr(KernelError(job_.describeFailure(
        item, "its group parted ways; all items of a group must reach the same barriers")));
  }

  const DeviceInfo& pool_;
  const Job& job_;
  const Footprint& footprint_;
  Profile& profile_;
  const KernelDescriptor& descriptor_;
  const SimdCode& code_;
  bool isChecked_;
  int threads_;
  SimdSetting setting_ = simdSetting();
  LoadedProgram program_;
};

} // namespace

bool tryRunInLanes(const DeviceInfo& pool, const Job& job, const Footprint& footprint,
                   Profile& profile) {
  const char* obstacle = SimdRun(pool, job, footprint, profile).run();
  if (obstacle == nullptr) return true;
  logDebug("kernel '", job.name(), "' runs the host compiler's code: ", obstacle);
  static constinit std::atomic_flag hasWarned;
  if (isChecked(footprint.descriptor()) && !hasWarned.test_and_set()) {
    logWarning("KILN_CHECK=1 does not check kernel '", job.name(),
               "', which runs the host compiler's code: ", obstacle,
               "; KILN_LOG=debug names any others");
  }
  return false;
}

int widthOfLanes(const Footprint& footprint) {
  constexpr std::uint32_t fewestWorthwhile = 8;
  const KernelDescriptor& descriptor = footprint.descriptor();
  const SimdSetting setting = simdSetting();
  const LoadedProgram program = loadProgram(descriptor.simdCode, setting, isChecked(descriptor));
  Layout layout;
  if (program.obstacle != nullptr || planInPlace(footprint, 1, layout) != nullptr) return 0;
  const std::uint32_t width =
      (program.wide.function != nullptr ? program.wide : program.narrow).routine->width;
  return width >= (setting.isForced ? fewestLanes : fewestWorthwhile) ? int(width) : 0;
}

} // namespace kiln::detail
