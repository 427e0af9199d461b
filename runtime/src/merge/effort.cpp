#include "merge/effort.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace kiln::detail {

namespace {

constexpr double warpSize = 32;

/// How many pieces of `pieceBytes` a warp's access touches.
double piecesTouched(double laneStep, int bytes, double pieceBytes) {
  return std::clamp(std::max<double>(std::abs(laneStep) * warpSize, bytes) / pieceBytes, 1.0,
                    warpSize);
}

} // namespace

Effort estimateEffort(const Listing& listing) {
  const std::vector<bool> isLive = listing.liveLines();
  Effort effort;
  std::map<Ref, double> wordsByScope;
  bool isWaiting = false;
  for (Ref ref = 0; ref < listing.size(); ++ref) {
    const CodeLine& line = listing[ref];
    if (!isLive[std::size_t(ref)] || line.kind == CodeLine::Kind::Literal) continue;
    ++effort.lines;
    if (line.kind >= CodeLine::Kind::Open) isWaiting = false;
    if (line.kind == CodeLine::Kind::Assign) {
      double& words = wordsByScope[line.scope];
      words += sizeOf(listing[line.operands[0]].type) == 8 ? 2 : 1;
      effort.carriedWords = std::max(effort.carriedWords, words);
    } else if (!line.isFoldable || line.kind != CodeLine::Kind::Value) {
      effort.instructions += line.cost * line.timesRun;
    }
    if (line.bytesMoved == 0) continue;
    const double laneStep = listing[line.operands[0]].laneStep;
    effort.cachePasses += piecesTouched(laneStep, line.bytesMoved, 128) * line.timesRun;
    if (line.kind == CodeLine::Kind::Effect) {
      effort.storedSectors += piecesTouched(laneStep, line.bytesMoved, 32) * line.timesRun;
    } else if (!std::exchange(isWaiting, true)) {
      effort.waits += line.timesRun;
    }
  }
  return effort;
}

} // namespace kiln::detail
