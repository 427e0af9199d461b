#include "merge/block_body.hpp"

#include "merge/lockstep.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <utility>

namespace kiln::detail {

namespace {

/// About what a GPU's instruction cache holds, and a driver compiles in a second.
constexpr Ref mostLines = 6000;

std::size_t warpsNeeded(const BlockShape& shape, Path path) {
  if (path == Path::Edge) return sampledWarps + 1;
  return shape.isBold ? sampledWarps * 5 / 8 : sampledWarps * 7 / 8;
}

/// Edges are rare, so their code is kept short.
Unrolling unrollingFor(const BlockShape& shape, Path path) {
  return path == Path::Interior ? Unrolling{128, {}, shape.unroll}
                                : Unrolling{4, {}, std::min(shape.unroll, 4)};
}

/// Gives the values that a body starts from.
class Inputs {
public:
  Inputs(const BlockShape& shape, const Facts& facts, Listing& listing, Knowledge& knowledge)
      : shape_(shape), facts_(facts), listing_(listing), knowledge_(knowledge),
        arithmetic_(listing, knowledge) {}

  Sum argument(std::size_t index, Scalar type) {
    const Fact& fact = facts_[index];
    if (isInteger(type) && fact.isExact()) return Sum::number(type, fact.value);
    const Ref name = listing_.name(type, argumentName(index));
    if (!isInteger(type)) return Sum::of(type, name);
    AtomInfo info{Bounds::of(type)};
    if (fact.level != Fact::Level::Nothing) {
      info.bounds = {0, std::min<WideInt>(info.bounds.most, Fact::largestSmall)};
      info.alignment = fact.isMultipleOf(16) ? 16 : fact.isMultipleOf(4) ? 4 : 1;
    }
    Samples samples;
    samples.fill(fact.value);
    info.samples = std::make_shared<Samples>(samples);
    knowledge_.describe(name, std::move(info));
    return Sum::of(type, name);
  }

  ItemAxis axis(std::size_t dim, Path path) {
    const Fact* size = facts_.size(dim);
    if (size == nullptr) return {{{Sum()}}};
    const int count = shape_.extents()[dim];
    const int run = shape_.run[dim];
    const bool isWhole = path == Path::Interior || size->isMultipleOf(shape_.tile(dim));
    // Items that are in the range or out of it together.
    const int together = isWhole ? count : size->isMultipleOf(run) ? run : 1;
    const std::int64_t lastId = (size->isExact() ? size->value : longestMergedRange) - 1;
    const std::int64_t lastStart =
        std::max<std::int64_t>(lastId - shape_.offsetOf(dim, together - 1), 0);

    const Ref block = listing_.name(Scalar::Int, blockNames[dim]);
    listing_[block].laneStep = {dim == 0 ? 1.0 : 0.0, dim == 1 ? 1.0 : 0.0};
    knowledge_.describe(block, {{0, lastStart / run}, 1, samplesOf(dim, size->value), true});
    const Sum first = Sum::of(Scalar::Long, block) * run;

    ItemAxis axis;
    Sum start = first;
    Ref isReal = Listing::always;
    for (int index = 0; index < count; ++index) {
      if (index != 0 && index % together == 0) {
        const Ref own =
            arithmetic_.lineOf({Scalar::Int, true, shape_.offsetOf(dim, index), first.terms});
        isReal = listing_.value(
            Scalar::Bool, concat("$0 < (int)", argumentName(facts_.sizeArgument(dim))), {own});
        const Ref id =
            listing_.value(Scalar::Int, "$0 ? $1 : $2",
                           {isReal, own, arithmetic_.lineOf({Scalar::Int, true, 0, first.terms})});
        knowledge_.describe(id, {{0, lastStart}, together & -together});
        start = Sum::of(Scalar::Long, id);
      }
      const int standIn = index % together;
      axis.items.push_back({start + shape_.offsetOf(dim, standIn), isReal, standIn});
    }
    return axis;
  }

private:
  /// One sample from each of equal slices of the range, in an order that differs by dimension.
  [[nodiscard]] std::shared_ptr<const Samples> samplesOf(std::size_t dim, std::int64_t size) const {
    constexpr std::int64_t width = BlockShape::stripThreads;
    constexpr std::array<std::size_t, 3> shuffles{1, 13, 23};
    const std::int64_t threads = std::max<std::int64_t>(size / shape_.extents()[dim], 1);
    Samples samples;
    for (std::size_t warp = 0; warp < sampledWarps; ++warp) {
      const double jitter = double((warp + 7 * dim + 3) * 2654435761U % 1000) / 1000;
      const double slice = double((warp * shuffles[dim] + 11 * dim) % sampledWarps) + jitter;
      std::int64_t first = std::int64_t(slice / sampledWarps * double(threads));
      std::int64_t last = first;
      if (dim == 0 && !shape_.isBold) {
        first -= first % width;
        last = std::min(first + width, threads) - 1;
      }
      const std::int64_t strips = dim == 0 ? shape_.strips : 1;
      samples[2 * warp] = first / width * width * strips + first % width;
      samples[2 * warp + 1] = last / width * width * strips + last % width;
    }
    return std::make_shared<Samples>(samples);
  }

  const BlockShape& shape_;
  const Facts& facts_;
  Listing& listing_;
  Knowledge& knowledge_;
  Arithmetic arithmetic_;
};

} // namespace

std::string argumentName(std::size_t argument) { return concat("argument", argument); }

std::optional<BlockBody> makeBlockBody(const KernelDescriptor& kernel, const BlockShape& shape,
                                       const Facts& facts, std::span<const ArrayPlace> arrays,
                                       Path path) {
  Unrolling unrolling = unrollingFor(shape, path);
  while (true) {
    BlockBody body;
    Knowledge knowledge(body.listing, warpsNeeded(shape, path));
    Inputs inputs(shape, facts, body.listing, knowledge);
    std::vector<Sum> arguments(kernel.plain.arguments.size());
    for (const Step& step : kernel.itemCode.steps) {
      const auto index = std::size_t(step.number);
      if (step.op == Op::Argument) arguments[index] = inputs.argument(index, step.type);
    }
    std::array axes{inputs.axis(0, path), inputs.axis(1, path), inputs.axis(2, path)};
    try {
      Lockstep(body.listing, knowledge,
               {kernel.itemCode.steps, arrays, std::move(arguments), std::move(axes), unrolling,
                mostLines})
          .run();
      body.assumptions = knowledge.assumptions();
      return body;
    } catch (const TooLong& excess) {
      if (excess.loop != Step::none) {
        unrolling.keptLoops.insert(excess.loop);
      } else if (path == Path::Interior || std::exchange(unrolling.rounds, 1) == 1) {
        return std::nullopt;
      }
    }
  }
}

} // namespace kiln::detail
