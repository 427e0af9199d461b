#include "support/buffer_model.hpp"
#include "support/kernels.hpp"
#include "support/on_devices.hpp"

#include <list>

namespace kiln::test {
namespace {

TEST(Buffer, StartsZeroedOrAsACopyOfAContainer) {
  EXPECT_THAT(contents(Buffer<double>(3)), ElementsAre(0, 0, 0));
  EXPECT_THAT(contents(Buffer(std::list{4, 5})), ElementsAre(4, 5));
  const Buffer<int> none;
  none.fill(1);
  EXPECT_EQ(none.begin(), none.end());
  EXPECT_TRUE(none.clone().read().empty());
}

TEST(Buffer, CopiesShareStorageAndClonesDoNot) {
  Buffer<int> first(2);
  const Buffer<int> copy = first;
  const Buffer<int> clone = first.clone();
  first[1] = 7;
  first = {};
  EXPECT_THAT(contents(copy), ElementsAre(0, 7));
  EXPECT_THAT(contents(clone), ElementsAre(0, 0));
}

TEST(Buffer, RespectsItsElementsAlignment) {
  struct alignas(8192) Page {
    char first;
  };
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(Buffer<Page>(200).data()) % alignof(Page), 0U);
}

TEST(Buffer, RefusesSizesAndPartsThatCannotBe) {
  EXPECT_THROW(Buffer<int>(-1), RangeError);
  EXPECT_THROW(Buffer<int>(INT64_MAX), RangeError);
  const Buffer<int> buffer(10);
  EXPECT_TRUE(buffer.read(10, 0).empty());
  EXPECT_THAT(thrown<RangeError>([&] { buffer.read(8, 3); }), HasSubstr("Buffer of 10"));
  EXPECT_THROW((void)buffer.write(-1, 2), RangeError);
  EXPECT_THROW(buffer.read(1, INT64_MAX), RangeError);
}

TEST(Buffer, MatchesAPlainModelUnderRandomOperationsOnEveryDevice) {
  for (unsigned seed = 0; seed < 4; ++seed) checkBuffersAgainstModel(seed, 400);
}

KILN_DEVICE_SUITE(Buffers, Device::all());

TEST_P(Buffers, StayWhereTheyWereLastUsed) {
  Assign<WordBuffer> step({WordBuffer(1000), WordBuffer(Words(1000, 1)), 2});
  EXPECT_EQ(step.execute(1000).getProfile().bytesToDevice, copied(4000));
  for (int k = 0; k < 3; ++k) {
    std::swap(step.in, step.out);
    step.execute(1000);
    EXPECT_EQ(step.getProfile().bytesToDevice + step.getProfile().bytesFromDevice, 0U);
  }
  EXPECT_THAT(contents(step.out), Each(31U));
}

TEST_P(Buffers, ZerosAreMadeOnTheDevice) {
  Add<WordBuffer> add({WordBuffer(1000), WordBuffer(1000), 1});
  add.in.write(500, 1)[0] = 4;
  EXPECT_EQ(add.execute(1000).getProfile().bytesToDevice, copied(4));
  EXPECT_THAT(add.out.read(499, 3), ElementsAre(1, 5, 1));
}

TEST_P(Buffers, OnlyThePartThatTheHostWroteMoves) {
  Add<WordBuffer> add({WordBuffer(1000), WordBuffer(1000), 0});
  add.execute(1000);
  add.out.read();
  add.out.write(10, 5)[0] += 20;
  EXPECT_EQ(add.execute(1000).getProfile().bytesToDevice, copied(20));

  // What `read` did not fetch is left for the next host launch.
  EXPECT_THAT(add.out.read(9, 3), ElementsAre(2, 22, 2));
  add.setDevice(Device::sequential()).execute(1000);
  EXPECT_EQ(add.getProfile().bytesFromDevice, copied(4000 - 12));
}

TEST_P(Buffers, IndexingOnTheHostCountsAsAWrite) {
  Assign<WordBuffer> assign({WordBuffer(4), WordBuffer(4), 1});
  for (unsigned round = 1; round < 4; ++round) {
    assign.in[2] = round;
    assign.execute(4);
    EXPECT_EQ(assign.out[2], round + 1);
  }
}

TEST_P(Buffers, FillAndCloneWorkWhereTheDataIs) {
  Add<WordBuffer> add({WordBuffer(1000), WordBuffer(1000), 1});
  add.execute(1000);
  add.in.fill(6);
  const WordBuffer original = std::exchange(add.out, add.out.clone());
  EXPECT_EQ(add.execute(1000).getProfile().bytesToDevice, 0U);
  EXPECT_THAT(contents(add.out), Each(8U));
  EXPECT_THAT(contents(original), Each(1U));
}

/// Reaches a buffer of 12-byte elements, a size that OpenCL cannot fill with.
struct TriplesBody {
  using Triple = std::array<unsigned, 3>;
  Buffer<Triple> triples;

  void runItem() const { ++triples[getGlobalId()][0]; }
  static Description describe() {
    return {"Triples",
            {container<Triple>("triples", Source::Buffer, 0, 0)},
            {"kernel void entry(global uint* t, long size) { size_t i = get_global_id(0); if (i < "
             "size) ++t[3 * i]; }",
             {memoryOf(1), sizeIn(0)},
             {unused, updates}}};
  }
};

TEST_P(Buffers, FillTakesElementsOfAnySize) {
  Described<TriplesBody> kernel({Buffer<TriplesBody::Triple>(5003)});
  kernel.execute(5003);
  kernel.triples.fill({1, 2, 3});
  EXPECT_EQ(kernel.execute(5003).getProfile().bytesToDevice, 0U);
  EXPECT_THAT(contents(kernel.triples), Each(ElementsAre(2, 2, 3)));
}

} // namespace
} // namespace kiln::test
