// Lets a peer find its best arrangement, as Kiln's tuner does.
#pragma once

#include "runner.hpp"

namespace kiln::bench {

/// Times the runner after each of `select(0)` to `select(count - 1)`, and ends by selecting the
/// fastest.
void selectFastest(Runner& runner, std::size_t count,
                   const std::function<void(std::size_t)>& select);

} // namespace kiln::bench
