#include "merge/passes/map_threads.hpp"

#include "merge/coarsen/coarsen.hpp"

namespace kiln::detail::ir {

void addStridedLoop(Builder& builder, Ref first, Ref end, Ref step,
                    const std::function<void(Ref)>& body) {
  builder.open({Op::Loop, Type::Bool, {builder.add(Op::SignedLess, Type::Bool, {first, end})}});
  const Ref index = builder.add(Op::Phi, Type::I32, {first, first});
  body(index);
  const Ref next = builder.add(Op::Add, Type::I32, {index, step});
  builder[index].operands[1] = next;
  builder.close(builder.add(Op::SignedLess, Type::Bool, {next, end}));
}

void mapThreads(Kernel& kernel, const BlockShape& shape) {
  if (shape.strips == 1 && !shape.accumulates) return;
  Rewriter out(kernel);
  const auto number = [&](std::int64_t value) { return out.constant(Type::I32, value); };
  const auto query = [&](Op op, std::size_t dim) {
    return out.add({op, Type::I32, {}, std::int64_t(dim)});
  };
  const std::size_t last = kernel.sizes.size() - 1;
  const auto addBody = [&](Ref lastThread) {
    Refs blocks;
    for (std::size_t dim = 0; dim < last; ++dim) blocks.push_back(query(Op::GlobalId, dim));
    blocks.push_back(lastThread);
    if (shape.strips > 1) {
      const Ref warpStart =
          out.add(Op::BitAnd, Type::I32, {blocks[0], number(-BlockShape::stripThreads)});
      blocks[0] =
          out.add(Op::MultiplyAdd, Type::I32, {warpStart, number(shape.strips - 1), blocks[0]});
    }
    for (Ref ref = 0; ref < kernel.size(); ++ref) {
      if (kernel[ref].op == Op::GlobalId) {
        out.replace(ref, blocks.at(std::size_t(kernel[ref].number)));
      } else {
        out.copy(ref);
      }
    }
  };

  if (shape.accumulates) {
    // As `BlockShape::threadsFor`.
    const std::int64_t tile = shape.tile(last);
    const Ref tiles = out.add(
        Op::UnsignedDivide, Type::I32,
        {out.add(Op::Add, Type::I32, {launchSize(out, last), number(tile - 1)}), number(tile)});
    const Ref threads =
        out.add(Op::Multiply, Type::I32, {tiles, number(tile / shape.extents()[last])});
    const Ref first = query(Op::GlobalId, last);
    addStridedLoop(out, first, threads, query(Op::GlobalSize, last), addBody);
  } else {
    addBody(query(Op::GlobalId, last));
  }
  kernel = std::move(out).finish();
}

} // namespace kiln::detail::ir
