// mpirun -n RANKS heat_mpi [SIDE [STEPS]]: the heat equation on a plate whose rows are divided
// among the ranks. Each rank's rows stay on its device, and only the rows at their edges travel.
#include "heat_plate.hpp"

void solve(int side, int steps, int rank, int ranks) {
  const kiln::Range own = kiln::Range::create2D(side, side).getPart(rank, ranks);
  const int firstRow = int(own.getOffset(1)), rows = int(own.getGlobalSize(1));

  // The first and the last row are the halo: copies of the neighbours' edges.
  kiln::Buffer<float> now((rows + 2) * side), next((rows + 2) * side);
  const auto indexOf = [=](int x, int y) { return (y - firstRow + 1) * side + x; };
  kiln::parallelFor(own, [&](int x, int y) { now[indexOf(x, y)] = initialHeat(x, y); });
  auto kernel = kiln::makeKernel(
      [&](int x, int y) { next[indexOf(x, y)] = nextHeat(&now[indexOf(x, y)], x, side); });

  for (int step = 0; step < steps; ++step, swap(now, next)) {
    withEachNeighbour(rank, ranks, rows, [&](int edge, int halo, int neighbour) {
      MPI_Sendrecv(now.read(edge * side, side).data(), side, MPI_FLOAT, neighbour, 0,
                   now.write(halo * side, side).data(), side, MPI_FLOAT, neighbour, 0,
                   MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    });
    kernel.execute(own);
  }

  const bool isRight = isPlateRight(now.read(side, rows * side).data(), side, steps, rank, ranks);
  const std::size_t uploaded = kernel.getProfile().bytesToDevice;
  const bool sentOnlyHalos = steps <= 2 || uploaded <= 2 * sizeof(float) * side;
  sample::report(titleFor(rank, ranks), kernel, isRight && sentOnlyHalos);
}

int main(int argc, char** argv) { runOnEachRank(argc, argv, solve); }
