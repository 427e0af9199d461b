#include "tune/device_race.hpp"

#include "support/helpers.hpp"

namespace kiln::test {
namespace {

using detail::DeviceInfo;
using detail::DeviceRace;

class Race : public testing::Test {
protected:
  /// As in a new process.
  DeviceRace start() { return {devices, "kernel", unique_.path()}; }

  /// Gives how many of the launches were sent to the fast device.
  int launch(DeviceRace& race, int count, bool fastFails) {
    int asked = 0;
    for (; count > 0; --count) {
      DeviceInfo& chosen = race.next();
      asked += &chosen == &fast ? 1 : 0;
      const bool runsFast = &chosen == &fast && !fastFails;
      Profile profile;
      profile.device = Device(runsFast ? fast : slow);
      race.record(chosen, profile, runsFast ? 1 : 2, 1);
    }
    return asked;
  }

  DeviceInfo fast{"fast", "", "", DeviceKind::Cpu};
  DeviceInfo slow{"slow", "", "", DeviceKind::ThreadPool};
  std::array<DeviceInfo*, 2> devices{&fast, &slow};

private:
  TemporaryDirectory unique_;
};

TEST_F(Race, ADeviceThatFailsIsTriedEverMoreRarelyAndCanStillWin) {
  DeviceRace race = start();
  EXPECT_EQ(launch(race, 1000, true), 6);
  launch(race, 1100, false);
  EXPECT_EQ(launch(race, 10, false), 10);
}

TEST_F(Race, ALaterProcessKnowsTheTimesButNotTheFailures) {
  DeviceRace first = start();
  launch(first, 10, true);
  DeviceRace second = start();
  EXPECT_EQ(launch(second, 10, false), 10);
}

} // namespace
} // namespace kiln::test
