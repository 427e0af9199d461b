// Collects a unit's routines, and compiles those of each processor on a thread of their own.
#pragma once

#include "cpu/machine/compiler.hpp"
#include "cpu/machine/linker.hpp"
#include "cpu/machine/processor.hpp"

#include <map>

namespace kiln::translator {

class MachineCode {
public:
  /// `trace`, if set, receives each function's final IR.
  MachineCode(const llvm::Module& host, llvm::raw_ostream* trace);

  /// An empty routine, whose name is `name` if that is free.
  llvm::Function& addFunction(const std::string& name, const Processor& processor, Effort effort);
  /// As in `Compiler`.
  void tidy(llvm::Function& function);
  LinkedCode link();

private:
  llvm::LLVMContext& context_;
  std::string triple_;
  llvm::raw_ostream* trace_;
  Compiler compiler_;
  std::map<std::pair<Effort, detail::InstructionSet>, std::unique_ptr<llvm::Module>> modules_;
  llvm::StringMap<unsigned> nameCounts_;
};

} // namespace kiln::translator
