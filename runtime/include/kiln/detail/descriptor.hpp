// What the translator tells the runtime about each kernel. Besides the kernel IR, this header and
// the one that it includes are all that they share. The translator appends these structures to the
// user's unit as constant data, initialised by position, so any change to a member needs a new
// `descriptorVersion`.
#pragma once

#include <kiln/detail/simd_code.hpp>

#include <atomic>
#include <cstdint>
#include <span>

namespace kiln::detail {

/// It covers the kernel IR's text too. The build makes it the number in the library's soname.
inline constexpr std::uint32_t descriptorVersion = 7;

// Device code never sees a host pointer that it may follow. It sees an address: a tag that names a
// device buffer, above a byte offset into that buffer. A null pointer is address 0.
inline constexpr unsigned addressTagShift = 48;
inline constexpr std::uint64_t addressOffsetMask = (std::uint64_t{1} << addressTagShift) - 1;
/// Smaller tags are the translator's own: private memory, constant tables and functions.
inline constexpr std::uint64_t firstBufferTag = 16;
/// If an address has this bit of its tag, then in place of the offset it has the host's address.
inline constexpr std::uint64_t locatedAddressBit = std::uint64_t{1} << 63;

/// How a region's host memory is found. All but `KernelObject`, `Table` and `Variable` start from a
/// slot, which lies at `Region::pointerOffset` in an element of the parent region.
enum class Source : std::uint8_t {
  KernelObject,    ///< `Binding::object`.
  Table,           ///< `count` bytes at `address`: constants too large for constant memory.
  Pointer,         ///< A pointer, perhaps null, to `count` elements.
  PointerPair,     ///< A pointer to the first element; one past the last at `extentOffset`.
  PointerAndCount, ///< A pointer; a `size_t` at `extentOffset`, plus `count` more elements.
  /// A pointer that may be anything where it is not followed. It leads to one object if `count`
  /// is 1. Otherwise it is a *raw array*, whose extent is what the launch's indices reach.
  RawPointer,
  Buffer,   ///< A `Buffer`'s `handle_`; its `size_` at `extentOffset`.
  Local,    ///< A `Local`'s `handle_`; its `size_` at `extentOffset`.
  Variable, ///< `count` elements of a global or static. `address` points to its `Locator`.
  /// libc++'s string. As `PointerAndCount` if the lowest bit is set in the word before the count.
  /// Otherwise characters lie in place of the count and the pointer, and the region is null.
  LongString,
};

/// How far that word, and so the string, starts before the count.
inline constexpr std::uint64_t longStringFlagDistance = 8;

/// Not every variable has an address that the descriptor could hold as a constant.
using Locator = const volatile void* (*)();

/// The slot recurs `count` times in each parent element, `stride` bytes apart.
struct Repeat {
  std::uint64_t stride;
  std::uint64_t count;
};

/// Host memory that a kernel reaches by one path. A region has one range for each occurrence of its
/// slot: for each range of the parent, each element in it, and each combination of `repeats`.
struct Region {
  const char* name; ///< As the source spells it, for messages.
  Source source;
  std::int32_t parent; ///< An earlier region, or -1.
  std::uint64_t pointerOffset;
  std::uint64_t extentOffset;
  std::uint64_t count;
  std::uint64_t elementSize;
  std::uint64_t alignment;
  /// Where the parent element holds pointers into this range, `pointerOffset` among them.
  std::span<const std::uint64_t> pointerOffsets;
  std::span<const Repeat> repeats;
  const void* address;
  bool isFamily; ///< May have other than exactly one range. Never a `Buffer` or a `Local`.
  bool isObject; ///< One object, not a container: other threads may be using its other members.
  bool isConst;  ///< Declared const, so it may lie in read-only pages whatever `written` says.
  bool isConstantView; ///< Reached through a `Constant`; see `Variant::source`.
  /// A raw array whose indices come from data. Its extent is the heap block that it points into,
  /// and the kernel checks each access against that.
  bool isOpen = false;
};

constexpr bool isRawArray(const Region& kilnRegion) noexcept {
  return kilnRegion.source == Source::RawPointer && !kilnRegion.isObject;
}

/// An index of the form `x + y * pitch[0] + z * pitch[1]` in global ids. Every item that does not
/// fail stores the whole element there.
struct Coverage {
  /// A pitch is `factor`, times the signed value of `argument` unless that is -1.
  struct Pitch {
    std::int32_t argument;
    std::int64_t factor;
  };
  bool known;
  Pitch pitch[2]; // NOLINT(*-avoid-c-arrays): initialised by position in generated code
};

/// What one variant does with one region. A region with no flag set and no argument is only a step
/// on the way to others, and stays on the host.
struct Use {
  bool read;
  bool written;
  /// The kernel loads this region's pointers from the device's copy of the parent. There, each of
  /// `pointerOffsets` must hold an address; on the host they keep their values.
  bool patched;
  Coverage coverage; ///< Known only where the region is written and never read.
  /// The kernel can tell where the region lies, so its addresses must have `locatedAddressBit`.
  bool located = false;
};

enum class ArgumentKind : std::uint8_t {
  Memory,      ///< The buffer that holds region `index`; for a `Local`, its group memory.
  GroupMemory, ///< Group memory for all `Local`s together, in a variant that may alias.
  Address,     ///< The address of region `index`; for a family, of its buffer's first byte.
  Value,       ///< The bytes at `offset` in region `index`, which is an object.
  Distance, ///< Elements from the start of region `index` to the pointer at `offset` in its parent.
  GlobalOffset, ///< The first id in dimension `index`.
  GlobalSize,   ///< The number of items asked for in dimension `index`.
  Pass,
  Report,       ///< A buffer that starts with a `Report`.
  GroupScratch, ///< Group memory for the group functions: `offset` bytes for each item.
  Start,        ///< How many bytes into its buffer, or into group memory, region `index` starts.
  Length,       ///< The elements in region `index`; for a family, the bytes in its buffer.
};

struct Argument {
  ArgumentKind kind;
  std::uint32_t index;
  std::uint64_t offset;
  std::uint32_t size; ///< In bytes, for scalars. A wider quantity is truncated to it.
};

/// What a failure leads to. The status for `Exit` is in `Report::index`.
enum class Ending : std::uint8_t { Error, Abort, Exit };

/// A place where an item can fail.
struct FailureSite {
  const char* file;
  std::uint32_t line;
  const char* what;
  const char* container; ///< Set for an index check, which fills `Report::index` and `size`.
  Ending ending = Ending::Error;
};

/// In a `printf` record's format: it goes to the standard error.
inline constexpr std::uint64_t standardErrorBit = std::uint64_t{1} << 31;

/// Zeroed before a launch, but for `printCapacity`. Then come `printCapacity` 64-bit words of
/// `printf` records. A record's first word is `format << 32 | words`, where `words` counts this one
/// too. An integer, pointer or double (a `*` width too) takes one word; a string takes one for its
/// length, then its bytes, padded to whole words. A record that does not fit is not written, so
/// reading ends at a zero word.
struct Report {
  std::uint32_t failure; ///< One more than the index of the first site that failed, or 0.
  std::uint32_t printWords;
  std::uint32_t printCapacity;
  std::uint32_t printOverflowed;
  std::int64_t item[3]; // NOLINT(*-avoid-c-arrays): mirrored in device code
  std::int64_t index;
  std::uint64_t size;
};

/// One OpenCL C program for a kernel.
struct Variant {
  /// Null where the variant cannot be needed. Parameters for `Constant` views are in constant
  /// memory unless the program is built with `-DKILN_CONSTANT=__global`.
  const char* source;
  std::span<const Argument> arguments;
  std::span<const Use> uses; ///< One for each of the kernel's regions.
  std::span<const FailureSite> failureSites;
  std::span<const char* const> printFormats;
  std::uint64_t privateBytes;
  std::uint64_t constantBytes; ///< Tables that the program itself keeps in constant memory.
};

/// The largest and smallest values that the kernel's index types hold, for one dimension.
struct IdLimits {
  std::int64_t smallestId;
  std::int64_t largestId;
  std::int64_t largestSize;
  std::int64_t largestGroupCount;
};

/// What the runtime needs to write programs in which a thread runs several items.
struct MergeableCode {
  const char* obstacle; ///< Why it cannot. If this is not null, the rest is empty.
  const char* text;     ///< The plain variant in the kernel IR, in predicated form.
  /// How many instructions an item runs; 0 if it has loops.
  std::uint32_t straightLength;
};

/// What the runtime needs to find the memory that a launch accesses.
struct BoundsCode {
  const char* text; ///< As in `MergeableCode`, or null. A kernel with a raw array always has it.
  std::atomic<void*>* state; ///< Starts null; the runtime keeps its analysis here.
};

struct KernelDescriptor {
  const char* key;   ///< `Binding::key`'s name.
  const char* name;  ///< For messages: the class, or "lambda at file:line".
  const char* entry; ///< The `__kernel` function.
  std::uint64_t objectSize;
  bool isShared;   ///< A class that other units can name, so they may use this descriptor.
  bool isHostOnly; ///< If so, the members below are empty.
  /// Uses barriers, `Local`s, or local or group ids. Such a kernel is launched with exactly the
  /// range's size. Any other ignores surplus items in its first `guardedDims` dimensions.
  bool usesGroups;
  std::uint32_t guardedDims;
  bool usesDouble;
  bool usesLongAtomics;
  bool fastMath;
  IdLimits limits[3]; // NOLINT(*-avoid-c-arrays): initialised by position in generated code
  std::span<const Region> regions;

  /// For launches where each region that is not a family starts at its buffer's first byte, no two
  /// `Local`s are the same, and nothing written overlaps another region or a `Value` argument.
  Variant plain;
  /// For any launch: regions that overlap share a buffer. It has no `Value` that could be written.
  Variant aliased;
  /// As `aliased`, and checks container indices. Null where there are none to check.
  Variant checked;

  std::atomic<void*>* state; ///< Starts null; the runtime keeps what it has built here.

  MergeableCode mergeable = {};
  SimdCode simdCode = {};
  BoundsCode bounds = {};
  /// For a `reduce` in groups: the plain variant in the kernel IR, with its `stand_in`s.
  const char* standInText = nullptr;
  /// What the plain variant's source defines outside its functions. Renaming those lets it share a
  /// program with its neighbours. Empty for a kernel that should not be built before it is needed.
  std::span<const char* const> fileScopeNames = {};
  bool wantsManagedHeap = false;
  /// It asks how many groups there are, so they must all be in one launch.
  bool countsGroups = false;
};

/// The kernels of one translated unit.
struct Unit {
  std::uint32_t version;
  std::span<const KernelDescriptor> kernels;
  Unit* next; ///< In the list of this executable's or shared library's units.
};

} // namespace kiln::detail
