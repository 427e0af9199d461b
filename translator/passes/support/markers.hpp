// Calls that stand for something that a later pass deals with.
#pragma once

#include "model/device_unit.hpp"
#include "model/ir.hpp"

namespace kiln::translator {

/// The item fails here. The subject says how; `unreachable` follows.
inline constexpr llvm::StringLiteral failFunction = "kiln.fail";
/// On a failure that is an exception, which a handler could catch.
inline constexpr llvm::StringLiteral throwsAttribute = "kiln-throws";
/// On a failure that is a call of `abort`, which the host then makes.
inline constexpr llvm::StringLiteral abortsAttribute = "kiln-aborts";
/// On a call in a `try` block whose handler does not rethrow.
inline constexpr llvm::StringLiteral caughtAttribute = "kiln-caught";
/// Beside a `problemAttribute`, if that problem follows from another.
inline constexpr llvm::StringLiteral consequenceAttribute = "kiln-consequence";
/// Does nothing but carry a problem.
inline constexpr llvm::StringLiteral refuseFunction = "kiln.refuse";

/// On an instruction that a pass has made, and whose pointer operands must stay the device's
/// addresses. `useHostAddresses` leaves it alone.
inline constexpr llvm::StringLiteral deviceAddressMetadata = "kiln.device";

/// The dimensions that a work-item function can ask about.
inline constexpr unsigned dimCount = 3;

inline llvm::Value* keepDeviceAddresses(llvm::Value* value) {
  if (auto* instruction = llvm::dyn_cast<llvm::Instruction>(value))
    instruction->setMetadata(deviceAddressMetadata, llvm::MDNode::get(value->getContext(), {}));
  return value;
}

inline void setAttribute(llvm::CallBase& call, llvm::StringRef name, llvm::StringRef value = "") {
  call.addFnAttr(llvm::Attribute::get(call.getContext(), name, value));
}

inline std::string subjectOf(const llvm::CallBase& call) {
  return call.getFnAttr(subjectAttribute).getValueAsString().str();
}

inline llvm::CallInst& insertMarker(llvm::Instruction& before, llvm::StringRef function,
                                    llvm::StringRef subject) {
  Builder builder(&before);
  llvm::CallInst& marker =
      *builder.CreateCall(before.getModule()->getOrInsertFunction(function, builder.getVoidTy()));
  setAttribute(marker, subjectAttribute, subject);
  marker.addFnAttr(llvm::Attribute::NoMerge);
  return marker;
}

inline void markProblem(llvm::CallBase& call, Problem problem) {
  setAttribute(call, problemAttribute, std::to_string(static_cast<int>(problem)));
}

inline Problem problemOf(const llvm::CallBase& call) {
  return static_cast<Problem>(std::stoi(call.getFnAttr(problemAttribute).getValueAsString().str()));
}

/// A call of a function in the device library, by its name without the prefix.
inline llvm::CallInst* callLibrary(Builder& builder, const llvm::Twine& name,
                                   llvm::ArrayRef<llvm::Value*> arguments) {
  return builder.CreateCall(
      builder.GetInsertBlock()->getModule()->getFunction((libraryPrefix + name).str()), arguments);
}

/// A function's qualified name, without template arguments or parameters.
std::string readableName(llvm::StringRef symbol);

} // namespace kiln::translator
