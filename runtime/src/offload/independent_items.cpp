// The proof that lets an inner loop become a dimension of the range. It is fusion's dependence
// test, applied between a launch and itself:
//
//   a[y * n + x] = b[y * n + x - 1]    independent, if x stays below n, and `a` is not `b`
//   a[y * n + x] = a[y * n + x - 1]    not
//
// OpenMP promises that iterations of the outer loop do not conflict, so y may be taken as fixed.
// It does not if the schedule has chunks, and then every dimension is tested.
#include <kiln/detail/offload_runtime.hpp>

#include "fuse/independence.hpp"
#include "opencl/program.hpp"
#include "plan/job.hpp"
#include "plan/leeway.hpp"
#include "plan/lookup.hpp"
#include "queue/fusible_kernel.hpp"
#include "queue/operand.hpp"
#include "support/log.hpp"
#include "support/process.hpp"

#include <map>
#include <mutex>

namespace kiln::detail {

namespace {

std::vector<ir::AccessForm> formsOf(const KernelDescriptor& descriptor,
                                    std::span<const std::int64_t> arguments, const ir::Box& size) {
  struct Analyses {
    std::mutex mutex;
    std::map<const void*, FusibleKernel> byIdentity;
  };
  auto& analyses = perProcess<Analyses>();
  const std::lock_guard lock(analyses.mutex);
  FusibleKernel& kernel =
      analyses.byIdentity.try_emplace(identityOf(descriptor), descriptor).first->second;
  std::vector<ir::AccessForm> forms;
  kernel.accesses.evaluate(arguments, size, forms);
  return forms;
}

bool mayCrossInnerItems(ir::AccessForm first, ir::AccessForm second, ir::Box size, int innerDims) {
  for (auto dim = std::size_t(innerDims); dim < size.size(); ++dim) {
    if (first.offsets.strides[dim] != second.offsets.strides[dim]) continue;
    first.offsets.strides[dim] = second.offsets.strides[dim] = 0;
    size[dim] = 1;
  }
  return ir::mayCrossItems(first, second, size);
}

const char* obstacleToIndependence(const KernelDescriptor& descriptor, void* object,
                                   const Range& range, int innerDims) {
  if (descriptor.mergeable.text == nullptr) return "it has no IR";
  if (!descriptor.plain.printFormats.empty()) return "it prints";
  Layout layout;
  try {
    layout = planLayoutOnHost(Footprint(descriptor, object, range, 1, Footprint::Purpose::InPlace),
                              range);
  } catch (const DeviceError&) {
    return "its data has no bounds, or overlaps";
  }
  if (const char* obstacle = FusibleKernel::obstacleTo(descriptor, *layout.variant))
    return obstacle;

  std::vector<std::int64_t> arguments;
  for (const Operand& operand : operandsOf(layout)) arguments.push_back(operand.word);
  const ir::Box size{range.getGlobalSize(0), range.getGlobalSize(1), range.getGlobalSize(2)};
  const std::vector<ir::AccessForm> forms = formsOf(descriptor, arguments, size);
  for (const ir::AccessForm& store : forms) {
    const Argument& array = layout.variant->arguments[std::size_t(store.parameter)];
    if (!store.isWritten) continue;
    const Block& block = layout.blocks[layout.arguments[std::size_t(store.parameter)].block];
    if (descriptor.regions[array.index].source == Source::Buffer && block.size == 0) continue;
    for (const ir::AccessForm& other : forms) {
      if (other.parameter == store.parameter && mayCrossInnerItems(store, other, size, innerDims))
        return "one item may access what another writes";
    }
  }
  return nullptr;
}

} // namespace

bool areItemsIndependent(Kernel& kernel, const Range& range, int innerDims) {
  const Binding binding = KernelAccess::binding(kernel);
  const KernelDescriptor* descriptor = findDescriptor(binding);
  if (descriptor == nullptr || descriptor->isHostOnly) return false;
  const Leeway::Planning planning;
  const char* obstacle = obstacleToIndependence(*descriptor, binding.object, range, innerDims);
  if (obstacle != nullptr)
    logDebug("the inner loops or chunks of '", descriptor->name, "' stay in its items: ", obstacle);
  return obstacle == nullptr;
}

} // namespace kiln::detail
