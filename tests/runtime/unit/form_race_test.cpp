#include "cpu/form_race.hpp"

#include <gtest/gtest.h>

#include <functional>

namespace kiln::test {
namespace {

using detail::Form;
using detail::FormRace;

/// In milliseconds, or counts of launches.
using ByForm = std::array<int, detail::formCount>;

/// `disturb` gives a factor for each launch's time.
ByForm launchForms(
    FormRace& race, int launches, ByForm times,
    const std::function<int(int)>& disturb = [](int) { return 1; }) {
  ByForm counts{};
  for (int launch = 0; launch < launches; ++launch) {
    const auto form = static_cast<std::size_t>(race.next());
    ++counts[form];
    race.record(race.next(), std::chrono::milliseconds(times[form] * disturb(launch)), 1000);
  }
  return counts;
}

TEST(FormRace, AFewLaunchesTryNothingElse) {
  FormRace race;
  EXPECT_EQ(launchForms(race, 9, {30, 20, 10}), (ByForm{9, 0, 0}));
  EXPECT_FALSE(race.hasVerdict());
}

TEST(FormRace, TheFastestWins) {
  for (const Form fastest : {Form::Wide, Form::Narrow, Form::Scalar}) {
    FormRace race;
    ByForm times{11, 11, 11};
    times[static_cast<std::size_t>(fastest)] = 10;
    launchForms(race, 20, times);
    EXPECT_TRUE(race.hasVerdict());
    EXPECT_EQ(race.next(), fastest);
  }
}

TEST(FormRace, AFormThatIsFarBehindRunsOnceAHeatAndHeatsBecomeRare) {
  FormRace race;
  EXPECT_EQ(launchForms(race, 4000, {10, 14, 30}), (ByForm{3991, 6, 3}));
}

TEST(FormRace, OneDisturbedLaunchDecidesNothing) {
  for (int disturbed = 0; disturbed < 20; ++disturbed) {
    FormRace race;
    launchForms(race, 20, {12, 12, 10}, [&](int launch) { return launch == disturbed ? 2 : 1; });
    EXPECT_EQ(race.next(), Form::Scalar) << disturbed;
  }
}

TEST(FormRace, ALaterHeatFollowsTheData) {
  FormRace race;
  launchForms(race, 20, {10, 20, 30});
  EXPECT_EQ(race.next(), Form::Wide);
  launchForms(race, 100, {30, 20, 10});
  EXPECT_EQ(race.next(), Form::Scalar);
}

TEST(FormRace, EachSizeOfLaunchHasItsOwn) {
  static std::atomic<void*> state{nullptr};
  detail::SimdCode code{};
  code.state = &state;
  EXPECT_EQ(&FormRace::of(code, 1000), &FormRace::of(code, 1001));
  EXPECT_NE(&FormRace::of(code, 1000), &FormRace::of(code, 4000));
  EXPECT_NE(&FormRace::of(code, 1), &FormRace::of(code, INT64_MAX));
}

} // namespace
} // namespace kiln::test
