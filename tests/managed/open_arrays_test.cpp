// Raw pointers whose indices come from data.
#include "managed.hpp"

#include <Eigen/Sparse>

#include <bit>
#include <memory>

namespace kiln::test {
namespace {

using testing::ContainsRegex;

/// A failure is then also reported on the pool, as its SIMD code runs.
void requireTranslatedCode(const Kernel& kernel) {
  EXPECT_EQ(kernel.getProfile().fallbackReason, "");
}

TEST(OpenArrays, ASparseMatrixInCompressedRows) {
  // The first lies in small blocks, and the second in large ones.
  for (const int rows : {50, 5000}) {
    std::vector<Eigen::Triplet<float>> entries;
    Eigen::VectorXf x(rows), want = Eigen::VectorXf::Zero(rows), y = want, z = want;
    for (int row = 0; row < rows; ++row) {
      x[row] = float(row % 13 - 6);
      for (int k = 0; k < row % 6; ++k)
        entries.emplace_back(row, (row * 31 + k * 7919) % rows, k + 1);
    }
    for (const auto& entry : entries) want[entry.row()] += entry.value() * x[entry.col()];
    Eigen::SparseMatrix<float, Eigen::RowMajor> matrix(rows, rows);
    matrix.setFromTriplets(entries.begin(), entries.end());

    const int *start = matrix.outerIndexPtr(), *column = matrix.innerIndexPtr();
    const float *value = matrix.valuePtr(), *source = x.data();
    parallelFor(rows, [=, result = y.data()](int row) {
      for (int k = start[row]; k < start[row + 1]; ++k) result[row] += value[k] * source[column[k]];
    });
    EXPECT_EQ(y, want);
    parallelFor(rows, [&](int row) {
      for (decltype(matrix)::InnerIterator it(matrix, row); it; ++it)
        z[row] += it.value() * x[it.col()];
    });
    EXPECT_EQ(z, want);
  }
}

TEST(OpenArrays, AnIndexInAPackedStruct) {
  struct [[gnu::packed]] Entry {
    char tag;
    int index;
  };
  const Words table = counting(count, 7);
  std::vector<Entry> entries(count);
  for (int i = 0; i < count; ++i) entries[i].index = count - 1 - i;
  Words found(count);
  const unsigned* const first = table.data();
  auto gather = makeKernel([&](int i) { found[count - 1 - i] = first[entries[i].index]; });
  gather.execute(count);
  EXPECT_EQ(found, table);
  requireTranslatedCode(gather);
}

TEST(OpenArrays, AnArrayThatCountsFromOne) {
  for (const int size : {100, count}) {
    const Words table = counting(size, 7), places = counting(size);
    Words found(size);
    const auto* const before = std::bit_cast<const unsigned*>(
        std::bit_cast<std::uintptr_t>(table.data()) - sizeof(unsigned));
    auto gather = makeKernel([&](int i) { found[i] = before[places[i] + 1]; });
    gather.execute(size);
    EXPECT_EQ(found, table);
    requireTranslatedCode(gather);
  }
}

TEST(OpenArrays, SearchesAndScatters) {
  // kiln-host-pointer: "build with MANAGED"
  for (const int size : {100, count}) {
    Words table = counting(size), hits(size), found(64);
    const unsigned *first = table.data(), *last = first + size;
    unsigned* const marks = hits.data();
    parallelFor(64, [&](int i) {
      found[i] = unsigned(std::lower_bound(first, last, unsigned(i + size - 64)) - first);
      marks[found[i]] = 5;
    });
    EXPECT_EQ(found, counting(64, size - 64));
    EXPECT_EQ(std::ranges::count(hits, 5U), 64);
    EXPECT_EQ(hits.back(), 5U);
  }
}

TEST(OpenArrays, APointerMayLieAnywhereInItsBlockOrJustPast) {
  struct Point {
    unsigned x, y, z;
  };
  for (const int size : {16, 4096, count}) {
    std::vector<Point> points(size);
    for (unsigned index = 0; Point & point : points) point = {0, index++, 0};
    for (const int place : {0, 1, size / 2, size}) {
      const Point* const from = points.data() + place;
      const std::vector<int> offsets{-place, size - 1 - place};
      Words got(2);
      parallelFor(2, [&](int i) { got[i] = from[offsets[i]].y; });
      EXPECT_THAT(got, ElementsAre(0, size - 1));
    }
  }
}

TEST(OpenArrays, AnIndexOutsideTheBlockIsReported) {
  for (const int size : {7, 4096, count}) {
    for (const int index : {-1, size, size + 100'000'000}) {
      Words storage(size), neighbour(size);
      unsigned* const cells = storage.data();
      const std::vector<int> indices(256, index);
      auto kernel = makeKernel([&](int i) { atomicAdd(cells[indices[i]], 1U); });
      EXPECT_THAT(thrown<KernelError>([&] { kernel.execute(256); }),
                  AllOf(HasSubstr("index " + std::to_string(index) + " is out of range"),
                        HasSubstr("heap block of cells', of size " + std::to_string(size)),
                        ContainsRegex("open_arrays_test.cpp:[0-9]+")));
      requireTranslatedCode(kernel);
      EXPECT_THAT(neighbour, Each(0U));
    }
  }
}

TEST(OpenArrays, ASearchThatFindsNothingEndsAtTheBlock) {
  const Words table = counting(100);
  const unsigned* const keys = table.data();
  Words found(64);
  const auto search = [&](unsigned key) {
    parallelFor(64, [&](int i) {
      unsigned place = 0;
      while (keys[place] != key) ++place;
      found[i] = place;
    });
  };
  search(99);
  EXPECT_THAT(found, Each(99U));
  EXPECT_THAT(thrown<KernelError>([&] { search(100); }), HasSubstr("index 100 is out of range"));
}

TEST(OpenArrays, OnePointerMayLeadToEitherOfTwo) {
  const Words low = counting(10), high = counting(count, 100);
  const unsigned *first = low.data(), *second = high.data();
  std::vector<int> indices{9, count - 1};
  Words got(2);
  auto kernel = makeKernel([&](int i) { got[i] = (i == 0 ? first : second)[indices[i]]; });
  kernel.execute(2);
  EXPECT_THAT(got, ElementsAre(9, count + 99));
  if (!getDefaultDevice().isOpenCL()) return;
  indices[0] = 10;
  EXPECT_THAT(thrown<KernelError>([&] { kernel.execute(2); }),
              HasSubstr("index 10 is out of range"));
}

TEST(OpenArrays, ArraysOfPointersToRows) {
  constexpr int height = 40;
  constexpr int width = 300;
  std::vector<Words> apart;
  Words together = counting(height * width);
  std::vector<unsigned*> table(height);
  const std::vector<int> picked{39, 0, 17}, columns{299, 5, 0};
  for (const bool isOneBlock : {false, true}) {
    for (int row = 0; row < height; ++row) {
      table[row] = isOneBlock ? together.data() + std::ptrdiff_t{row} * width
                              : apart.emplace_back(counting(width, row * width)).data();
    }
    unsigned* const* const rows = table.data();
    parallelFor(3, [&](int i) { rows[picked[i]][columns[i]] += 1'000'000; });
    parallelFor(3, [&](int i) { rows[picked[i]][i + 1] += 2'000'000; });
    for (int i = 0; i < 3; ++i) {
      EXPECT_EQ(table[picked[i]][columns[i]], 1'000'000U + picked[i] * width + columns[i]);
      EXPECT_EQ(table[picked[i]][i + 1], 2'000'000U + picked[i] * width + i + 1);
    }
    EXPECT_EQ(table[1][0], unsigned{width});
  }
}

TEST(OpenArrays, ATableMayShareABlockWithItsRows) {
  struct Grid {
    std::array<unsigned*, 4> rows;
    std::array<unsigned, 32> cells;
  };
  const auto grid = std::make_unique<Grid>();
  for (std::size_t row = 0; row < 4; ++row) grid->rows[row] = &grid->cells[8 * row];
  const std::vector<int> picked{3, 2, 1, 0};
  parallelFor(32, [&, rows = grid->rows.data()](int i) { rows[picked[i / 8]][i % 8] += 3; });
  EXPECT_THAT(grid->cells, Each(3U));
}

TEST(OpenArrays, ATablesSpareRoomMayHoldAnything) {
  std::vector<std::unique_ptr<unsigned[]>> owners; // NOLINT(*-avoid-c-arrays)
  std::vector<unsigned*> table;
  for (const std::size_t size : {4, 4, 4, count})
    table.push_back(owners.emplace_back(new unsigned[size]{1, 2, 3, 4}).get());
  std::vector<Words> rows;
  rows.reserve(4);
  std::ranges::fill(std::span(reinterpret_cast<std::uintptr_t*>(rows.data()), 12), 4096);
  reinterpret_cast<std::uintptr_t*>(rows.data())[7] = std::uintptr_t{1} << 46;
  rows.resize(2, counting(4));
  const std::vector<int> picked{1, 0};
  Words got(2);
  owners.resize(2);
  auto kernel = makeKernel([&, cells = table.data(), vectors = rows.data()](int i) {
    got[i] = 10 * cells[picked[i]][picked[i]] + vectors[picked[i]][3];
  });
  requireTranslatedCode(kernel.execute(2));
  EXPECT_THAT(got, ElementsAre(23, 13));
}

TEST(OpenArrays, APointerThatIsNotFollowedMayBeAnything) {
  const std::vector<int> indices(4, -1);
  Words got(4);
  for (const auto* table : {static_cast<unsigned*>(nullptr), std::bit_cast<unsigned*>(4096L)}) {
    auto kernel = makeKernel([&](int i) { got[i] += indices[i] < 0 ? 1 : table[indices[i]]; });
    requireTranslatedCode(kernel.execute(4));
  }
  EXPECT_THAT(got, Each(2U));
}

TEST(OpenArrays, OneThatIsNotOnTheHeapNeedsTheHost) {
  const std::array<unsigned, 4> onStack{5, 6, 7, 8};
  const unsigned* const table = onStack.data();
  const std::vector<int> indices{3, 0};
  Words got(2);
  auto kernel = makeKernel([&](int i) { got[i] = table[indices[i]]; });
  if (getDefaultDevice().isOpenCL()) {
    EXPECT_THAT(thrown<DeviceError>([&] { kernel.execute(2); }),
                HasSubstr("'table' come from data, and it does not point into the managed heap"));
  }
  kernel.setDevice(Device::threadPool()).execute(2);
  EXPECT_THAT(got, ElementsAre(8, 5));
}

} // namespace
} // namespace kiln::test
