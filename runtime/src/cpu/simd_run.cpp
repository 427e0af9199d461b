#include "cpu/simd_run.hpp"

#include "cpu/cache_size.hpp"
#include "cpu/form_race.hpp"
#include "cpu/host_devices.hpp"
#include "cpu/host_layout.hpp"
#include "cpu/simd_arguments.hpp"
#include "cpu/simd_walk.hpp"
#include "cpu/work_shares.hpp"
#include "support/first_error.hpp"
#include "support/text.hpp"
#include "support/trace.hpp"

#include <kiln/error.hpp>

#include <algorithm>

namespace kiln::detail {

namespace {

/// About what it costs to bring in another thread, to lay out the arguments, and to test a row.
constexpr std::int64_t stepsForThread = 1 << 15;
constexpr std::int64_t stepsForLayout = 1 << 12;
constexpr std::int64_t stepsForRow = 1 << 6;
constexpr std::int64_t fewestLanes = 4;
constexpr std::size_t mostScratchBytes = std::size_t{64} << 20;
constexpr const char* tooSmall = "its range is too small";

/// Whether a launch's results would have left the caches before anything read them.
bool shouldStream(const Layout& layout, int threads) {
  // No level-3 cache is smaller, so a small launch need not ask.
  constexpr std::size_t smallestCache = std::size_t{1} << 20;
  std::size_t bytes = 0;
  for (const Block& block : layout.blocks) bytes += block.size;
  const std::size_t cacheBytes = bytes > smallestCache ? sharedCacheBytes(threads) : 0;
  return cacheBytes != 0 && bytes > cacheBytes;
}

/// Idle lanes compute with any values, and so would trap. libmvec needs rounding to nearest.
bool suitsSimdCode(FloatEnvironment environment) {
  return environment.roundsToNearestWithoutTraps();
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

/// Fills `layout`, unless written data overlaps other data.
bool tryLayOut(const Footprint& footprint, const Range& range, bool mayBeHeld, Layout& layout) {
  const KernelDescriptor& descriptor = footprint.descriptor();
  const Addresses addresses =
      isChecked(descriptor) ? Addresses::Tagged : descriptor.simdCode.addresses;
  if (addresses == Addresses::Host) return tryLayOutAsOnHost(footprint, range, layout);
  // That is the quicker way, but cannot tell arrays apart by their windows, and fusing needs tags.
  if (addresses == Addresses::Either && !mayBeHeld && tryLayOutAsOnHost(footprint, range, layout))
    return true;
  try {
    layout = planLayoutOnHost(footprint, range);
  } catch (const DeviceError&) {
    return false;
  }
  return layout.variant == &preferredVariant(descriptor);
}

/// Fills `layout`, or else says why routines cannot use the data where it lies.
const char* planInPlace(const Footprint& footprint, const Range& range, bool mayBeHeld,
                        Layout& layout) {
  const KernelDescriptor& descriptor = footprint.descriptor();
  if (footprint.unbounded() != nullptr) return "a pointer's indices have no useful bounds";
  if (!tryLayOut(footprint, range, mayBeHeld, layout)) return "its data overlaps";
  if (!SimdArguments::canBind(layout, descriptor.simdCode) ||
      mayUpdateConstant(descriptor, *layout.variant))
    return "its data cannot be used in place";
  return nullptr;
}

class SimdRun {
public:
  SimdRun(const DeviceInfo& device, const Job& job, const Footprint& footprint)
      : device_(device), job_(job), footprint_(footprint), descriptor_(footprint.descriptor()),
        code_(descriptor_.simdCode), isChecked_(isChecked(descriptor_)) {}

  /// Lays out the data, or says why `run` must not be called.
  const char* plan(SimdUse use, bool mayBeHeld) {
    // The host compiler's code has no checks, of indices or of open arrays.
    const bool hasChecks = isChecked_ || std::ranges::any_of(descriptor_.regions, &Region::isOpen);
    const bool mayDecline = use == SimdUse::WhereFaster && !setting_.isForced && !hasChecks;
    program_ = loadProgram(code_, setting_, isChecked_);
    if (program_.obstacle != nullptr) return program_.obstacle;
    if (!suitsSimdCode(job_.floatEnvironment()))
      return "floating-point traps are on, or rounding is not to nearest";
    if (std::ranges::max(job_.size()) > longestSimdSide) return "its range is too long";
    threads_ = usefulThreads(job_, device_.computeUnits,
                             mayRunScalar() ? scalarStepsForThread : stepsForThread);
    if (mayDecline && !(repaysLayout() && fillsLanes())) return tooSmall;
    if (const char* obstacle = planInPlace(footprint_, job_.range(), mayBeHeld, layout_))
      return obstacle;
    return layout_.overwritesInput ? keepToOrderedRoutines() : nullptr;
  }

  /// Gives the reason if it did not run.
  const char* run(Profile& profile, const LaneHolder& hold) {
    const Triple group = job_.groupOnHost();
    job_.checkGroup(group, device_.maxGroupSize, device_.name);
    const Passes all{0, job_.passes()};
    if (descriptor_.usesGroups) {
      const GroupWalk walk(program_, job_.size(), group);
      if (walk.scratchBytes() > mostScratchBytes) return "its groups need too much private memory";
      runPasses(program_, walk, all, profile, {});
    } else if (code_.state != nullptr && program_.hasChoice() && !setting_.isForced) {
      runInRace(profile, hold);
    } else {
      runBlocks(program_, all, profile, hold);
    }
    return nullptr;
  }

private:
  struct Passes {
    int begin;
    int end;
  };

  /// Leaves only those that run each item once, and make no load later than the kernel IR does.
  /// A routine without lanes is not made from that IR, and promises no order between two arrays.
  const char* keepToOrderedRoutines() {
    program_.isRepeatable = false;
    program_.scalar = {};
    if (code_.mayStopAfterStoring) program_.wide = {};
    return program_.narrow.routine->width == 1 ? "its data overlaps" : nullptr;
  }

  [[nodiscard]] bool mayRunScalar() const {
    return !descriptor_.usesGroups &&
           (program_.scalar.function != nullptr || program_.narrow.routine->width == 1);
  }

  void runBlocks(const LoadedProgram& program, Passes passes, Profile& profile,
                 const LaneHolder& hold) {
    runPasses(program, BlockWalk(program, job_.size(), threads_), passes, profile, hold);
  }

  /// Until there is a verdict, and in a heat, each pass is a turn. One that is held has no time of
  /// its own.
  void runInRace(Profile& profile, const LaneHolder& hold) {
    const std::int64_t items = job_.range().getItemCount();
    FormRace& race = FormRace::of(code_, items);
    for (Passes turn{0, 0}; turn.end < job_.passes();) {
      turn = {turn.end, race.isSettled() ? job_.passes() : turn.end + 1};
      const Form form = race.next();
      const std::chrono::nanoseconds before = profile.kernelTime;
      runBlocks(program_.in(form), turn, profile, hold);
      if (job_.isCancelled()) return;
      if (!hasHeld_)
        race.record(form, (profile.kernelTime - before) / (turn.end - turn.begin), items);
    }
    profile.isTuning = !hasHeld_ && !race.hasVerdict();
  }

  /// Where the gain may be nothing, the layout must be a small part of the launch. One thread
  /// tests every row of a family for overlap while the others wait.
  [[nodiscard]] bool repaysLayout() const {
    if (descriptor_.usesGroups || code_.itemSteps == 0) return true;
    const bool isGainSure = !mayRunScalar() || !code_.accumulators.empty();
    const auto rows = std::int64_t(footprint_.extentCount() -
                                   std::min(footprint_.extentCount(), footprint_.regionCount()));
    const std::int64_t steps =
        (stepsForLayout + rows * stepsForRow * threads_) * (isGainSure ? 1 : 16);
    return job_.range().getItemCount() >= steps / code_.itemSteps / job_.passes();
  }

  /// Lanes must not take the work of whole threads. Even one lane is faster than fibers.
  [[nodiscard]] bool fillsLanes() const {
    if (descriptor_.usesGroups)
      return job_.givenGroupSize() >= fewestLanes || program_.narrow.routine->width == 1;
    constexpr std::uint32_t manySteps = 32;
    const bool isItemLong = code_.itemSteps == 0 || code_.itemSteps >= manySteps;
    return job_.size()[program_.laneDim] >= (isItemLong ? 2 : fewestLanes) &&
           job_.range().getItemCount() / threads_ >= program_.narrow.routine->width;
  }

  template <class Walk>
  void runPasses(const LoadedProgram& program, const Walk& walk, Passes passes, Profile& profile,
                 const LaneHolder& hold) {
    WorkShares shares(walk.units(), threads_);
    SimdArguments arguments(layout_, job_.range(),
                            isChecked_ ? std::span<const Accumulator>() : code_.accumulators,
                            walk.scratchBytes(), shares.threads());
    const bool streams = !layout_.overwritesInput && shouldStream(layout_, shares.threads());
    profile.instructionSet = nameOf(program_.set);

    std::optional<TimedSpan> span;
    for (int pass = passes.begin; pass < passes.end && job_.tryStartPass(pass); ++pass) {
      arguments.setPass(pass);
      if (hold && hold(layout_, pass,
                       {job_.name(), program, job_.size(), job_.floatEnvironment(), threads_,
                        streams, arguments.words()})) {
        hasHeld_ = true;
        continue;
      }
      if (!span) span.emplace(profile.kernelTime, "kernel", job_.name(), device_.name);
      FirstError error;
      shares.run([&](WorkShares::Cursor cursor) noexcept {
        if (!cursor.advance()) return;
        // The flags are dropped, since idle lanes raise them too.
        const FloatScope scope(job_.floatEnvironment());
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
        throw KernelError(describe(arguments.report(), *layout_.variant, pass));
      error.rethrow();
    }
  }

  /// The item must need no others, and must find all that it reads as it did before.
  [[nodiscard]] bool wouldThrowAgain(const Report& report, const Variant& variant) const {
    const auto isUpdated = [](const Use& use) { return use.read && use.written; };
    return !isChecked_ && !descriptor_.usesGroups && !layout_.overwritesInput &&
           std::ranges::none_of(variant.uses, isUpdated) &&
           report.failure <= variant.failureSites.size() &&
           std::string_view(variant.failureSites[report.failure - 1].what).starts_with("threw");
  }

  /// Only the host compiler's code makes an exception's text, so it runs the item once more.
  [[nodiscard]] std::string describe(const Report& report, const Variant& variant, int pass) const {
    Job::endProcessIfAsked(report, variant);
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

  const DeviceInfo& device_;
  const Job& job_;
  const Footprint& footprint_;
  const KernelDescriptor& descriptor_;
  const SimdCode& code_;
  bool isChecked_;
  bool hasHeld_ = false;
  int threads_ = 1;
  SimdSetting setting_ = simdSetting();
  LoadedProgram program_;
  Layout layout_;
};

} // namespace

bool isChecked(const KernelDescriptor& descriptor) {
  return &preferredVariant(descriptor) == &descriptor.checked;
}

bool isBuiltForPool(const KernelDescriptor& descriptor) {
  const SimdCode& code = descriptor.simdCode;
  const SimdSetting setting = simdSetting();
  if (setting.isOff) return false;
  return loadProgram(code, setting, false).obstacle == nullptr ||
         (code.obstacle != nullptr && code.obstacle == needsNoLanes);
}

const char* tryRunInLanes(const DeviceInfo& device, const Job& job, const Footprint& footprint,
                          SimdUse use, Profile& profile, const LaneHolder& hold) {
  SimdRun run(device, job, footprint);
  const char* const obstacle = run.plan(use, hold != nullptr);
  return obstacle != nullptr ? obstacle : run.run(profile, hold);
}

const char* obstacleToLanes(const DeviceInfo& device, const Job& job, const Footprint& footprint) {
  return SimdRun(device, job, footprint).plan(SimdUse::WherePossible, false);
}

int widthOfLanes(const Footprint& footprint) {
  constexpr std::uint32_t fewestWorthwhile = 8;
  const KernelDescriptor& descriptor = footprint.descriptor();
  const SimdSetting setting = simdSetting();
  const LoadedProgram program = loadProgram(descriptor.simdCode, setting, isChecked(descriptor));
  Layout layout;
  if (program.obstacle != nullptr || !suitsSimdCode(FloatEnvironment::current()) ||
      planInPlace(footprint, 1, false, layout) != nullptr)
    return 0;
  const std::uint32_t width =
      (program.wide.function != nullptr ? program.wide : program.narrow).routine->width;
  return width >= (setting.isForced ? fewestLanes : fewestWorthwhile) ? int(width) : 0;
}

} // namespace kiln::detail
