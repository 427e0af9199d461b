// The CPU back end's way in: a unit's lowered kernels become machine code for the thread pool.
#pragma once

#include "command/compiler_command.hpp"
#include "cpu/machine/machine_code.hpp"
#include "cpu/routine/routine.hpp"

namespace kiln::translator {

enum class SimdUse : std::uint8_t { Never, WhereFaster, Always };

struct SimdPolicy {
  SimdUse use = SimdUse::Never;
  std::string march = {}; ///< Empty unless versions for lesser processors are useless.
};

/// As `-DKILN_SIMD=0` or `1` says. Otherwise a unit that is built for debugging, or with
/// instrumentation, keeps to the host compiler's code.
SimdPolicy simdPolicyOf(const CompilerCommand& command);

/// A `detail::SimdCode` under construction. Only the members that are plain values are in `facts`.
struct SimdKernel {
  struct Program {
    Routine narrow;
    Routine wide;
    Routine scalar;
  };

  std::string obstacle;
  detail::SimdCode facts{};
  std::vector<detail::Accumulator> accumulators;
  std::array<Program, detail::instructionSetCount> plain;
  Routine checked;
  bool isRaced = false; ///< The runtime should time its forms against one another.
};

class SimdUnit {
public:
  SimdUnit(const llvm::Module* host, SimdPolicy policy, llvm::raw_ostream* trace);

  /// It may change the plain function, so all that is printed from that must come first.
  SimdKernel add(LoweredKernel& lowered, const VariantIr& plainIr, const std::string& name);
  /// Compiles all that was added, and tells each of `kernels` where its routines are.
  LinkedCode link(llvm::ArrayRef<SimdKernel*> kernels);

private:
  MachineCode& code();
  void addPlain(SimdKernel& result, const LoweredKernel& lowered, const VariantIr& plainIr,
                llvm::ArrayRef<Processor> processors, const std::string& stem);
  void addScalarRivals(SimdKernel& result, const LaneKernel& kernel,
                       llvm::ArrayRef<Processor> processors, const std::string& stem);

  const llvm::Module* host_;
  SimdPolicy policy_;
  llvm::raw_ostream* trace_;
  std::optional<MachineCode> code_;
};

} // namespace kiln::translator
