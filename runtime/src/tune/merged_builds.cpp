#include "tune/merged_builds.hpp"

#include "opencl/disk_cache.hpp"
#include "support/log.hpp"
#include "support/process.hpp"
#include "support/trace.hpp"
#include "tune/background.hpp"

#include <algorithm>
#include <utility>

namespace kiln::detail {

using State = MergedBuild::State;

MergedBuild& MergedBuilds::find(const BlockShape& shape, const Facts& facts, const Sides& group) {
  // One group's barriers leave a compute unit idle, unless it has the registers for another.
  const std::size_t groups = shape.hasGroup() && !shape.isRoomy && !shape.isPlain ? 2 : 1;
  std::size_t groupSize =
      groupToBuildFor(context_.device(), groups * group[0] * group[1] * group[2]);
  if (groupSize == 0 && shape.isRoomy) groupSize = groupOfMostRegisters(context_.device());
  for (MergedBuild& build : builds_) {
    if (build.shape == shape && build.groupSize == groupSize && build.facts.text() == facts.text())
      return build;
  }
  return builds_.emplace_back(shape, facts, groupSize);
}

/// The program itself is cached under its source, which takes a while to write.
std::string MergedBuilds::cacheKey(const MergedBuild& build) const {
  return concat("built\n", context_.device().name, "\n", context_.device().driver, "\n",
                build.shape.text(), " ", build.groupSize, "\n", build.facts.text(), "\n",
                kernel().plain.source);
}

bool MergedBuilds::isCached(const MergedBuild& build) const {
  return DiskCache::configured().load(cacheKey(build)).has_value();
}

/// Null if the program needs a larger group than it can have.
std::unique_ptr<BuiltKernel> MergedBuilds::buildFrom(const std::string& source,
                                                     const MergedBuild& build) const {
  const BlockShape& shape = build.shape;
  KernelDescriptor descriptor = kernel();
  descriptor.usesGroups = shape.hasGroup();
  descriptor.countsGroups |= shape.accumulates;
  const BuildChoice choice{&descriptor.plain, space_, build.groupSize,
                           !shape.hasGroup() || context_.device().traits.optimisesMergedGroups};
  std::unique_ptr<BuiltKernel> built = buildKernel(context_, descriptor, choice, source.c_str());
  const bool fits = std::size_t(shape.threadCount()) <= built->maxGroupSize &&
                    std::ranges::equal(
                        shape.threads(), context_.device().traits.maxGroupSides,
                        [](int side, std::size_t most) { return std::cmp_less_equal(side, most); });
  return fits ? std::move(built) : nullptr;
}

void MergedBuilds::buildNow(MergedBuild& build, std::chrono::nanoseconds& time) const {
  const std::lock_guard lock(build.building);
  if (build.state >= State::Ready || isExiting()) return;
  const TimedSpan span(time, "build", kernel().name, context_.device().name);
  // These are faults in Kiln or the driver. The plain program gives the same result.
  const auto warn = [&](const std::exception& error) {
    logWarning("kernel '", kernel().name, "' cannot be merged as ", build.shape.text(), ": ",
               error.what());
  };
  try {
    const std::optional<std::string> source =
        build.shape.isPlain
            ? kernel().plain.source
            : writeMerged(code(), build.shape, build.facts, context_.device().localMemorySize);
    if (source) build.built = buildFrom(*source, build);
    if (build.built) {
      if (!isCached(build)) DiskCache::configured().store(cacheKey(build), "");
    } else {
      logDebug("'", kernel().name, "' is too large to merge as ", build.shape.text());
    }
  } catch (const BuildError& error) {
    warn(error);
  } catch (const std::logic_error& error) {
    warn(error);
  } catch (const std::exception& error) {
    logDebug("merging '", kernel().name, "' failed: ", error.what());
  }
  build.state = build.built ? State::Ready : State::Failed;
}

void MergedBuilds::buildLater(MergedBuild& build) {
  State expected = State::Unbuilt;
  if (!build.state.compare_exchange_strong(expected, State::Queued)) return;
  const double guess = lastBuildSeconds_;
  spent_ += guess;
  const bool isQueued = buildInBackground([this, &build, guess] {
    std::chrono::nanoseconds time{};
    buildNow(build, time);
    lastBuildSeconds_ = std::chrono::duration<double>(time).count();
    spent_ += lastBuildSeconds_ - guess;
  });
  if (!isQueued) build.state = State::Failed;
}

void MergedBuilds::buildLaterIfEarned(MergedBuild& build) {
  constexpr double leastEarned = 5e-3;
  constexpr double price = 0.5;
  if (context_.device().kind == DeviceKind::Cpu || earned_ >= leastEarned + price * spent_)
    buildLater(build);
}

bool MergedBuilds::release(MergedBuild& build) {
  // At exit, the driver's compiler has gone, and the program with it.
  if (build.state != State::Ready || isExiting()) return false;
  const std::lock_guard lock(build.building);
  build.state = State::Unbuilt;
  build.built.reset();
  return true;
}

} // namespace kiln::detail
