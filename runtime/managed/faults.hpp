#pragma once

#include <ucontext.h>

#include <cstdint>

namespace kiln::detail {

/// From now on the pager is told the whole stack of each fault.
void recordFaultFrames() noexcept;

/// For `SIGSEGV`: has the pager serve it, and says whether the access is worth trying again.
bool tryServeFault(std::uintptr_t address, const ucontext_t& context) noexcept;

} // namespace kiln::detail
