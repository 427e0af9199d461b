#include "cpu/lanes/lane_columns.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;

/// Each stage swaps one bit of the row's number with that bit of the lane's.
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

/// The elements of several iterations are loaded together, and kept on the stack.
Vectors loadSequence(LaneBuilder& builder, const Place& place, Value* iteration, Value* count,
                     function_ref<Vectors()> loadOne) {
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
    Value* phase = builder.CreateAnd(iteration, side - 1);
    builder.choose(builder.CreateIsNotNull(phase), [] { return Vectors(); }, refill);
    return builder.each(
        [&](unsigned vector) { return builder.CreateLoad(type, slot(vector, phase)); });
  };
  return builder.choose(builder.CreateICmpULT(iteration, builder.CreateAnd(count, ~(side - 1))),
                        fromTile, loadOne);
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
