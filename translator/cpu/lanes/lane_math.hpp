// Floating point, bit operations and OpenCL's built-in functions, on scalars and on vectors.
#pragma once

#include "cpu/lanes/lane_builder.hpp"

namespace kiln::translator {

/// The operation on these operands. Lanes outside `mask` get unspecified values.
llvm::Value* compute(LaneBuilder& builder, const ir::Instruction& each,
                     llvm::ArrayRef<llvm::Value*> operands);
Vectors compute(LaneBuilder& builder, const ir::Kernel& code, const ir::Instruction& each,
                llvm::ArrayRef<Vectors> operands, const Vectors& mask);

/// For a query that is not of an item's id. Lanes say that they have no shuffles.
llvm::Value* answerQuery(LaneBuilder& builder, const ir::Instruction& query);

} // namespace kiln::translator
