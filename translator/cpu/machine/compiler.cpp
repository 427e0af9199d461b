#include "cpu/machine/compiler.hpp"

#include "compat/llvm.hpp"
#include "passes/support/analysis_managers.hpp"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <mutex>

namespace kiln::translator {
namespace {

using namespace llvm;

/// Not InstCombine, which would narrow the masks again, and takes longer than all of these.
constexpr StringLiteral tidyPasses = "adce,early-cse,simplifycfg,jump-threading,simplifycfg,"
                                     "early-cse,adce";
constexpr StringLiteral loopPasses = "loop(loop-rotate),loop-mssa(licm),early-cse,simplifycfg,sink";
/// The core of `-O2`, less the passes that make calls of `memset` and the like.
constexpr StringLiteral scalarPasses =
    "instcombine<no-verify-fixpoint>,loop-mssa(loop-rotate,licm,simple-loop-unswitch<nontrivial>),"
    "simplifycfg,loop(indvars,loop-deletion,loop-unroll-full),gvn,dse,"
    "instcombine<no-verify-fixpoint>,loop-mssa(licm),loop-vectorize,simplifycfg,slp-vectorizer,"
    "instcombine<no-verify-fixpoint>,loop-mssa(licm),simplifycfg";

std::unique_ptr<TargetMachine> makeTarget(const compat::TargetTriple& triple, Effort effort) {
  static std::once_flag once;
  std::call_once(once, [] {
    InitializeAllTargetInfos();
    InitializeAllTargets();
    InitializeAllTargetMCs();
    InitializeAllAsmPrinters();
  });
  std::string error;
  const Target* target = TargetRegistry::lookupTarget(triple, error);
  if (!target) throw std::runtime_error(error + "; -DKILN_SIMD=0 builds without SIMD code");
  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Standard;
  // A loop of a few instructions runs at half speed if it straddles a cache line.
  if (effort == Effort::Full) options.LoopAlignment = 32;
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      triple, "", "", options, Reloc::PIC_,
      Triple(triple).isAArch64() ? CodeModel::Tiny : CodeModel::Small,
      effort == Effort::Least ? CodeGenOptLevel::None : CodeGenOptLevel::Less));
}

} // namespace

struct Compiler::Tools {
  explicit Tools(std::unique_ptr<TargetMachine> machine)
      : target(std::move(machine)), managers(target.get()) {}

  void run(Function& function, StringRef pipeline) {
    FunctionPassManager passes;
    cantFail(managers.builder.parsePassPipeline(passes, pipeline));
    passes.run(function, managers.functions);
    managers.functions.clear(function, function.getName());
  }

  std::unique_ptr<TargetMachine> target;
  AnalysisManagers managers;
};

Compiler::Compiler(const std::string& triple, Effort effort)
    : tools_(std::make_unique<Tools>(makeTarget(compat::TargetTriple(triple), effort))),
      effort_(effort) {}

Compiler::~Compiler() = default;

std::unique_ptr<Module> Compiler::newModule(LLVMContext& context) const {
  auto module = std::make_unique<Module>("kiln", context);
  module->setTargetTriple(compat::TargetTriple(tools_->target->getTargetTriple().str()));
  module->setDataLayout(tools_->target->createDataLayout());
  return module;
}

void Compiler::tidy(Function& function) { tools_->run(function, tidyPasses); }

std::string Compiler::compile(Module& module, raw_ostream* trace) {
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    if (effort_ != Effort::Least) {
      tidy(function);
      tools_->run(function, effort_ == Effort::Full ? scalarPasses : loopPasses);
    }
    if (trace) *trace << "; in lanes\n" << function << '\n';
  }
  SmallString<0> bytes;
  raw_svector_ostream stream(bytes);
  legacy::PassManager passes;
  if (tools_->target->addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::ObjectFile))
    throw std::runtime_error("LLVM cannot write object files for this target");
  passes.run(module);
  return bytes.str().str();
}

} // namespace kiln::translator
