#include "plan/lookup.hpp"

#include "support/process.hpp"
#include "support/text.hpp"

#include <kiln/error.hpp>

#include <cxxabi.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

namespace kiln::detail {

namespace {

const KernelDescriptor* findIn(const Unit& unit, const char* key) {
  if (unit.version != descriptorVersion) {
    throw DeviceError(
        concat("this program's kernels have descriptor version ", unit.version,
               ", but the Kiln library reads version ", descriptorVersion,
               "; rebuild the program with the translator that came with the library"));
  }
  // Where each key was last found. It is only a guess, so collisions and unloaded code are
  // harmless.
  static constinit std::array<std::atomic<std::uint32_t>, 509> hints{};
  std::atomic<std::uint32_t>& hint = hints[reinterpret_cast<std::uintptr_t>(key) % hints.size()];
  const auto matches = [&](std::uint32_t index) {
    return index < unit.kernels.size() && std::strcmp(unit.kernels[index].key, key) == 0;
  };
  if (const std::uint32_t guess = hint.load(std::memory_order_relaxed); matches(guess)) {
    return &unit.kernels[guess];
  }
  for (std::uint32_t index = 0; index < unit.kernels.size(); ++index) {
    if (!matches(index)) continue;
    hint.store(index, std::memory_order_relaxed);
    return &unit.kernels[index];
  }
  return nullptr;
}

struct TypeNames {
  std::mutex mutex;
  std::map<std::string, std::string, std::less<>> byMangledName;
};

} // namespace

const KernelDescriptor* findDescriptor(const Binding& binding) {
  if (binding.key == nullptr) return nullptr;
  const char* key = binding.key->name();
  const KernelDescriptor* found = binding.unit != nullptr ? findIn(*binding.unit, key) : nullptr;
  for (const Unit* unit = binding.linked; found == nullptr && unit != nullptr; unit = unit->next) {
    const KernelDescriptor* candidate = findIn(*unit, key);
    if (candidate != nullptr && candidate->isShared) found = candidate;
  }
  if (found == nullptr) {
    throw DeviceError(concat("the translator left no code for the kernel '", demangle(*binding.key),
                             "'; the file that defines its body must be translated too, and linked "
                             "into the same executable or shared library"));
  }
  if (!found->isHostOnly && found->objectSize != binding.objectSize) {
    throw DeviceError(concat("kernel '", found->name, "' is ", binding.objectSize,
                             " bytes for the host compiler but ", found->objectSize,
                             " for the translator, so its members cannot be found"));
  }
  return found;
}

std::span<const KernelDescriptor> unitOf(const KernelDescriptor& descriptor,
                                         const Binding& binding) {
  const auto holds = [&](const Unit* unit) {
    return unit != nullptr && !std::less()(&descriptor, unit->kernels.data()) &&
           std::less()(&descriptor, unit->kernels.data() + unit->kernels.size());
  };
  if (holds(binding.unit)) return binding.unit->kernels;
  for (const Unit* unit = binding.linked; unit != nullptr; unit = unit->next) {
    if (holds(unit)) return unit->kernels;
  }
  return {};
}

const char* kernelName(const Kernel& kernel, const KernelDescriptor* descriptor) {
  if (descriptor != nullptr) return descriptor->name;
  const std::type_info& type = typeid(kernel);
  auto& names = perProcess<TypeNames>();
  const std::lock_guard lock(names.mutex);
  auto entry = names.byMangledName.find(std::string_view(type.name()));
  if (entry == names.byMangledName.end()) {
    constexpr std::string_view wrapper = "kiln::detail::FunctionKernel<";
    std::string name = demangle(type);
    if (name.starts_with(wrapper)) {
      name = name.substr(wrapper.size(), name.size() - wrapper.size() - 1);
    }
    entry = names.byMangledName.emplace(type.name(), name).first;
  }
  return entry->second.c_str();
}

std::string demangle(const std::type_info& type) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : type.name();
}

} // namespace kiln::detail
