#include "support/thread.hpp"

#include "support/float_modes.hpp"

#include <gtest/gtest.h>

#include <future>

namespace kiln::detail {
namespace {

TEST(StartThread, DoesNotPassOnTheFloatingPointMode) {
  for (const test::FloatMode mode : test::unusualModes) {
    const test::InFloatMode temporary(mode);
    const auto seen = std::make_shared<std::promise<test::FloatMode>>();
    startThread("test", [seen] { seen->set_value(test::FloatMode::current()); });
    EXPECT_EQ(seen->get_future().get(), test::FloatMode{});
    EXPECT_EQ(test::FloatMode::current(), mode);
  }
}

} // namespace
} // namespace kiln::detail
