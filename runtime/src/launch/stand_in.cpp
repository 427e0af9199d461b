#include "launch/stand_in.hpp"

#include "cpu/host_devices.hpp"
#include "cpu/simd_run.hpp"
#include "memory/buffer_storage.hpp"
#include "plan/layout.hpp"

namespace kiln::detail {

namespace {

bool reachesExposedBuffer(const Footprint& footprint) {
  for (std::size_t index = 0; index < footprint.regionCount(); ++index) {
    if (footprint.region(index).source != Source::Buffer) continue;
    auto* const handle = reinterpret_cast<BufferHandle*>(footprint.extent(index).begin);
    if (handle != nullptr && BufferStorage::of(handle).isExposed()) return true;
  }
  return false;
}

} // namespace

bool needsTranslatedCode(const Job& job) {
  const KernelDescriptor& descriptor = *job.translation();
  return (descriptor.usesGroups && job.givenGroupSize() > 1) ||
         !preferredVariant(descriptor).failureSites.empty();
}

const char* obstacleToStandIn(const Job& job, const Footprint& footprint) {
  const DeviceInfo& pool = threadPoolDevice();
  const KernelDescriptor& descriptor = footprint.descriptor();
  const auto group = std::size_t(job.givenGroupSize());
  if (group > pool.maxGroupSize) return "its group is too large for the pool";
  if (group == 0 && descriptor.usesGroups) return "the pool would give it groups of one item";
  if (reachesExposedBuffer(footprint)) return "the application holds the cl_mem of a Buffer";
  return needsTranslatedCode(job) ? obstacleToLanes(pool, job, footprint) : nullptr;
}

} // namespace kiln::detail
