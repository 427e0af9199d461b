// `Expression` steps: floating point, bit operations and OpenCL's built-in functions.
#pragma once

#include "cpu/lane_builder.hpp"

namespace kiln::translator {

/// Whether `compute` knows the instruction.
bool canCompute(const llvm::Instruction& instruction);
/// Whether it takes a call of a library, and whether that is one call for each item.
bool callsLibrary(const llvm::Instruction& instruction);
bool callsScalarLibrary(const llvm::Instruction& instruction);

/// The instruction on other operands. Lanes outside `mask` get rubbish.
llvm::Value* compute(LaneBuilder& builder, const llvm::Instruction& instruction,
                     llvm::ArrayRef<llvm::Value*> operands);
Vectors compute(LaneBuilder& builder, const llvm::Instruction& instruction,
                llvm::ArrayRef<Vectors> operands, const Vectors& mask);

/// Lanes say that they have no shuffles, so the answer to both helpers can be 0.
bool concernsShuffles(const llvm::Value& value);

/// For a call that asks for a group's id, size or count: where a `SimdCall` has the answer.
std::optional<std::size_t> groupQueryOf(const llvm::Value& value);

} // namespace kiln::translator
