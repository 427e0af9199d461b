#include "merge/coarsen/coarsen.hpp"

#include "merge/coarsen/coarsener.hpp"

#include <algorithm>
#include <utility>

namespace kiln::detail::ir {

namespace {

/// About what a GPU's instruction cache holds, and a driver compiles in a second.
constexpr Ref mostInstructions = 6000;
constexpr std::int64_t mostPrivateBytes = 4096;

std::size_t warpsNeeded(const BlockShape& shape, Path path) {
  if (path == Path::Edge) return sampledWarps + 1;
  return shape.isBold ? sampledWarps * 5 / 8 : sampledWarps * 7 / 8;
}

/// Edges are rare, so their code is kept short.
Unrolling unrollingFor(const Kernel& kernel, const BlockShape& shape, Path path) {
  // With a crew there are few groups, and the launch lasts as long as its slowest.
  const int edgeFactor = shape.crew > 1 ? shape.unroll : 4;
  Unrolling unrolling = path == Path::Interior
                            ? Unrolling{128, {}, shape.unroll}
                            : Unrolling{4, {}, std::min(shape.unroll, edgeFactor)};
  // Nothing is shared between a staged loop's chunks.
  for (const Instruction& each : kernel) {
    if (shape.isStaged() && each.op == Op::Barrier)
      unrolling.keptLoops.insert(kernel[each.parent].parent);
  }
  return unrolling;
}

const Parameter& sizeParameter(const Interface& kernel, std::size_t dim) {
  return kernel.parameters[std::size_t(kernel.sizes[dim])];
}

std::optional<std::int64_t> exactSize(const Interface& kernel, std::size_t dim) {
  const std::optional<Range>& range = sizeParameter(kernel, dim).range;
  return range && range->isExact() ? std::optional(range->least) : std::nullopt;
}

/// A block's id in some warps: one from each of equal slices of the range, in an order that differs
/// by dimension.
Samples sampleIds(const BlockShape& shape, std::size_t dim, std::int64_t size) {
  constexpr std::int64_t width = BlockShape::stripThreads;
  constexpr std::array<std::size_t, 3> shuffles{1, 13, 23};
  const std::int64_t threads = std::max<std::int64_t>(size / shape.extents()[dim], 1);
  Samples samples{.dependsOnId = true};
  for (std::size_t warp = 0; warp < sampledWarps; ++warp) {
    const double jitter = double((warp + 7 * dim + 3) * 2654435761U % 1000) / 1000;
    const double slice = double((warp * shuffles[dim] + 11 * dim) % sampledWarps) + jitter;
    std::int64_t first = std::int64_t(slice / sampledWarps * double(threads));
    std::int64_t last = first;
    if (dim == 0 && !shape.isBold && !shape.hasGroup()) {
      first -= first % width;
      last = std::min(first + width, threads) - 1;
    }
    const std::int64_t strips = dim == 0 ? shape.strips : 1;
    samples.values[2 * warp] = first / width * width * strips + first % width;
    samples.values[2 * warp + 1] = last / width * width * strips + last % width;
  }
  return samples;
}

/// The code that is being written, and what is known about it.
class Output {
public:
  Output(const Kernel& source, const BlockShape& shape, Path path)
      : shape_(shape), path_(path), builder_(source),
        ranges_(builder_.kernel(), warpsNeeded(shape, path)) {}

  /// Throws `TooLong`.
  Kernel write(const Kernel& source, const Unrolling& unrolling) && {
    for (const Instruction& each : source) {
      if (each.op == Op::Argument) addArgument(std::int32_t(each.number));
    }
    std::array axes{axis(0), axis(1), axis(2)};
    Coarsener(source, builder_, ranges_, algebra_,
              {std::move(axes), unrolling, mostInstructions, shape_})
        .run();
    for (const auto& [terms, limit] : ranges_.assumptions()) {
      Affine sum;
      for (const Term& term : terms)
        sum = sum + Affine::of(Type::I64, recompute(builder_.kernel(), term.atom, builder_)) *
                        term.factor;
      const Ref holds = builder_.add(Op::SignedLess, Type::Bool,
                                     {algebra_.valueOf(sum), builder_.constant(Type::I64, limit)});
      builder_.add(Op::Assume, Type::Void, {holds});
    }
    return std::move(builder_.kernel());
  }

private:
  void addArgument(std::int32_t parameter) {
    Samples samples;
    samples.values.fill(builder_.kernel().parameters[std::size_t(parameter)].typical);
    ranges_.setSamples(builder_.argument(parameter), samples);
  }

  ItemAxis axis(std::size_t dim) {
    if (dim >= builder_.kernel().sizes.size()) return {{{Affine()}}};
    ItemAxis axis = shape_.isWithinGroup() ? axisInGroup(dim) : axisInRange(dim);
    if (!shape_.hasGroup()) return axis;
    const Affine shared = formOf(shape_.isAcross ? localId(dim) : groupId(dim));
    for (ItemAxis::Item& item : axis.items) {
      item.localId = shape_.isAcross ? shared : item.id;
      item.groupId = shape_.isAcross ? item.id : shared;
      item.id = item.groupId * shape_.group[dim] + item.localId;
    }
    return axis;
  }

  /// It has no samples, so no test of it is assumed.
  Ref localId(std::size_t dim) {
    const int side = shape_.runners()[dim];
    return side == 1 ? builder_.constant(Type::I32, 0)
                     : builder_.add({.op = Op::LocalId,
                                     .type = Type::I32,
                                     .number = std::int64_t(dim),
                                     .range = Range{0, side - 1}});
  }

  Ref groupId(std::size_t dim) {
    const Kernel& kernel = builder_.kernel();
    const std::int64_t unit = kernel.isGrouped ? 1 : shape_.group[dim];
    const std::optional<std::int64_t> size = exactSize(kernel, dim);
    const std::int64_t last =
        size ? (*size - 1) / unit : (longestMergedRange - 1) / shape_.group[dim];
    const Ref id = builder_.add({.op = Op::GroupId,
                                 .type = Type::I32,
                                 .number = std::int64_t(dim),
                                 .range = Range{0, last}});
    const std::int64_t typical = size.value_or(sizeParameter(kernel, dim).typical);
    ranges_.setSamples(id, sampleIds({.group = shape_.group}, dim, (typical + unit - 1) / unit));
    return id;
  }

  ItemAxis axisInGroup(std::size_t dim) {
    const Affine first = formOf(localId(dim)) * shape_.run[dim];
    ItemAxis axis;
    for (int index = 0; index < shape_.extents()[dim]; ++index)
      axis.items.push_back({first + shape_.offsetOf(dim, index)});
    return axis;
  }

  [[nodiscard]] Affine formOf(Ref id) const {
    const std::optional<std::int64_t> known = builder_.kernel().constantAt(id);
    return known ? Affine::number(Type::I64, *known) : Affine::of(Type::I64, id);
  }

  ItemAxis axisInRange(std::size_t dim) {
    const Kernel& kernel = builder_.kernel();
    const int count = shape_.extents()[dim];
    const int run = shape_.run[dim];
    const bool isWhole = path_ == Path::Interior || isSizeMultipleOf(kernel, dim, shape_.tile(dim));
    // Items that are in the range or out of it together.
    const int together = isWhole ? count : isSizeMultipleOf(kernel, dim, run) ? run : 1;
    const std::optional<std::int64_t> size = exactSize(kernel, dim);
    const std::int64_t lastStart = std::max<std::int64_t>(
        size.value_or(longestMergedRange) - 1 - shape_.offsetOf(dim, together - 1), 0);

    const Ref block = blockId(builder_, shape_, dim, Range{0, lastStart / run});
    ranges_.setSamples(block,
                       sampleIds(shape_, dim, size.value_or(sizeParameter(kernel, dim).typical)));
    const Affine first = Affine::of(Type::I32, block) * run;

    ItemAxis axis;
    Affine start{Type::I64, true, 0, first.terms};
    Ref isReal = always;
    for (int index = 0; index < count; ++index) {
      if (index != 0 && index % together == 0) {
        const Ref own = algebra_.valueOf(first + shape_.offsetOf(dim, index));
        isReal = isInRange(builder_, dim, own);
        start = Affine::of(Type::I64,
                           builder_.add({.op = Op::Select,
                                         .type = Type::I32,
                                         .operands = {isReal, own, algebra_.valueOf(first)},
                                         .range = Range{0, lastStart, together & -together}}));
      }
      const int standIn = index % together;
      axis.items.push_back({start + shape_.offsetOf(dim, standIn), isReal, standIn});
    }
    return axis;
  }

  const BlockShape& shape_;
  Path path_;
  Builder builder_;
  Ranges ranges_;
  Algebra algebra_{builder_, ranges_};
};

} // namespace

Ref blockId(Builder& builder, const BlockShape& shape, std::size_t dim,
            std::optional<Range> range) {
  return builder.add({.op = shape.isAcross ? Op::GroupId : Op::GlobalId,
                      .type = Type::I32,
                      .number = std::int64_t(dim),
                      .range = range});
}

Ref launchSize(Builder& builder, std::size_t dim) {
  const std::optional<std::int64_t> size = exactSize(builder.kernel(), dim);
  return size ? builder.constant(Type::I32, *size)
              : builder.resize(builder.argument(builder.kernel().sizes[dim]), Type::I32);
}

Ref isInRange(Builder& builder, std::size_t dim, Ref id) {
  return builder.add(Op::SignedLess, Type::Bool,
                     {builder.resize(id, Type::I32), launchSize(builder, dim)});
}

bool isSizeMultipleOf(const Interface& kernel, std::size_t dim, std::int64_t divisor) {
  return sizeParameter(kernel, dim).range.value_or(Range::of(Type::I32)).isMultipleOf(divisor);
}

std::optional<Kernel> coarsen(const Kernel& kernel, const BlockShape& shape, Path path) {
  std::int64_t privateBytes = 0;
  for (const Array& array : kernel.arrays) {
    if (array.space == Space::Local && !shape.hasGroup())
      throw InvalidKernel("a kernel with local memory needs a shape with a group");
    if (array.space == Space::Private) privateBytes += array.size;
  }
  if (shape.items() > 1 && privateBytes * shape.items() > mostPrivateBytes) return std::nullopt;

  for (Unrolling unrolling = unrollingFor(kernel, shape, path);;) {
    try {
      return Output(kernel, shape, path).write(kernel, unrolling);
    } catch (const TooLong& excess) {
      if (excess.loop != none) {
        unrolling.keptLoops.insert(excess.loop);
      } else if (path == Path::Interior || std::exchange(unrolling.factor, 1) == 1) {
        return std::nullopt;
      }
    }
  }
}

} // namespace kiln::detail::ir
