// viennacl_solve [SIDE]: kernels and a scan assemble one implicit step of the heat equation on a
// square plate, as a sparse matrix in Buffers. ViennaCL solves it there by conjugate gradients.
#include "sample.hpp"

#include <kiln/opencl.hpp>

#define VIENNACL_WITH_OPENCL
#include <viennacl/compressed_matrix.hpp>
#include <viennacl/linalg/cg.hpp>

#include <array>
#include <cmath>
#include <functional>

/// Calls `visit(column, value)` for each entry in a row of the matrix, from left to right.
void forEachEntry(int row, int side, auto visit) {
  if (row >= side) visit(row - side, -1.0f);
  if (row % side > 0) visit(row - 1, -1.0f);
  visit(row, 5.0f);
  if (row % side < side - 1) visit(row + 1, -1.0f);
  if (row < side * (side - 1)) visit(row + side, -1.0f);
}

/// The right-hand side is made from this solution.
float temperature(int cell) { return float(cell % 17) - 8; }

/// ViennaCL 1.7 fails an assertion when it makes a sparse matrix from `cl_mem`s, so they replace
/// those of a matrix that it made itself.
void replace(viennacl::backend::mem_handle& array, const kiln::opencl::Loan& loan) {
  array.opencl_handle() = loan.get();
  array.opencl_handle().inc();
}

int main(int argc, char** argv) try {
  const int side = argc > 1 ? sample::parseSize(argv[1], 1 << 12) : 256;
  const int n = side * side;
  sample::Stopwatch stopwatch;

  const kiln::Buffer<unsigned> rowStarts(n + 1);
  kiln::parallelFor(
      n, [=](int row) { forEachEntry(row, side, [&](int, float) { ++rowStarts[row]; }); });
  kiln::exclusiveScan(rowStarts, rowStarts, 0U);
  const unsigned entries = rowStarts.read(n, 1)[0];

  const kiln::Buffer<unsigned> columns(entries);
  const kiln::Buffer<float> values(entries), heat(n), solution(n);
  kiln::parallelFor(n, [=](int row) {
    unsigned next = rowStarts[row];
    forEachEntry(row, side, [&](int column, float value) {
      columns[next] = column;
      values[next++] = value;
      heat[row] += value * temperature(column);
    });
  });

  {
    namespace opencl = kiln::opencl;
    const kiln::Device device = kiln::getDefaultDevice();
    viennacl::ocl::setup_context(0, opencl::getContext(device), opencl::getDeviceId(device),
                                 opencl::getQueue(device));
    const std::array loans{opencl::read(rowStarts), opencl::read(columns), opencl::read(values),
                           opencl::read(heat), opencl::write(solution)};
    viennacl::compressed_matrix<float> matrix(n, n, entries);
    replace(matrix.handle1(), loans[0]);
    replace(matrix.handle2(), loans[1]);
    replace(matrix.handle(), loans[2]);
    matrix.generate_row_block_information();
    const viennacl::vector<float> right(loans[3].get(), n);
    viennacl::vector<float> left(loans[4].get(), n);
    left = viennacl::linalg::solve(matrix, right, viennacl::linalg::cg_tag(1e-6, 100));
  }

  const int wrong = kiln::reduce(n, 0, std::plus<>(), [=](int cell) {
    return !(std::abs(solution[cell] - temperature(cell)) < 1e-3f);
  });
  stopwatch.stop();
  stopwatch.report("ViennaCL's conjugate gradients", wrong == 0);
} catch (const std::exception& error) {
  return sample::fail(error);
}
