#include "support/kernels.hpp"
#include "support/on_devices.hpp"

#include <random>

namespace kiln::test {
namespace {

KILN_DEVICE_SUITE(ExplicitMode, Device::all());

TEST_P(ExplicitMode, MovesNothingAfterTheFirstUploadUntilAsked) {
  Add<Words> add({Words(1000), Words(1000, 1), 1});
  add.setExplicit(true).execute(1000);
  EXPECT_EQ(add.getProfile().bytesToDevice, copied(8000));
  add.execute(1000);
  EXPECT_EQ(add.getProfile().bytesToDevice + add.getProfile().bytesFromDevice, 0U);
  EXPECT_THAT(add.out, Each(device().sharesHostMemory() ? 4U : 0U));

  add.in.assign(1000, 9);
  add.put(add.in).execute(1000).get(add.out);
  EXPECT_THAT(add.out, Each(14U));
}

TEST_P(ExplicitMode, FollowsContainersThatAreSwapped) {
  Assign<Words> step({Words(100), Words(100, 1), 2});
  step.setExplicit(true);
  for (int k = 0; k < 5; ++k) {
    step.execute(100);
    std::swap(step.in, step.out);
  }
  EXPECT_EQ(step.getProfile().bytesToDevice, 0U);
  step.get(step.in);
  EXPECT_THAT(step.in, Each(63U));
}

TEST_P(ExplicitMode, MovesPartOfAContainer) {
  Add<Words> add({Words(6), Words(6), 1});
  add.setExplicit(true).execute(6);
  add.out[1] = add.out[2] = 50;
  add.put(std::span(add.out).subspan(1, 2)).execute(6).get(std::span(add.out).first(4));
  EXPECT_THAT(std::span(add.out).first(4), ElementsAre(2, 51, 51, 2));
  add.get(add.out);
  EXPECT_THAT(add.out, ElementsAre(2, 51, 51, 2, 2, 2));
}

TEST_P(ExplicitMode, ViewsThatSlideOverOneArraySeeEachOthersResults) {
  Words data(6);
  Words zeros(4);
  Add<> add({{}, zeros, 1});
  add.setExplicit(true);
  for (const std::size_t first : {0, 2, 0, 1, 2}) {
    add.out = std::span(data).subspan(first, 4);
    add.execute(4);
  }
  add.get(data);
  EXPECT_THAT(data, ElementsAre(2, 3, 5, 5, 3, 2));
}

TEST_P(ExplicitMode, RandomViewsMatchAPlainArray) {
  std::mt19937 random(3);
  Words data(20'000);
  Words model = data;
  Words zeros(data.size());
  Add<> add({{}, zeros, 1});
  add.setExplicit(true);
  for (int step = 0; step < 700; ++step) {
    const std::size_t count = 1 + random() % (step % 9 == 0 ? 4000 : 40);
    const std::size_t first = random() % (data.size() - count);
    const WordSpan view = std::span(data).subspan(first, count);
    const WordSpan expected = std::span(model).subspan(first, count);
    if (const auto action = random() % 8; action == 0) {
      add.get(view);
      ASSERT_TRUE(std::ranges::equal(view, expected)) << step;
    } else if (action == 1) {
      std::ranges::fill(view, step);
      std::ranges::fill(expected, step);
      add.put(view);
    } else {
      add.out = view;
      add.execute(count).execute(count);
      for (unsigned& value : expected) value += 2;
    }
  }
  add.get(data);
  EXPECT_TRUE(data == model);
}

TEST_P(ExplicitMode, AnInputStaysHoweverManyResultsAreWaiting) {
  Words data(600);
  Words in(1, 4);
  Assign<> assign({{}, in, 1});
  assign.setExplicit(true);
  std::size_t uploaded = 0;
  for (unsigned& element : data) {
    assign.out = {&element, 1};
    uploaded += assign.execute(1).getProfile().bytesToDevice;
  }
  EXPECT_EQ(uploaded, copied(sizeof in[0]));
  assign.get(data);
  EXPECT_THAT(data, Each(5U));
}

TEST_P(ExplicitMode, AResizedVectorIsUploadedAfresh) {
  Add<Words> add({Words(8), Words(8), 1});
  add.setExplicit(true).execute(8);
  add.out.assign(3, 40);
  add.execute(3).get(add.out);
  EXPECT_THAT(add.out, ElementsAre(41, 41, 41));
}

TEST_P(ExplicitMode, HoldsNestedVectorsToo) {
  Rows kernel({{{{1, 2}}, {{}}, {{5, 6, 7}}}});
  kernel.setExplicit(true).execute(3).execute(3);
  EXPECT_EQ(kernel.getProfile().bytesToDevice, 0U);
  kernel.rows[0].values = {100, 200};
  kernel.put(kernel.rows[0].values).execute(3);
  kernel.get(kernel.rows).get(kernel.rows[0].values).get(kernel.rows[2].values);
  EXPECT_TRUE(kernel.rows ==
              std::vector<RowsBody::Row>({{{102, 202}, 3}, {{}, 3}, {{14, 15, 16}, 3}}));
}

TEST_P(ExplicitMode, ResultsFollowTheKernelToAnotherDeviceAndBack) {
  Add<Words> add({Words(10), Words(10), 1});
  add.setExplicit(true).execute(10);
  add.setDevice(Device::sequential()).execute(10);
  add.setDevice(device()).execute(10).get(add.out);
  EXPECT_THAT(add.out, Each(3U));
}

TEST_P(ExplicitMode, LeavingItFetchesTheResults) {
  Add<Words> add({Words(10), Words(10), 1});
  add.setExplicit(true).execute(10).setExplicit(false);
  EXPECT_THAT(add.out, Each(1U));
}

TEST_P(ExplicitMode, AfterDisposeTheNextLaunchUploadsAgain) {
  Add<Words> add({Words(10), Words(10), 1});
  add.setExplicit(true).execute(10).dispose();
  add.out.assign(10, 7);
  add.execute(10).get(add.out);
  EXPECT_THAT(add.out, Each(8U));
}

TEST_P(ExplicitMode, MembersStillMoveOnEveryLaunch) {
  Count count({});
  count.setExplicit(true).execute(5);
  count.total += 100;
  count.execute(5);
  EXPECT_EQ(count.total, 110U);
}

} // namespace
} // namespace kiln::test
