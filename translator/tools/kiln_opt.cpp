// kiln-opt: runs a pass alone on textual IR. It is for tests/passes, and is not installed.
#include "tools/llvm_passes.hpp"
#include "tools/run_kernel_passes.hpp"
#include "tools/run_llvm_passes.hpp"

#include <llvm/Support/InitLLVM.h>

#include <stdexcept>

namespace kiln::translator {
namespace {

constexpr llvm::StringLiteral usage = R"(usage: kiln-opt PASS[,PASS...] FILE.ll
       kiln-opt PASS[,PASS...] FILE.kir [SHAPE]
       kiln-opt --list
Runs the passes on each function or kernel in FILE, and prints the result.
SHAPE is a block of items, as in KILN_MERGE.
)";

int runCommand(llvm::ArrayRef<llvm::StringRef> words) {
  if (words.size() == 1 && words[0] == "--list") {
    for (const LlvmPass& pass : llvmPasses()) llvm::outs() << pass.name << '\n';
    for (const llvm::StringRef name : kernelPassNames()) llvm::outs() << name << '\n';
    return 0;
  }
  llvm::SmallVector<llvm::StringRef> passes;
  if (!words.empty()) words[0].split(passes, ',');
  if (words.size() == 2 && words[1].ends_with(".ll")) {
    runLlvmPasses(passes, words[1], llvm::outs());
    return 0;
  }
  if ((words.size() == 2 || words.size() == 3) && words[1].ends_with(".kir")) {
    runKernelPasses(passes, words[1], words.size() == 3 ? words[2] : "1", llvm::outs());
    return 0;
  }
  llvm::errs() << usage;
  return 2;
}

} // namespace
} // namespace kiln::translator

int main(int argc, char** argv) {
  const llvm::InitLLVM crashReports(argc, argv);
  try {
    return kiln::translator::runCommand(std::vector<llvm::StringRef>(argv + 1, argv + argc));
  } catch (const std::exception& error) {
    llvm::errs() << "kiln-opt: error: " << error.what() << '\n';
    return 1;
  }
}
