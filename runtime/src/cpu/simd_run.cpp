#include "cpu/simd_run.hpp"

#include "cpu/simd_arguments.hpp"
#include "cpu/simd_walk.hpp"
#include "cpu/work_shares.hpp"
#include "support/first_error.hpp"
#include "support/log.hpp"
#include "support/trace.hpp"

#include <kiln/error.hpp>

#include <unistd.h>

#include <algorithm>

namespace kiln::detail {

namespace {

/// About what it costs to bring in another thread, and to lay out the arguments.
constexpr std::int64_t stepsForThread = 1 << 15;
constexpr std::int64_t stepsForLayout = 1 << 11;
constexpr std::int64_t fewestLanes = 4;
constexpr std::size_t mostScratchBytes = std::size_t{64} << 20;

/// Whether a launch's results would have left the caches before anything read them.
bool shouldStream(const Layout& layout) {
#ifdef _SC_LEVEL3_CACHE_SIZE
  static const long cacheSize = sysconf(_SC_LEVEL3_CACHE_SIZE);
  std::size_t bytes = 0;
  for (const Block& block : layout.blocks) bytes += block.size;
  return cacheSize > 0 && bytes > std::size_t(cacheSize);
#else
  return false;
#endif
}

class SimdRun {
public:
  SimdRun(const DeviceInfo& pool, const Job& job, const Footprint& footprint, Profile& profile)
      : pool_(pool), job_(job), footprint_(footprint), profile_(profile),
        descriptor_(footprint.descriptor()), code_(descriptor_.simdCode),
        isChecked_(&preferredVariant(descriptor_) == &descriptor_.checked),
        threads_(usefulThreads(job, pool.computeUnits, stepsForThread)) {}

  /// Gives the reason if it did not run.
  const char* run() {
    if (setting_.isOff) return "KILN_SIMD is off";
    if (const char* obstacle = load()) return obstacle;
    const Triple size = job_.size();
    const Triple group = job_.givenGroup()[0] != 0 ? job_.givenGroup() : Triple{1, 1, 1};
    if (mayCompareViews()) return "it uses the address of a view";
    if (std::ranges::max(size) > longestSimdSide) return "its range is too long";
    if (!setting_.isForced && !isChecked_ && !fillsLanes(descriptor_.usesGroups ? group : size))
      return "its range is too small";
    job_.checkGroup(group, pool_.maxGroupSize, pool_.name);

    std::optional<Layout> layout;
    try {
      layout = planLayout(footprint_, job_.range());
    } catch (const DeviceError&) {
      return "its data overlaps";
    }
    if (layout->variant != &preferredVariant(descriptor_)) return "its data overlaps";
    if (!SimdArguments::canBind(*layout, code_) || mayUpdateConstant(*layout->variant))
      return "its data cannot be used in place";
    return descriptor_.usesGroups ? runPasses(GroupWalk(program_, size, group), *layout)
                                  : runPasses(BlockWalk(program_, size, threads_), *layout);
  }

private:
  const char* load() {
    const auto loaded = [&](const SimdRoutine& routine) {
      return LoadedRoutine{&routine, loadRoutine(code_, routine)};
    };
    if (isChecked_) {
      setting_.set = InstructionSet::Baseline;
      program_.narrow = loaded(code_.checked);
    } else {
      const SimdProgram& plain = code_.plain[static_cast<std::size_t>(setting_.set)];
      program_ = {loaded(plain.narrow), loaded(plain.wide), code_.laneDim, code_.stripWidth,
                  code_.isRepeatable};
      if (setting_.isNarrowOnly) program_.wide = {};
    }
    if (program_.narrow.function != nullptr) return nullptr;
    if (program_.narrow.routine->width != 0) return "the C library lacks one of its functions";
    return code_.obstacle != nullptr ? code_.obstacle : "it has no such code";
  }

  /// A view may be part of another array, and tagged addresses would not keep their distance.
  [[nodiscard]] bool mayCompareViews() const {
    const auto isView = [&](const Argument& argument) {
      return argument.kind == ArgumentKind::Address &&
             descriptor_.regions[argument.index].source == Source::PointerAndCount;
    };
    return std::ranges::any_of(descriptor_.plain.arguments, isView);
  }

  /// An atomic load has become an update, which a read-only page would not allow.
  [[nodiscard]] bool mayUpdateConstant(const Variant& variant) const {
    for (std::size_t index = 0; code_.hasWordAtomics && index < variant.uses.size(); ++index)
      if (variant.uses[index].written && descriptor_.regions[index].isConst &&
          isHostMemory(descriptor_.regions[index]))
        return true;
    return false;
  }

  /// Lanes must not take the work of whole threads.
  [[nodiscard]] bool fillsLanes(const Triple& sides) const {
    const std::int64_t items = job_.range().getItemCount();
    if (code_.itemSteps != 0 && !descriptor_.usesGroups &&
        items < stepsForLayout / code_.itemSteps / job_.passes())
      return false;
    return sides[program_.laneDim] >= fewestLanes &&
           (descriptor_.usesGroups || items / threads_ >= program_.narrow.routine->width);
  }

  template <class Walk>
  const char* runPasses(const Walk& walk, const Layout& layout) {
    if (walk.scratchBytes() > mostScratchBytes) return "its groups need too much private memory";
    WorkShares shares(walk.units(), threads_);
    SimdArguments arguments(layout, job_.range(),
                            isChecked_ ? std::span<const Accumulator>() : code_.accumulators,
                            walk.scratchBytes(), shares.threads());
    const bool streams = shouldStream(layout);
    profile_.instructionSet = nameOf(setting_.set);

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
        throw KernelError(job_.describeFailure(arguments.report(), *layout.variant));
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
  if (obstacle != nullptr)
    logDebug("kernel '", job.name(), "' runs the host compiler's code: ", obstacle);
  return obstacle == nullptr;
}

} // namespace kiln::detail
