// Chooses how a kernel's items are arranged in lanes, from a rough count of what its work costs.
#pragma once

#include "cpu/plan/lane_kernel.hpp"

namespace kiln::translator {

class LanePlan {
public:
  /// Sets `laneDim` to the dimension in which more of the accesses are to neighbours.
  explicit LanePlan(LaneKernel& kernel);

  /// Whether lanes should beat a loop over the items.
  [[nodiscard]] bool areLanesWorthwhile() const;
  /// Whether that is in doubt, so that the runtime should time both.
  [[nodiscard]] bool mayLanesLose() const;
  /// The same for a wide routine against the narrow one, as its assumptions may often fail.
  [[nodiscard]] bool mayWideLose() const;
  /// Nothing if a second routine would not repay its compilation.
  [[nodiscard]] std::optional<BlockForm> chooseWideForm(const Processor& processor) const;
  /// As in `detail::SimdCode`.
  [[nodiscard]] std::uint32_t chooseStripWidth() const;
  [[nodiscard]] std::uint32_t countItemSteps() const;

private:
  const LaneKernel& kernel_;
  Spread spread_;
};

} // namespace kiln::translator
