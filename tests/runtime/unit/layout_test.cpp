#include "plan/layout.hpp"

#include "plan/coverage.hpp"
#include "support/kernels.hpp"

#include <gtest/gtest.h>

namespace kiln::test {
namespace {

using detail::Layout;

template <class Body>
const detail::KernelDescriptor& descriptorOf() {
  return Translation<Body>::instance().descriptor;
}

template <class Body>
Layout layoutOf(Body& body, const Range& range = 1) {
  return detail::planLayout({descriptorOf<Body>(), &body}, range);
}

template <class T>
T argumentOf(const Layout& layout, std::size_t index) {
  return detail::loadAt<T>(layout.scalars.data() + layout.arguments[index].scalarOffset);
}

using AssignBody = Linear<WordSpan, false>;

TEST(Layout, ViewsThatOnlyTouchDoNotAlias) {
  Words data(8);
  AssignBody body{WordSpan(data).first(4), WordSpan(data).last(4)};
  const Layout layout = layoutOf(body);
  EXPECT_EQ(layout.variant, &descriptorOf<AssignBody>().plain);
  EXPECT_EQ(layout.blocks.size(), 2U);
}

TEST(Layout, OverlappingViewsShareABlockAndOnlyTheWrittenOneReturns) {
  Words data(8);
  AssignBody body{WordSpan(data).last(3), WordSpan(data).first(6)};
  const Layout layout = layoutOf(body, 3);
  EXPECT_EQ(layout.variant, &descriptorOf<AssignBody>().aliased);
  ASSERT_EQ(layout.blocks.size(), 1U);
  const std::uint64_t tag = detail::firstBufferTag << detail::addressTagShift;
  EXPECT_EQ(argumentOf<std::uint64_t>(layout, 1), tag + 20);
  EXPECT_EQ(argumentOf<std::uint64_t>(layout, 3), tag);
  EXPECT_EQ(layout.blocks[0].results,
            (detail::Pieces{{reinterpret_cast<std::byte*>(&data[5]), 20, 12}}));
  EXPECT_TRUE(layout.blocks[0].needsContents());
}

TEST(Layout, WritingOverAValueArgumentNeedsTheAliasedVariant) {
  Words in(1);
  AssignBody body{{}, in};
  body.out = {&body.factor, 1};
  EXPECT_EQ(layoutOf(body).variant, &descriptorOf<AssignBody>().aliased);
}

TEST(Layout, ANullViewHasAddressZero) {
  AssignBody body{{}, {}};
  body.out = {&body.factor, 1};
  EXPECT_EQ(argumentOf<std::uint64_t>(layoutOf(body), 3), 0U);
}

/// Reads a view of bytes and a view of doubles.
struct MixedBody {
  std::span<const char> bytes;
  std::span<const double> doubles;

  static Description describe() {
    const VariantText variant{"", {addressOf(1), addressOf(2)}, {unused, reads, reads}};
    return {"Mixed",
            {container<char>("bytes", Source::PointerAndCount, 0, 0),
             container<double>("doubles", Source::PointerAndCount, 0, 16)},
            variant,
            variant};
  }
};

TEST(Layout, AViewKeepsItsAlignmentBehindAMisalignedOne) {
  const std::vector<double> data(4);
  const auto* bytes = reinterpret_cast<const char*>(data.data());
  MixedBody body{{bytes + 3, 10}, std::span(data).last(3)};
  const Layout layout = layoutOf(body);
  EXPECT_EQ(argumentOf<std::uint64_t>(layout, 1) % 8, 0U);
  EXPECT_EQ(argumentOf<std::uint64_t>(layout, 1) - argumentOf<std::uint64_t>(layout, 0), 5U);

  body = {{bytes, 10}, data};
  EXPECT_EQ(layoutOf(body).variant, &descriptorOf<MixedBody>().plain);
  EXPECT_EQ(layoutOf(body).blocks.size(), 1U);
}

TEST(Layout, RowsArePackedWithNoGaps) {
  RowsBody body{{{Words(3)}, {}, {Words(5)}}};
  const Layout layout = layoutOf(body);
  EXPECT_EQ(layout.blocks[1].size, 8 * sizeof(unsigned));
  const std::vector<detail::Patch>& patches = layout.blocks[0].patches;
  ASSERT_EQ(patches.size(), 6U);
  EXPECT_EQ(patches[2].address, 0U);
  EXPECT_EQ(patches[5].address - patches[4].address, 5 * sizeof(unsigned));
}

TEST(Coverage, NeedsEveryElementAndNoGapBetweenRows) {
  const auto covers = [](const Range& range, std::int64_t pitch, std::uint64_t count) {
    return detail::coversAll({true, {{-1, pitch}, {-1, 12}}}, range, count, {});
  };
  EXPECT_TRUE(covers(Range::create2D(4, 3), 4, 12));
  EXPECT_TRUE(covers(Range::create3D(4, 3, 2), 4, 24));
  EXPECT_FALSE(covers(Range::create2D(4, 3), 4, 13));
  EXPECT_FALSE(covers(Range::create2D(4, 3), 5, 12));
  EXPECT_FALSE(covers(Range::create2D(4, 3), -4, 12));
  EXPECT_FALSE(covers(Range::create3D(4, 2, 2), 4, 20));
  EXPECT_FALSE(covers(Range::create2D(4, 3).withOffset(0, 1), 4, 12));
}

} // namespace
} // namespace kiln::test
