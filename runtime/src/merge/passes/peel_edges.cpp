#include "merge/passes/peel_edges.hpp"

#include "merge/coarsen/coarsen.hpp"

#include <utility>

namespace kiln::detail::ir {

namespace {

/// Whether the block's item `index` is in the range, in one dimension.
Ref hasItem(Builder& builder, const BlockShape& shape, std::size_t dim, int index) {
  const Ref block = blockId(builder, shape, dim);
  const Ref item = builder.add(Op::MultiplyAdd, Type::I32,
                               {block, builder.constant(Type::I32, shape.run[dim]),
                                builder.constant(Type::I32, shape.offsetOf(dim, index))});
  return isInRange(builder, dim, item);
}

} // namespace

std::optional<Kernel> peelEdges(const Kernel& kernel, const BlockShape& shape) {
  const std::optional<Kernel> interior = coarsen(kernel, shape, Path::Interior);
  if (!interior) return std::nullopt;
  Rewriter out(*interior);
  Refs tests;
  // A launch in groups has no surplus threads.
  for (std::size_t dim = 0; dim < kernel.sizes.size() && !shape.hasGroup(); ++dim)
    tests.push_back(hasItem(out, shape, dim, 0));
  out.openIf(out.allOf(std::exchange(tests, {})));

  for (std::size_t dim = 0; dim < kernel.sizes.size() && !shape.isWithinGroup(); ++dim) {
    if (!isSizeMultipleOf(kernel, dim, shape.tile(dim)))
      tests.push_back(hasItem(out, shape, dim, shape.extents()[dim] - 1));
  }
  for (const Instruction& each : *interior) {
    if (each.op == Op::Assume) tests.push_back(recompute(*interior, each.operand(0), out));
  }
  const Ref isInterior = out.allOf(std::move(tests));
  const Ref isEdge = out.negation(isInterior);
  if (isEdge != never) out.openIf(isInterior);
  for (Ref ref = 0; ref < interior->size(); ++ref) {
    if ((*interior)[ref].op != Op::Assume) out.copy(ref);
  }
  if (isEdge != never) {
    out.close();
    const std::optional<Kernel> edge = coarsen(kernel, shape, Path::Edge);
    if (!edge) return std::nullopt;
    out.setSource(*edge);
    out.openIf(isEdge);
    out.copyAll();
    out.close();
  }
  out.close();
  return std::move(out).finish();
}

} // namespace kiln::detail::ir
