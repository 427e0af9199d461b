#include "tools/run_llvm_passes.hpp"

#include "tools/llvm_passes.hpp"

#include <llvm/IR/AssemblyAnnotationWriter.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/FormattedStream.h>
#include <llvm/Support/ScopedPrinter.h>
#include <llvm/Support/SourceMgr.h>

#include <stdexcept>

namespace kiln::translator {
namespace {

using namespace llvm;

constexpr std::uint64_t kernelObjectSize = 64;
/// For a file that names none. LLVM's default would align `i64` to four bytes, as no host does.
constexpr StringLiteral usualLayout = "e-i64:64-i128:128-n8:16:32:64";

const LlvmPass& passNamed(StringRef name) {
  for (const LlvmPass& pass : llvmPasses())
    if (pass.name == name) return pass;
  throw std::runtime_error("there is no pass " + quote(name) + "; try --list");
}

void requireValid(const Module& module, const std::string& when) {
  std::string flaw;
  raw_string_ostream stream(flaw);
  if (verifyModule(module, &stream)) throw std::runtime_error("bad IR " + when + ": " + flaw);
}

const Shape& shapeWithoutPointers(DeviceUnit& unit, std::uint64_t size, std::uint64_t alignment) {
  return unit.shapes.emplace_back(Shape{size, alignment, false, {}, {}, {}});
}

void readUnit(StringRef file, DeviceUnit& unit) {
  const auto chooseLayout = [](StringRef /*triple*/, StringRef layout) {
    return std::optional((layout.empty() ? StringRef(usualLayout) : layout).str());
  };
  SMDiagnostic error;
  unit.module = parseIRFile(file, error, *unit.context, ParserCallbacks(chooseLayout));
  if (!unit.module) {
    error.print(nullptr, errs());
    throw std::runtime_error("cannot read " + file.str());
  }
  requireValid(*unit.module, "in " + file.str());

  const DataLayout& layout = unit.module->getDataLayout();
  for (const GlobalVariable& global : unit.module->globals()) {
    if (global.hasInitializer()) continue;
    HostGlobal& host = unit.hostGlobals[global.getName()];
    host.name = global.getName().str();
    host.slot.kind = Slot::Kind::Region;
    host.slot.source = detail::Source::Variable;
    host.slot.count = 1;
    host.slot.element = &shapeWithoutPointers(unit, layout.getTypeAllocSize(global.getValueType()),
                                              global.getPointerAlignment(layout).value());
  }
}

std::vector<Objection> objectionsTo(Function& function) {
  const Attribute objection = function.getFnAttribute("kiln-objection");
  if (!objection.isValid()) return {};
  if (!function.getSubprogram()) throw std::runtime_error("an objection needs debug information");
  return {{&function, Problem::WeakFunction, objection.getValueAsString().str(), {}}};
}

std::string describeFindings(const PassContext& context) {
  std::string text;
  raw_string_ostream out(text);
  for (const Fault& fault : context.faults)
    out << "; fault: " << headline(locate(fault, context.kernel, context.unit)) << '\n';
  const LoweredVariant& variant = context.variant;
  for (const Array& array : variant.arrays) out << "; array: " << array.name << '\n';
  for (const Parameter& parameter : variant.parameters)
    out << "; parameter: " << parameter.name << '\n';
  for (const auto& [region, use] : enumerate(variant.uses))
    if (use.read || use.written || use.located)
      out << "; region " << quote(context.regions[region].name) << ':' << (use.read ? " read" : "")
          << (use.written ? " written" : "") << (use.located ? " located" : "") << '\n';
  for (const FailureSite& site : variant.failureSites) out << "; failure: " << site.what << '\n';
  for (const std::string& format : variant.printFormats)
    out << "; format: " << StringRef(format).split('\n').first << '\n';
  if (context.lowered.usesGroups) out << "; uses groups\n";
  return text;
}

struct BodyComments : AssemblyAnnotationWriter {
  void emitBasicBlockStartAnnot(const BasicBlock* block, formatted_raw_ostream& out) override {
    if (block->isEntryBlock()) out << ofFunction[block->getParent()];
  }

  DenseMap<const Function*, std::string> ofFunction;
};

} // namespace

void runLlvmPasses(ArrayRef<StringRef> names, StringRef file, raw_ostream& out) {
  std::vector<LlvmPass> passes;
  for (const StringRef name : names) passes.push_back(passNamed(name));
  DeviceUnit unit;
  readUnit(file, unit);
  Kernel kernel;
  kernel.shape = &shapeWithoutPointers(unit, kernelObjectSize, pointerSize);
  Simplifier simplifier;
  Inliner inliner(unit, simplifier, PassRunner());

  // A snapshot, as a pass may add functions.
  std::vector<Function*> originals;
  for (Function& function : *unit.module)
    if (!function.isDeclaration()) originals.push_back(&function);

  BodyComments comments;
  for (Function* function : originals) {
    RegionTable regions(*kernel.shape);
    PassContext context{*function, unit, simplifier, inliner, kernel, regions};
    context.variant.function = function;
    unit.objections = objectionsTo(*function);
    const std::string before = llvm::to_string(*function);
    try {
      for (const LlvmPass& pass : passes) pass.run(context);
    } catch (const Refusal& refusal) {
      append_range(context.faults, refusal.faults());
    }
    comments.ofFunction[function] =
        (llvm::to_string(*function) == before ? "; unchanged\n" : "") + describeFindings(context);
  }
  requireValid(*unit.module, "after the passes");
  unit.module->print(out, &comments);
}

} // namespace kiln::translator
