// A lowered function without branches, so that several items can run it in lockstep.
#pragma once

#include <kiln/detail/item_code.hpp>

#include <llvm/IR/Instruction.h>

#include <array>
#include <vector>

namespace kiln::translator {

/// Until it is written out, `text` is null, and so is the `number` of an argument or an access.
struct LinearStep : detail::Step {
  /// What it stands for: a constant, a placeholder or an instruction. Null for one that was added.
  const llvm::Value* origin = nullptr;

  [[nodiscard]] std::array<std::int32_t, 3> operands() const { return {a, b, c}; }
  [[nodiscard]] bool isAccess() const { return op >= detail::Op::Load && op <= detail::Op::Atomic; }
};

using LinearKernel = std::vector<LinearStep>;

} // namespace kiln::translator
