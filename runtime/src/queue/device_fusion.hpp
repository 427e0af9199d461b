// Fusion on an OpenCL device: when a sequence gets a program, and how its launches reach the
// driver.
#pragma once

#include "queue/dispatch.hpp"
#include "queue/sequence.hpp"

namespace kiln::detail {

/// For a sequence that has ended. Once it has recurred, and could have saved enough, this has a
/// program built for it in the background.
void learnOnDevice(Context& context, const Sequence& sequence);

/// Whether the sequence's program would gain from knowing which arrays are dropped after it.
bool awaitsDeadArrays(const Sequence& sequence);

/// `launches` are all of the sequence's. Those that the driver refuses are added as lost.
void sendToDevice(const Sequence& sequence, std::span<const Dispatch> launches) noexcept;

} // namespace kiln::detail
