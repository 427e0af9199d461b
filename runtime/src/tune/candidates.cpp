#include "tune/candidates.hpp"

#include "support/text.hpp"
#include "tune/cost_model.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>
#include <set>
#include <sstream>

namespace kiln::detail {

namespace {

constexpr std::size_t mostPrograms = 10;
/// A shape that is expected to be this much slower than the best is not tried.
constexpr double hopelessRatio = 2;

std::vector<BlockShape> shapesToConsider(const Workload& workload) {
  // Adjacent items in x, and strips of them.
  using Across = std::pair<int, int>;
  const bool isFlat = workload.size[1] == 1 && workload.size[2] == 1;
  const std::vector<Across> across =
      isFlat ? std::vector<Across>{{1, 1}, {2, 1}, {4, 1}, {8, 1}, {16, 1},
                                   {1, 2}, {1, 4}, {1, 8}, {4, 2}}
             : std::vector<Across>{{1, 1}, {2, 1}, {4, 1}, {8, 1}, {1, 2}, {1, 4}, {1, 8}, {4, 2}};
  std::set<BlockShape> shapes;
  for (const auto& [run, strips] : across) {
    for (const int height : {1, 2, 4, 8, 16}) {
      for (const int depth : {1, 2, 4}) {
        const BlockShape shape{{run, height, depth}, strips, 4, false, true};
        const bool fits = std::ranges::all_of(std::array{0U, 1U, 2U}, [&](std::size_t dim) {
          return std::size_t(shape.tile(dim)) <= workload.size[dim];
        });
        if (fits && shape.items() <= (workload.size[2] > 1 ? 16 : 128))
          shapes.insert(fitShape(workload.kernel, workload.facts, shape));
      }
    }
  }
  return {shapes.begin(), shapes.end()};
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
    if (dim >= workload.kernel.guardedDims) return std::size_t{1};
    return std::min(
        {room, std::bit_floor(workload.device.maxGroupSides[dim]), std::bit_ceil(threads[dim])});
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

double predictSeconds(const Workload& workload, const std::optional<BlockShape>& shape) {
  const BlockShape used = shape.value_or(BlockShape());
  const std::optional<Effort> effort = estimateMerged(workload.kernel, used, workload.facts);
  if (!effort) return INFINITY;
  const Sides threads = threadsOf(workload, used);
  const double seconds = modelSeconds(workload.device, *effort, used,
                                      double(threads[0]) * double(threads[1]) * double(threads[2]),
                                      double(workload.bytes));
  return seconds;
}

Candidate candidateFor(const Workload& workload, const BlockShape& shape) {
  const Sides threads = threadsOf(workload, shape);
  const std::size_t count = threads[0] * threads[1] * threads[2];
  std::size_t budget = 256;
  while (budget > 32 && count / budget < 4 * std::size_t(workload.device.computeUnits)) budget /= 2;
  return {shape, groupOf(workload, threads, budget, 32), shape.accumulates ? 8U : 0U};
}

std::vector<Candidate> rankCandidates(const Workload& workload) {
  const double plain = predictSeconds(workload, std::nullopt);
  if (plain < shortestMergedSeconds(workload.device)) return {Candidate()};
  std::vector<std::pair<double, Candidate>> ranked{{plain, Candidate()}};
  for (const BlockShape& shape : shapesToConsider(workload))
    ranked.emplace_back(predictSeconds(workload, shape), candidateFor(workload, shape));
  std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
  // As a challenger it must be built in the background, like any other.
  for (auto& [seconds, candidate] : ranked | std::views::drop(1)) {
    if (!candidate.shape) candidate = candidateFor(workload, {.isPlain = true});
  }
  std::vector<Candidate> best;
  for (const auto& [seconds, candidate] : ranked) {
    if (seconds <= hopelessRatio * ranked.front().first &&
        (best.size() < mostPrograms || candidate.shape->isPlain))
      best.push_back(candidate);
  }
  return best;
}

std::vector<Candidate> otherGroups(const Workload& workload, const Candidate& candidate) {
  std::vector<Candidate> others;
  // A CPU's driver compiles again for each group, and makes the launch wait.
  if (!candidate.shape || workload.device.kind == DeviceKind::Cpu) return others;
  const auto add = [&](const Candidate& other) {
    if (other != candidate && std::ranges::count(others, other) == 0) others.push_back(other);
  };
  const Sides threads = threadsOf(workload, *candidate.shape);
  constexpr std::array<std::pair<std::size_t, std::size_t>, 8> layouts{
      {{256, 32}, {128, 32}, {64, 32}, {256, 16}, {128, 16}, {256, 8}, {256, 256}, {128, 128}}};
  for (const auto& [budget, width] : layouts)
    add({candidate.shape, groupOf(workload, threads, budget, width), candidate.groupsPerUnit});
  if (candidate.shape->accumulates) {
    for (const std::size_t groups : {2U, 4U, 16U}) add({candidate.shape, candidate.group, groups});
  }
  return others;
}

Grid mergedGrid(const Workload& workload, const Candidate& candidate, std::size_t limit) {
  Sides threads = threadsOf(workload, *candidate.shape);
  Sides group = candidate.group;
  while (group[0] * group[1] * group[2] > limit) *std::ranges::max_element(group) /= 2;
  if (candidate.shape->accumulates) {
    const std::size_t last = workload.kernel.guardedDims - 1;
    std::size_t groups = candidate.groupsPerUnit * std::size_t(workload.device.computeUnits);
    for (std::size_t dim = 0; dim < last; ++dim)
      groups /= (threads[dim] + group[dim] - 1) / group[dim];
    threads[last] = std::min(threads[last], std::max<std::size_t>(groups, 1) * group[last]);
  }
  return {threads, group, SIZE_MAX};
}

} // namespace kiln::detail
