// mpirun -n RANKS heat_mpi [SIDE [STEPS]]: the heat equation on a plate whose rows are divided
// among the ranks. Each rank's rows stay on its device, and only the rows at their edges travel.
#include "sample.hpp"

#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <vector>

float initialHeat(int x, int y) { return float((x / 8 + y / 8) % 3 * 50); }

/// `cell` has a row of `side` cells above and below it. Beyond the plate it is cold.
float nextHeat(const float* cell, int x, int side) {
  const float beside = (x > 0 ? cell[-1] : 0) + (x < side - 1 ? cell[1] : 0);
  return *cell + 0.2f * (beside + cell[-side] + cell[side] - 4 * *cell);
}

std::vector<float> solveSerially(int side, int steps) {
  std::vector<float> now(std::size_t(side + 2) * side), next = now;
  for (int i = 0; i < side * side; ++i) now[side + i] = initialHeat(i % side, i / side);
  for (int step = 0; step < steps; ++step, now.swap(next)) {
    for (int i = side; i < (side + 1) * side; ++i) next[i] = nextHeat(&now[i], i % side, side);
  }
  return {now.begin() + side, now.end() - side};
}

void solve(int side, int steps, int rank, int ranks) {
  if (side < ranks) throw std::invalid_argument("the plate needs a row for each rank");
  const kiln::Range plate = kiln::Range::create2D(side, side);
  const kiln::Range own = plate.getPart(rank, ranks);
  const int firstRow = int(own.getOffset(1)), rows = int(own.getGlobalSize(1));

  // The first and the last row are the halo: copies of the neighbours' edges.
  kiln::Buffer<float> now((rows + 2) * side), next((rows + 2) * side);
  const auto indexOf = [=](int x, int y) { return (y - firstRow + 1) * side + x; };
  kiln::parallelFor(own, [&](int x, int y) { now[indexOf(x, y)] = initialHeat(x, y); });
  auto kernel = kiln::makeKernel(
      [&](int x, int y) { next[indexOf(x, y)] = nextHeat(&now[indexOf(x, y)], x, side); });

  const auto exchange = [&](int edge, int halo, int neighbour) {
    if (neighbour < 0 || neighbour == ranks) return;
    MPI_Sendrecv(now.read(edge * side, side).data(), side, MPI_FLOAT, neighbour, 0,
                 now.write(halo * side, side).data(), side, MPI_FLOAT, neighbour, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
  };
  for (int step = 0; step < steps; ++step, swap(now, next)) {
    // Ranks pair up one way and then the other, so that no chain of them waits.
    for (const int turn : {0, 1}) {
      if ((rank + turn) % 2 == 0) {
        exchange(rows, rows + 1, rank + 1);
      } else {
        exchange(1, 0, rank - 1);
      }
    }
    kernel.execute(own);
  }

  std::vector<int> counts, starts;
  for (int other = 0; other < ranks; ++other) {
    counts.push_back(int(plate.getPart(other, ranks).getItemCount()));
    starts.push_back(int(plate.getPart(other, ranks).getOffset(1)) * side);
  }
  std::vector<float> heat(rank == 0 ? side * side : 0);
  MPI_Gatherv(now.read(side, rows * side).data(), rows * side, MPI_FLOAT, heat.data(),
              counts.data(), starts.data(), MPI_FLOAT, 0, MPI_COMM_WORLD);
  const auto isClose = [](float a, float b) { return std::abs(a - b) < 1e-3f; };
  const std::size_t uploaded = kernel.getProfile().bytesToDevice;
  const bool sentOnlyHalos = steps <= 2 || uploaded <= 2 * sizeof(float) * side;
  sample::report("Heat (last step, rank " + std::to_string(rank) + " of " + std::to_string(ranks) +
                     ")",
                 kernel,
                 sentOnlyHalos &&
                     (rank != 0 || std::ranges::equal(heat, solveSerially(side, steps), isClose)));
}

int main(int argc, char** argv) {
  // Kiln has threads of its own, but only this one calls MPI.
  int provided = 0, rank = 0, ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  try {
    solve(argc > 1 ? sample::parseSize(argv[1], 1 << 15) : 1024,
          argc > 2 ? sample::parseSize(argv[2], 1 << 30) : 200, rank, ranks);
  } catch (const std::exception& error) {
    MPI_Abort(MPI_COMM_WORLD, sample::fail(error));
  }
  MPI_Finalize();
}
