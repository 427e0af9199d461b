// Chooses how a kernel's items are arranged in lanes, from a rough count of what its steps cost.
#pragma once

#include "cpu/lane_kernel.hpp"

namespace kiln::translator {

/// The dimension in which more of the accesses are to neighbours. It leaves `laneDim` there.
void chooseLaneDim(LaneKernel& kernel, unsigned dims);

/// Whether lanes should beat the host compiler's loop over the items.
bool areLanesWorthwhile(const LaneKernel& kernel, unsigned dims);

/// Nothing for a kernel that is too long to be worth a second routine.
std::optional<BlockForm> chooseWideForm(const LaneKernel& kernel, detail::InstructionSet set,
                                        unsigned dims);

/// As in `detail::SimdCode`.
std::uint32_t chooseStripWidth(const LaneKernel& kernel, unsigned dims);
std::uint32_t countItemSteps(const LaneKernel& kernel);

/// The dimensions in which the kernel's items differ.
unsigned countDims(const LaneKernel& kernel);

} // namespace kiln::translator
