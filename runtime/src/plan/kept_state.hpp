// What the runtime keeps for a kernel. It is never freed, as nothing says when a library is
// unloaded.
#pragma once

#include <kiln/detail/descriptor.hpp>

#include <array>
#include <memory>

namespace kiln::detail {

enum class KeptPart : std::uint8_t { Windows, Reaches, SharingKernels };
inline constexpr std::size_t keptPartCount = 3;

/// What the slot points to, made on first use. It takes no lock, which a `fork` could leave stuck.
template <class T, class... Arguments>
T& keptIn(std::atomic<void*>& slot, const Arguments&... arguments) {
  void* known = slot.load(std::memory_order_acquire);
  if (known != nullptr) return *static_cast<T*>(known);
  auto made = std::make_unique<T>(arguments...);
  if (slot.compare_exchange_strong(known, made.get())) return *made.release();
  return *static_cast<T*>(known);
}

/// Each starts null. The kernel must have its IR.
inline std::atomic<void*>& slotOf(const KernelDescriptor& descriptor, KeptPart part) {
  using Slots = std::array<std::atomic<void*>, keptPartCount>;
  return keptIn<Slots>(*descriptor.bounds.state)[std::size_t(part)];
}

} // namespace kiln::detail
