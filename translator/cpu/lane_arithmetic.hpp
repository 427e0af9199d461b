// The steps that work on indices and masks, in their scalar, strided and vector forms.
#pragma once

#include "cpu/lane_builder.hpp"

namespace kiln::translator {

/// An `Induction`'s third operand is its loop's round.
using LaneOperands = std::array<LaneValue, 3>;

/// A value that is the same in all lanes.
LaneValue uniformValue(LaneBuilder& builder, llvm::Value* scalar);

/// The step's value in one row. If its stride is assumed, `holds` says whether that was right.
/// `mask` matters only to a step that needs its guard.
LaneValue calculate(LaneBuilder& builder, const LinearStep& step, const Stride& stride,
                    const LaneOperands& operands, const Vectors& mask);

} // namespace kiln::translator
