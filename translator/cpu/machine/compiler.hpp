// LLVM's optimiser and code generator, set up for routines. One of these serves one thread.
#pragma once

#include <llvm/IR/Module.h>

#include <memory>

namespace kiln::translator {

enum class Effort : std::uint8_t {
  Least, ///< A tenth of the time, for code that only runs while debugging.
  Light,
  Full, ///< For scalar code, which has to keep up with the host compiler's.
};

class Compiler {
public:
  Compiler(const std::string& triple, Effort effort);
  Compiler(const Compiler&) = delete;
  Compiler& operator=(const Compiler&) = delete;
  ~Compiler();

  [[nodiscard]] std::unique_ptr<llvm::Module> newModule(llvm::LLVMContext& context) const;
  /// Removes what is dead or repeated, and moves nothing.
  void tidy(llvm::Function& function);
  /// Gives an object file. `trace`, if set, receives each function's final IR.
  std::string compile(llvm::Module& module, llvm::raw_ostream* trace);

private:
  struct Tools;
  std::unique_ptr<Tools> tools_;
  Effort effort_;
};

} // namespace kiln::translator
