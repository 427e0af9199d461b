// Random sequences of launches and host accesses give the same bits plain, queued and fused.
// KILN_TEST_SEED is the first seed, and KILN_TEST_SEEDS how many there are.
#include "fusing.hpp"
#include "support/helpers.hpp"

#include <bit>
#include <cmath>
#include <cstdlib>
#include <random>

namespace kiln::test {
namespace {

constexpr int width = 18;
constexpr int height = 15;
constexpr int items = width * height;
constexpr int length = 3 * items;

using Values = Buffer<float>;
using Bits = std::vector<std::uint32_t>;

enum class Action : std::uint8_t {
  Multiply,
  Average,
  Strided,
  Plane,
  RowSums,
  RowScan,
  Sweep,
  Gather,
  Polynomial,
  Passes,
  Temporary,
  Count,
  Reduce,
  // The rest end a sequence, and come less often.
  Read,
  Write,
  Fill,
  Rebind,
  End,
};

struct Step {
  Action action;
  /// Handles, which may share a `Buffer`.
  std::size_t out;
  std::size_t in;
  /// Between 0 and 3, and mostly 0.
  int variant;
  int otherVariant;
};

/// Every value stays between -1 and 1, and no launch has a race of its own.
class Machine {
public:
  Machine() {
    for (int number = 0; Values & handle : handles_) {
      handle = Values(length);
      for (float& value : handle.write()) value = float(++number * 37 % 101) / 101;
    }
  }

  /// `round` changes as a run of steps repeats.
  void run(const Step& step, int round) {
    const Values out = handles_[step.out];
    const Values in = handles_[step.in];
    const bool areOne = detail::BufferAccess::handleOf(out) == detail::BufferAccess::handleOf(in);
    const int variant = step.variant;
    const float scale = variant == 1 ? 1 / float(round * round + 2) : 0.75F;
    switch (step.action) {
    case Action::Multiply: return parallelFor(items, [&](int i) { out[i] *= in[i]; });
    case Action::Average:
      return parallelFor(items, [&](std::size_t i) { out[i] = (out[i] + scale) * 0.5F; });
    case Action::Strided:
      return strided(out, in, variant, areOne ? variant : step.otherVariant, round);
    case Action::Plane: return plane(out, in, !areOne && variant == 1, variant == 2 ? round : 0);
    case Action::RowSums: return areOne ? void() : rowSums(out, in, variant);
    case Action::RowScan: return rowScan(out, variant);
    case Action::Sweep: return sweep(out, variant, round % (height - 1) + 1);
    case Action::Gather:
      if (areOne) return;
      return parallelFor(items, [&](int i) {
        if (out[i] > 0.25F) out[i] = in[int(out[i] * items)];
      });
    case Action::Polynomial:
      coefficients_[1] = scale / 4;
      return parallelFor(items, [&, &factors = coefficients_](int i) {
        out[i] = factors[i & 1] * std::sin(in[i]) + 0.5F;
      });
    case Action::Passes:
      makeKernel([&](int i) { out[i + getPassId() * variant] *= -scale; }).execute(items, 4);
      return;
    case Action::Temporary: return throughTemporary(out, in, variant);
    case Action::Count:
      return parallelFor(items,
                         [&, &counts = counts_](int i) { atomicAdd(counts[in[i] > 0.5F], 1U); });
    case Action::Reduce: return see(sumOf(in, variant));
    case Action::Read: return see(in.read(variant * 7, 1)[0]);
    case Action::Write: out.write(variant, 2)[1] = scale; return;
    case Action::Fill: return out.fill(scale);
    default: handles_[step.out] = variant == 0 ? in : variant == 1 ? in.clone() : Values(length);
    }
  }

  Bits finish() {
    for (const Values& handle : handles_) {
      for (const float value : handle.read()) see(value);
    }
    for (const unsigned count : counts_.read()) seen_.push_back(count);
    return seen_;
  }

private:
  static void strided(const Values& out, const Values& in, int to, int from, int round) {
    constexpr std::array<std::pair<int, int>, 4> forms{{{1, 0}, {2, 1}, {-1, items}, {1, items}}};
    const int outStride = forms.at(to).first,
              outStart = forms.at(to).second + (to == 3 ? round : 0);
    const int inStride = forms.at(from).first,
              inStart = forms.at(from).second + (from == 3 ? round : 0);
    parallelFor(items, [&](int i) {
      out[i * outStride + outStart] = 0.5F - in[i * inStride + inStart] / 2;
    });
  }

  static void plane(const Values& out, const Values& in, bool transposes, int shift) {
    const int across = transposes ? height : 1, down = transposes ? 1 : width;
    parallelFor(Range::create2D(width, height), [&](int x, int y) {
      if (x != y) out[y * width + x + shift] = 1 - std::abs(in[y * down + x * across + shift]);
    });
  }

  static void rowSums(const Values& out, const Values& in, int extra) {
    parallelFor(height, [&](int y) {
      float total = 0;
      for (int x = 0; x < width + extra; ++x) total += in[y * width + x];
      out[y * width] = total / 32;
    });
  }

  static void rowScan(const Values& out, int first) {
    parallelFor(height, [&](int y) {
      for (int x = first + 1; x < width; ++x)
        out[y * width + x] = (out[y * width + x] - out[y * width + x - 1]) / 2;
    });
  }

  /// Down the columns, along the rows, or slanting.
  static void sweep(const Values& out, int variant, int line) {
    const int item = variant == 1 ? width : 1;
    const int back = variant == 1 ? 1 : variant == 2 ? width + 1 : width;
    parallelFor(height, [&](int i) {
      out[i * item + line * back] = (out[i * item + (line - 1) * back] - 1) / 3;
    });
  }

  static void throughTemporary(const Values& out, const Values& in, int variant) {
    const Values temporary(items + 1);
    const int shift = variant == 1 ? 1 : 0;
    const float least = variant == 2 ? 0.5F : -2;
    parallelFor(items, [&](int i) {
      if (in[i] > least) temporary[i] = in[i] * in[i];
    });
    parallelFor(items, [&](int i) { out[i] = temporary[i + shift] - 0.5F; });
  }

  static float sumOf(const Values& in, int variant) {
    const detail::Strategy strategy =
        getDefaultDevice().isOpenCL() ? detail::Strategy::Groups : detail::Strategy::SuitDevice;
    const int shift = variant == 1 ? 1 : 0;
    return detail::reduceWith(strategy, nullptr, variant == 2 ? height : items, 0.0F, std::plus(),
                              [&](int i) { return in[i + shift]; });
  }

  void see(float value) { seen_.push_back(std::bit_cast<std::uint32_t>(value)); }

  std::array<Values, 3> handles_;
  Buffer<unsigned> counts_{2};
  std::vector<float> coefficients_{0.25F, 0};
  Bits seen_;
};

Bits runProgram(unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](auto limit) { return int(random() % unsigned(limit)); };
  const auto variant = [&] { return below(2) == 0 ? 0 : below(4); };
  Machine machine;
  for (int stretch = 0; stretch < 6; ++stretch) {
    std::vector<Step> steps(std::size_t(1 + below(4)));
    for (Step& step : steps) {
      step = {Action(below(below(3) == 0 ? Action::End : Action::Read)), std::size_t(below(3)),
              std::size_t(below(3)), variant(), variant()};
    }
    for (int round = 0, rounds = 1 + below(5); round < rounds; ++round) {
      for (const Step& step : steps) machine.run(step, round);
    }
  }
  return machine.finish();
}

unsigned numberIn(const char* variable, unsigned usual) {
  const char* text = std::getenv(variable);
  return text != nullptr ? unsigned(std::stoul(text)) : usual;
}

TEST(Sequences, GiveTheSameBitsPlainQueuedAndFused) {
  const unsigned first = numberIn("KILN_TEST_SEED", 1);
  std::size_t fused = 0;
  for (unsigned seed = first; seed < first + numberIn("KILN_TEST_SEEDS", 4); ++seed) {
    detail::overrideFuse("off");
    const Bits plain = runProgram(seed);
    for (const char* setting : {"off", "auto", "always"}) {
      fused += fusedIn(setting, [&] {
        EXPECT_TRUE(runProgram(seed) == plain) << "seed " << seed << ", KILN_FUSE=" << setting;
      });
    }
  }
  EXPECT_GT(fused, 0U);
}

} // namespace
} // namespace kiln::test
