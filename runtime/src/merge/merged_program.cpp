#include "merge/merged_program.hpp"

#include "ir/opencl/print_opencl.hpp"
#include "ir/text.hpp"
#include "ir/verify.hpp"
#include "merge/coarsen/coarsen.hpp"
#include "merge/passes/eliminate_dead_code.hpp"
#include "merge/passes/keep_rounding.hpp"
#include "merge/passes/map_threads.hpp"
#include "merge/passes/peel_edges.hpp"
#include "merge/passes/privatise_atomics.hpp"
#include "merge/passes/promote_places.hpp"
#include "merge/passes/specialise.hpp"
#include "merge/passes/widen_accesses.hpp"
#include "merge/stage/stage.hpp"
#include "support/text.hpp"

namespace kiln::detail {

ir::Kernel readForMerging(std::string_view text) {
  ir::Kernel kernel = ir::parse(text);
  ir::verifyPredicated(kernel);
  // First of all, while the kernel is still what the plain program's compiler sees.
  ir::hideOperands(kernel);
  ir::promotePlaces(kernel);
  if (kernel.sizes.empty()) ir::countGroups(kernel);
  return kernel;
}

std::optional<ir::Kernel> merge(ir::Kernel kernel, const BlockShape& shape,
                                const PassTrace& trace) {
  const auto after = [&](std::string_view pass) {
    ir::verify(kernel);
    if (trace) trace(pass, kernel);
  };
  // Constants give coarsening its loop counts, and fixed distances between rows.
  ir::specialise(kernel);
  after("specialise");
  // While an access is still one instruction for all items and iterations.
  if (shape.isStaged()) ir::stage(kernel, shape);
  after("stage");
  std::optional<ir::Kernel> peeled = ir::peelEdges(kernel, shape);
  if (!peeled) return std::nullopt;
  kernel = std::move(*peeled);
  after("peel-edges");
  // Only now is it known what has become constant.
  ir::exposeOperands(kernel);
  after("expose-operands");
  // It needs the items' accesses side by side, and the dead ones too.
  ir::widenAccesses(kernel);
  after("widen-accesses");
  // Late, so that the passes above can take an id for a block's.
  ir::mapThreads(kernel, shape);
  after("map-threads");
  ir::eliminateDeadCode(kernel);
  after("eliminate-dead-code");
  // Last, as its barriers must lie outside every branch and the grid-stride loop.
  if (shape.accumulates) ir::privatiseAtomics(kernel);
  after("privatise-atomics");
  return kernel;
}

std::optional<std::string> writeMerged(const ir::Kernel& kernel, const BlockShape& shape,
                                       const Facts& facts, std::size_t mostLocalBytes) {
  const std::optional<ir::Kernel> merged = merge(facts.declaredIn(kernel), shape);
  if (!merged || localBytesOf(*merged) > mostLocalBytes) return std::nullopt;
  return concat("// Merged by Kiln as ", shape.text(), ".\n", ir::printOpenCl(*merged));
}

/// Nearly every thread runs the interior, so the rest is left out.
std::optional<Effort> estimateMerged(const ir::Kernel& kernel, const BlockShape& shape,
                                     const Facts& facts) {
  ir::Kernel known = facts.declaredIn(kernel);
  ir::specialise(known);
  if (shape.isStaged()) ir::stage(known, shape);
  std::optional<ir::Kernel> interior = ir::coarsen(known, shape, ir::Path::Interior);
  if (!interior) return std::nullopt;
  ir::exposeOperands(*interior);
  ir::widenAccesses(*interior);
  for (const std::int32_t array :
       shape.accumulates ? ir::findPrivatisable(known) : std::vector<std::int32_t>())
    interior->arrays[std::size_t(array)].space = ir::Space::Local;
  return estimateEffort(*interior);
}

} // namespace kiln::detail
