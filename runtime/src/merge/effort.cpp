#include "merge/effort.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kiln::detail {

namespace {

using Kind = CodeLine::Kind;

constexpr double cacheLineBytes = 128;

double cacheLinesTouched(LaneStep step, int bytes, std::size_t warpWidth) {
  const auto along = [&](double stride, double threads) {
    return std::clamp(std::abs(stride) * threads / cacheLineBytes, 1.0, threads);
  };
  const auto width = double(warpWidth);
  const double lines = along(step.x, width) * along(step.y, 32 / width);
  // However few lines it touches, a warp takes in one line's worth of bytes at a time.
  return std::max(lines, bytes / 8.0);
}

double mostLiveWords(const Listing& listing, const std::vector<bool>& isLive) {
  Refs lastUses(isLive.size());
  for (Ref ref = listing.size(); ref-- > 0;) {
    if (!isLive[std::size_t(ref)]) continue;
    // A line that costs nothing is only another name for part of its operand.
    const Ref use = listing[ref].cost == 0 ? std::max(ref, lastUses[std::size_t(ref)]) : ref;
    for (const Ref operand : listing[ref].operands)
      lastUses[std::size_t(operand)] = std::max(lastUses[std::size_t(operand)], use);
  }
  std::vector<int> changes(isLive.size());
  for (Ref ref = 0; ref < listing.size(); ++ref) {
    const CodeLine& line = listing[ref];
    // A variable shares its register with the values that it is given.
    if (line.kind != Kind::Value || line.cost == 0 || line.isFoldable ||
        line.type == Scalar::Bool || lastUses[std::size_t(ref)] == 0)
      continue;
    const int words = line.lanes * (sizeOf(line.type) == 8 ? 2 : 1);
    changes[std::size_t(ref)] += words;
    changes[std::size_t(lastUses[std::size_t(ref)])] -= words;
  }
  int most = 0;
  for (int words = 0; const int change : changes) most = std::max(most, words += change);
  return most;
}

} // namespace

Effort estimateEffort(const Listing& listing) {
  const std::vector<bool> isLive = listing.liveLines();
  Effort effort;
  effort.registers = mostLiveWords(listing, isLive);
  bool isWaiting = false;
  for (Ref ref = 0; ref < listing.size(); ++ref) {
    const CodeLine& line = listing[ref];
    if (!isLive[std::size_t(ref)] || line.kind == Kind::Literal || line.kind == Kind::Assign)
      continue;
    if (line.kind >= Kind::Open) isWaiting = false;
    effort.longestLoop = std::max(effort.longestLoop, line.timesRun);
    // The compiler keeps a place that a loop comes back to in a register, unless it is atomic.
    const bool isAtomic = line.kind == Kind::Effect && line.type != Scalar::None;
    const bool isHoisted =
        line.isSteady || (line.bytesMoved != 0 && !isAtomic && listing[line.operands[0]].isSteady);
    const double times = isHoisted ? std::min(line.timesRun, 1.0) : line.timesRun;
    if (!line.isFoldable || line.kind != Kind::Value) effort.instructions += line.cost * times;
    if (line.bytesMoved == 0) continue;
    const bool isLoad = line.kind == Kind::Value;
    for (std::size_t index = 0; index < warpWidths.size(); ++index) {
      (isLoad ? effort.traffic[index].loaded : effort.traffic[index].stored) +=
          times *
          cacheLinesTouched(listing[line.operands[0]].laneStep, line.bytesMoved, warpWidths[index]);
    }
    if (!isLoad) continue;
    effort.loads += times;
    if (!std::exchange(isWaiting, true)) effort.waits += times;
  }
  return effort;
}

} // namespace kiln::detail
