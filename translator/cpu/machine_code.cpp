#include "cpu/machine_code.hpp"

#include "compat/llvm.hpp"

#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

namespace kiln::translator {
namespace {

using namespace llvm;

/// Not InstCombine, which would narrow the masks again, and takes longer than all of these.
constexpr StringLiteral tidyPasses = "adce,early-cse,simplifycfg,jump-threading,simplifycfg,"
                                     "early-cse,adce";
constexpr StringLiteral loopPasses = "loop(loop-rotate),loop-mssa(licm),early-cse,simplifycfg,sink";

std::unique_ptr<TargetMachine> makeTarget(const compat::TargetTriple& triple) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  std::string error;
  const Target* target = TargetRegistry::lookupTarget(triple, error);
  if (!target) throw std::runtime_error(error);
  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Standard;
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      triple, "x86-64", "", options, Reloc::PIC_, CodeModel::Small, CodeGenOptLevel::Less));
}

/// Lays the sections out one after another, and resolves the references between them.
class Linker {
public:
  explicit Linker(const object::ObjectFile& object) : object_(object) {}

  LinkedCode link() {
    for (const object::ELFSectionRef section : object_.sections()) {
      if ((section.getFlags() & ELF::SHF_ALLOC) == 0 || section.getType() != ELF::SHT_PROGBITS)
        continue;
      code_.bytes.resize(alignTo(code_.bytes.size(), LinkedCode::alignment));
      starts_[section.getIndex()] = code_.bytes.size();
      code_.bytes += cantFail(section.getContents());
    }
    for (const object::ELFSymbolRef symbol : object_.symbols())
      if (const auto offset = offsetOf(symbol); offset && symbol.getELFType() == ELF::STT_FUNC)
        code_.symbols[cantFail(symbol.getName())] = {std::uint32_t(*offset),
                                                     std::uint32_t(symbol.getSize())};
    for (const object::SectionRef& section : object_.sections())
      if (const auto start = startOf(cantFail(section.getRelocatedSection())))
        for (const object::ELFRelocationRef relocation : section.relocations())
          relocate(relocation, *start + relocation.getOffset());
    return std::move(code_);
  }

private:
  [[nodiscard]] std::optional<std::uint64_t> startOf(object::section_iterator section) const {
    const auto found =
        section == object_.section_end() ? starts_.end() : starts_.find(section->getIndex());
    return found == starts_.end() ? std::nullopt : std::optional(found->second);
  }

  [[nodiscard]] std::optional<std::uint64_t> offsetOf(const object::SymbolRef& symbol) const {
    const std::optional<std::uint64_t> start = startOf(cantFail(symbol.getSection()));
    return start ? std::optional(*start + cantFail(symbol.getValue())) : std::nullopt;
  }

  void relocate(const object::ELFRelocationRef& relocation, std::uint64_t place) {
    const std::optional<std::uint64_t> target = offsetOf(*relocation.getSymbol());
    if (target && relocation.getType() == ELF::R_X86_64_PC32)
      return support::endian::write32le(&code_.bytes[place],
                                        *target + cantFail(relocation.getAddend()) - place);
    const auto user = find_if(code_.symbols, [&](const auto& symbol) {
      return place - symbol.second.offset < symbol.second.size;
    });
    if (user != code_.symbols.end()) code_.symbols.erase(user);
  }

  const object::ObjectFile& object_;
  LinkedCode code_;
  DenseMap<std::uint64_t, std::uint64_t> starts_;
};

} // namespace

struct MachineCode::Compiler {
  explicit Compiler(const Module& host)
      : target(makeTarget(host.getTargetTriple())), module("kiln", host.getContext()) {
    module.setTargetTriple(host.getTargetTriple());
    module.setDataLayout(target->createDataLayout());
    module.addModuleFlag(Module::Override, "cf-protection-branch", 1);
    functions.registerPass([] {
      AAManager aliases;
      aliases.registerFunctionAnalysis<BasicAA>();
      return aliases;
    });
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
  }

  void run(Function& function, StringRef pipeline) {
    FunctionPassManager passes;
    cantFail(builder.parsePassPipeline(passes, pipeline));
    passes.run(function, functions);
    functions.clear(function, function.getName());
  }

  std::unique_ptr<TargetMachine> target;
  Module module;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder{target.get()};
};

MachineCode::MachineCode(const Module& host, raw_ostream* trace)
    : compiler_(std::make_unique<Compiler>(host)), trace_(trace) {}

MachineCode::~MachineCode() = default;

Function& MachineCode::addFunction(const std::string& name, detail::InstructionSet set) {
  constexpr std::array processors{"x86-64", "x86-64-v3", "x86-64-v4"};
  LLVMContext& context = compiler_->module.getContext();
  Function& function = *Function::Create(
      FunctionType::get(Type::getInt64Ty(context), PointerType::getUnqual(context), false),
      GlobalValue::ExternalLinkage, name, compiler_->module);
  function.setDoesNotThrow();
  function.addFnAttr("target-cpu", processors[static_cast<std::size_t>(set)]);
  function.addFnAttr("tune-cpu", "generic");
  // Otherwise LLVM expands each masked gather into a branch for every lane.
  if (set != detail::InstructionSet::Baseline)
    function.addFnAttr("target-features", "+fast-gather");
  function.addFnAttr("prefer-vector-width", "512");
  function.addFnAttr("no-jump-tables", "true");
  function.addFnAttr("probe-stack", "inline-asm");
  return function;
}

void MachineCode::tidy(Function& function) {
  std::string flaw;
  raw_string_ostream stream(flaw);
  if (verifyFunction(function, &stream))
    throw std::logic_error("bad IR in " + function.getName().str() + ": " + flaw);
  compiler_->run(function, tidyPasses);
}

void MachineCode::optimise(Function& function) {
  tidy(function);
  compiler_->run(function, loopPasses);
  if (trace_) *trace_ << "; in lanes\n" << function << '\n';
}

LinkedCode MachineCode::link() {
  SmallString<0> bytes;
  raw_svector_ostream stream(bytes);
  legacy::PassManager passes;
  if (compiler_->target->addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::ObjectFile))
    throw std::runtime_error("LLVM cannot write object files for this target");
  passes.run(compiler_->module);
  return Linker(*cantFail(object::ObjectFile::createELFObjectFile({bytes.str(), ""}))).link();
}

} // namespace kiln::translator
