#include "cpu/machine/machine_code.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Verifier.h>

#include <future>

namespace kiln::translator {
namespace {

using namespace llvm;

struct Compiled {
  std::string object;
  std::string trace;
};

void verify(const Function& function) {
  std::string flaw;
  raw_string_ostream stream(flaw);
  if (!function.isDeclaration() && verifyFunction(function, &stream))
    throw std::logic_error("bad IR in " + function.getName().str() + ": " + flaw);
}

/// Threads cannot share a context, and bitcode is the way from one to another.
Compiled compileBitcode(const std::string& bitcode, const std::string& triple, Effort effort,
                        bool isTraced) {
  LLVMContext context;
  context.setDiscardValueNames(true);
  const std::unique_ptr<Module> module = cantFail(parseBitcodeFile({bitcode, ""}, context));
  Compiled compiled;
  raw_string_ostream trace(compiled.trace);
  compiled.object = Compiler(triple, effort).compile(*module, isTraced ? &trace : nullptr);
  return compiled;
}

} // namespace

MachineCode::MachineCode(const Module& host, raw_ostream* trace)
    : context_(host.getContext()), triple_(Triple(host.getTargetTriple()).str()), trace_(trace),
      compiler_(triple_, Effort::Light) {}

Function& MachineCode::addFunction(const std::string& name, const Processor& processor,
                                   Effort effort) {
  std::unique_ptr<Module>& module = modules_[{effort, processor.set}];
  if (!module) {
    module = compiler_.newModule(context_);
    module->addModuleFlag(Module::Override, "cf-protection-branch", 1);
  }
  const unsigned earlier = nameCounts_[name]++;
  Function& function = *Function::Create(
      FunctionType::get(Type::getInt64Ty(context_), PointerType::getUnqual(context_), false),
      GlobalValue::ExternalLinkage, earlier == 0 ? name : name + "." + std::to_string(earlier),
      *module);
  function.setDoesNotThrow();
  function.addFnAttr("target-cpu", processor.model);
  function.addFnAttr("target-features", processor.features);
  function.addFnAttr("tune-cpu", "generic");
  function.addFnAttr("prefer-vector-width", "512");
  function.addFnAttr("no-jump-tables", "true");
  function.addFnAttr("probe-stack", "inline-asm");
  function.addFnAttr("branch-target-enforcement");
  return function;
}

void MachineCode::tidy(Function& function) {
  verify(function);
  compiler_.tidy(function);
}

LinkedCode MachineCode::link() {
  // The most capable processor has the most code, so it starts first.
  std::vector<std::future<Compiled>> results;
  for (const auto& [key, module] : reverse(modules_)) {
    for_each(*module, verify);
    std::string bitcode;
    raw_string_ostream stream(bitcode);
    WriteBitcodeToFile(*module, stream);
    results.push_back(
        std::async(compileBitcode, std::move(bitcode), triple_, key.first, trace_ != nullptr));
  }
  LinkedCode code;
  for (std::future<Compiled>& result : results) {
    const Compiled compiled = result.get();
    if (trace_) *trace_ << compiled.trace;
    appendObject(code, compiled.object);
  }
  return code;
}

} // namespace kiln::translator
