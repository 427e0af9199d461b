#include "cpu/simd_walk.hpp"

#include <algorithm>

namespace kiln::detail {

namespace {

/// Two misses in a row are just the two edges of a grid.
constexpr int toleratedMisses = 2;
constexpr int mostSkippedBlocks = 16;
constexpr int bandsToTrustEdge = 31;

} // namespace

BlockWalk::BlockWalk(const LoadedProgram& program, const Triple& size, int threads)
    : program_(program), size_{size[program.laneDim], size[1 - program.laneDim], size[2]} {
  const auto cutFor = [&](const SimdRoutine& routine) {
    width_ = routine.width;
    rows_ = routine.rows;
    columns_ = size_[0] / width_;
    bands_ = size_[1] / rows_;
  };
  if (program.wide.function != nullptr) {
    cutFor(*program.wide.routine);
    isWide_ = units() >= threads;
  }
  if (!isWide_) {
    cutFor(*program.narrow.routine);
    columns_ = (size_[0] + width_ - 1) / width_;
  }
  stripColumns_ = program.stripWidth == 0
                      ? columns_
                      : std::clamp<std::int64_t>(program.stripWidth / width_, 1, columns_);
}

std::size_t BlockWalk::scratchBytes() const noexcept {
  return std::max(program_.narrow.routine->scratchBytes,
                  isWide_ ? program_.wide.routine->scratchBytes : 0);
}

/// Units are numbered along a strip, then down it, then by strip, then by plane.
bool BlockWalk::run(SimdCall& call, std::int64_t begin, std::int64_t end) const noexcept {
  Misses misses;
  while (begin < end) {
    call.first[2] = begin / (columns_ * bands_);
    const std::int64_t inPlane = begin % (columns_ * bands_);
    const std::int64_t firstColumn = inPlane / (stripColumns_ * bands_) * stripColumns_;
    const std::int64_t stripColumns = std::min(stripColumns_, columns_ - firstColumn);
    const std::int64_t inStrip = inPlane - firstColumn * bands_;
    const std::int64_t band = inStrip / stripColumns;
    const std::int64_t column = inStrip % stripColumns;
    const std::int64_t columns = std::min(stripColumns - column, end - begin);
    const std::int64_t bands =
        columns == stripColumns ? std::min(bands_ - band, (end - begin) / columns) : 1;

    const std::int64_t endColumn = firstColumn + column + columns;
    runTile(
        call,
        {(firstColumn + column) * width_, endColumn == columns_ ? size_[0] : endColumn * width_},
        {band * rows_, band + bands == bands_ ? size_[1] : (band + bands) * rows_}, misses);
    begin += columns * bands;
  }
  return true;
}

void BlockWalk::runBox(SimdCall& call, const Triple& begin, const Triple& end) const noexcept {
  const Span along{begin[program_.laneDim], end[program_.laneDim]};
  const Span across{begin[1 - program_.laneDim], end[1 - program_.laneDim]};
  // `runTile` may step back by a block to cover what is left over.
  const bool holdsBlock = along.end - along.begin >= width_ && across.end - across.begin >= rows_;
  Misses misses;
  for (std::int64_t plane = begin[2]; plane < end[2]; ++plane) {
    call.first[2] = plane;
    holdsBlock ? runTile(call, along, across, misses) : runNarrow(call, along, across);
  }
}

void BlockWalk::runTile(SimdCall& call, Span along, Span across, Misses& misses) const noexcept {
  if (!isWide_) return runNarrow(call, along, across);
  for (; across.begin + rows_ <= across.end; across.begin += rows_)
    runBand(call, along, across.begin, misses);
  if (program_.isRepeatable && across.end - across.begin > 1)
    runBand(call, along, across.end - rows_, misses);
  else
    runNarrow(call, along, across);
}

void BlockWalk::runBand(SimdCall& call, Span along, std::int64_t row,
                        Misses& misses) const noexcept {
  const std::int64_t wholeEnd = along.end - (along.end - along.begin) % width_;
  const Span across{row, row + rows_};
  runWholeBlocks(call, {along.begin, wholeEnd}, row, misses);
  if (wholeEnd == along.end) return;
  if (!program_.isRepeatable) return runNarrow(call, {wholeEnd, along.end}, across);
  // Running some items twice is quicker than running a few at a time.
  if (const std::int64_t lanes = program_.narrow.routine->width;
      rows_ == 1 && along.end - wholeEnd <= lanes)
    return runNarrow(call, {along.end - lanes, along.end}, across);
  // After a miss they may have stored a first value and not their last, so all run once more.
  const Span last{along.end - width_, along.end};
  if (runWide(call, last, row) != last.end) runNarrow(call, last, across);
}

void BlockWalk::runWholeBlocks(SimdCall& call, Span along, std::int64_t row,
                               Misses& misses) const noexcept {
  const Span across{row, row + rows_};
  if (along.begin == 0 && misses.bandsWithEdge > 0) {
    --misses.bandsWithEdge;
    runNarrow(call, {0, width_}, across);
    along.begin = width_;
  }
  while (along.begin < along.end) {
    const std::int64_t stop = runWide(call, along, row);
    if (stop != along.begin) misses.inSuccession = 0;
    if (stop == along.end) break;
    if (stop == 0 && along.end > width_) misses.bandsWithEdge = bandsToTrustEdge;
    // The wide routine is tried less often while it keeps missing.
    misses.inSuccession = std::min(misses.inSuccession + 1, toleratedMisses + mostSkippedBlocks);
    along.begin =
        std::min(stop + std::max(misses.inSuccession - toleratedMisses, 1) * width_, along.end);
    runNarrow(call, {stop, along.begin}, across);
  }
}

std::int64_t BlockWalk::runWide(SimdCall& call, Span along, std::int64_t row) const noexcept {
  call.first[program_.laneDim] = along.begin;
  call.first[1 - program_.laneDim] = row;
  call.end = along.end;
  return program_.wide(call);
}

void BlockWalk::runNarrow(SimdCall& call, Span along, Span across) const noexcept {
  call.first[program_.laneDim] = along.begin;
  call.end = along.end;
  for (std::int64_t row = across.begin; row < across.end; ++row) {
    call.first[1 - program_.laneDim] = row;
    program_.narrow(call);
  }
}

GroupWalk::GroupWalk(const LoadedProgram& program, const Triple& size, const Triple& group)
    : routine_(program.narrow), group_(group) {
  if (program.wide.function != nullptr && group[0] % program.wide.routine->width == 0 &&
      group[1] % program.wide.routine->rows == 0)
    routine_ = program.wide;
  for (int dim = 0; dim < 3; ++dim) counts_[dim] = size[dim] / group[dim];
  for (std::int64_t z = 0; z < group[2]; ++z)
    for (std::int64_t y = 0; y < group[1]; y += routine_.routine->rows)
      for (std::int64_t x = 0; x < group[0]; x += routine_.routine->width)
        blocks_.push_back({x, y, z});
}

std::size_t GroupWalk::scratchBytes() const noexcept {
  return routine_.routine->scratchBytes * blocks_.size();
}

bool GroupWalk::run(SimdCall& call, std::int64_t begin, std::int64_t end) const noexcept {
  std::ranges::copy(group_, call.localSize);
  std::ranges::copy(counts_, call.groupCount);
  call.blocks = blocks_[0].data();
  call.blockCount = std::ssize(blocks_);
  Triple place{begin % counts_[0], begin / counts_[0] % counts_[1],
               begin / counts_[0] / counts_[1]};
  for (; begin < end; ++begin) {
    for (int dim = 0; dim < 3; ++dim) {
      call.group[dim] = place[dim];
      call.first[dim] = place[dim] * group_[dim];
    }
    if (routine_(call) != 0) return false;
    for (int dim = 0; dim < 3 && ++place[dim] == counts_[dim]; ++dim) place[dim] = 0;
  }
  return true;
}

} // namespace kiln::detail
