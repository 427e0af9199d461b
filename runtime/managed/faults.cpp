#include "faults.hpp"

#include "large_blocks.hpp"
#include "state.hpp"

#include <execinfo.h>

#include <algorithm>
#include <bit>

namespace kiln::detail {

namespace {

constinit bool recordsFaultFrames = false;

struct FaultDetails {
  void* instruction = nullptr;
  /// False also where the system does not say.
  bool isWrite = false;
};

FaultDetails detailsOf([[maybe_unused]] const ucontext_t& context) {
#if defined(__x86_64__)
  constexpr greg_t writeBit = 2;
  return {std::bit_cast<void*>(context.uc_mcontext.gregs[REG_RIP]),
          (context.uc_mcontext.gregs[REG_ERR] & writeBit) != 0};
#elif defined(__aarch64__)
  return {std::bit_cast<void*>(context.uc_mcontext.pc)};
#else
  return {};
#endif
}

} // namespace

void recordFaultFrames() noexcept {
  // Its first call loads the unwinder.
  std::array<void*, 1> frames{};
  backtrace(frames.data(), frames.size());
  recordsFaultFrames = true;
}

/// An access that faults twice may be a write. One that goes on faulting while no protection
/// changes is a real crash.
bool tryServeFault(std::uintptr_t address, const ucontext_t& context) noexcept {
  HeapBlock* const block = largeBlockAt(address);
  if (block == nullptr) return false;
  HeapThread& thread = heapThread;
  const unsigned changes = block->changes;
  const bool isRepeat = thread.faultAddress == address && thread.faultChanges == changes;
  if (Pager* const pager = block->pager) {
    const FaultDetails details = detailsOf(context);
    std::array<void*, 16> stack{details.instruction};
    const std::span known(stack.data(),
                          recordsFaultFrames ? backtrace(stack.data(), stack.size()) : 1);
    pager->serveFault(*block, address,
                      details.isWrite || isRepeat ? PageAccess::Write : PageAccess::Read,
                      {std::ranges::find(known, details.instruction), known.end()});
  }
  thread.faultAddress = address;
  thread.faultChanges = block->changes;
  return !isRepeat || thread.faultChanges != changes;
}

} // namespace kiln::detail
