#include "on_device.hpp"

#include <Random123/boxmuller.hpp>
#include <Random123/philox.h>
#include <Random123/threefry.h>

#include <tuple>

namespace {

CONFORMANCE_SUITE(Random123);

TEST_P(Random123, GeneratorsGiveTheHostsBits) {
  agree(32, [](unsigned i) {
    const auto narrow = r123::Philox4x32()({{i, 1, 2, 3}}, {{0xDEADBEEF, i}});
    const auto wide = r123::Philox2x64()({{i, 7}}, {{42}});
    const auto fry = r123::Threefry4x64()({{i, 0, 0, 1}}, {{1, 2, 3, i}});
    return std::tuple(narrow[i % 4], wide[i % 2], fry[i % 4]);
  });
}

TEST_P(Random123, NormalDeviates) {
  agree(
      32,
      [](unsigned i) {
        const auto bits = r123::Philox4x32()({{i, 0, 0, 0}}, {{5, 6}});
        return r123::boxmuller(bits[0], bits[1]).x + r123::u01<float>(bits[2]);
      },
      1e-5);
}

} // namespace
