// Cuts a range into units of work, and runs each with a kernel's SIMD routines.
#pragma once

#include "cpu/simd_choice.hpp"
#include "plan/job.hpp"

#include <vector>

namespace kiln::detail {

/// For a kernel that does not use groups. A unit is one block, and what is left over beside it.
class BlockWalk {
public:
  BlockWalk(const LoadedProgram& program, const Triple& size, int threads);

  [[nodiscard]] std::int64_t units() const noexcept { return columns_ * bands_ * size_[2]; }
  [[nodiscard]] std::size_t scratchBytes() const noexcept;
  /// Always true. Failures are in the report.
  bool run(SimdCall& call, std::int64_t begin, std::int64_t end) const noexcept;
  /// Runs these items, and no others.
  void runBox(SimdCall& call, const Triple& begin, const Triple& end) const noexcept;

private:
  struct Span {
    std::int64_t begin;
    std::int64_t end;
  };

  /// Where the wide routine has lately given up. What it had begun there was wasted.
  struct Misses {
    int inSuccession = 0;
    /// For this many more bands, the first block is taken for an edge without trying.
    int bandsWithEdge = 0;
  };

  void runTile(SimdCall& call, Span along, Span across, Misses& misses) const noexcept;
  void runBand(SimdCall& call, Span along, std::int64_t row, Misses& misses) const noexcept;
  void runWholeBlocks(SimdCall& call, Span along, std::int64_t row, Misses& misses) const noexcept;
  std::int64_t runWide(SimdCall& call, Span along, std::int64_t row) const noexcept;
  void runNarrow(SimdCall& call, Span along, Span across) const noexcept;

  LoadedProgram program_;
  Triple size_; ///< Along the lanes, across them, and in depth.
  bool isWide_ = false;
  std::int64_t width_ = 1;
  std::int64_t rows_ = 1;
  std::int64_t columns_ = 1;
  std::int64_t bands_ = 1;
  std::int64_t stripColumns_ = 1;
};

/// For a kernel that does. A unit is one group.
class GroupWalk {
public:
  GroupWalk(const LoadedProgram& program, const Triple& size, const Triple& group);

  [[nodiscard]] std::int64_t units() const noexcept { return counts_[0] * counts_[1] * counts_[2]; }
  [[nodiscard]] std::size_t scratchBytes() const noexcept;
  /// False if a group's items reached different barriers; `call.first` is then that group's.
  bool run(SimdCall& call, std::int64_t begin, std::int64_t end) const noexcept;

private:
  LoadedRoutine routine_;
  Triple group_;
  Triple counts_{};
  std::vector<Triple> blocks_;
};

} // namespace kiln::detail
