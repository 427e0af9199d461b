#include "cpu/lane_columns.hpp"

#include "merge/variance.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;
using detail::Op;
using detail::Scalar;

/// Each round swaps one bit of the row's number with that bit of the lane's.
Vectors transposed(LaneBuilder& builder, Vectors square) {
  const auto side = int(square.size());
  for (int bit = 1; bit < side; bit *= 2) {
    SmallVector<int> low;
    SmallVector<int> high;
    for (int lane = 0; lane < side; ++lane) {
      low.push_back((lane & bit) == 0 ? lane : side + lane - bit);
      high.push_back(low.back() + bit);
    }
    for (int row = 0; row < side; ++row) {
      if ((row & bit) != 0) continue;
      Value* first = square[row];
      square[row] = builder.CreateShuffleVector(first, square[row + bit], low);
      square[row + bit] = builder.CreateShuffleVector(first, square[row + bit], high);
    }
  }
  return square;
}

} // namespace

bool loadsRun(const LaneKernel& kernel, const Spread& spread, std::size_t step) {
  const auto run = kernel.runs.find(step);
  if (run == kernel.runs.end()) return false;
  const LinearStep& loop = kernel.steps[run->second];
  const Stride& along = spread.along[kernel.steps[step].a];
  const bool isFarApart =
      along.kind == Stride::Kind::Variable || along.amount > 4 * sizeOf(kernel.steps[step].type);
  return isFarApart && !along.isGuess && spread.along[loop.c].isUniform() &&
         spread.along[run->second].isUniform() && spread.across[run->second].isUniform();
}

bool accessesColumns(const LaneKernel& kernel, const Spread& spread, const LinearStep& step) {
  if (step.op != Op::Load && step.op != Op::Store) return false;
  const Stride& along = spread.along[step.a];
  return along.kind == Stride::Kind::Variable && !along.isGuess &&
         spread.across[step.a].isExactly(sizeOf(step.type)) && step.type != Scalar::Bool &&
         arrayOf(step, *kernel.variant).space != Space::Private;
}

std::vector<Vectors> loadColumns(LaneBuilder& builder, const Place& place) {
  const unsigned lanes = builder.form().lanes();
  std::vector<Vectors> rows(lanes);
  for (unsigned first = 0; first < builder.form().width(); first += lanes) {
    Vectors columns;
    for (unsigned lane = first; lane < first + lanes; ++lane)
      columns.push_back(builder.CreateAlignedLoad(builder.vectorOf(place.type),
                                                  place.addressOf(builder, lane), Align()));
    for (const auto& [row, vector] : zip(rows, transposed(builder, columns))) row.push_back(vector);
  }
  return rows;
}

/// The elements of several rounds are loaded together, and kept on the stack.
Vectors loadRun(LaneBuilder& builder, const Place& place, Value* round, Value* count,
                function_ref<Vectors()> loadOneRound) {
  const std::uint64_t side = builder.form().lanes();
  VectorType* type = builder.vectorOf(place.type);
  Type* tileType = ArrayType::get(ArrayType::get(type, side), builder.form().vectors);
  Value* tile = builder.once([&] { return builder.CreateAlloca(tileType); });
  const auto slot = [&](unsigned vector, Value* phase) {
    return builder.CreateGEP(tileType, tile,
                             {builder.getInt64(0), builder.getInt64(vector), phase});
  };
  const auto refill = [&] {
    for (const auto& [phase, vectors] : enumerate(loadColumns(builder, place)))
      for (const auto& [vector, value] : enumerate(vectors))
        builder.CreateStore(value, slot(vector, builder.getInt64(phase)));
    return Vectors();
  };
  const auto fromTile = [&] {
    Value* phase = builder.CreateAnd(round, side - 1);
    builder.choose(builder.CreateIsNotNull(phase), [] { return Vectors(); }, refill);
    return builder.each(
        [&](unsigned vector) { return builder.CreateLoad(type, slot(vector, phase)); });
  };
  return builder.choose(builder.CreateICmpULT(round, builder.CreateAnd(count, ~(side - 1))),
                        fromTile, loadOneRound);
}

void storeColumns(LaneBuilder& builder, const Place& place, ArrayRef<Vectors> rows) {
  for (unsigned vector = 0; vector < builder.form().vectors; ++vector) {
    const Vectors square(map_range(rows, [&](const Vectors& row) { return row[vector]; }));
    for (const auto& [lane, column] : enumerate(transposed(builder, square)))
      builder.CreateAlignedStore(column, place.addressOf(builder, vector * square.size() + lane),
                                 Align());
  }
}

} // namespace kiln::translator
