#include "native/native_launch.hpp"

#include "launch/scheduler.hpp"
#include "memory/buffer_storage.hpp"
#include "opencl/program.hpp"
#include "support/text.hpp"
#include "support/trace.hpp"

#include <algorithm>

namespace kiln::detail {

namespace {

using Given = ProgramArgument::Kind;

/// The memory behind one or more arguments.
struct Array {
  const ProgramArgument* argument;
  const char* name;
  bool isWritten;
  DeviceMemory owned = {};
  cl_mem memory = nullptr;

  [[nodiscard]] BufferStorage* buffer() const {
    auto* handle = static_cast<BufferHandle*>(const_cast<void*>(argument->data));
    return argument->kind == Given::Buffer && handle != nullptr ? &BufferStorage::of(handle)
                                                                : nullptr;
  }
  /// Empty for a `Buffer`.
  [[nodiscard]] Piece onHost() const {
    return {static_cast<std::byte*>(const_cast<void*>(argument->data)), 0,
            argument->kind == Given::Buffer ? 0 : argument->bytes};
  }
};

class NativeRun {
public:
  NativeRun(Context& context, NativeKernel& kernel, std::span<const ProgramArgument> arguments,
            Profile& profile)
      : context_(context), kernel_(kernel), arguments_(arguments), profile_(profile),
        arrayOf_(arguments.size()) {
    checkArguments(kernel.parameters, arguments);
    checkLocalMemory();
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      if (arguments[index].kind != Given::Value && arguments[index].kind != Given::Local)
        addArray(index);
    }
    checkOverlap();
  }

  /// `local` is null to leave the group to the driver.
  void execute(const std::string& name, const Range& range, const std::size_t* local) {
    Ticket ticket(claims());
    ticket.start();
    HostPins pins;
    for (const Array& array : arrays_) {
      pins.add(array.onHost().onHost(), array.isWritten ? PageAccess::Write : PageAccess::Read,
               "a Program");
    }
    const OwnWork own;
    context_.backlog().settle(); // So that a loss shows before its `Buffer` is used.
    Transfers transfers(context_, profile_);
    for (Array& array : arrays_) place(array, transfers);
    {
      const TimedSpan span(profile_.kernelTime, "kernel", name, context_.device().name);
      transfers.noteQueued();
      enqueue(range, local);
      for (const Array& array : arrays_) {
        if (array.isWritten && array.buffer() != nullptr)
          array.buffer()->markWritten(context_, array.name);
      }
      transfers.drain();
    }
    for (const Array& array : arrays_) {
      if (const Piece piece = array.onHost(); array.isWritten && piece.size != 0)
        transfers.download(array.owned, {&piece, 1}, array.name);
    }
    transfers.finish();
  }

private:
  void checkLocalMemory() const {
    std::size_t bytes = kernel_.localBytes;
    for (const ProgramArgument& argument : arguments_) {
      if (argument.kind == Given::Local) bytes += argument.bytes;
    }
    if (bytes <= context_.device().localMemorySize) return;
    throw DeviceError(concat("it needs ", bytes, " bytes of local memory, and the device has ",
                             context_.device().localMemorySize));
  }

  /// What is passed twice is one array on the device too.
  void addArray(std::size_t index) {
    const ProgramArgument& argument = arguments_[index];
    const NativeParameter& parameter = kernel_.parameters[index];
    const auto same = std::ranges::find_if(arrays_, [&](const Array& array) {
      return array.argument->data == argument.data && array.argument->bytes == argument.bytes;
    });
    arrayOf_[index] = std::size_t(same - arrays_.begin());
    if (same == arrays_.end()) arrays_.push_back({&argument, parameter.declaration.c_str(), false});
    arrays_[arrayOf_[index]].isWritten |=
        parameter.kind == NativeParameter::Kind::Memory && argument.kind != Given::ConstContainer;
  }

  void checkOverlap() const {
    for (const Array& written : arrays_) {
      for (const Array& other : arrays_) {
        const Interval a = written.onHost().onHost();
        const Interval b = other.onHost().onHost();
        if (!written.isWritten || &other == &written ||
            std::max(a.begin, b.begin) >= std::min(a.end, b.end)) {
          continue;
        }
        throw DeviceError(concat("the arguments for '", written.name, "' and '", other.name,
                                 "' overlap in part; pass the whole array, and an offset"));
      }
    }
  }

  [[nodiscard]] Claims claims() const {
    ClaimsBuilder all;
    for (const Array& array : arrays_) {
      if (array.buffer() != nullptr) {
        all.addBuffer(array.argument->data, array.isWritten);
      } else {
        all.addHost(array.onHost().onHost(), array.isWritten);
      }
    }
    return std::move(all).finish();
  }

  /// A container is copied even to a device that shares host memory: the kernel may count on a
  /// device buffer's alignment, or write to what must not change.
  void place(Array& array, Transfers& transfers) {
    if (BufferStorage* buffer = array.buffer()) {
      array.memory = buffer->useOnDevice(context_, true, array.name, profile_).handle();
      return;
    }
    const Piece piece = array.onHost();
    array.owned = context_.pool().allocate(piece.size, array.name);
    array.memory = array.owned.handle();
    if (piece.size != 0) transfers.upload(array.owned, {{&piece, 1}}, array.name);
  }

  void setArgument(cl_uint index) {
    const ProgramArgument& argument = arguments_[index];
    const auto set = [&](std::size_t size, const void* value) {
      return cl()->clSetKernelArg(kernel_.handle.get(), index, size, value);
    };
    const cl_int status =
        argument.kind == Given::Value ? set(argument.bytes, argument.data)
        : argument.kind == Given::Local
            ? set(std::max<std::size_t>(argument.bytes, 1), nullptr)
            : set(sizeof(cl_mem), static_cast<void*>(&arrays_[arrayOf_[index]].memory));
    if (status == CL_INVALID_ARG_SIZE) throw mismatch(index, kernel_.parameters[index], argument);
    check(status, "clSetKernelArg");
  }

  void enqueue(const Range& range, const std::size_t* local) {
    Sides offset{};
    Sides size{};
    for (int dim = 0; dim < 3; ++dim) {
      offset[dim] = std::size_t(range.getOffset(dim));
      size[dim] = std::size_t(range.getGlobalSize(dim));
    }
    const std::lock_guard lock(kernel_.argumentMutex);
    for (cl_uint index = 0; index < arguments_.size(); ++index) setArgument(index);
    KILN_CL(clEnqueueNDRangeKernel, context_.queue(), kernel_.handle.get(),
            cl_uint(range.getDims()), offset.data(), size.data(), local, 0, nullptr, nullptr);
  }

  Context& context_;
  NativeKernel& kernel_;
  std::span<const ProgramArgument> arguments_;
  Profile& profile_;
  std::vector<Array> arrays_;
  std::vector<std::size_t> arrayOf_; ///< By argument.
};

Sides givenSides(const Range& range) {
  return toSides({range.getLocalSize(0), range.getLocalSize(1), range.getLocalSize(2)});
}

/// Drivers keep some ids and sizes in 32 bits, and go wrong silently beyond.
void checkIds(const Range& range) {
  for (int dim = 0; dim < range.getDims(); ++dim) {
    const std::int64_t first = range.getOffset(dim);
    if (first >= 0 && range.getGlobalSize(dim) <= std::int64_t{UINT32_MAX} - first) continue;
    throw RangeError(
        concat("its ids must lie from 0 to 2^32 - 2, and those in dimension ", dim, " do not"));
  }
}

/// Zeros leave it to the driver. As for any kernel, a `Local` is taken to have a slot for each
/// item.
Sides chooseGroup(const NativeKernel& kernel, const Range& range,
                  std::span<const ProgramArgument> arguments) {
  if (range.getLocalSize() != 0) return givenSides(range);
  if (kernel.requiredGroup[0] != 0) return kernel.requiredGroup;
  std::size_t largestLocal = 0;
  for (const ProgramArgument& argument : arguments) {
    if (argument.kind == Given::Local) largestLocal = std::max(largestLocal, argument.count);
  }
  if (largestLocal == 0) return {};
  return {largestDivisor(std::size_t(range.getGlobalSize()),
                         groupBudget(kernel.maxGroupSize, largestLocal)),
          1, 1};
}

void checkGroup(const ClDevice& device, const NativeKernel& kernel, const Range& range,
                const Sides& group) {
  const auto format = [](const Sides& sides) {
    return concat("(", sides[0], ", ", sides[1], ", ", sides[2], ")");
  };
  const bool isRequired = kernel.requiredGroup[0] != 0;
  for (int dim = 0; dim < 3; ++dim) {
    if (isRequired && (group[dim] != kernel.requiredGroup[dim] ||
                       std::size_t(range.getGlobalSize(dim)) % group[dim] != 0)) {
      throw RangeError(concat("it requires whole groups of ", format(kernel.requiredGroup)));
    }
    if (group[dim] > device.traits.maxGroupSides[dim] ||
        (!isRequired && group[0] * group[1] * group[2] > kernel.maxGroupSize)) {
      throw RangeError(concat("a group of ", format(group), " is too large"));
    }
  }
}

} // namespace

void launchNative(Context& context, NativeProgram& program, const std::string& name,
                  const Range& range, std::span<const ProgramArgument> arguments,
                  Profile& profile) {
  const Sides given = givenSides(range);
  NativeKernel& kernel = program.kernel(
      context, groupToBuildFor(context.device(), given[0] * given[1] * given[2]), name, profile);
  NativeRun run(context, kernel, arguments, profile);
  if (range.getItemCount() == 0) return;
  checkIds(range);
  const Sides group = chooseGroup(kernel, range, arguments);
  checkGroup(context.device(), kernel, range, group);
  run.execute(name, range, group[0] != 0 ? group.data() : nullptr);
}

} // namespace kiln::detail
