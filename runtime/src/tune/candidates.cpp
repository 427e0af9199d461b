#include "tune/candidates.hpp"

#include "support/text.hpp"
#include "tune/cost_model.hpp"
#include "tune/shapes.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <sstream>

namespace kiln::detail {

namespace {

constexpr int largeBlock = 16;
constexpr int largestBlock = 128;
constexpr int longestUnroll = 32;
constexpr int mostDepth = 512;
constexpr std::size_t usualGroup = 256;
constexpr std::size_t mostPrograms = 8;
/// These are tried besides, as the model compares them less well with the others.
constexpr std::size_t mostStagedPrograms = 4;
/// A shape that is expected to be this much slower than the best is not tried.
constexpr double hopelessRatio = 2;
/// The plain program keeps the source's loops, which compilers do a little better with.
constexpr double plainAdvantage = 0.9;
/// Neighbouring items tend to gather from the same lines, which a large group finds in its cache.
constexpr double gatherAdvantage = 0.8;
/// A compiler can make do with somewhat fewer registers than it would like.
constexpr double spillTolerance = 1.2;
/// With fewer threads than this to a compute unit, a GPU mostly waits for their loads.
constexpr std::size_t fewThreads = 256;

Sides threadsOf(const Workload& workload, const BlockShape& shape) {
  Sides threads{};
  for (std::size_t dim = 0; dim < 3; ++dim)
    threads[dim] = std::size_t(shape.threadsFor(dim, std::int64_t(workload.size[dim])));
  return threads;
}

/// Up to `budget` threads, `width` of them in x unless the other dimensions have no use for the
/// rest.
Sides groupOf(const Workload& workload, const Sides& threads, std::size_t budget,
              std::size_t width) {
  const auto side = [&](std::size_t dim, std::size_t room) {
    // The kernel has no test for surplus items in such a dimension.
    if (dim >= workload.kernel.sizes.size()) return std::size_t{1};
    return std::min({room, std::bit_floor(workload.device.traits.maxGroupSides[dim]),
                     std::bit_ceil(threads[dim])});
  };
  Sides group{side(0, std::min(width, budget)), 1, 1};
  group[1] = side(1, budget / group[0]);
  group[2] = side(2, budget / (group[0] * group[1]));
  group[0] = side(0, budget / (group[1] * group[2]));
  return group;
}

Sides threadsInGroup(const BlockShape& shape) {
  const auto [x, y, z] = shape.threads();
  return toSides({x, y, z});
}

ModelLaunch modelOf(const Workload& workload, const BlockShape& shape) {
  const Sides threads = threadsOf(workload, shape);
  ModelLaunch launch{double(threads[0] * threads[1] * threads[2]), double(shape.items()),
                     (shape.hasGroup() ? threadsInGroup(shape) : threads)[1] > 1,
                     double(workload.bytes)};
  if (shape.hasGroup()) {
    launch.groupWidth = threadsInGroup(shape)[0];
    launch.groupThreads = shape.threadCount();
    launch.isStaged = shape.isStaged();
  }
  return launch;
}

/// Unless it is roomy, such a program is built so that a compute unit holds two groups.
Estimate inOwnGroup(const Workload& workload, BlockShape shape, const Effort& effort,
                    double seconds) {
  const auto registers = double(workload.device.traits.registersPerGroup);
  shape.isRoomy |= !shape.isPlain && registers != 0 &&
                   2 * shape.threadCount() * registersOf(effort) > spillTolerance * registers;
  return {{shape, threadsInGroup(shape)}, seconds};
}

Estimate inLikelyGroup(const Workload& workload, BlockShape shape, const Effort& effort,
                       Prediction prediction) {
  const ClDevice& device = workload.device;
  const Sides threads = threadsOf(workload, shape);
  const std::size_t count = threads[0] * threads[1] * threads[2];
  const auto registers = double(device.traits.registersPerGroup);
  const bool canChooseRegisters =
      registers != 0 && effort.longestLoop > 1 && !shape.isPlain && !shape.accumulates;
  const bool isStarved = count < fewThreads * std::size_t(device.computeUnits);
  shape.isRoomy |= canChooseRegisters && (isStarved || shape.items() >= largeBlock);
  // A thread with several items has more registers, which small groups pack better.
  std::size_t budget = shape.items() == 1 || shape.accumulates ? usualGroup : usualGroup / 2;
  if (canChooseRegisters && shape.items() == 1 && effort.gathers > effort.loads / 2 &&
      registersOf(effort) * double(device.maxGroupSize) <= registers)
    budget = device.maxGroupSize;
  while (budget > device.traits.warpWidth && count / budget < 4 * std::size_t(device.computeUnits))
    budget /= 2;
  return {{shape, groupOf(workload, threads, budget, prediction.warpWidth),
           shape.accumulates ? 8U : 0U},
          prediction.seconds * (budget > usualGroup ? gatherAdvantage : 1)};
}

} // namespace

std::string Candidate::text() const {
  if (!shape) return "plain";
  return concat(shape->text(), " in groups of ", group[0], " ", group[1], " ", group[2],
                groupsPerUnit != 0 ? concat(" ", groupsPerUnit, " to a compute unit") : "");
}

std::optional<Candidate> Candidate::parse(const std::string& text) {
  std::istringstream words(text);
  std::string word;
  words >> word;
  Candidate read{BlockShape::parse(word)};
  words >> word >> word >> word;
  if (read.shape) words >> read.group[0] >> read.group[1] >> read.group[2] >> read.groupsPerUnit;
  return read.text() == text ? std::optional(read) : std::nullopt;
}

std::optional<Candidate> fitCandidate(const Workload& workload, Candidate candidate) {
  if (!candidate.shape) return candidate;
  const BlockShape shape = fitShape(workload.kernel, workload.facts, *candidate.shape);
  const bool isSane = shape.hasGroup()
                          ? candidate.group == threadsInGroup(shape)
                          : std::ranges::all_of(candidate.group, std::has_single_bit<std::size_t>);
  if (!isSane || shape.text() != candidate.shape->text()) return std::nullopt;
  candidate.shape = shape;
  return candidate;
}

Estimate estimate(const Workload& workload, BlockShape shape) {
  if (shape.isPlain) shape = fitShape(workload.kernel, workload.facts, shape);
  Facts known = workload.facts;
  if (shape.isPlain) known.forgetScalars();
  const std::optional<Effort> found = estimateMerged(workload.kernel, shape, known);
  const Effort effort = found.value_or(Effort());
  Prediction prediction{INFINITY, warpWidths[0]};
  if (found && (shape.isPlain || effort.localBytes <= workload.device.localMemorySize))
    prediction = predict(workload.device, effort, modelOf(workload, shape));
  if (shape.isPlain && effort.longestLoop > 1) prediction.seconds *= plainAdvantage;
  return shape.hasGroup() ? inOwnGroup(workload, shape, effort, prediction.seconds)
                          : inLikelyGroup(workload, shape, effort, prediction);
}

std::vector<Candidate> rankCandidates(const Workload& workload) {
  std::vector<Estimate> ranked{estimate(workload, {.isPlain = true})};
  // A CPU's driver already runs a group as a loop over its items.
  if (ranked[0].seconds < shortestMergedSeconds(workload.device) ||
      (workload.kernel.isGrouped && workload.device.kind == DeviceKind::Cpu))
    return {Candidate()};
  // Large blocks take long to estimate, so they are skipped once growing has stopped paying.
  double before = INFINITY;
  for (int items = 1, setbacks = 0; items <= largestBlock && setbacks < 2; items *= 2) {
    double best = INFINITY;
    for (const BlockShape& shape : shapesOf(workload, items))
      best = std::min(best, ranked.emplace_back(estimate(workload, shape)).seconds);
    if (best >= before) setbacks += items >= largeBlock ? 2 : 1;
    before = std::min(before, best);
  }
  for (const BlockShape& shape : stagedShapes(workload))
    ranked.push_back(estimate(workload, shape));
  std::ranges::stable_sort(ranked, {}, &Estimate::seconds);

  std::vector<Candidate> best;
  std::size_t staged = 0;
  for (const auto& [candidate, seconds] : ranked) {
    const bool hasRoom = candidate.shape->isStaged() ? staged < mostStagedPrograms
                                                     : best.size() - staged < mostPrograms;
    if (seconds > hopelessRatio * ranked.front().seconds || !(hasRoom || candidate.shape->isPlain))
      continue;
    best.push_back(candidate);
    staged += candidate.shape->isStaged() ? 1 : 0;
  }
  // Only as a challenger need it be built in the background.
  if (best.front().shape->isPlain) best.front() = {};
  return best;
}

std::vector<Candidate> otherDetails(const Workload& workload, const Candidate& candidate) {
  std::vector<Candidate> others;
  if (!candidate.shape || candidate.shape->isPlain) return others;
  const BlockShape& own = *candidate.shape;
  std::vector seen{estimateMerged(workload.kernel, own, workload.facts)};
  std::optional<TilePlanner> planner;
  if (own.isStaged()) planner.emplace(workload.kernel, workload.facts);
  const std::size_t tiles = planner ? planner->tilesFor(own).size() : 0;
  const auto add = [&](const BlockShape& wanted) {
    const BlockShape shape = fitShape(workload.kernel, workload.facts, wanted);
    if (planner && planner->tilesFor(shape).size() < tiles) return;
    // The same effort almost surely means the same program.
    const std::optional<Effort> effort = estimateMerged(workload.kernel, shape, workload.facts);
    if (!effort || std::ranges::count(seen, effort) != 0) return;
    seen.push_back(effort);
    others.push_back({shape, candidate.group, candidate.groupsPerUnit});
  };
  const auto vary = [&]<class T>(T BlockShape::* detail, T value) {
    BlockShape shape = own;
    shape.*detail = value;
    add(shape);
  };
  vary(&BlockShape::unroll, std::min(own.unroll * 2, longestUnroll));
  vary(&BlockShape::unroll, std::max(own.unroll / 2, 1));
  vary(&BlockShape::isBold, true);
  if (own.depth > 1) {
    vary(&BlockShape::depth, std::min(own.depth * 2, mostDepth));
    vary(&BlockShape::depth, own.depth / 2);
    vary(&BlockShape::isDoubleBuffered, !own.isDoubleBuffered);
  } else if (own.isStaged() && own.run[1] > 1 && own.run[1] < largeBlock * 2) {
    BlockShape taller = own;
    taller.run[1] *= 2;
    taller.group[1] *= 2;
    add(taller);
  }
  if (workload.device.traits.registersPerGroup != 0) {
    others.push_back(candidate);
    others.back().shape->isRoomy = !own.isRoomy;
  }
  return others;
}

std::vector<Candidate> otherGroups(const Workload& workload, const Candidate& candidate) {
  std::vector<Candidate> others;
  // A CPU's driver compiles again for each group, and makes the launch wait.
  if (workload.device.kind == DeviceKind::Cpu) return others;
  const BlockShape shape = candidate.shape.value_or(BlockShape{.isPlain = true});
  if (workload.kernel.isGrouped || shape.hasGroup()) return others;
  const auto add = [&](const Candidate& other) {
    if (other != candidate && std::ranges::count(others, other) == 0) others.push_back(other);
  };
  const Sides threads = threadsOf(workload, shape);
  const auto addGroup = [&](std::size_t budget, std::size_t width) {
    add({shape, groupOf(workload, threads, budget, width), candidate.groupsPerUnit});
  };
  constexpr std::array<std::pair<std::size_t, std::size_t>, 7> layouts{
      {{128, 32}, {64, 32}, {256, 32}, {128, 16}, {256, 16}, {256, 8}, {128, 128}}};
  for (const auto& [budget, width] : layouts) addGroup(budget, width);
  // These leave a thread few registers.
  for (const std::size_t budget : {512U, 1024U}) {
    if (shape.items() == 1 && budget <= workload.device.maxGroupSize) addGroup(budget, 32);
  }
  if (shape.accumulates) {
    for (const std::size_t groups : {2U, 4U, 16U}) add({shape, candidate.group, groups});
  }
  return others;
}

Grid mergedGrid(const Workload& workload, const Candidate& candidate, std::size_t limit) {
  Sides threads = threadsOf(workload, *candidate.shape);
  Sides group = candidate.group;
  while (group[0] * group[1] * group[2] > limit) *std::ranges::max_element(group) /= 2;
  if (candidate.shape->accumulates) {
    const std::size_t last = workload.kernel.sizes.size() - 1;
    std::size_t groups = candidate.groupsPerUnit * std::size_t(workload.device.computeUnits);
    for (std::size_t dim = 0; dim < last; ++dim)
      groups /= (threads[dim] + group[dim] - 1) / group[dim];
    threads[last] = std::min(threads[last], std::max<std::size_t>(groups, 1) * group[last]);
  }
  return {threads, group, SIZE_MAX};
}

} // namespace kiln::detail
