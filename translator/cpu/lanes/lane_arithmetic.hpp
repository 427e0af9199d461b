// The instructions that work on indices and masks, in their scalar, strided and vector forms.
#pragma once

#include "cpu/lanes/lane_builder.hpp"

namespace kiln::translator {

using LaneOperands = std::array<LaneValue, 3>;

/// A value that is the same in all lanes.
LaneValue uniformValue(LaneBuilder& builder, llvm::Value* scalar);

/// The instruction's value in one row. If its stride is assumed, `holds` says whether that was
/// right. `mask` matters only to one that needs its guard.
LaneValue calculate(LaneBuilder& builder, const ir::Kernel& code, const ir::Instruction& each,
                    const Stride& stride, const LaneOperands& operands, const Vectors& mask);

} // namespace kiln::translator
