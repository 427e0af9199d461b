#include "merge/passes/map_threads.hpp"

#include "merge/coarsen/coarsen.hpp"

#include <utility>

namespace kiln::detail::ir {

namespace {

Ref threadId(Builder& builder, const BlockShape& shape) {
  Ref id = builder.constant(Type::I32, 0);
  for (std::size_t dim = 3; dim-- > 0;) {
    if (shape.threads()[dim] == 1) continue;
    id = builder.add(Op::MultiplyAdd, Type::I32,
                     {id, builder.constant(Type::I32, shape.threads()[dim]),
                      builder.add({Op::LocalId, Type::I32, {}, std::int64_t(dim)})});
  }
  return id;
}

void mapGroups(Kernel& kernel, const BlockShape& shape) {
  Rewriter out(kernel);
  const std::size_t firstCount = kernel.parameters.size() - (kernel.isGrouped ? 3 : 0);
  // First, as an argument is in scope everywhere.
  Refs counts;
  for (std::size_t dim = 0; dim < 3; ++dim) {
    counts.push_back(out.add(Op::Multiply, Type::I64,
                             {out.add({Op::GroupCount, Type::I64, {}, std::int64_t(dim)}),
                              out.constant(Type::I64, shape.isAcross ? shape.run[dim] : 1)}));
  }
  for (Ref ref = 0; ref < kernel.size(); ++ref) {
    const Instruction& each = kernel[ref];
    const auto number = std::size_t(each.number);
    if (each.op == Op::ThreadId) {
      out.replace(ref, threadId(out, shape));
    } else if (each.op == Op::LocalId && shape.threads()[number] != shape.runners()[number]) {
      // The rest of a crew runs no items, but its ids stay in their declared range.
      out.replace(ref, out.add(Op::UnsignedRemainder, Type::I32,
                               {out.add({Op::LocalId, Type::I32, {}, each.number}),
                                out.constant(Type::I32, shape.runners()[number])}));
    } else if (each.op == Op::Argument && number >= firstCount) {
      out.replace(ref, counts[number - firstCount]);
    } else {
      out.copy(ref);
    }
  }
  kernel = std::move(out).finish();
  if (!std::exchange(kernel.isGrouped, false)) return;
  kernel.parameters.resize(firstCount);
  kernel.sizes.clear();
}

} // namespace

void countGroups(Kernel& kernel) {
  kernel.isGrouped = true;
  for (const char* name : {"0_groups", "1_groups", "2_groups"}) {
    kernel.sizes.push_back(std::int32_t(kernel.parameters.size()));
    kernel.parameters.push_back({name, Type::I64});
  }
  for (Ref ref = 0; ref < kernel.size(); ++ref) {
    if (kernel[ref].op != Op::GroupCount) continue;
    kernel[ref].op = Op::Argument;
    kernel[ref].number = kernel.sizes[std::size_t(kernel[ref].number)];
  }
}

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
  if (shape.hasGroup()) return mapGroups(kernel, shape);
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
