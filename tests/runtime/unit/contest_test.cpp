#include "tune/contest.hpp"

#include <gtest/gtest.h>

#include <functional>

namespace kiln::detail {
namespace {

/// Runs entrant 1 against leader 0, and gives the launches that the challenger got.
int settle(Contest& contest, const std::function<double(std::size_t, int)>& secondsOf) {
  contest.challenge(1);
  int turns = 0;
  for (int launch = 0; contest.hasChallenger(); ++launch) {
    const std::size_t entrant = contest.next();
    turns += entrant == 1 ? 1 : 0;
    contest.record(entrant, secondsOf(entrant, launch));
  }
  return turns;
}

TEST(Contest, AFasterChallengerTakesTheLeadDespiteASlowFirstLaunch) {
  Contest contest(0);
  settle(contest, [](std::size_t entrant, int launch) {
    return entrant == 0 ? 1.0 : launch == 1 ? 3.0 : 0.9;
  });
  EXPECT_EQ(contest.leader(), 1U);
  EXPECT_EQ(contest.next(), 1U);
}

TEST(Contest, ATieLeavesTheLeader) {
  Contest contest(0);
  settle(contest, [](std::size_t, int) { return 1.0; });
  EXPECT_EQ(contest.leader(), 0U);
}

TEST(Contest, AHopelessChallengerGetsOneLaunch) {
  Contest contest(0);
  EXPECT_EQ(settle(contest, [](std::size_t entrant, int) { return entrant == 0 ? 1.0 : 10.0; }), 1);
  EXPECT_EQ(contest.leader(), 0U);
}

TEST(Contest, WorkThatShrinksDoesNotFavourASlowerChallenger) {
  Contest contest(0);
  settle(contest, [](std::size_t entrant, int launch) {
    return (100 - 2 * launch) * (entrant == 0 ? 1.0 : 1.04);
  });
  EXPECT_EQ(contest.leader(), 0U);
}

TEST(Contest, ATimeOutOfTurnIsIgnored) {
  Contest contest(0);
  contest.challenge(1);
  for (const std::size_t entrant : {1U, 2U, 1U, 1U, 1U}) EXPECT_FALSE(contest.record(entrant, 0.1));
  EXPECT_EQ(contest.next(), 0U);
}

} // namespace
} // namespace kiln::detail
