// How a pass refuses a kernel, and how that becomes an error on the user's own line.
#pragma once

#include "model/device_unit.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instruction.h>

#include <exception>

namespace kiln::translator {

struct Fault {
  Problem problem;
  std::string subject;
  const llvm::DILocation* where = nullptr;
  Advice advice = Advice::OfProblem;
  bool isConsequence = false; ///< As in `Diagnostic`.
};

/// A pass adds what it finds and leaves valid IR, so that the later passes can find the rest.
using Faults = std::vector<Fault>;

inline Fault faultAt(const llvm::Instruction& at, Problem problem, std::string subject,
                     Advice advice = Advice::OfProblem) {
  return {problem, std::move(subject), at.getDebugLoc().get(), advice};
}

inline Fault asConsequence(Fault fault) {
  fault.isConsequence = true;
  return fault;
}

/// Thrown where a kernel's translation cannot go on.
class Refusal : public std::exception {
public:
  explicit Refusal(Faults faults) : faults_(std::move(faults)) {}
  Refusal(Problem problem, std::string subject, const llvm::Instruction* at = nullptr)
      : faults_{{problem, std::move(subject), at ? at->getDebugLoc().get() : nullptr}} {}

  [[nodiscard]] const Faults& faults() const { return faults_; }
  [[nodiscard]] const char* what() const noexcept override { return "kernel refused"; }

private:
  Faults faults_;
};

/// For IR that an earlier pass should have removed.
Refusal unexpected(const llvm::Value& value);

inline bool isUsers(const llvm::DILocation& place, const DeviceUnit& unit) {
  return unit.userFiles.contains(place.getFilename());
}

/// The innermost place in a user's file on the way to `where`, or else the kernel's own.
Location userLocation(const llvm::DILocation* where, const Kernel& kernel, const DeviceUnit& unit);

/// The fault at its user location, with the call chain as notes.
Diagnostic locate(const Fault& fault, const Kernel& kernel, const DeviceUnit& unit);

inline std::string quote(llvm::StringRef text) { return "'" + text.str() + "'"; }

} // namespace kiln::translator
