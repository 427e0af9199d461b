// mpirun -n RANKS heat_mpi_managed [SIDE [STEPS]]: heat_mpi on plain vectors, built with MANAGED.
// MPI may hand memory to a network card or to another process, so it is fetched first.
#include "heat_plate.hpp"

void solve(int side, int steps, int rank, int ranks) {
  const kiln::Range own = kiln::Range::create2D(side, side).getPart(rank, ranks);
  const int firstRow = int(own.getOffset(1)), rows = int(own.getGlobalSize(1));

  // The first and the last row are the halo: copies of the neighbours' edges.
  std::vector<float> now(std::size_t(rows + 2) * side), next(now.size());
  const auto indexOf = [=](int x, int y) { return (y - firstRow + 1) * side + x; };
  kiln::parallelFor(own, [&](int x, int y) { now[indexOf(x, y)] = initialHeat(x, y); });
  auto kernel = kiln::makeKernel(
      [&](int x, int y) { next[indexOf(x, y)] = nextHeat(&now[indexOf(x, y)], x, side); });

  const auto fetched = [&](int first, int count) {
    const std::span part =
        std::span(now).subspan(std::size_t(first) * side, std::size_t(count) * side);
    kiln::fetch(part);
    return part.data();
  };
  for (int step = 0; step < steps; ++step, swap(now, next)) {
    withEachNeighbour(rank, ranks, rows, [&](int edge, int halo, int neighbour) {
      MPI_Sendrecv(fetched(edge, 1), side, MPI_FLOAT, neighbour, 0, fetched(halo, 1), side,
                   MPI_FLOAT, neighbour, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    });
    kernel.execute(own);
  }

  const bool isRight = isPlateRight(fetched(1, rows), side, steps, rank, ranks);
  // The four rows, and the rest of their pages.
  const std::size_t mostUploaded = 4 * (sizeof(float) * side + 8192);
  const bool sentOnlyEdges = steps <= 2 || kernel.getProfile().bytesToDevice <= mostUploaded;
  sample::report(titleFor(rank, ranks), kernel, isRight && sentOnlyEdges);
}

int main(int argc, char** argv) { runOnEachRank(argc, argv, solve); }
