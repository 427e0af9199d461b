#pragma once

#include <functional>

namespace kiln::detail {

/// Runs `build` on another thread, after those that were given earlier. An exit waits for the
/// builds that have begun, since a driver crashes if it shuts down under them, and drops the rest.
/// Says whether there is a thread to do it.
bool buildInBackground(std::function<void()> build);

} // namespace kiln::detail
