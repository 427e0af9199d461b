#include "host_runner.hpp"
#include "openmp_peers.hpp"
#include "trial.hpp"

#include <omp.h>

#include <algorithm>
#include <stdexcept>

namespace kiln::bench {
namespace {

std::vector<CpuBuild>& builds() {
  static std::vector<CpuBuild> all;
  return all;
}

struct Variant {
  std::string build;
  const BodyLoop* loop;
  bool isDynamic;
};

std::vector<Variant> variantsOf(const std::type_info& bodyType, FloatMath math) {
  std::vector<Variant> variants;
  for (const CpuBuild& build : builds()) {
    if (build.math != math) continue;
    const auto loop = std::ranges::find_if(
        build.loops, [&](const BodyLoop& each) { return *each.bodyType == bodyType; });
    if (loop == build.loops.end()) throw std::runtime_error("cpu_loops.cpp lacks this body");
    for (const bool isDynamic : {false, true}) variants.push_back({build.name, &*loop, isDynamic});
  }
  return variants;
}

int divideUp(int dividend, int divisor) { return (dividend + divisor - 1) / divisor; }

class OpenMpRunner final : public HostRunner {
public:
  OpenMpRunner(std::any body, const Problem& problem, const std::vector<Variant>& variants)
      : HostRunner(problem), body_(std::move(body)) {
    selectFastest(*this, variants.size(), [&](std::size_t index) { variant_ = variants[index]; });
  }

  [[nodiscard]] std::string arrangement() const override {
    return variant_.build + (variant_.isDynamic ? ",dynamic" : ",static");
  }

private:
  void launchAndWait() override {
    constexpr int dynamicChunksPerThread = 16, widestVector = 64;
    const std::vector<int>& range = problem().range;
    const int count = range.size() == 3 ? range[1] * range[2] : range.back();
    const int chunks = omp_get_max_threads() * (variant_.isDynamic ? dynamicChunksPerThread : 1);
    // A long chunk of items is whole vectors, so that it starts aligned.
    const int multiple = range.size() == 1 && count > chunks * widestVector ? widestVector : 1;
    const int length = divideUp(count, chunks * multiple) * multiple;
    omp_set_schedule(variant_.isDynamic ? omp_sched_dynamic : omp_sched_static, 1);
#pragma omp parallel for schedule(runtime)
    for (int begin = 0; begin < count; begin += length) {
      variant_.loop->run(body_, {range, arrays(), begin, std::min(begin + length, count)});
    }
  }

  std::any body_;
  Variant variant_{};
};

} // namespace

bool registerBuild(const CpuBuild& build) {
  builds().push_back(build);
  return true;
}

std::unique_ptr<Runner> makeOpenMpRunner(const std::any& body, const Problem& problem,
                                         FloatMath math) {
  const std::vector<Variant> variants = variantsOf(body.type(), math);
  if (variants.empty()) return nullptr;
  return std::make_unique<OpenMpRunner>(body, problem, variants);
}

} // namespace kiln::bench
