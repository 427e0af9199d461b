#pragma once

#include "analysis/points_to.hpp"
#include "model/refusal.hpp"

namespace kiln::translator {

/// On an instruction of Kiln's own that is about the device's memory, and not the host's.
inline constexpr llvm::StringLiteral deviceAddressMetadata = "kiln.device";

inline llvm::Value* markAsAboutDevice(llvm::Value* value) {
  if (auto* instruction = llvm::dyn_cast<llvm::Instruction>(value))
    instruction->setMetadata(deviceAddressMetadata, llvm::MDNode::get(value->getContext(), {}));
  return value;
}

/// Wherever the kernel could tell a device's addresses from the host's, makes it use the host's:
/// when it relates pointers that may be in two views of one array, or uses one as a number. Marks
/// the regions that must then be `located`, and returns whether the function changed.
///
/// It is a fault if the answer depends on where the host keeps a constant table.
bool useHostAddresses(LoweredVariant& variant, PointsTo& pointsTo, Faults& faults);

} // namespace kiln::translator
