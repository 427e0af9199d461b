#include "merge/passes/specialise.hpp"

namespace kiln::detail::ir {

void specialise(Kernel& kernel) {
  for (Ref ref = 0; ref < kernel.size(); ++ref) {
    if (kernel[ref].op != Op::Argument || !kernel.rangeOf(ref).isExact()) continue;
    kernel[ref].number = kernel.rangeOf(ref).least;
    kernel[ref].op = Op::Constant;
  }
}

} // namespace kiln::detail::ir
