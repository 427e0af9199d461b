#include "ways.hpp"

#include <kiln/detail/override_merge.hpp>
#include <kiln/detail/override_simd.hpp>

#include <bit>
#include <cstdlib>
#include <random>
#include <stdexcept>

namespace {

struct Shape {
  std::array<int, 3> run;
  int strips;
  int unroll;
  bool isBold;
  bool accumulates;
  bool isRoomy = false;
};

/// Each merges in x, so that the profile of any kernel tells it from the plain one. A small range
/// mostly needs a bold shape to reach the interior path.
constexpr std::array chosenShapes{
    Shape{{4, 2, 1}, 1, 4, true, true, true}, Shape{{2, 1, 2}, 2, 1, true, false},
    Shape{{3, 3, 1}, 1, 3, true, true},       Shape{{8, 1, 1}, 1, 2, false, false},
    Shape{{4, 1, 2}, 1, 1, true, true},       Shape{{1, 4, 1}, 2, 4, false, true},
    Shape{{2, 2, 2}, 1, 2, true, false},
};

/// No more than this fits the longest kernel.
constexpr int mostItems = 16;

Shape randomShape(std::mt19937_64& random) {
  const auto upTo = [&](unsigned most) { return int(random() % most) + 1; };
  while (true) {
    const int across = upTo(3) == 1 ? upTo(7) : 1 << upTo(4);
    const Shape shape{
        {across, upTo(4), upTo(2)}, upTo(3), upTo(5), upTo(4) > 1, upTo(2) > 1, upTo(2) > 1};
    const int width = across * shape.strips;
    if (width > 1 && width * shape.run[1] * shape.run[2] <= mostItems) return shape;
  }
}

Way mergedWay(const kiln::Device& device, const Shape& shape) {
  const auto [x, y, z] = shape.run;
  using std::to_string;
  return {device,
          to_string(x) + "x" + to_string(y) + "x" + to_string(z) +
              ",strips=" + to_string(shape.strips) + ",unroll=" + to_string(shape.unroll) +
              (shape.isRoomy ? ",roomy" : "") + (shape.isBold ? ",bold" : "") +
              (shape.accumulates ? ",accumulate" : ""),
          {x * shape.strips, y, z},
          "",
          shape.strips};
}

/// Groups are small, so that a small range has several. Half of them suit wide accesses.
void addStaging(Way& way, std::mt19937_64& random) {
  const bool isRound = random() % 2 == 0;
  const auto upTo = [&](unsigned most) {
    const unsigned number = unsigned(random() % most) + 1;
    return int(isRound ? std::bit_ceil(number) : number);
  };
  const auto [x, y, z] = way.mergedItems;
  using std::to_string;
  way.merge += ",group=" + to_string(x * upTo(8)) + "x";
  way.merge += to_string(y * upTo(2)) + "x";
  way.merge += to_string(z * upTo(2));
  way.merge += ",stage=" + to_string(upTo(8));
  way.merge += ",crew=" + to_string(upTo(3));
  way.merge += upTo(2) == 2 ? ",twice" : "";
  way.isStaged = true;
}

/// The one that `KILN_DEVICE` names, or the best.
kiln::Device deviceUnderTest() {
  const char* selector = std::getenv("KILN_DEVICE");
  const kiln::Device device =
      kiln::Device::find(selector != nullptr && *selector != '\0' ? selector : "opencl");
  if (device == kiln::Device::sequential()) throw std::runtime_error("sequential never merges");
  return device;
}

/// The instruction sets that this processor has, in turn.
std::vector<Way> laneWays(std::size_t count) {
  std::vector<std::string> sets{"baseline", "avx2", "avx512"};
  std::erase_if(sets, [](const std::string& set) { return !kiln::detail::overrideSimd(set); });
  std::vector<Way> ways(count, {kiln::Device::threadPool()});
  for (std::size_t index = 0; index < count; ++index)
    ways[index].simd = sets[index * sets.size() / count];
  return ways;
}

} // namespace

void Way::select() const {
  kiln::detail::overrideMerge(merge);
  kiln::detail::overrideSimd(simd);
}

std::string Way::name() const { return (simd.empty() ? merge : simd) + " on " + device.getName(); }

Way hostWay() { return {kiln::Device::sequential()}; }

Way plainWay(const Way& way) {
  return {.device = way.device, .simd = way.simd.empty() ? "" : way.simd + ",narrow"};
}

Way scalarWay(const Way& way) { return {.device = way.device, .simd = way.simd + ",scalar"}; }

std::vector<Way> waysToRun(std::size_t count, std::size_t turn, Staging staging) {
  const kiln::Device device = deviceUnderTest();
  if (!device.isOpenCL()) return laneWays(count);
  std::mt19937_64 random(turn);
  std::vector<Way> ways;
  for (std::size_t index = 0; index < count; ++index) {
    const bool isChosen = index % 2 == 0 && index / 2 < chosenShapes.size();
    ways.push_back(mergedWay(device, isChosen ? chosenShapes[(turn + index) % chosenShapes.size()]
                                              : randomShape(random)));
    Way& way = ways.back();
    if (staging == Staging::Always || (turn + index) % 3 == 1) addStaging(way, random);
    way.isAcross = (turn + index) % 2 == 0;
    way.merge += way.isAcross ? ",across" : "";
  }
  return ways;
}
