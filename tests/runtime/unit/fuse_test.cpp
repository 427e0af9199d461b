#include "fuse/fuse.hpp"
#include "fuse/independence.hpp"
#include "ir/text.hpp"

#include <gmock/gmock.h>

#include <map>
#include <random>
#include <set>

namespace kiln::detail::ir {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// By byte: the items that reach it.
std::map<std::int64_t, std::set<std::int64_t>> itemsByByte(const AccessForm& form,
                                                           const Box& size) {
  std::map<std::int64_t, std::set<std::int64_t>> reached;
  const Spread& offsets = form.offsets;
  for (std::int64_t item = 0; item < size[0] * size[1]; ++item) {
    const std::int64_t start = offsets.first + offsets.strides[0] * (item % size[0]) +
                               offsets.strides[1] * (item / size[0]);
    for (std::int64_t rest = 0; rest <= offsets.span;
         rest += std::max<std::int64_t>(offsets.step, 1)) {
      for (std::int64_t byte = 0; byte < form.width; ++byte)
        reached[start + rest + byte].insert(item);
    }
  }
  return reached;
}

TEST(Independence, NeverMissesTwoItemsThatMeet) {
  std::mt19937 random(7);
  const auto from = [&](std::int64_t least, std::int64_t most) {
    return least + std::int64_t(random() % std::uint64_t(most - least + 1));
  };
  int apart = 0;
  int provedApart = 0;
  for (int round = 0; round < 4000; ++round) {
    const Box size{from(1, 5), from(1, 3), 1};
    const auto strides = [&] {
      return Box{size[0] > 1 ? 4 * from(-4, 4) : 0, size[1] > 1 ? 20 * from(-4, 4) : 0, 0};
    };
    const Box common = strides();
    const auto form = [&] {
      const std::int64_t steps = std::max<std::int64_t>(from(-3, 3), 0);
      const std::int64_t step = steps == 0 ? 0 : 4 * from(1, 30);
      return AccessForm{
          0,
          true,
          1 << from(0, 3),
          {2 * from(-20, 20), from(0, 3) == 0 ? strides() : common, step, step * steps}};
    };
    const AccessForm first = form();
    const AccessForm second = form();
    auto others = itemsByByte(second, size);
    bool meet = false;
    for (const auto& [byte, items] : itemsByByte(first, size))
      meet |= !others[byte].empty() && (items.size() > 1 || items != others[byte]);
    ASSERT_TRUE(!meet || mayCrossItems(first, second, size)) << "round " << round;
    apart += meet ? 0 : 1;
    provedApart += mayCrossItems(first, second, size) ? 0 : 1;
  }
  EXPECT_GT(provedApart, apart * 3 / 4);
}

/// `for (j = 0; j < count; ++j) a[unsigned(i * n + j)] = 0`
constexpr const char* clearRows = R"(kernel rows over @size
parameter @a global written
parameter @n i32
parameter @count i64
parameter @size i32
%id = get_global_id i64 dim=0
%i = itrunc i32 %id
%n = argument i32 @n
%count = argument i64 @count
%loop = loop true %count
  %turn = iteration i64
  %j = induction i32 0 1 %turn
  %test = slt %turn %count
  %more = exit_test %test
  %mask = and %loop %more
  if %mask
    %index = mad i32 %i %n %j
    %wide = zext i64 %index
    %offset = mul i64 %wide 4:i64
    store i32 @a %offset 0
  end
repeat %more
)";

TEST(AccessForms, FollowLoopsAndGiveUpWhereAnIndexWraps) {
  const Kernel kernel = parse(clearRows);
  AccessAnalysis analysis(kernel);
  const auto offsetsFor = [&](std::int64_t pitch) {
    std::vector<AccessForm> forms;
    analysis.evaluate(std::array<std::int64_t, 4>{0, pitch, 7, 50}, {50, 1, 1}, forms);
    return forms.at(0).offsets;
  };
  const Spread rows = offsetsFor(100);
  EXPECT_THAT((std::array{rows.first, rows.strides[0], rows.step, rows.span}),
              ElementsAre(0, 400, 4, 24));
  for (const std::int64_t pitch : {-100, 1 << 30}) {
    EXPECT_EQ(offsetsFor(pitch).strides, Box{});
    EXPECT_GE(offsetsFor(pitch).span, std::int64_t{UINT32_MAX});
  }
}

/// `out[i] = in[i] * scale`
constexpr const char* scaleText = R"(kernel scale over @size
parameter @out global written
parameter @in global
parameter @scale f32
parameter @size i32
%id = get_global_id i64 dim=0
%scale = argument f32 @scale
if true
  %offset = mul i64 %id 4:i64
  %old = load f32 @in %offset
  %new = fmul f32 %old %scale
  store f32 @out %offset %new
end
)";

class Fuse : public testing::Test {
protected:
  /// Two launches, through a temporary. `words` has eight for each iteration.
  [[nodiscard]] std::string fused(const std::vector<std::int64_t>& words, bool dropsTemporary,
                                  bool seals = false) const {
    const std::array<Part, 2> body{{{&kernel_, {0, 1, -1, -1}}, {&kernel_, {2, 0, -1, -1}}}};
    FusionPlan plan(body, 3, words.size() > 8);
    plan.widenFor({words, 8}, {dropsTemporary, false, false});
    EXPECT_TRUE(plan.holdsFor({words, 8}, {true, false, false}));
    EXPECT_EQ(plan.holdsFor({words, 8}, {false, false, false}), !dropsTemporary);
    return print(fuse(body, plan, seals).code);
  }

private:
  Kernel kernel_ = parse(scaleText);
};

TEST_F(Fuse, PassesValuesInRegistersAndSharesEqualArguments) {
  const std::string text = fused({0, 0, 1, 64, 0, 0, 2, 64}, false);
  EXPECT_THAT(text, AllOf(HasSubstr("store f32 @out_0"), Not(HasSubstr("load f32 @out_0")),
                          Not(HasSubstr("seal"))));
  EXPECT_THAT(text, Not(ContainsRegex("parameter @size.*parameter @size")));
}

TEST_F(Fuse, DoesNotStoreADeadTemporary) {
  EXPECT_THAT(fused({0, 0, 1, 64, 0, 0, 2, 64}, true), Not(HasSubstr("store f32 @out_0")));
}

TEST_F(Fuse, SealsWhatOnePartLeavesForTheNext) {
  EXPECT_THAT(fused({0, 0, 1, 64, 0, 0, 2, 64}, true, true), ContainsRegex("fmul.*seal.*fmul"));
}

TEST_F(Fuse, ReadsOnlyIrregularScalarsFromATable) {
  const std::string text = fused({0, 0, 1, 64, 0, 0, 2, 64, 0, 0, 1, 64, 0, 0, 3, 64}, false);
  EXPECT_THAT(text, ContainsRegex("parameter @scale_2 f32.*loop.*load f32 @scalars"));
  EXPECT_THAT(text, Not(ContainsRegex("@scalars[^ ]* %.*@scalars")));
}

} // namespace
} // namespace kiln::detail::ir
