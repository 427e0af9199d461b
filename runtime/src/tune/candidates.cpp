#include "tune/candidates.hpp"

#include "support/text.hpp"
#include "tune/cost_model.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <sstream>

namespace kiln::detail {

namespace {

constexpr int largeBlock = 16;
constexpr int largestBlock = 128;
constexpr int longestUnroll = 32;
constexpr std::size_t mostPrograms = 8;
/// A shape that is expected to be this much slower than the best is not tried.
constexpr double hopelessRatio = 2;
/// The plain program keeps the source's loops, which compilers do a little better with.
constexpr double plainAdvantage = 0.9;
/// With fewer threads than this to a compute unit, a GPU mostly waits for their loads.
constexpr std::size_t fewThreads = 256;

/// A larger block has more to do in each iteration, so it needs fewer at a time.
int usualUnroll(int items) { return items >= 32 ? 4 : items >= 4 ? 8 : 16; }

/// Those of exactly `items` items.
std::set<BlockShape> shapesOf(const Workload& workload, int items) {
  // Adjacent items in x, and strips of them.
  constexpr std::array<std::pair<int, int>, 9> across{
      {{1, 1}, {2, 1}, {4, 1}, {8, 1}, {16, 1}, {1, 2}, {1, 4}, {1, 8}, {4, 2}}};
  constexpr int tallest = 16;
  // A program that accumulates cannot be sliced.
  const bool mayAccumulate =
      !workload.device.traits.hasWatchdog || !workload.kernel.contains(ir::Op::Loop);
  std::set<BlockShape> shapes;
  for (const auto& [run, strips] : across) {
    for (const int depth : {1, 2, 4}) {
      const int height = items / (run * strips * depth);
      const BlockShape shape = fitShape(workload.kernel, workload.facts,
                                        {.run = {run, height, depth},
                                         .strips = strips,
                                         .unroll = usualUnroll(items),
                                         .accumulates = mayAccumulate});
      const bool fits = std::ranges::all_of(std::array{0U, 1U, 2U}, [&](std::size_t dim) {
        return std::size_t(shape.tile(dim)) <= workload.size[dim];
      });
      if (fits && height <= tallest && shape.items() == items) shapes.insert(shape);
    }
  }
  return shapes;
}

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
  const bool isSane = std::ranges::all_of(read.group, std::has_single_bit<std::size_t>);
  return isSane && read.text() == text ? std::optional(read) : std::nullopt;
}

Estimate estimate(const Workload& workload, BlockShape shape) {
  const Sides threads = threadsOf(workload, shape);
  const std::size_t count = threads[0] * threads[1] * threads[2];
  Facts known = workload.facts;
  if (shape.isPlain) known.forgetScalars();
  const std::optional<Effort> effort = estimateMerged(workload.kernel, shape, known);
  Prediction prediction{INFINITY, warpWidths[0]};
  if (effort) {
    prediction =
        predict(workload.device, *effort,
                {double(count), double(shape.items()), threads[1] > 1, double(workload.bytes)});
  }
  const bool loops = effort && effort->longestLoop > 1;
  if (shape.isPlain && loops) prediction.seconds *= plainAdvantage;
  const bool isStarved = count < fewThreads * std::size_t(workload.device.computeUnits);
  shape.isRoomy |= workload.device.traits.registersPerGroup != 0 && loops && !shape.isPlain &&
                   !shape.accumulates && (isStarved || shape.items() >= largeBlock);
  // A thread with several items has more registers, which small groups pack better.
  std::size_t budget = shape.items() == 1 || shape.accumulates ? 256 : 128;
  while (budget > workload.device.traits.warpWidth &&
         count / budget < 4 * std::size_t(workload.device.computeUnits))
    budget /= 2;
  return {{shape, groupOf(workload, threads, budget, prediction.warpWidth),
           shape.accumulates ? 8U : 0U},
          prediction.seconds};
}

std::vector<Candidate> rankCandidates(const Workload& workload) {
  std::vector<Estimate> ranked{estimate(workload, {.isPlain = true})};
  if (ranked[0].seconds < shortestMergedSeconds(workload.device)) return {Candidate()};
  // Large blocks take long to estimate, so they are skipped once growing has stopped paying.
  double before = INFINITY;
  for (int items = 1, setbacks = 0; items <= largestBlock && setbacks < 2; items *= 2) {
    double best = INFINITY;
    for (const BlockShape& shape : shapesOf(workload, items))
      best = std::min(best, ranked.emplace_back(estimate(workload, shape)).seconds);
    if (best >= before) setbacks += items >= largeBlock ? 2 : 1;
    before = std::min(before, best);
  }
  std::ranges::stable_sort(ranked, {}, &Estimate::seconds);

  std::vector<Candidate> best;
  for (const auto& [candidate, seconds] : ranked) {
    if (seconds <= hopelessRatio * ranked.front().seconds &&
        (best.size() < mostPrograms || candidate.shape->isPlain))
      best.push_back(candidate);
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
  const auto vary = [&](int unroll, bool isBold) {
    BlockShape shape = own;
    shape.unroll = std::min(unroll, longestUnroll);
    shape.isBold = isBold;
    shape = fitShape(workload.kernel, workload.facts, shape);
    // The same effort almost surely means the same program.
    const std::optional<Effort> effort = estimateMerged(workload.kernel, shape, workload.facts);
    if (!effort || std::ranges::count(seen, effort) != 0) return;
    seen.push_back(effort);
    others.push_back({shape, candidate.group, candidate.groupsPerUnit});
  };
  vary(own.unroll * 2, false);
  vary(std::max(own.unroll / 2, 1), false);
  vary(own.unroll, true);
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
