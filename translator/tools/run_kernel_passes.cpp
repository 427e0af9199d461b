#include "tools/run_kernel_passes.hpp"

#include "command/files.hpp"
#include "ir/analysis/affine_analysis.hpp"
#include "ir/analysis/dependence.hpp"
#include "ir/opencl/print_opencl.hpp"
#include "ir/text.hpp"
#include "ir/verify.hpp"
#include "merge/coarsen/coarsen.hpp"
#include "merge/merged_program.hpp"
#include "merge/passes/eliminate_dead_code.hpp"
#include "merge/passes/forward_stores.hpp"
#include "merge/passes/keep_rounding.hpp"
#include "merge/passes/map_threads.hpp"
#include "merge/passes/peel_edges.hpp"
#include "merge/passes/privatise_atomics.hpp"
#include "merge/passes/promote_places.hpp"
#include "merge/passes/specialise.hpp"
#include "merge/passes/widen_accesses.hpp"
#include "merge/stage/stage.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Format.h>

namespace kiln::translator {
namespace {

namespace ir = detail::ir;
using llvm::StringRef;

struct KernelJob {
  ir::Kernel kernel;
  detail::BlockShape shape;
  llvm::raw_ostream& out;

  void replace(std::optional<ir::Kernel> result) {
    if (result)
      kernel = std::move(*result);
    else
      out << "; too large\n";
  }
};

/// As `ir::print` names them.
std::vector<std::string> valueNames(const ir::Kernel& kernel) {
  std::vector<std::string> names;
  for (int count = 0; const ir::Instruction& each : kernel)
    names.push_back(each.hasValue() && each.op != ir::Op::Constant ? "%" + std::to_string(count++)
                                                                   : "");
  return names;
}

void printAffineForms(KernelJob& job) {
  const ir::AffineAnalysis analysis(job.kernel);
  const std::vector<std::string> names = valueNames(job.kernel);
  for (ir::Ref ref = 0; ref < job.kernel.size(); ++ref) {
    if (job.kernel[ref].operation().family != ir::Family::Linear) continue;
    const ir::Polynomial form = analysis.polynomialOf(ref);
    job.out << "; " << names[ref] << " =";
    for (const auto& [scale, factors] : form.monomials) {
      job.out << ' ' << scale;
      for (const ir::Ref factor : factors) job.out << '*' << names[factor];
      job.out << " +";
    }
    job.out << ' ' << form.constant << (form.isExact ? "" : ", wrapped") << ", multiple of "
            << analysis.alignmentOf(ref) << '\n';
  }
}

void printVariance(KernelJob& job) {
  for (const auto& [name, varies] :
       llvm::zip(valueNames(job.kernel), ir::findVariance(job.kernel))) {
    if (name.empty()) continue;
    job.out << "; " << name << (varies == 0 ? " is uniform" : " varies in ");
    for (const auto& [dim, letter] : llvm::enumerate(StringRef("xyz")))
      if ((varies >> dim & 1) != 0) job.out << letter;
    job.out << '\n';
  }
}

void printEffort(KernelJob& job) {
  const detail::Effort effort = detail::estimateEffort(job.kernel);
  job.out << llvm::format("; %g instructions, %g loads, %g cache lines loaded\n",
                          effort.instructions, effort.loads, effort.traffic[0].loaded);
}

void mergeAndTrace(KernelJob& job) {
  job.replace(
      detail::merge(job.kernel, job.shape, [&](std::string_view pass, const ir::Kernel& made) {
        job.out << "; after " << pass << '\n' << ir::print(made);
      }));
  job.out << "; at the end\n";
}

struct KernelPass {
  StringRef name;
  void (*run)(KernelJob&);
};

constexpr auto kernelPasses = std::to_array<KernelPass>({
    {"verify-predicated", [](KernelJob& job) { ir::verifyPredicated(job.kernel); }},
    {"print-affine", printAffineForms},
    {"print-variance", printVariance},
    {"print-effort", printEffort},
    {"print-opencl", [](KernelJob& job) { job.out << ir::printOpenCl(job.kernel); }},
    {"forward-stores", [](KernelJob& job) { ir::forwardStores(job.kernel); }},
    {"hide-operands", [](KernelJob& job) { ir::hideOperands(job.kernel); }},
    {"promote-places", [](KernelJob& job) { ir::promotePlaces(job.kernel); }},
    {"specialise", [](KernelJob& job) { ir::specialise(job.kernel); }},
    {"stage", [](KernelJob& job) { ir::stage(job.kernel, job.shape); }},
    {"coarsen",
     [](KernelJob& job) { job.replace(ir::coarsen(job.kernel, job.shape, ir::Path::Interior)); }},
    {"peel-edges", [](KernelJob& job) { job.replace(ir::peelEdges(job.kernel, job.shape)); }},
    {"expose-operands", [](KernelJob& job) { ir::exposeOperands(job.kernel); }},
    {"widen-accesses", [](KernelJob& job) { ir::widenAccesses(job.kernel); }},
    {"map-threads", [](KernelJob& job) { ir::mapThreads(job.kernel, job.shape); }},
    {"eliminate-dead-code", [](KernelJob& job) { ir::eliminateDeadCode(job.kernel); }},
    {"privatise-atomics", [](KernelJob& job) { ir::privatiseAtomics(job.kernel); }},
    {"merge", mergeAndTrace},
});

void runOnKernel(llvm::ArrayRef<StringRef> names, KernelJob job) {
  const std::string before = ir::print(job.kernel);
  job.out << "; @" << job.kernel.name << '\n';
  for (const StringRef name : names) {
    const auto* pass = std::ranges::find(kernelPasses, name, &KernelPass::name);
    if (pass == kernelPasses.end())
      throw std::runtime_error("there is no pass '" + name.str() + "'; try --list");
    pass->run(job);
    ir::verify(job.kernel);
  }
  const std::string after = ir::print(job.kernel);
  job.out << (after == before ? "; unchanged\n" : "") << after << '\n';
}

} // namespace

std::vector<StringRef> kernelPassNames() {
  std::vector<StringRef> names;
  names.reserve(kernelPasses.size());
  for (const KernelPass& pass : kernelPasses) names.push_back(pass.name);
  return names;
}

void runKernelPasses(llvm::ArrayRef<StringRef> names, StringRef file, StringRef shape,
                     llvm::raw_ostream& out) {
  const std::optional<detail::BlockShape> parsed = detail::BlockShape::parse(shape);
  if (!parsed) throw std::runtime_error("'" + shape.str() + "' is not a block's shape");
  const std::string text = readFile(file.str());
  constexpr std::string_view heading = "\nkernel ";
  for (std::size_t begin = 0, end = text.starts_with(heading.substr(1)) ? 0 : text.find(heading);
       begin < text.size(); begin = end) {
    end = std::min(text.find(heading, std::min(end, text.size()) + 1), text.size());
    // Blank lines in place of the earlier kernels keep the line numbers in errors right.
    const std::string before(StringRef(text).take_front(begin).count('\n'), '\n');
    runOnKernel(names, {ir::parse(before + text.substr(begin, end - begin)), *parsed, out});
  }
}

} // namespace kiln::translator
