#pragma once

namespace kiln::detail {

/// From now on the heap's `SIGSEGV` handler stays first, and passes on what is not its own.
void installFaultHandler(bool recordsFrames) noexcept;

/// Blocks, on this thread, the signals that the program has handlers for; and undoes that.
void putOffSignals() noexcept;
void takeSignals() noexcept;

} // namespace kiln::detail
