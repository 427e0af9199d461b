#include "launch/host_data.hpp"

#include "memory/buffer_storage.hpp"
#include "support/text.hpp"

namespace kiln::detail {

bool mayHaveDataOnDevice(const Footprint& footprint) {
  const ManagedHeap* heap = managedHeap();
  for (std::size_t index = 0; heap != nullptr && index < footprint.regionCount(); ++index) {
    if (!footprint.mayAccess(index) || !isHostMemory(footprint.region(index))) continue;
    for (const Extent& extent : footprint.extents(index)) {
      const HeapBlock* block = extent.size != 0 ? heap->firstBlockIn(extent.interval()) : nullptr;
      if (block != nullptr && block->pager != nullptr) return true;
    }
  }
  return false;
}

void useOnHost(const Footprint& footprint, const DeviceInfo& device, HostPins& pins,
               Profile& profile) {
  for (std::size_t index = 0; index < footprint.regionCount(); ++index) {
    const Region& region = footprint.region(index);
    const Extent extent = footprint.extent(index);
    if (region.source == Source::Local && extent.size > device.localMemorySize) {
      throw DeviceError(concat("'", region.name, "' needs ", extent.size,
                               " bytes of local memory, and the device has ",
                               device.localMemorySize));
    }
    if (isHeapResident() && isHostMemory(region) && footprint.mayAccess(index)) {
      const PageAccess access = footprint.mayWrite(index) ? PageAccess::Write : PageAccess::Read;
      for (const Extent& each : footprint.extents(index))
        pins.add(each.interval(), access, "a launch on the host");
    }
    if (region.source == Source::Buffer && extent.begin != nullptr && footprint.mayAccess(index)) {
      BufferStorage& buffer = BufferStorage::of(reinterpret_cast<BufferHandle*>(extent.begin));
      buffer.useOnHost({0, buffer.size()}, footprint.mayWrite(index) ? Access::Write : Access::Read,
                       profile);
    }
  }
}

} // namespace kiln::detail
