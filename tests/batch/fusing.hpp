#pragma once

#include <kiln/detail/override_fuse.hpp>
#include <kiln/kiln.hpp>

namespace kiln::test {

/// Runs `work` in a `Batch` with this value of `KILN_FUSE`, and gives how many launches were fused.
template <class Work>
std::size_t fusedIn(const char* setting, const Work& work) {
  detail::overrideFuse(setting);
  const std::size_t before = detail::fusedLaunchCount();
  Batch batch;
  work();
  batch.wait();
  return detail::fusedLaunchCount() - before;
}

} // namespace kiln::test
