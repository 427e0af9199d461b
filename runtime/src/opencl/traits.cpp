#include "opencl/traits.hpp"

#include "support/settings.hpp"
#include "support/text.hpp"

#include <CL/cl_ext.h>

#include <algorithm>
#include <charconv>

namespace kiln::detail {

namespace {

constexpr cl_uint amdVendor = 0x1002;
constexpr cl_uint intelVendor = 0x8086;

// Hopper's were fitted to its times for every shape of the kernels in benchmarks/suite. The others
// come from their makers' data sheets, and have not been measured.
constexpr UnitRates hopper{1.7e9, 13, 4, 64, 2048, 245};
/// AMD's drivers count a pair of RDNA's compute units as one.
constexpr UnitRates rdna{2.2e9, 6, 4, 64, 4096, 256};
constexpr UnitRates gcn{1.6e9, 8, 1, 32, 1024, 256};
/// Intel's driver counts each vector engine.
constexpr UnitRates xe{1.5e9, 0.5, 0.5, 7, 448, 64};

std::string platformText(cl_platform_id platform, cl_platform_info name) {
  return queryString([&](std::size_t size, void* value, std::size_t* needed) {
    KILN_CL(clGetPlatformInfo, platform, name, size, value, needed);
  });
}

/// A device, as its driver describes it.
class Queries {
public:
  explicit Queries(cl_device_id id) : id_(id) {}

  template <class T>
  [[nodiscard]] T value(cl_device_info name) const {
    return KILN_CL_GET(T, clGetDeviceInfo, id_, name);
  }
  [[nodiscard]] std::string text(cl_device_info name) const {
    return queryString([&](std::size_t size, void* value, std::size_t* needed) {
      KILN_CL(clGetDeviceInfo, id_, name, size, value, needed);
    });
  }
  [[nodiscard]] bool isSet(cl_device_info name) const { return value<cl_bool>(name) != CL_FALSE; }
  [[nodiscard]] bool has(std::string_view extension) const {
    return extensions_.find(concat(" ", extension, " ")) != std::string::npos;
  }
  /// The first number of the driver's version, which for Intel and Mesa is a year.
  [[nodiscard]] int driverMajor() const {
    const std::string version = text(CL_DRIVER_VERSION);
    int major = 0;
    std::from_chars(version.data(), version.data() + version.size(), major);
    return major;
  }
  [[nodiscard]] cl_platform_id platform() const {
    return value<cl_platform_id>(CL_DEVICE_PLATFORM);
  }

private:
  cl_device_id id_;
  std::string extensions_ = concat(" ", text(CL_DEVICE_EXTENSIONS), " ");
};

DeviceKind kindOf(cl_device_type type) {
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return DeviceKind::Gpu;
  return (type & CL_DEVICE_TYPE_CPU) != 0 ? DeviceKind::Cpu : DeviceKind::Accelerator;
}

void addStandardAnswers(const Queries& device, DeviceInfo& info, DeviceTraits& traits) {
  info.name = device.text(CL_DEVICE_NAME);
  info.driver = concat(platformText(device.platform(), CL_PLATFORM_VERSION), ", driver ",
                       device.text(CL_DRIVER_VERSION));
  info.kind = kindOf(device.value<cl_device_type>(CL_DEVICE_TYPE));
  info.maxGroupSize = device.value<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE);
  info.localMemorySize = device.value<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE);
  info.globalMemorySize = device.value<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE);
  info.maxAllocationSize = device.value<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.computeUnits = static_cast<int>(device.value<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS));
  info.hasDouble = device.value<cl_device_fp_config>(CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
  info.sharesHostMemory = settings().zeroCopy && device.isSet(CL_DEVICE_HOST_UNIFIED_MEMORY);

  // A device may have more than three dimensions.
  const auto sides = device.value<std::array<std::size_t, 16>>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
  std::copy_n(sides.begin(), traits.maxGroupSides.size(), traits.maxGroupSides.begin());
  if (device.value<cl_uint>(CL_DEVICE_ADDRESS_BITS) < 64) traits.maxGlobalSide = UINT32_MAX;
  traits.maxParameterBytes = device.value<std::size_t>(CL_DEVICE_MAX_PARAMETER_SIZE);
  traits.constantMemorySize = device.value<cl_ulong>(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
  traits.maxConstantArguments = device.value<cl_uint>(CL_DEVICE_MAX_CONSTANT_ARGS);
  traits.hasLongAtomics = device.has("cl_khr_int64_base_atomics");
  const auto floats = device.value<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG);
  traits.roundsDivisionCorrectly = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  traits.hasFloatDenormals = (floats & CL_FP_DENORM) != 0;
  traits.rates = hopper;
}

void addNvidiasDriver(const Queries& device, DeviceTraits& traits) {
  traits.launchesWithoutCompiling = traits.submitsAtOnce = true;
  if (const auto find = cl()->findExtension; find != nullptr && device.has("cl_nv_create_buffer")) {
    traits.createBufferNv = reinterpret_cast<decltype(traits.createBufferNv)>(
        find(device.platform(), "clCreateBufferNV"));
  }
  if (!device.has("cl_nv_device_attribute_query") || !device.has("cl_nv_compiler_options")) return;
  traits.hasWatchdog = device.isSet(CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV);
  traits.registersPerGroup = device.value<cl_uint>(CL_DEVICE_REGISTERS_PER_BLOCK_NV);
  constexpr cl_uint firstWithDoubleAtomics = 6;
  if (device.value<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) >= firstWithDoubleAtomics)
    traits.buildOptions += " -DKILN_PTX";
}

/// Only OpenCL C 2.0 and later have sub-groups, and a fence that reaches other groups.
void addOtherGpu(const Queries& device, DeviceTraits& traits) {
  traits.hasWatchdog = true; // No query tells.
  const bool isThree = device.text(CL_DEVICE_VERSION).starts_with("OpenCL 3.");
  if (!isThree && !device.text(CL_DEVICE_OPENCL_C_VERSION).starts_with("OpenCL C 2.")) return;
  traits.buildOptions = isThree ? "-cl-std=CL3.0" : "-cl-std=CL2.0";
  if (device.has("cl_khr_subgroup_shuffle")) traits.buildOptions += " -DKILN_SUB_GROUPS";
}

void addAmdsGpu(const Queries& device, DeviceTraits& traits) {
  traits.maxGlobalSide = UINT32_MAX;
  traits.warpWidth = device.has("cl_amd_device_attribute_query")
                         ? device.value<cl_uint>(CL_DEVICE_WAVEFRONT_WIDTH_AMD)
                         : 64;
  traits.rates = traits.warpWidth == 32 ? rdna : gcn;
}

void addIntelsGpu(const Queries& device, DeviceTraits& traits) {
  traits.warpWidth = 16;
  traits.rates = xe;
  traits.sharingAlignment = widestSharingAlignment;
  // Its pass MemOpt recurses without end where an index goes round a loop unchanged on some path.
  // The fault came in June 2022, and was mended in November.
  if (device.driverMajor() == 22 && platformName(device.platform()).starts_with("Intel"))
    traits.unoptimised = DeviceTraits::Unoptimised::WithLoops;
}

/// Its vectoriser takes `(long)(int)(a + id)` for consecutive numbers even where the sum wraps
/// round. It cannot see through a built-in function.
void addIntelsCpuRuntime(DeviceTraits& traits) {
  traits.preamble = "#define get_global_id(dim) rotate((ulong)get_global_id(dim), 0UL)\n"
                    "#define get_local_id(dim) rotate((ulong)get_local_id(dim), 0UL)\n";
}

/// For `double`s, Mesa's software device gets these wrong on ties and on large numbers. Its `floor`
/// is right.
void addLlvmpipe(DeviceTraits& traits) {
  traits.preamble = R"(#define kiln_fraction(x) (fabs(x) - floor(fabs(x)))
#define kiln_whole(x, goesUp) copysign(floor(fabs(x)) + (goesUp), x)
#define trunc(x) kiln_whole(x, 0)
#define round(x) kiln_whole(x, kiln_fraction(x) >= 0.5f)
#define rint(x) kiln_whole(x, kiln_fraction(x) > 0.5f || kiln_fraction((x) / 2) == 0.75f)
)";
}

void addPocl(const Queries& device, DeviceTraits& traits) {
  traits.maxParameterBytes = SIZE_MAX; // It names a limit that it does not have.
  // In an optimised kernel with several paths to barriers, it can lose a sum that a loop with
  // barriers leaves behind. The radix sort's shape for GPUs shows it.
  if (device.driverMajor() >= 7) traits.unoptimised = DeviceTraits::Unoptimised::WithGroups;
  // Any version can get a program wrong whose interior and edges each have barriers.
  traits.optimisesMergedGroups = false;
}

void addOclgrind(DeviceInfo& info, DeviceTraits& traits) {
  info.sharesHostMemory = false;
  traits.unoptimised = DeviceTraits::Unoptimised::All;
  traits.hasReusableBinaries = traits.hasThreadSafeQueue = false;
  traits.checksBounds = true;
  traits.maxParameterBytes = SIZE_MAX;
}

/// For `kiln-info` and the log.
std::string summaryOf(const DeviceTraits& traits) {
  std::string text = traits.buildOptions;
  if (!traits.hasFloatDenormals) text += "; floats have no denormals";
  if (traits.hasWatchdog) text += "; long launches are sliced";
  if (!traits.preamble.empty()) text += "; some built-in functions are wrapped";
  if (traits.unoptimised == DeviceTraits::Unoptimised::WithGroups)
    text += "; kernels that use groups are not optimised, as this driver can then miscompile them";
  if (traits.unoptimised == DeviceTraits::Unoptimised::WithLoops)
    text += "; loops are not optimised, as that can crash this driver (upgrade to 23 or later)";
  return text;
}

} // namespace

std::string deviceName(cl_device_id id) { return Queries(id).text(CL_DEVICE_NAME); }

std::string platformName(cl_platform_id platform) {
  return platformText(platform, CL_PLATFORM_NAME);
}

std::string defectOfDevice(cl_device_id id) {
  const Queries device(id);
  if (!device.isSet(CL_DEVICE_AVAILABLE)) return "it is not available";
  if (!device.isSet(CL_DEVICE_COMPILER_AVAILABLE)) return "it has no compiler";
  if (!device.isSet(CL_DEVICE_ENDIAN_LITTLE)) return "it is big-endian";
  if (const std::string version = device.text(CL_DEVICE_VERSION);
      version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1"))
    return "it is older than OpenCL 1.2";
  if (device.text(CL_DEVICE_PROFILE) == "EMBEDDED_PROFILE" && !device.has("cles_khr_int64"))
    return "it has no 64-bit integers";
  if (platformName(device.platform()) != "rusticl") return "";
  const bool isSoftware = device.text(CL_DEVICE_NAME).starts_with("llvmpipe");
  if (const int least = isSoftware ? 25 : 23; device.driverMajor() < least) {
    return concat("rusticl ", device.text(CL_DRIVER_VERSION),
                  isSoftware ? " may cut long loops short" : " rejects valid transfers",
                  "; use Mesa ", least, " or later");
  }
  return "";
}

DeviceTraits queryTraits(cl_device_id id, DeviceInfo& info) {
  const Queries device(id);
  DeviceTraits traits;
  addStandardAnswers(device, info, traits);
  const std::string platform = platformName(device.platform());
  const auto vendor = device.value<cl_uint>(CL_DEVICE_VENDOR_ID);
  if (platform == "NVIDIA CUDA") {
    addNvidiasDriver(device, traits);
  } else if (platform == "Oclgrind") {
    addOclgrind(info, traits);
  } else if (info.kind == DeviceKind::Gpu) {
    addOtherGpu(device, traits);
    if (vendor == amdVendor) addAmdsGpu(device, traits);
    if (vendor == intelVendor) addIntelsGpu(device, traits);
  } else if (platform.starts_with("Intel")) {
    addIntelsCpuRuntime(traits);
  } else if (platform == "Portable Computing Language") {
    addPocl(device, traits);
  }
  if (platform == "rusticl" && info.name.starts_with("llvmpipe")) addLlvmpipe(traits);
  info.quirks = summaryOf(traits);
  return traits;
}

} // namespace kiln::detail
