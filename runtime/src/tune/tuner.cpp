#include "tune/tuner.hpp"

#include "memory/buffer_storage.hpp"
#include "support/log.hpp"
#include "support/managed_heap.hpp"
#include "support/process.hpp"
#include "tune/cost_model.hpp"
#include "tune/merge_setting.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace kiln::detail {

namespace {

using State = MergedBuild::State;

/// How often a kernel's launches may wait for a merged program. Others are built in the background.
constexpr int mostWaits = 4;
/// A class of sizes gets programs for this many sets of exact values, if each lasts a while.
constexpr std::size_t mostExactSearches = 3;
constexpr std::size_t launchesOfLastingValues = 3;
/// The last of them takes no scalar for granted.
constexpr std::size_t mostSearches = 6;

/// About how long a driver takes to build a merged program.
double buildSeconds(const ClDevice& device) { return device.kind == DeviceKind::Cpu ? 1 : 0.1; }

/// A shorter launch waits neither for the cost model's ranking nor for a merged program.
constexpr double longLaunchSeconds = 200e-6;

/// A launch that has to wait for some program may as well wait for a merged one. But plain ones are
/// built several at a time, so only a process's first long launches do that.
bool mayWaitInstead() {
  static constinit std::atomic<int> left{2};
  return left > 0 && left.fetch_sub(1) > 0;
}

/// With no builds in the background, waiting is the only way to get a program.
bool alwaysWaits() { return !settings().tunes || mergeSetting().isEager; }

SizeClass classOf(const LaunchSummary& launch) {
  return mergeSetting().shape ? SizeClass() : sizeClassOf(launch.size);
}

bool isAligned(const ClDevice& device, const Block& block) {
  // The application's memory has no padding, and may be a window on any host address.
  if (block.kind == Block::Kind::Buffer && block.buffer != nullptr &&
      BufferStorage::of(block.buffer).isAdopted())
    return device.kind != DeviceKind::Cpu && !device.sharesHostMemory &&
           block.size % ir::widestAccess == 0;
  if (!device.sharesHostMemory || block.kind != Block::Kind::Host) return true;
  // It may be used in place.
  return block.segments.size() == 1 && block.hostOrigin() % ir::widestAccess == 0 &&
         block.size % ir::widestAccess == 0;
}

/// Such a launch would notice even the cost of asking the tuner.
bool isSurelyShort(const KernelDescriptor& kernel, const Sides& size) {
  constexpr std::size_t mostInstructions = std::size_t{1} << 21;
  const std::size_t length = kernel.mergeable.straightLength;
  return length != 0 && size[0] * size[1] * size[2] <= mostInstructions / length;
}

const char* obstacleTo(const KernelDescriptor& kernel, const Variant& variant, const Sides& size) {
  if (const char* obstacle = obstacleToRewriting(kernel, kernel.mergeable.text, variant))
    return obstacle;
  if (std::ranges::max(size) > std::size_t(longestMergedRange)) return "the range is too long";
  if (mergeSetting().isOff) return "merging is off";
  return !mergeSetting().shape && isSurelyShort(kernel, size) ? "the launch is short" : nullptr;
}

struct Tuners {
  std::mutex mutex;
  std::map<std::tuple<const void*, const Context*, ConstantSpace>, Tuner> byKernel;
  std::set<std::pair<const void*, const char*>> loggedObstacles;
};

} // namespace

std::int64_t observe(const ClDevice& device, const Block& block) {
  return describeMemory(block.size, isAligned(device, block));
}

LaunchSummary summarise(const ClDevice& device, const Layout& layout, const Sides& size) {
  LaunchSummary launch{{}, size, 0};
  launch.observation.reserve(layout.arguments.size());
  for (const Argument& argument : layout.variant->arguments) {
    const Layout::Source source = layout.arguments[launch.observation.size()];
    if (argument.kind == ArgumentKind::Memory) {
      const Block& block = layout.blocks[source.block];
      launch.bytes += block.size * (block.isRead && block.isWritten ? 2 : 1);
      launch.observation.push_back(observe(device, block));
    } else {
      launch.observation.push_back(layout.scalarAt(launch.observation.size()));
    }
  }
  return launch;
}

void LaunchSummary::setGroup(const Sides& sides) {
  group = sides;
  for (std::size_t dim = 0; dim < 3; ++dim)
    observation.push_back(std::int64_t(size[dim] / sides[dim]));
  for (const std::size_t side : sides) observation.push_back(std::int64_t(side));
}

Tuner::Tuner(const Context& context, const KernelDescriptor& kernel, ConstantSpace space)
    : device_(context.device()), builds_(context, kernel, space), waitsLeft_(mostWaits) {}

Tuner* Tuner::find(const Context& context, const KernelDescriptor& kernel, const Variant& variant,
                   ConstantSpace space, const Sides& size) {
  const char* const obstacle = obstacleTo(kernel, variant, size);
  if (obstacle != nullptr && !isDebugLogged()) return nullptr;
  auto& tuners = perProcess<Tuners>();
  const std::lock_guard lock(tuners.mutex);
  const void* const identity = identityOf(kernel);
  if (obstacle == nullptr)
    return &tuners.byKernel.try_emplace({identity, &context, space}, context, kernel, space)
                .first->second;
  if (tuners.loggedObstacles.emplace(identity, obstacle).second)
    logDebug("the items of '", kernel.name, "' are not merged: ", obstacle);
  return nullptr;
}

Workload Tuner::workloadOf(const LaunchSummary& launch, const Facts& facts) const {
  return {device_, builds_.code(), facts, launch.size, launch.bytes};
}

std::string Tuner::recordKey(const ClassKey& key, const Facts& facts) const {
  if (!settings().tunes) return "";
  return concat("winner\n", device_.name, "\n", device_.driver, "\n",
                toText(std::get<SizeClass>(key)), "\n", facts.outline(), "\n",
                builds_.kernel().plain.source);
}

void Tuner::prepare(const LaunchSummary& launch) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(waitsLeft_, 0) != mostWaits || mergeSetting().shape) return;
  Facts facts(builds_.code(), launch.observation);
  facts.forgetSizes();
  std::chrono::nanoseconds unused{};
  const Candidate guess = rankCandidates(workloadOf(launch, facts)).front();
  if (!guess.shape) return;
  prepared_ = &builds_.find(*guess.shape, facts, guess.group);
  builds_.buildNow(*prepared_, unused);
}

Search* Tuner::findSearch(const LaunchSummary& launch) {
  for (Search& search : classes_[{classOf(launch), mergeSetting().shape, launch.group}]) {
    if (search.facts().holdFor(launch.observation)) return &search;
  }
  return nullptr;
}

/// `passes` is 0 on a thread that no launch is waiting for.
Search& Tuner::startSearch(const LaunchSummary& launch, int passes) {
  const std::optional<BlockShape> forced = mergeSetting().shape;
  const ClassKey key{classOf(launch), forced, launch.group};
  std::deque<Search>& searches = classes_[key];
  Facts facts(builds_.code(), launch.observation);
  if (searches.size() >= mostExactSearches ||
      (!searches.empty() && searches.back().launches() < launchesOfLastingValues)) {
    for (const Search& earlier : searches) facts.widenFor(earlier.facts());
  }
  if (searches.size() + 1 >= mostSearches) facts.forgetScalars();
  const Workload workload = workloadOf(launch, facts);
  if (forced) {
    return searches.emplace_back(
        builds_, workload, estimate(workload, fitShape(builds_.code(), facts, *forced)).candidate);
  }
  const double seconds = estimate(workload, {.isPlain = true}).seconds;
  const bool isShort = passes != 0 && !alwaysWaits() && seconds * passes < longLaunchSeconds &&
                       seconds >= shortestMergedSeconds(device_);
  return searches.emplace_back(builds_, workload, recordKey(key, facts),
                               isShort ? Search::Ranking::OnceEarned : Search::Ranking::Now,
                               seconds);
}

void Tuner::provideLeader(const Search& search, const LaunchSummary& launch, int passes,
                          Profile& profile) {
  MergedBuild* const build = search.leader().build;
  if (build == nullptr || build->state >= State::Ready) return;
  if (mergeSetting().shape || (alwaysWaits() && waitsLeft_ > 0))
    return builds_.buildNow(*build, profile.compileTime);
  if (!settings().tunes) return;

  const Workload workload = workloadOf(launch, search.facts());
  const double plain = estimate(workload, {.isPlain = true}).seconds * passes;
  const double saving =
      plain >= longLaunchSeconds ? plain - estimate(workload, build->shape).seconds * passes : 0;
  if (waitsLeft_ > 0 && plain >= longLaunchSeconds &&
      (builds_.isCached(*build) || saving >= buildSeconds(device_) ||
       (!builds_.hasPlain() && mayWaitInstead()))) {
    --waitsLeft_;
    builds_.buildNow(*build, profile.compileTime);
  } else if (search.isDone() || saving >= buildSeconds(device_) / 100) {
    builds_.buildLater(*build); // Any other is built once the search has earned it.
  }
}

void Tuner::buildLeader(const LaunchSummary& launch) {
  const std::lock_guard lock(mutex_);
  waitsLeft_ = settings().tunes ? 0 : waitsLeft_;
  std::chrono::nanoseconds unused{};
  if (MergedBuild* build = startSearch(launch, 0).leader().build) builds_.buildNow(*build, unused);
}

/// The best of the programs that are built and would be right, which may be the plain one.
const Search::Entrant& Tuner::standIn(const Search& search, const LaunchSummary& launch) {
  const auto [entry, isNew] = standIns_.try_emplace(&search);
  Search::Entrant& best = entry->second;
  if (!isNew && (best.build == nullptr || best.build->facts.holdFor(launch.observation)))
    return best;
  const Workload workload = workloadOf(launch, search.facts());
  best = {};
  const auto isReady = [](const MergedBuild& build) { return build.state == State::Ready; };
  if (std::ranges::none_of(builds_.all(), isReady)) return best;
  double bestSeconds = estimate(workload, {.isPlain = true}).seconds;
  for (MergedBuild& build : builds_.all()) {
    if (!isReady(build) || !build.facts.holdFor(launch.observation)) continue;
    if (const auto [candidate, seconds] = estimate(workload, build.shape); seconds < bestSeconds) {
      best = {candidate, &build};
      bestSeconds = seconds;
    }
  }
  return best;
}

void Tuner::releaseLosers() {
  standIns_.clear();
  const auto isNeeded = [&](const MergedBuild& build) {
    for (const auto& [key, searches] : classes_) {
      for (const Search& search : searches) {
        if (search.needs(build)) return true;
      }
    }
    return &build == prepared_;
  };
  int count = 0;
  for (MergedBuild& build : builds_.all()) {
    if (!isNeeded(build) && MergedBuilds::release(build)) ++count;
  }
  logDebug("freed ", count, " losing programs of '", builds_.kernel().name, "'");
}

Choice Tuner::choose(const LaunchSummary& launch, int passes, Profile& profile) {
  const std::lock_guard lock(mutex_);
  Search* found = findSearch(launch);
  if (found == nullptr) {
    const auto start = steadyNow();
    found = &startSearch(launch, passes);
    if (found->leader().build != nullptr && waitsLeft_ > 0)
      profile.compileTime += steadyNow() - start;
    provideLeader(*found, launch, passes, profile);
  }
  Search& search = *found;
  Choice choice;
  choice.search = &search;
  const bool wasDone = search.isDone();
  choice.entrant = search.next();
  if (!wasDone && search.isDone()) releaseLosers();
  choice.isTrial = search.isInTrial();
  choice.wantsTime = search.wantsTime();
  choice.isTuning = search.isTuning();
  const Search::Entrant* entrant = &search[*choice.entrant];
  if (!search.isRanked() || (entrant->build != nullptr && entrant->build->state != State::Ready)) {
    choice.entrant.reset();
    if (mergeSetting().shape) return choice;
    entrant = &standIn(search, launch);
  }
  if (entrant->build == nullptr) return choice;
  choice.built = entrant->build->built;
  choice.grid = mergedGrid(workloadOf(launch, search.facts()), entrant->candidate,
                           choice.built->maxGroupSize);
  choice.mergedItems = entrant->build->shape.extents();
  choice.isStaged = entrant->build->shape.isStaged();
  return choice;
}

bool Tuner::record(const Choice& choice, double seconds, int passes) {
  const std::lock_guard lock(mutex_);
  choice.search->record(choice.entrant, seconds, passes);
  return choice.search->isTuning();
}

} // namespace kiln::detail
