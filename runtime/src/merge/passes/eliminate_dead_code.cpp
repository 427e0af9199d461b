#include "merge/passes/eliminate_dead_code.hpp"

#include "ir/analysis/dependence.hpp"
#include "ir/builder.hpp"

namespace kiln::detail::ir {

void eliminateDeadCode(Kernel& kernel) {
  const std::vector<bool> isLive = findLive(kernel, hasEffect);
  Rewriter out(kernel);
  for (Ref ref = 0; ref < kernel.size(); ++ref) {
    if (isLive[std::size_t(ref)]) out.copy(ref);
  }
  kernel = std::move(out).finish();
}

} // namespace kiln::detail::ir
