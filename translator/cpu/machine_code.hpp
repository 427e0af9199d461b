// Compiles a unit's routines into one stretch of x86-64 code that runs at any address.
#pragma once

#include <kiln/detail/simd_code.hpp>

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Module.h>

#include <memory>

namespace kiln::translator {

struct LinkedCode {
  struct Symbol {
    std::uint32_t offset;
    std::uint32_t size;
  };

  static constexpr unsigned alignment = 64;

  std::string bytes; ///< The functions, and then their constants.
  /// A function that LLVM made call anything but its imports is left out.
  llvm::StringMap<Symbol> symbols;
};

class MachineCode {
public:
  /// `trace`, if set, receives each function's final IR.
  MachineCode(const llvm::Module& host, llvm::raw_ostream* trace);
  MachineCode(const MachineCode&) = delete;
  MachineCode& operator=(const MachineCode&) = delete;
  ~MachineCode();

  /// An empty routine, whose name is `name` if that is free.
  llvm::Function& addFunction(const std::string& name, detail::InstructionSet set);
  /// Removes what is dead or repeated, and moves nothing.
  void tidy(llvm::Function& function);
  void optimise(llvm::Function& function);
  LinkedCode link();

private:
  struct Compiler;
  std::unique_ptr<Compiler> compiler_;
  llvm::raw_ostream* trace_;
};

} // namespace kiln::translator
