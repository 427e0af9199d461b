#include "opencl/constant_space.hpp"

namespace kiln::detail {

ConstantSpace chooseConstantSpace(Context& context, const KernelDescriptor& descriptor,
                                  const Layout& layout) {
  const Variant& variant = *layout.variant;
  std::size_t bytes = variant.constantBytes;
  // The program's own tables may each take a slot too; one is assumed.
  std::size_t slots = bytes != 0 ? 1 : 0;
  bool hasViews = false;
  for (std::size_t index = 0; index < variant.arguments.size(); ++index) {
    const Argument& argument = variant.arguments[index];
    if (argument.kind != ArgumentKind::Memory ||
        !descriptor.regions[argument.index].isConstantView) {
      continue;
    }
    const Block& block = layout.blocks[layout.arguments[index].block];
    if (block.isWritten) return ConstantSpace::Global;
    hasViews = true;
    bytes += context.pool().capacityFor(block.size);
    ++slots;
  }
  const ClDevice& device = context.device();
  const bool fits =
      bytes <= device.traits.constantMemorySize && slots <= device.traits.maxConstantArguments;
  return fits || !hasViews ? ConstantSpace::Constant : ConstantSpace::Global;
}

} // namespace kiln::detail
