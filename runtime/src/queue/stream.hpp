// The launches that are held back to be fused. A launch is held only while a sequence that starts
// with it is known to run faster as a whole; any other goes to its device at once, and is only
// noted.
//
// There is one stream for the process, and any thread may call these. Whatever uses a `Buffer` in
// any other way calls `releaseHeld` first, so held launches keep their place in the order.
#pragma once

#include "cpu/lane_launch.hpp"
#include "queue/dispatch.hpp"

namespace kiln::detail {

/// A launch as its caller has it.
struct Offer {
  const KernelDescriptor& descriptor;
  const Variant& variant;
  Triple size;
};

/// These say whether the stream has taken the launch. If not, nothing is held any longer, and the
/// caller runs it. `copies` are those that it reads.
bool tryHold(const Offer& offer, const Dispatch& dispatch,
             std::span<const SmallCopies::Memory> copies);
bool tryHold(const Offer& offer, std::span<const Operand> operands, const LaneLaunch& launch);

/// Ends the sequence, and sends or runs what was held.
void releaseHeld() noexcept;
/// The same, unless the launches are on this device.
void releaseHeldUnlessOn(const DeviceInfo& device) noexcept;

/// An exit will wait for this queue, before its driver shuts down.
void finishAtExit(Backlog& backlog);

} // namespace kiln::detail
