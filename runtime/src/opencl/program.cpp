#include "opencl/program.hpp"

#include "opencl/disk_cache.hpp"
#include "opencl/joint_source.hpp"
#include "plan/kept_state.hpp"
#include "support/interval.hpp"
#include "support/log.hpp"
#include "support/process.hpp"
#include "support/trace.hpp"

#include <pthread.h>

#include <algorithm>
#include <bit>
#include <vector>

namespace kiln::detail {

namespace {

constexpr std::size_t mostRegistersPerItem = 255;

/// What `KernelDescriptor::state` points to.
struct Builds {
  struct Entry {
    const Context* context;
    BuildChoice choice;
    std::unique_ptr<BuiltKernel> built;
    std::string failure;
  };
  std::mutex mutex;
  std::vector<Entry> entries;
  std::map<const Context*, ConstantTables> tables;
  std::string lastPrinted;
};

Builds& buildsOf(const KernelDescriptor& descriptor) { return keptIn<Builds>(*descriptor.state); }

bool mayOptimise(const ClDevice& device, const KernelDescriptor& descriptor) {
  using enum DeviceTraits::Unoptimised;
  return device.traits.unoptimised == None ||
         (device.traits.unoptimised == WithGroups && !descriptor.usesGroups) ||
         (device.traits.unoptimised == WithLoops && descriptor.mergeable.straightLength != 0);
}

std::string buildOptions(const ClDevice& device, const KernelDescriptor& descriptor,
                         const BuildChoice& choice) {
  std::string options = device.traits.buildOptions + " -w";
  if (descriptor.fastMath) {
    options += " -cl-fast-relaxed-math";
  } else if (device.traits.roundsDivisionCorrectly) {
    options += " -cl-fp32-correctly-rounded-divide-sqrt";
  }
  if (!choice.isOptimised || !mayOptimise(device, descriptor)) options += " -cl-opt-disable";
  if (choice.space == ConstantSpace::Global) options += " -DKILN_CONSTANT=__global";
  return options + optionsForGroup(device, choice.groupSize);
}

ClProgram fromBinary(const Context& context, const std::string& binary,
                     const std::string& options) {
  cl_device_id device = context.device().id;
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  ClProgram program(KILN_CL_CREATE(clCreateProgramWithBinary, context.handle(), 1U, &device, &size,
                                   &bytes, nullptr));
  KILN_CL(clBuildProgram, program.get(), 1, &device, options.c_str(), nullptr, nullptr);
  return program;
}

/// Empty if the driver gives none.
std::string binaryOf(cl_program program) {
  std::size_t size = 0;
  if (cl()->clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr) != 0) {
    return "";
  }
  std::string binary(size, '\0');
  char* bytes = binary.data();
  const cl_int status = cl()->clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes,
                                               static_cast<void*>(&bytes), nullptr);
  return status == CL_SUCCESS ? binary : "";
}

/// `what` is for the log.
ClProgram loadOrBuild(const Context& context, const std::string& what, const char* kernels,
                      const std::string& options) {
  const ClDevice& device = context.device();
  const std::string source = concat(device.traits.preamble,
                                    device.traits.hasWatchdog ? TimeSlicer::preamble : "", kernels);
  const bool isCached = !settings().cacheDirectory.empty() && device.traits.hasReusableBinaries;
  const DiskCache cache = DiskCache::configured();
  const std::string key = concat(device.name, "\n", device.driver, "\n", options, "\n", source);

  if (const auto binary = isCached ? cache.load(key) : std::nullopt) {
    try {
      ClProgram program = fromBinary(context, *binary, options);
      logDebug("loaded ", what, " for ", device.name, " from the cache");
      return program;
    } catch (const ClError& error) {
      logDebug("the driver refused the cached ", what, ": ", error.what());
    }
  }
  ClProgram program = buildFromSource(context, source.c_str(), options);
  logDebug("built ", what, " for ", device.name, " from source with ", options);
  if (isCached && cache.isWritable()) {
    if (const std::string binary = binaryOf(program.get()); !binary.empty())
      cache.store(key, binary);
  }
  return program;
}

/// A CPU driver may keep a whole group's private memory on one thread's stack.
std::size_t groupLimitOfStack(std::uint64_t privateBytes) {
  std::size_t stack = 0;
  pthread_attr_t defaults;
  if (pthread_getattr_default_np(&defaults) == 0) {
    pthread_attr_getstacksize(&defaults, &stack);
    pthread_attr_destroy(&defaults);
  }
  if (privateBytes > stack / 2) {
    throw DeviceError(concat("an item needs ", privateBytes,
                             " bytes of private memory, too much for the driver's stacks of ",
                             stack));
  }
  return std::max<std::size_t>(stack / 4 / privateBytes, 1);
}

/// The kernels that have been built together, by device and identity.
struct JointPrograms {
  using Key = std::pair<const Context*, const void*>;

  std::mutex mutex;
  /// One with no program has been tried, and is now built alone.
  std::map<Key, ProgramEntry> byKernel;
  /// By a unit's first kernel: how many programs it has had.
  std::map<Key, int> rounds;
};

/// Those that follow the kernel in its unit are the likeliest to be launched next.
std::vector<const KernelDescriptor*> chooseCompanions(const Context& context,
                                                      const KernelDescriptor& first,
                                                      std::span<const KernelDescriptor> unit) {
  auto& joint = perProcess<JointPrograms>();
  const std::lock_guard lock(joint.mutex);
  const int round = std::min(joint.rounds[{&context, identityOf(unit.front())}]++, 2);
  const std::size_t mostKernels = std::size_t{4} << (2 * round);
  constexpr std::size_t bytesForEach = 4096;
  std::vector<const KernelDescriptor*> chosen;
  std::size_t bytes = 0;
  for (std::size_t step = 0; step < unit.size() && chosen.size() < mostKernels; ++step) {
    const KernelDescriptor& kernel = unit[(std::size_t(&first - unit.data()) + step) % unit.size()];
    if (!canBeJoined(context.device(), kernel) ||
        mayOptimise(context.device(), kernel) != mayOptimise(context.device(), first))
      continue;
    const std::size_t length = step == 0 ? 0 : std::string_view(kernel.plain.source).size();
    if (bytes + length > mostKernels * bytesForEach ||
        !joint.byKernel.try_emplace({&context, identityOf(kernel)}).second)
      continue;
    bytes += length;
    chosen.push_back(&kernel);
  }
  return chosen;
}

/// Nothing if the kernel should be built alone.
std::optional<ProgramEntry> findOrBuildJointly(const Context& context,
                                               const KernelDescriptor& descriptor,
                                               const BuildChoice& choice,
                                               std::span<const KernelDescriptor> unit) {
  if (unit.empty() || choice != BuildChoice{&descriptor.plain} ||
      !canBeJoined(context.device(), descriptor))
    return std::nullopt;
  auto& joint = perProcess<JointPrograms>();
  {
    const std::lock_guard lock(joint.mutex);
    if (const auto found = joint.byKernel.find({&context, identityOf(descriptor)});
        found != joint.byKernel.end())
      return found->second.program ? std::optional(found->second) : std::nullopt;
  }
  const std::vector<const KernelDescriptor*> kernels = chooseCompanions(context, descriptor, unit);
  if (kernels.size() < 2 || kernels.front() != &descriptor) return std::nullopt;
  const JointSource source = joinSources(kernels);
  const std::string what =
      concat("'", descriptor.name, "' and ", kernels.size() - 1, " more of its unit");
  try {
    const SharedProgram program = loadOrBuild(context, what, source.text.c_str(),
                                              buildOptions(context.device(), descriptor, choice));
    const std::lock_guard lock(joint.mutex);
    for (std::size_t index = 0; index < kernels.size(); ++index)
      joint.byKernel[{&context, identityOf(*kernels[index])}] = {program, source.entries[index]};
    return ProgramEntry{program, source.entries.front()};
  } catch (const BuildError& error) {
    // The fault may be any one's, so each gets a build of its own.
    logDebug("cannot build ", what, ": ", error.what());
    return std::nullopt;
  }
}

std::size_t parameterBytes(const Variant& variant) {
  std::size_t total = 0;
  for (const Argument& argument : variant.arguments) {
    const std::size_t size = argument.size != 0 ? argument.size : sizeof(cl_mem);
    total = roundUp(total, size) + size;
  }
  return total;
}

std::unique_ptr<BuiltKernel> buildInUnit(const Context& context, const KernelDescriptor& descriptor,
                                         const BuildChoice& choice, const char* source,
                                         std::span<const KernelDescriptor> unit) {
  const ClDevice& device = context.device();
  const Variant& variant = *choice.variant;
  if (descriptor.usesDouble && !device.hasDouble) {
    throw DeviceError("it uses double, which the device does not have");
  }
  if (descriptor.usesLongAtomics && !device.traits.hasLongAtomics) {
    throw DeviceError("it uses 64-bit atomics, which the device does not have");
  }
  if (const std::size_t bytes = parameterBytes(variant); bytes > device.traits.maxParameterBytes) {
    throw DeviceError(concat("its arguments take ", bytes, " bytes, and the device allows ",
                             device.traits.maxParameterBytes));
  }
  const std::size_t stackLimit = device.kind == DeviceKind::Cpu && variant.privateBytes != 0
                                     ? groupLimitOfStack(variant.privateBytes)
                                     : device.maxGroupSize;

  std::optional<ProgramEntry> program = findOrBuildJointly(context, descriptor, choice, unit);
  if (!program) {
    program = {loadOrBuild(context, concat("'", descriptor.name, "'"), source,
                           buildOptions(device, descriptor, choice)),
               descriptor.entry};
  }
  auto built =
      std::make_unique<BuiltKernel>(std::move(*program), descriptor.name, variant.arguments.size());
  const auto kernelLimit =
      KILN_CL_GET(std::size_t, clGetKernelWorkGroupInfo, built->kernel.get(), device.id,
                  cl_kernel_work_group_info{CL_KERNEL_WORK_GROUP_SIZE});
  built->maxGroupSize = std::min(std::max(kernelLimit, choice.groupSize), stackLimit);
  if (const std::size_t scratch = scratchPerItem(variant); scratch != 0) {
    built->maxGroupSize =
        std::clamp<std::size_t>(device.localMemorySize / scratch, 1, built->maxGroupSize);
  }
  if (device.traits.hasWatchdog && !descriptor.countsGroups) built->slicer.emplace(device);
  if (settings().printsPrograms) built->source = source;
  watchForExit(); // The compiler may have been loaded only now.
  return built;
}

} // namespace

std::unique_ptr<BuiltKernel> buildKernel(const Context& context, const KernelDescriptor& descriptor,
                                         const BuildChoice& choice, const char* source) {
  return buildInUnit(context, descriptor, choice, source, {});
}

bool isBuilt(const Context& context, const void* identity) {
  auto& joint = perProcess<JointPrograms>();
  const std::lock_guard lock(joint.mutex);
  return joint.byKernel.contains({&context, identity});
}

void printIfNew(const KernelDescriptor& descriptor, const BuiltKernel& built) {
  if (!settings().printsPrograms) return;
  Builds& builds = buildsOf(descriptor);
  const std::lock_guard lock(builds.mutex);
  if (std::exchange(builds.lastPrinted, built.source) != built.source)
    std::fprintf(stderr, "kiln: '%s' now runs this program:\n%s", descriptor.name,
                 built.source.c_str());
}

std::size_t groupOfMostRegisters(const ClDevice& device) {
  return device.traits.registersPerGroup / std::bit_ceil(mostRegistersPerItem);
}

std::size_t groupToBuildFor(const ClDevice& device, std::size_t items) {
  if (device.traits.registersPerGroup == 0 || items <= groupOfMostRegisters(device)) return 0;
  return std::min(std::bit_ceil(items), device.maxGroupSize);
}

const void* identityOf(const KernelDescriptor& descriptor) { return &buildsOf(descriptor); }

ConstantTables& tablesOf(const Context& context, const KernelDescriptor& descriptor) {
  Builds& builds = buildsOf(descriptor);
  const std::lock_guard lock(builds.mutex);
  return builds.tables[&context];
}

std::string optionsForGroup(const ClDevice& device, std::size_t groupSize) {
  if (groupSize == 0) return "";
  return concat(" -cl-nv-maxrregcount=",
                std::min(device.traits.registersPerGroup / groupSize, mostRegistersPerItem));
}

ClProgram buildFromSource(const Context& context, const char* source, const std::string& options) {
  cl_device_id device = context.device().id;
  ClProgram program(
      KILN_CL_CREATE(clCreateProgramWithSource, context.handle(), 1U, &source, nullptr));
  const cl_int status =
      cl()->clBuildProgram(program.get(), 1, &device, options.c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    const std::string log = queryString([&](std::size_t size, void* value, std::size_t* needed) {
      KILN_CL(clGetProgramBuildInfo, program.get(), device, CL_PROGRAM_BUILD_LOG, size, value,
              needed);
    });
    throw BuildError(concat("the device's compiler failed to build it: ", log));
  }
  check(status, "clBuildProgram");
  return program;
}

std::size_t scratchPerItem(const Variant& variant) {
  const auto found =
      std::ranges::find(variant.arguments, ArgumentKind::GroupScratch, &Argument::kind);
  return found != variant.arguments.end() ? found->offset : 0;
}

BuiltKernel& builtKernel(Context& context, const KernelDescriptor& descriptor,
                         const BuildChoice& choice, Profile& profile,
                         std::span<const KernelDescriptor> unit) {
  Builds& builds = buildsOf(descriptor);
  const std::lock_guard lock(builds.mutex);
  for (const Builds::Entry& entry : builds.entries) {
    if (entry.context != &context || entry.choice != choice) continue;
    if (!entry.built) throw DeviceError(entry.failure);
    return *entry.built;
  }

  requireDriverCompiler();
  const TimedSpan span(profile.compileTime, "build", descriptor.name, context.device().name);
  try {
    builds.entries.push_back(
        {&context, choice, buildInUnit(context, descriptor, choice, choice.variant->source, unit),
         ""});
  } catch (const BuildError& error) {
    builds.entries.push_back({&context, choice, nullptr, error.what()});
    throw;
  }
  auto& joint = perProcess<JointPrograms>();
  const std::lock_guard jointLock(joint.mutex);
  joint.byKernel.try_emplace({&context, &builds});
  return *builds.entries.back().built;
}

} // namespace kiln::detail
