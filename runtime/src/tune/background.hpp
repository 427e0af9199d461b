#pragma once

#include <cstdint>
#include <functional>

namespace kiln::detail {

enum class Urgency : std::uint8_t { InTurn, First };

/// Runs `build` on another thread. An exit waits a while for the builds that have begun, since a
/// driver crashes if it shuts down under them, and drops the rest. Says whether there is a thread
/// to do it.
bool buildInBackground(std::function<void()> build, Urgency urgency = Urgency::InTurn);
bool isBuildingInBackground();

} // namespace kiln::detail
