#include "plan/sharing_kernel.hpp"

#include "ir/builder.hpp"
#include "ir/opencl/print_opencl.hpp"
#include "ir/text.hpp"
#include "ir/verify.hpp"
#include "plan/kept_state.hpp"
#include "support/managed_heap.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace kiln::detail {

namespace {

/// What becomes of one region's array.
struct Seat {
  std::size_t leader; ///< The region whose array it is accessed through.
  bool hasStart;

  friend bool operator==(const Seat&, const Seat&) = default;
};

class ArraySharer {
public:
  /// `seats` is by region. `arguments` gains one for each parameter that is added.
  ArraySharer(const ir::Kernel& source, std::span<const Seat> seats,
              std::vector<Argument>& arguments)
      : source_(source), seats_(seats), arguments_(arguments), out_(source),
        starts_(source.arrays.size(), ir::none) {
    for (std::int32_t array = 0; array < std::ssize(source.arrays); ++array) seat(array);
  }

  ir::Kernel run() && {
    for (ir::Ref ref = 0; ref < source_.size(); ++ref) {
      if (source_[ref].isAccess()) {
        out_.replace(ref, out_.add(redirected(source_[ref])));
      } else {
        out_.copy(ref);
      }
    }
    return std::move(out_).finish();
  }

private:
  [[nodiscard]] std::optional<std::uint32_t> regionOf(const ir::Array& array) const {
    if (array.parameter < 0) return std::nullopt;
    const Argument& argument = arguments_[std::size_t(array.parameter)];
    return argument.kind == ArgumentKind::Memory ? std::optional(argument.index) : std::nullopt;
  }

  void seat(std::int32_t index) {
    const ir::Array& array = source_.arrays[std::size_t(index)];
    const std::optional<std::uint32_t> region = regionOf(array);
    std::int32_t& target = targets_.emplace_back(index);
    if (!region) return;
    const auto isLeader = [&](const ir::Array& other) {
      return regionOf(other) == seats_[*region].leader;
    };
    target = std::int32_t(std::ranges::find_if(source_.arrays, isLeader) - source_.arrays.begin());
    out_.kernel().arrays.at(std::size_t(target)).isWritten |= array.isWritten;
    if (!seats_[*region].hasStart) return;
    // The translator's names start with a letter.
    out_.kernel().parameters.push_back({concat("0_start_", array.name), ir::Type::I64});
    starts_[std::size_t(index)] = out_.argument(std::int32_t(arguments_.size()));
    arguments_.push_back({ArgumentKind::Start, *region, 0, sizeof(std::int64_t)});
  }

  ir::Instruction redirected(ir::Instruction access) {
    access.mapUses([&](ir::Ref used) { return out_.replacementOf(used); });
    if (const ir::Ref start = starts_[std::size_t(access.array)]; start != ir::none)
      access.operands[0] = out_.add(ir::Op::Add, ir::Type::I64, {access.operand(0), start});
    access.array = targets_[std::size_t(access.array)];
    return access;
  }

  const ir::Kernel& source_;
  std::span<const Seat> seats_;
  std::vector<Argument>& arguments_;
  ir::Rewriter out_;
  /// These two are by array.
  std::vector<std::int32_t> targets_;
  ir::Refs starts_;
};

/// The IR leaves it to whoever runs it to keep surplus threads out.
ir::Kernel withRangeGuard(const ir::Kernel& kernel) {
  ir::Rewriter out(kernel);
  ir::Refs tests;
  for (std::int64_t dim = 0; const std::int32_t parameter : kernel.sizes) {
    const ir::Ref size = out.argument(parameter);
    const ir::Ref id = out.add({ir::Op::GlobalId, ir::Type::I64, {}, dim++});
    tests.push_back(
        out.add(ir::Op::UnsignedLess, ir::Type::Bool, {out.resize(id, out[size].type), size}));
  }
  out.openIf(out.allOf(std::move(tests)));
  out.copyAll();
  out.close();
  return std::move(out).finish();
}

/// The descriptor points into this, so it never moves.
struct SharingKernel {
  SharingKernel(const KernelDescriptor& original, std::span<const Seat> given)
      : seats(given.begin(), given.end()),
        arguments(original.plain.arguments.begin(), original.plain.arguments.end()),
        descriptor(original) {
    const ir::Kernel code = ArraySharer(ir::parse(original.mergeable.text), seats, arguments).run();
    ir::verifyPredicated(code);
    text = ir::print(code);
    source = "// Rewritten by Kiln for arrays that overlap.\n" + printOpenCl(withRangeGuard(code));
    descriptor.plain.source = source.c_str();
    descriptor.plain.arguments = arguments;
    descriptor.mergeable.text = text.c_str();
    descriptor.state = &builds;
    descriptor.fileScopeNames = {};
  }

  std::vector<Seat> seats;
  std::vector<Argument> arguments;
  std::string text;
  std::string source;
  std::atomic<void*> builds{nullptr};
  KernelDescriptor descriptor;
  /// The one that was made after it, for the same original.
  std::atomic<void*> next{nullptr};
};

} // namespace

const KernelDescriptor* findSharingKernel(const Packing& packing, const HarmlessOverlap& overlap) {
  const KernelDescriptor& original = packing.footprint().descriptor();
  QuickVector<Seat> seats(overlap.leaders.size());
  bool needsChange = false;
  for (std::size_t region = 0; region < seats.size(); ++region) {
    const RegionPlan& plan = packing.planOf(region);
    seats[region] = {overlap.leaders[region], plan.offset != 0};
    needsChange |= seats[region] != Seat{region, false};
  }
  if (!needsChange) return &original;
  if (original.usesGroups || original.mergeable.text == nullptr) return nullptr;

  const OwnWork own;
  for (std::atomic<void*>* slot = &slotOf(original, KeptPart::SharingKernels);;) {
    auto& kernel = keptIn<SharingKernel>(*slot, original, std::span<const Seat>(seats));
    if (std::ranges::equal(kernel.seats, seats)) return &kernel.descriptor;
    slot = &kernel.next;
  }
}

} // namespace kiln::detail
