// What the two forms of the MPI sample share.
#pragma once

#include "sample.hpp"

#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <vector>

inline float initialHeat(int x, int y) { return float((x / 8 + y / 8) % 3 * 50); }

/// `cell` has a row of `side` cells above and below it. Beyond the plate it is cold.
inline float nextHeat(const float* cell, int x, int side) {
  const float beside = (x > 0 ? cell[-1] : 0) + (x < side - 1 ? cell[1] : 0);
  return *cell + 0.2f * (beside + cell[-side] + cell[side] - 4 * *cell);
}

inline std::vector<float> solveSerially(int side, int steps) {
  std::vector<float> now(std::size_t(side + 2) * side), next = now;
  for (int i = 0; i < side * side; ++i) now[side + i] = initialHeat(i % side, i / side);
  for (int step = 0; step < steps; ++step, now.swap(next)) {
    for (int i = side; i < (side + 1) * side; ++i) next[i] = nextHeat(&now[i], i % side, side);
  }
  return {now.begin() + side, now.end() - side};
}

/// Calls `exchange(edge, halo, neighbour)` for each neighbour, with the numbers of two own rows.
void withEachNeighbour(int rank, int ranks, int rows, const auto& exchange) {
  // Ranks pair up one way and then the other, so that no chain of them waits.
  for (const int turn : {0, 1}) {
    if ((rank + turn) % 2 == 0) {
      if (rank + 1 < ranks) exchange(rows, rows + 1, rank + 1);
    } else if (rank > 0) {
      exchange(1, 0, rank - 1);
    }
  }
}

/// Gathers the ranks' rows. Only rank 0 can find them wrong.
inline bool isPlateRight(const float* ownRows, int side, int steps, int rank, int ranks) {
  const kiln::Range plate = kiln::Range::create2D(side, side);
  std::vector<int> counts, starts;
  for (int other = 0; other < ranks; ++other) {
    counts.push_back(int(plate.getPart(other, ranks).getItemCount()));
    starts.push_back(int(plate.getPart(other, ranks).getOffset(1)) * side);
  }
  std::vector<float> heat(rank == 0 ? side * side : 0);
  MPI_Gatherv(ownRows, counts[rank], MPI_FLOAT, heat.data(), counts.data(), starts.data(),
              MPI_FLOAT, 0, MPI_COMM_WORLD);
  const auto isClose = [](float a, float b) { return std::abs(a - b) < 1e-3f; };
  return rank != 0 || std::ranges::equal(heat, solveSerially(side, steps), isClose);
}

inline std::string titleFor(int rank, int ranks) {
  return "Heat (last step, rank " + std::to_string(rank) + " of " + std::to_string(ranks) + ")";
}

inline void runOnEachRank(int argc, char** argv, void (*solve)(int, int, int, int)) {
  // Kiln has threads of its own, but only this one calls MPI.
  int provided = 0, rank = 0, ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  try {
    const int side = argc > 1 ? sample::parseSize(argv[1], 1 << 15) : 1024;
    if (side < ranks) throw std::invalid_argument("the plate needs a row for each rank");
    solve(side, argc > 2 ? sample::parseSize(argv[2], 1 << 30) : 200, rank, ranks);
  } catch (const std::exception& error) {
    MPI_Abort(MPI_COMM_WORLD, sample::fail(error));
  }
  MPI_Finalize();
}
