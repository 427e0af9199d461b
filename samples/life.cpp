// life [SIDE [GENERATIONS [FILE]]]: Conway's Game of Life. Each generation is one pass, so the
// board goes to the device once and comes back once.
#include "picture.hpp"
#include "sample.hpp"

#include <algorithm>
#include <vector>

/// A live cell holds 255. A dead one fades from there, which leaves trails in the picture.
struct Life : kiln::Kernel {
  static constexpr std::uint8_t alive = 255;
  int side;
  /// Two boards, which take turns to be read and written.
  std::vector<std::uint8_t> cells = std::vector<std::uint8_t>(2 * std::size_t(side) * side);

  explicit Life(int side) : side(side) {}

  /// The edges wrap round.
  std::uint8_t& cell(int generation, int x, int y) {
    const auto wrap = [&](int at) { return at < 0 ? side - 1 : at == side ? 0 : at; };
    return cells[(generation % 2 * side + wrap(y)) * side + wrap(x)];
  }

  void step(int generation, int x, int y) {
    int living = 0;
    for (int dy = -1; dy <= 1; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) living += cell(generation, x + dx, y + dy) == alive;
    }
    const std::uint8_t old = cell(generation, x, y);
    const bool lives = living == 3 || (living == 4 && old == alive);
    cell(generation + 1, x, y) = lives ? alive : std::uint8_t(std::max(old - 3, 0));
  }

  void run() override { step(getPassId(), getGlobalId(0), getGlobalId(1)); }
};

int main(int argc, char** argv) try {
  const int side = argc > 1 ? sample::parseSize(argv[1], 1 << 14) : 512;
  const int generations = argc > 2 ? sample::parseSize(argv[2], 1 << 20) : 300;
  Life life(side);
  kiln::Random rng{1};
  for (int i = 0; i < side * side; ++i) life.cells[i] = rng.uniform() < 0.3f ? Life::alive : 0;

  Life onHost = life;
  for (int generation = 0; generation < generations; ++generation) {
    for (int i = 0; i < side * side; ++i) onHost.step(generation, i % side, i / side);
  }
  life.execute(kiln::Range::create2D(side, side), generations);
  sample::report("Life", life, life.cells == onHost.cells);

  sample::Picture picture{side, side};
  for (int i = 0; i < side * side; ++i) {
    const std::uint8_t age = life.cell(generations, i % side, i / side);
    picture.pixels[i] = age == Life::alive
                            ? sample::Pixel{255, 240, 200}
                            : sample::Pixel{std::uint8_t(age * age / 400), std::uint8_t(age / 6),
                                            std::uint8_t(20 + age / 3)};
  }
  picture.writePng(argc > 3 ? argv[3] : "life.png");
} catch (const std::exception& error) {
  return sample::fail(error);
}
