#include "launch/preparation.hpp"

#include "launch/device_choice.hpp"
#include "opencl/constant_space.hpp"
#include "plan/lookup.hpp"
#include "support/managed_heap.hpp"
#include "tune/tuner.hpp"

#include <algorithm>

namespace kiln::detail {

namespace {

/// Nothing if the members, as they are now, would not suit a launch.
std::optional<Layout> guessLayout(Kernel& kernel, const KernelDescriptor& descriptor,
                                  const Range& range) {
  try {
    Layout layout = planLayout(
        {descriptor, KernelAccess::binding(kernel).object, Footprint::Members::MayBeUnset}, range);
    for (Block& block : layout.blocks) block.buffer = nullptr;
    return layout;
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// For a long range. A wrong guess does no harm, as each launch checks what a program assumes.
void prepareMerging(Context& context, Kernel& kernel, const KernelDescriptor& descriptor) {
  if (descriptor.mergeable.text == nullptr || descriptor.usesGroups) return;
  const Range range = descriptor.guardedDims == 1   ? Range::create(1 << 24)
                      : descriptor.guardedDims == 2 ? Range::create2D(4096, 4096)
                                                    : Range::create3D(256, 256, 256);
  const std::optional<Layout> layout = guessLayout(kernel, descriptor, range);
  if (!layout) return;
  const Sides size =
      toSides({range.getGlobalSize(0), range.getGlobalSize(1), range.getGlobalSize(2)});
  if (Tuner* tuner = Tuner::find(context, descriptor, *layout->variant,
                                 chooseConstantSpace(context, descriptor, *layout), size))
    tuner->prepare(summarise(context.device(), *layout, size));
}

} // namespace

std::size_t prepare(Kernel& kernel, const KernelDescriptor* descriptor, const KernelState& state,
                    Preparation preparation) {
  const char* name = kernelName(kernel, descriptor);
  const DeviceChoice choice = chooseDevice(state.device, descriptor, name);
  const OwnWork own;
  DeviceInfo* device = choice.first;
  for (auto next = choice.fallbacks.begin(); device->isOpenCL(); device = *next++) {
    try {
      Profile unused;
      auto& openCl = static_cast<ClDevice&>(*device);
      const BuiltKernel& built =
          builtKernel(openCl.open(), *descriptor, {&preferredVariant(*descriptor)}, unused,
                      unitOf(*descriptor, KernelAccess::binding(kernel)));
      if (preparation == Preparation::WithMerging)
        prepareMerging(openCl.open(), kernel, *descriptor);
      const std::size_t scratch =
          std::max<std::size_t>(scratchPerItem(preferredVariant(*descriptor)), 1);
      return std::max(built.maxGroupSize, std::min(groupToBuildFor(openCl, device->maxGroupSize),
                                                   device->localMemorySize / scratch));
    } catch (const DeviceError& error) {
      if (next == choice.fallbacks.end()) throw DeviceError(cannotRun(name, *device, error));
    }
  }
  return device->maxGroupSize;
}

} // namespace kiln::detail
