// How a pass gives up on a kernel, and how that becomes an error on the user's own line.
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
  std::string_view advice = {}; ///< As in `Diagnostic`.
};

class Refusal : public std::exception {
public:
  explicit Refusal(std::vector<Fault> faults) : faults_(std::move(faults)) {}
  Refusal(Problem problem, std::string subject, const llvm::Instruction* at = nullptr)
      : faults_{{problem, std::move(subject), at ? at->getDebugLoc().get() : nullptr}} {}

  [[nodiscard]] const std::vector<Fault>& faults() const { return faults_; }
  [[nodiscard]] const char* what() const noexcept override { return "kernel refused"; }

private:
  std::vector<Fault> faults_;
};

/// For IR that an earlier pass should have removed.
Refusal unexpected(const llvm::Value& value);

/// The innermost place in a user's file on the way to `where`, or else the kernel's own.
Location userLocation(const llvm::DILocation* where, const Kernel& kernel, const DeviceUnit& unit);

/// The fault at its user location, with the call chain as notes.
Diagnostic locate(const Fault& fault, const Kernel& kernel, const DeviceUnit& unit);

inline std::string quote(llvm::StringRef text) { return "'" + text.str() + "'"; }

} // namespace kiln::translator
