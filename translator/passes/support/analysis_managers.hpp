#pragma once

#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Passes/PassBuilder.h>

namespace kiln::translator {

/// What LLVM's own passes need in order to run, with BasicAA as the only alias analysis. Code
/// for a target has alias scopes of Kiln's own, so there those count too.
struct AnalysisManagers {
  /// `target`, if not null, must outlive this.
  explicit AnalysisManagers(llvm::TargetMachine* target = nullptr) : builder(target) {
    functions.registerPass([target] {
      llvm::AAManager aliases;
      aliases.registerFunctionAnalysis<llvm::BasicAA>();
      if (target) aliases.registerFunctionAnalysis<llvm::ScopedNoAliasAA>();
      return aliases;
    });
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
  }
  AnalysisManagers(const AnalysisManagers&) = delete;
  AnalysisManagers& operator=(const AnalysisManagers&) = delete;

  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder;
};

} // namespace kiln::translator
