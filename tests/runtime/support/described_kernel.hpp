// Kernels whose descriptors and OpenCL C are written by hand, so that the runtime can be tested
// without the translator.
#pragma once

#include <kiln/kiln.hpp>

#include <cstdint>
#include <vector>

namespace kiln::test {

using detail::Argument;
using detail::ArgumentKind;
using detail::Region;
using detail::Source;
using detail::Use;

inline constexpr Use unused{};
inline constexpr Use reads{true, false, false, {}};
inline constexpr Use updates{true, true, false, {}};
/// Stores element `x`.
inline constexpr Use overwrites{false, true, false, {true, {{-1, 0}, {-1, 0}}}};

constexpr Argument memoryOf(std::uint32_t region) { return {ArgumentKind::Memory, region, 0, 0}; }
constexpr Argument addressOf(std::uint32_t region) { return {ArgumentKind::Address, region, 0, 8}; }
/// A four-byte member of the kernel object.
constexpr Argument valueAt(std::uint64_t offset) { return {ArgumentKind::Value, 0, offset, 4}; }
constexpr Argument sizeIn(std::uint32_t dim) { return {ArgumentKind::GlobalSize, dim, 0, 8}; }
constexpr Argument offsetIn(std::uint32_t dim) { return {ArgumentKind::GlobalOffset, dim, 0, 8}; }

/// A container whose pointer and then extent are at `offset` in an element of region `parent`.
template <class Element>
Region container(const char* name, Source source, std::int32_t parent, std::uint64_t offset) {
  Region region{};
  region.name = name;
  region.source = source;
  region.parent = parent;
  region.pointerOffset = offset;
  region.extentOffset = offset + sizeof(void*);
  region.elementSize = sizeof(Element);
  region.alignment = alignof(Element);
  return region;
}

struct VariantText {
  const char* source = nullptr;
  std::vector<Argument> arguments = {};
  std::vector<Use> uses = {};
  std::vector<detail::FailureSite> failureSites = {};
  std::vector<const char*> printFormats = {};

  [[nodiscard]] detail::Variant view() const {
    return {source, arguments, uses, failureSites, printFormats, 0, 0};
  }
};

struct Description {
  const char* name;
  /// From region 1 on; region 0 is the kernel object.
  std::vector<Region> regions;
  VariantText plain;
  VariantText aliased = {};
  VariantText checked = {};
  std::uint32_t guardedDims = 1;
  bool usesGroups = false;
  bool usesDouble = false;
};

/// What the translator would append for `Body`, from `Body::describe()`.
template <class Body>
struct Translation {
  Description text = Body::describe();
  std::atomic<void*> state{nullptr};
  detail::KernelDescriptor descriptor{};
  detail::Unit unit{detail::descriptorVersion, {&descriptor, 1}, nullptr};

  Translation() {
    Region object = container<Body>("this", Source::KernelObject, -1, 0);
    object.count = 1;
    object.isObject = true;
    text.regions.insert(text.regions.begin(), object);
    descriptor.key = typeid(Body).name();
    descriptor.name = text.name;
    descriptor.entry = "entry";
    descriptor.objectSize = sizeof(Body);
    descriptor.usesGroups = text.usesGroups;
    descriptor.guardedDims = text.guardedDims;
    descriptor.usesDouble = text.usesDouble;
    for (detail::IdLimits& limits : descriptor.limits) {
      limits = {INT32_MIN, INT32_MAX, INT64_MAX, INT64_MAX};
    }
    descriptor.regions = text.regions;
    descriptor.plain = text.plain.view();
    descriptor.aliased = text.aliased.view();
    descriptor.checked = text.checked.view();
    descriptor.state = &state;
  }

  /// Never destroyed, like the constant data that it stands for.
  static Translation& instance() {
    static auto* const translation = new Translation;
    return *translation;
  }
};

/// Host devices call `Body::runItem`, and OpenCL devices run the description's source.
template <class Body>
class Described : public Kernel, public Body {
public:
  explicit Described(Body body) : Body(std::move(body)) {}
  Described(Body body, Device device) : Body(std::move(body)) { setDevice(device); }

  void run() override { Body::runItem(); }

private:
  detail::Binding kilnBinding() override {
    return {&typeid(Body), &Translation<Body>::instance().unit, nullptr, static_cast<Body*>(this),
            sizeof(Body)};
  }
};

} // namespace kiln::test
