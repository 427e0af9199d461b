#include "shared.hpp"

#include <utility>

extern "C" int offset();

namespace {

enum class Step : int { Large = 10 };

class Counter : public kiln::Kernel {
public:
  void run() override {
#if __cplusplus > 202002
    counts[getGlobalId()] = first_ + std::to_underlying(Step::Large) * getGlobalId();
#endif
  }

  std::vector<int> counts{0, 0};

private:
  int first_ = offset();
};

} // namespace

void runClass() {
  Counter counter;
  counter.execute(2);
  print("class", counter.counts, counter);
}
