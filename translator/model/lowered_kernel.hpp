// The passes' product: a kernel in the small instruction set that the writer prints.
//
// A lowered function has scalars of type i1, i8, i16, i32, i64, float and double; calls only of
// OpenCL built-ins and of the helpers that ir.hpp names; and no pointer but an array's placeholder
// or one `getelementptr` on it, whose element type is that of the access, i8, or the array's
// record. Its only floating-point atomic is `atomicrmw fadd`.
#pragma once

#include "model/shape.hpp"

#include <llvm/IR/Function.h>
#include <llvm/IR/ValueHandle.h>

#include <array>
#include <limits>
#include <optional>

namespace kiln::translator {

/// The variants of `detail::KernelDescriptor`, in its order.
enum class Mode : std::uint8_t { Plain, Aliased, Checked };
inline constexpr std::size_t modeCount = 3;

/// A `detail::Region` under construction.
struct Region {
  std::string name;
  int parent = -1;
  unsigned depth = 0;
  Slot slot;
  bool isFamily = false; ///< It stands for several arrays, as for the rows of a nested container.
  bool isOpen = false;
  HostName locator;
  std::string tableBytes;

  [[nodiscard]] bool isObject() const {
    using enum detail::Source;
    return slot.count == 1 && (slot.source == KernelObject || slot.source == Variable ||
                               slot.source == Pointer || slot.isRaw());
  }
  /// Whether each launch finds its extent, from the kernel's indices.
  [[nodiscard]] bool isRawArray() const { return slot.isRaw() && !isObject(); }
  /// Whether it is exactly one object, so that a constant offset in it names one place.
  [[nodiscard]] bool isSingleObject() const { return isObject() && !isFamily; }
};

enum class Space : std::uint8_t {
  Private,
  Table,     ///< Constant memory, in the program's text.
  GroupFlag, ///< Local memory, declared by the kernel.
  Global,    ///< This and the rest are parameters.
  ConstantView,
  Local,
  GroupScratch, ///< Local memory for the group functions; `Array::size` is for one item.
};

/// Memory that the lowered function indexes.
struct Array {
  llvm::WeakVH placeholder;
  std::string name;
  Space space = Space::Private;
  int region = -1; ///< -1 for the kernel's own memory and for the report.
  bool isUnsigned = false;
  std::uint64_t size = 0; ///< In bytes, for the kernel's own memory.
  std::uint64_t alignment = 1;
  std::string bytes; ///< A table's contents.
  bool isWritten = false;
  bool isRaw = false; ///< Its region is a raw array.

  struct Field {
    std::string name;
    bool isUnsigned;
  };
  /// If not null, the type of its elements, of which each access takes one field.
  llvm::StructType* record = nullptr;
  std::vector<Field> fields;

  /// The parameter that holds the array's address, if it may start inside its buffer.
  std::optional<std::size_t> start;
};

struct Parameter {
  detail::Argument argument;
  llvm::WeakVH placeholder; ///< May be null for a scalar that only a `start` uses.
  std::string name;
  bool isUnsigned = false;
};

struct FailureSite {
  std::string file;
  unsigned line = 0;
  std::string what;
  std::string container;
  detail::Ending ending = detail::Ending::Error;
};

/// What would become of a variant's accesses if all the host's memory had one tag.
enum class HostTags : std::uint8_t {
  Unused,
  /// Some would go through the wrong array, but to the right place, as each case subtracts the
  /// address of the array that it then indexes.
  Tested,
  Needed, ///< Some would go wrong.
};

struct LoweredVariant {
  Mode mode = Mode::Plain;
  llvm::Function* function = nullptr;
  std::vector<Array> arrays;
  std::vector<Parameter> parameters;
  std::vector<detail::Use> uses; ///< By region.
  std::vector<FailureSite> failureSites;
  std::vector<std::string> printFormats;
  std::uint64_t privateBytes = 0;
  std::uint64_t constantBytes = 0;
  bool synchronises = false; ///< Has barriers or fences.
  bool usesDouble = false;
  bool usesLongAtomics = false;
  HostTags hostTags = HostTags::Unused;

  [[nodiscard]] bool hasRawArrays() const {
    return llvm::any_of(arrays,
                        [](const Array& array) { return array.isRaw && array.placeholder; });
  }

  detail::Use& use(std::size_t region) {
    if (uses.size() <= region) uses.resize(region + 1);
    return uses[region];
  }
};

struct LoweredKernel {
  static constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();
  static constexpr detail::IdLimits noLimits{-largest - 1, largest, largest, largest};

  std::vector<Region> regions;
  std::array<std::optional<LoweredVariant>, modeCount> variants;
  bool usesGroups = false;
  /// It is the kernel of `reduce` for a GPU, whose groups' items stand in for the user's.
  bool standsInByGroups = false;
  /// It is an algorithm's kernel for a CPU.
  bool isForCpus = false;
  bool countsGroups = false;
  /// Each of its groups is one item, which takes a long stretch of the data.
  bool worksAlone = false;
  unsigned guardedDims = 0;
  std::array<detail::IdLimits, 3> limits{noLimits, noLimits, noLimits};

  /// A host-only kernel has no variant, and any other has the plain one.
  [[nodiscard]] bool hasPlain() const { return variants[0].has_value(); }
  // NOLINTBEGIN(bugprone-unchecked-optional-access): `value` checks
  [[nodiscard]] LoweredVariant& plain() { return variants[0].value(); }
  [[nodiscard]] const LoweredVariant& plain() const { return variants[0].value(); }
  // NOLINTEND(bugprone-unchecked-optional-access)
};

} // namespace kiln::translator
