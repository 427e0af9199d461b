// One `detail::SimdRoutine`, as LLVM IR.
#pragma once

#include "cpu/plan/lane_kernel.hpp"

namespace kiln::translator {

class MachineCode;

struct Routine {
  std::string symbol; ///< Empty if there is no routine.
  BlockForm form;
  std::uint64_t scratchBytes = 0;
  std::vector<std::string> imports;
  std::uint32_t offset = 0; ///< Known once the unit's code is linked.
};

/// Adds a function to `code`.
Routine buildRoutine(MachineCode& code, const LaneKernel& kernel, const BlockForm& form,
                     const std::string& name);

} // namespace kiln::translator
