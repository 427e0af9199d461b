// What moves between standard containers and a device.
#include "support/kernels.hpp"
#include "support/on_devices.hpp"

#include <random>

namespace kiln::test {
namespace {

KILN_DEVICE_SUITE(Transfers, Device::all());

TEST_P(Transfers, OnlyWhatIsWrittenComesBackAndOnlyOnce) {
  Add<Words> add({Words(4096, 5), Words(4096, 2), 3});
  add.execute(4096, 3);
  EXPECT_THAT(add.out, Each(26U));
  EXPECT_EQ(add.getProfile().device, device());
  EXPECT_EQ(add.getProfile().bytesToDevice, copied(2 * sizeof(unsigned) * 4096));
  EXPECT_EQ(add.getProfile().bytesFromDevice, copied(sizeof(unsigned) * 4096));
  EXPECT_GT(add.getProfile().kernelTime.count(), 0);
}

TEST_P(Transfers, AContainerOverwrittenWholeIsNotUploaded) {
  Assign<Words> assign({Words(4096, 9), counting(4096), 1});
  assign.execute(4096);
  EXPECT_EQ(assign.out, counting(4096, 1));
  EXPECT_EQ(assign.getProfile().bytesToDevice, copied(sizeof(unsigned) * 4096));
}

TEST_P(Transfers, ElementsOutsideTheRangeKeepTheirValues) {
  Assign<Words> assign({Words(4, 9), counting(4), 1});
  assign.execute(3);
  EXPECT_THAT(assign.out, ElementsAre(1, 2, 3, 9));
  assign.out.assign(4, 8);
  assign.execute(Range(3).withOffset(1));
  EXPECT_THAT(assign.out, ElementsAre(8, 2, 3, 4));
}

TEST_P(Transfers, LargeContainersArriveWholeInBothDirections) {
  // Several chunks for each staging thread, and a ragged last one.
  for (const std::size_t size : {std::size_t{262'144}, std::size_t{5'000'011}}) {
    Add<Words> add({counting(size), counting(size), 2});
    add.execute(size);
    for (unsigned i = 0; i < size; ++i) ASSERT_EQ(add.out[i], 3 * i + 1) << i;
  }
}

TEST_P(Transfers, ViewsOfTheSameMemoryAlias) {
  Words whole = counting(20);
  Add<> add({whole, whole, 1});
  add.execute(20, 2);
  EXPECT_EQ(whole[19], 19U * 4 + 3);
  EXPECT_EQ(add.getProfile().bytesToDevice, copied(sizeof(unsigned) * 20));

  // One item, so that each pass reads what the one before wrote through the other view.
  whole = {1, 10, 100, 1000};
  add.out = std::span(whole).subspan(1, 2);
  add.in = std::span(whole).subspan(0, 4);
  add.execute(1).execute(Range(1).withOffset(1));
  EXPECT_THAT(whole, ElementsAre(1, 12, 113, 1000));
}

TEST_P(Transfers, RandomViewsOfOneArrayMatchAPlainLoop) {
  std::mt19937 random(1);
  Words actual = counting(64);
  Words expected = actual;
  for (int round = 0; round < 200; ++round) {
    const std::size_t count = 1 + random() % 8;
    const std::size_t to = random() % 24;
    const std::size_t from = random() % 24;
    // Items may run in any order, so none may read what another writes; the views still overlap.
    if (to != from && to < from + count && from < to + count) continue;
    const auto view = [&](std::size_t first) {
      return std::span(actual).subspan(first, count + random() % 32);
    };
    if (round % 2 == 0) {
      Assign<>({view(to), view(from), 3}).execute(count);
    } else {
      Add<>({view(to), view(from), 3}).execute(count);
    }
    for (std::size_t i = 0; i < count; ++i) {
      expected[to + i] = (round % 2 == 0 ? 0 : expected[to + i]) + expected[from + i] * 3 + 1;
    }
    ASSERT_EQ(actual, expected) << "round " << round;
  }
}

TEST_P(Transfers, NestedVectorsKeepTheirHostPointers) {
  for (const unsigned count : {3U, 60'000U}) {
    Rows kernel({});
    std::vector<RowsBody::Row> expected;
    for (unsigned row = 0; row < count; ++row) {
      kernel.rows.push_back({counting(row % 13, row)});
      expected.push_back({counting(row % 13, row + 2 * (row % 13)), 2});
    }
    const unsigned* storage = kernel.rows[2].values.data();
    kernel.execute(count, 2);
    ASSERT_EQ(kernel.rows[2].values.data(), storage);
    EXPECT_TRUE(kernel.rows == expected);
  }
}

TEST_P(Transfers, AWrittenMemberComesBack) {
  Count count({10, 3, 77});
  count.execute(1000, 2);
  EXPECT_EQ(count.total, 6010U);
  EXPECT_EQ(count.untouched, 77U);
}

TEST_P(Transfers, ACopiedKernelKeepsItsDeviceAndHasItsOwnData) {
  Count original({}, Device::sequential());
  Count copy = original;
  Count moved = std::move(original);
  EXPECT_EQ(copy.execute(5).getProfile().device, Device::sequential());
  EXPECT_EQ(moved.execute(7).getProfile().device, Device::sequential());
  EXPECT_EQ(copy.total, 5U);
  EXPECT_EQ(moved.total, 7U);
}

TEST_P(Transfers, LocalsAreSharedWithinAGroupAndCopiesAreTheSameMemory) {
  Words out(8);
  Mirror mirror({out, Local<unsigned>(4), Local<unsigned>(4)});
  mirror.execute(Range::create(8, 4));
  EXPECT_THAT(out, ElementsAre(3, 2, 1, 0, 7, 6, 5, 4));
  mirror.second = mirror.first;
  mirror.execute(Range::create(8, 4));
  EXPECT_THAT(out, ElementsAre(4, 3, 2, 1, 8, 7, 6, 5));
}

TEST_P(Transfers, ALocalLargerThanTheDevicesMemoryIsAnError) {
  Words out(4);
  Mirror mirror({out, Local<unsigned>(device().getLocalMemorySize()), Local<unsigned>(4)});
  EXPECT_THAT(thrown<DeviceError>([&] { mirror.execute(4); }), HasSubstr("local memory"));
}

KILN_DEVICE_SUITE(OpenClLaunches, openClDevices());

TEST_P(OpenClLaunches, AnAutomaticGroupDividesTheSizeAndFitsTheLocal) {
  Words out(90);
  Mirror({out, Local<unsigned>(32), Local<unsigned>(32)}).execute(90);
  EXPECT_EQ(out[0], 29U);
  EXPECT_EQ(out[89], 60U);
}

TEST_P(OpenClLaunches, AConstantIsInConstantMemoryOnlyWhenItFits) {
  for (const std::size_t size : {std::size_t{100}, std::size_t{1} << 22}) {
    const Words table = counting(size, 5);
    Words out(4, 99);
    Lookup({out, table}).execute(3);
    EXPECT_THAT(out, ElementsAre(5, 6, 7, size == 100 ? 0 : 1));
  }
}

/// `LookupBody`'s OpenCL C, over a table that belongs to the program.
struct TableBody {
  static constexpr std::array<unsigned, 3> table{7, 8, 9};
  WordSpan out;

  void runItem() const { out[getGlobalId()] = table[getGlobalId()]; }
  static Description describe() {
    Description description = LookupBody::describe();
    Region& region = description.regions[1] = container<char>("table", Source::Table, -1, 0);
    region.address = table.data();
    region.count = sizeof table;
    return description;
  }
};

TEST_P(OpenClLaunches, AProgramsTableIsUploadedOnlyOnce) {
  Words out(4);
  Described<TableBody> kernel({out});
  EXPECT_EQ(kernel.execute(1).getProfile().bytesToDevice, copied(16) + sizeof TableBody::table);
  EXPECT_EQ(kernel.execute(3).getProfile().bytesToDevice, copied(16));
  EXPECT_THAT(out, ElementsAre(7, 8, 9, 0));
}

/// Keeps more values alive at once than a large group leaves registers for.
struct HungryBody {
  static constexpr int valueCount = 120;
  WordSpan data;
  int rounds = 2;

  void runItem() const {
    const WordSpan mine = data.subspan(std::size_t(getGlobalId()) * valueCount, valueCount);
    for (int k = 0; k < rounds * valueCount; ++k)
      mine[k % valueCount] *= mine[(k + 1) % valueCount] | 1;
  }
  static Description describe() {
    return {.name = "Hungry",
            .regions = {container<unsigned>("data", Source::PointerAndCount, 0, 0)},
            .plain = {R"(
              #define EACH _Pragma("unroll") for (int k = 0; k < 120; ++k)
              kernel void entry(global uint* data, int rounds) {
                uint mine[120];
                EACH mine[k] = data[get_global_id(0) * 120 + k];
                for (int round = 0; round < rounds; ++round) { EACH mine[k] *= mine[(k + 1) % 120] | 1; }
                EACH data[get_global_id(0) * 120 + k] = mine[k];
              })",
                      {memoryOf(1), valueAt(16)},
                      {unused, updates}},
            .guardedDims = 0};
  }
};

TEST_P(OpenClLaunches, AKernelThatWantsManyRegistersRunsInItsLargestGroup) {
  Described<HungryBody> kernel({});
  const int group = kernel.getMaxGroupSize();
  Words actual = counting(std::size_t(group) * HungryBody::valueCount);
  Words expected = actual;
  Described<HungryBody>({expected}, Device::sequential()).execute(group);
  kernel.data = actual;
  kernel.execute(Range::create(group, group));
  EXPECT_TRUE(actual == expected);
}

TEST_P(OpenClLaunches, CompileLeavesNothingToBuild) {
  struct Unbuilt : CountBody {};
  Described<Unbuilt> kernel({});
  kernel.compile().execute(3);
  EXPECT_EQ(kernel.total, 3U);
  EXPECT_EQ(kernel.getProfile().compileTime.count(), 0);

  struct AlsoUnbuilt : CountBody {};
  EXPECT_GT(Described<AlsoUnbuilt>({}).execute(3).getProfile().compileTime.count(), 0);
}

static_assert(!std::is_constructible_v<Constant<unsigned>, Words>, "it refuses a temporary");
static_assert(std::is_constructible_v<Constant<unsigned>, WordSpan>);

} // namespace
} // namespace kiln::test
