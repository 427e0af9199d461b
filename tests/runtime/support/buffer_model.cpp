#include "support/buffer_model.hpp"

#include "support/helpers.hpp"
#include "support/kernels.hpp"

#include <algorithm>
#include <list>
#include <memory>
#include <random>

namespace kiln::test {

namespace {

constexpr std::size_t size = 301;

class BufferModel {
public:
  explicit BufferModel(unsigned seed) : random_(seed) {}

  void step() {
    Pair& one = pick();
    const std::size_t first = random_() % 3 == 0 ? 0 : random_() % size;
    const std::size_t count = random_() % 2 == 0 ? size - first : random_() % (size - first);
    const auto value = static_cast<unsigned>(random_());
    const WordSpan part = WordSpan(*one.model).subspan(first, count);
    switch (random_() % 14) {
    case 0: ASSERT_TRUE(std::ranges::equal(one.buffer.read(first, count), part)); break;
    case 1:
      for (unsigned& word : one.buffer.write(first, count)) word ^= value;
      for (unsigned& word : part) word ^= value;
      break;
    case 2: ASSERT_EQ(one.buffer[first] += value, (*one.model)[first] += value); break;
    case 3:
      one.buffer.fill(value);
      std::ranges::fill(*one.model, value);
      break;
    case 4: pick() = {one.buffer.clone(), std::make_shared<Words>(*one.model)}; break;
    case 5: pick() = Pair(one); break;
    case 6: one = {}; break;
    case 7: launchUntranslated(one, value); break;
    case 8:
    case 9:
    case 10: launch<false>(one, first, count, value); break;
    default: launch<true>(one, first, count, value);
    }
  }

  void finish() {
    for (const Pair& pair : pairs_) ASSERT_EQ(contents(pair.buffer), *pair.model);
    for (Pending& pending : pending_) pending.event.wait();
  }

private:
  struct Pair {
    WordBuffer buffer{size};
    std::shared_ptr<Words> model = std::make_shared<Words>(size);
  };
  struct Pending {
    std::unique_ptr<Kernel> kernel;
    Event event;
  };

  Pair& pick() { return pairs_[random_() % pairs_.size()]; }

  template <bool Adds>
  void launch(Pair& out, std::size_t first, std::size_t count, unsigned factor) {
    const Pair& in = pick();
    // Half of the launches go to the best device, so that data lingers there.
    const Device device = devices_[random_() % 2 == 0 ? 0 : random_() % devices_.size()];
    using Body = Linear<WordBuffer, Adds>;
    auto kernel = std::make_unique<Described<Body>>(Body{out.buffer, in.buffer, factor}, device);
    const Range range = Range(count).withOffset(first);
    if (random_() % 2 == 0) {
      EXPECT_EQ(kernel->execute(range).getProfile().device, device);
    } else {
      Event event = kernel->executeAsync(range);
      pending_.push_back({std::move(kernel), std::move(event)});
    }
    for (std::size_t i = first; i < first + count; ++i) {
      (*out.model)[i] = (Adds ? (*out.model)[i] : 0) + (*in.model)[i] * factor + 1;
    }
  }

  static void launchUntranslated(const Pair& pair, unsigned value) {
    makeKernel([&](int i) { pair.buffer[i] -= value; })
        .setDevice(Device::threadPool())
        .execute(size);
    for (unsigned& word : *pair.model) word -= value;
  }

  std::mt19937 random_;
  std::vector<Device> devices_ = Device::all();
  std::array<Pair, 4> pairs_;
  std::list<Pending> pending_;
};

} // namespace

void checkBuffersAgainstModel(unsigned seed, int steps) {
  BufferModel model(seed);
  for (int step = 0; step < steps; ++step) {
    ASSERT_NO_FATAL_FAILURE(model.step()) << "seed " << seed << ", step " << step;
  }
  ASSERT_NO_FATAL_FAILURE(model.finish()) << "seed " << seed;
}

} // namespace kiln::test
