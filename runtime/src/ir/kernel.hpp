// A kernel in the IR: what one work-item does, as a list of typed instructions in SSA form.
//
// `If`, `For` and `Loop` open regions, which nest. A value stays visible after its region, with
// what it held last; where the region was skipped it is unspecified, but harmless to compute with.
#pragma once

#include "ir/operations.hpp"

#include <stdexcept>
#include <string>
#include <vector>

namespace kiln::detail::ir {

/// An instruction's index, which also stands for its value.
using Ref = std::int32_t;
using Refs = std::vector<Ref>;

inline constexpr Ref none = -1;
/// Every kernel starts with the constants false and true.
inline constexpr Ref never = 0;
inline constexpr Ref always = 1;

/// The bits of a barrier's or a fence's immediate.
inline constexpr std::int64_t localMemory = 1;
inline constexpr std::int64_t globalMemory = 2;

/// The widest access, in bytes.
inline constexpr std::int64_t widestAccess = 16;

/// A fault in Kiln itself, or in a kernel's text.
struct InvalidKernel : std::logic_error {
  using std::logic_error::logic_error;
};

/// What is known of an integer's signed value. Both ends are included.
struct Range {
  std::int64_t least;
  std::int64_t most;
  std::int64_t alignment = 1; ///< A power of two that divides it.

  static Range of(Type type);
  [[nodiscard]] bool isExact() const { return least == most; }
  [[nodiscard]] bool isMultipleOf(std::int64_t divisor) const {
    return (isExact() ? least : alignment) % divisor == 0;
  }
  friend bool operator==(const Range&, const Range&) = default;
};

struct Instruction {
  /// The signed result is the true one, as with LLVM's `nsw`.
  static constexpr std::uint8_t noWrap = 1;
  /// An `Fma` that may be a multiply and an add.
  static constexpr std::uint8_t maySplit = 2;
  /// A comparison that is likely to come out the same way in every launch.
  static constexpr std::uint8_t isStable = 4;
  /// An access that a thread makes once for all of its items. It has a mask, and needs no guard.
  static constexpr std::uint8_t perThread = 8;

  Op op = Op::Constant;
  Type type = Type::Void; ///< Of its value, or of what it stores.
  Refs operands = {};
  /// A constant's value, extended with its sign, or a real's bits; an argument's parameter; or the
  /// immediate that the operation's signature names.
  std::int64_t number = 0;
  std::uint8_t flags = 0;
  /// Where this is false, an access does not happen and gives 0, and a division does not trap.
  Ref mask = always;
  std::int32_t array = -1;
  /// In a thread that runs several items, the one whose access this is. Items do not race, so only
  /// each one's own accesses have an order.
  std::int32_t item = 0;
  /// It must hold whatever path leads here.
  std::optional<Range> range = {};
  /// How often a region is expected to run. It only guides choices.
  double weight = 1;

  /// `Kernel::append` sets these: the instruction that opens the enclosing region, and for such an
  /// instruction the one that closes it, which lies inside.
  Ref parent = none;
  Ref end = none;

  [[nodiscard]] const Operation& operation() const { return describe(op); }
  /// `none` if there is no such operand.
  [[nodiscard]] Ref operand(std::size_t index) const {
    return index < operands.size() ? operands[index] : none;
  }
  [[nodiscard]] bool has(std::uint8_t flag) const { return (flags & flag) != 0; }
  [[nodiscard]] bool hasValue() const { return type != Type::Void && op != Op::Store; }
  [[nodiscard]] bool isAccess() const { return array >= 0; }
  [[nodiscard]] bool isAtomic() const { return isAccess() && op != Op::Load && op != Op::Store; }
  [[nodiscard]] bool isLoop() const { return op == Op::For || op == Op::Loop; }
  [[nodiscard]] bool opensRegion() const { return op == Op::If || isLoop(); }
  [[nodiscard]] bool closesRegion() const { return op == Op::End || op == Op::Repeat; }

  /// The operands, and then the mask.
  template <class Visit>
  void forEachUse(const Visit& visit) const {
    for (const Ref used : operands) visit(used);
    if (mask != always) visit(mask);
  }
  template <class Map>
  void mapUses(const Map& map) {
    for (Ref& used : operands) used = map(used);
    if (mask != always) mask = map(mask);
  }
};

struct Parameter {
  std::string name;
  Type type = Type::Void; ///< `Void` for an array.
  /// It changes between a launch's passes, so no program is specialised for it.
  bool isVarying = false;
  std::optional<Range> range = {};
  /// A likely value, which may guide a choice but proves nothing.
  std::int64_t typical = 0;
};

/// `Constant` is a parameter that the build puts in constant or global memory, and `Table` is
/// constant data in the program.
enum class Space : std::uint8_t { Global, Constant, Local, Private, Table };

/// Code may take it that no byte which is written through one array is accessed through another.
struct Array {
  std::string name;
  Space space = Space::Global;
  std::int32_t parameter = -1;
  bool isWritten = false;
  /// It starts at a multiple of `widestAccess`, and can be read up to the next one after its end.
  bool isAligned = false;
  /// In bytes. For a parameter, an upper bound, or 0.
  std::int64_t size = 0;
  std::string bytes = {}; ///< A table's.
  /// Nothing reads it once the kernel has ended.
  bool isDead = false;
  /// One of its loads also stands for a later one in the source, perhaps beyond a store.
  bool isReadEarly = false;
};

/// All of a kernel but its code.
struct Interface {
  std::string name;
  std::vector<Parameter> parameters = {};
  std::vector<Array> arrays = {};
  /// For each dimension in which a launch may have surplus threads, the parameter with its size.
  std::vector<std::int32_t> sizes = {};
  /// The launch chooses the groups, and `sizes` are the last parameters, which count them.
  bool isGrouped = false;
};

class Kernel : public Interface {
public:
  explicit Kernel(Interface interface = {});

  Instruction& operator[](Ref ref) { return code_[std::size_t(ref)]; }
  const Instruction& operator[](Ref ref) const { return code_[std::size_t(ref)]; }
  [[nodiscard]] Ref size() const { return Ref(code_.size()); }
  [[nodiscard]] auto begin() const { return code_.begin(); }
  [[nodiscard]] auto end() const { return code_.end(); }

  Ref append(Instruction instruction);
  /// The region that the next instruction will be in, or `none`.
  [[nodiscard]] Ref openRegion() const;
  /// Those with this operation that lie directly in the region.
  [[nodiscard]] Refs childrenOf(Ref region, Op op) const;
  [[nodiscard]] bool contains(Op op) const;

  [[nodiscard]] const Array& arrayOf(const Instruction& access) const {
    return arrays[std::size_t(access.array)];
  }
  /// As declared on the instruction or its parameter.
  [[nodiscard]] Range rangeOf(Ref value) const;
  [[nodiscard]] std::optional<std::int64_t> constantAt(Ref value) const;

  /// Whether the value depends on nothing but the operands.
  [[nodiscard]] bool isPure(const Instruction& instruction) const;
  /// For a right shift or a mask of low bits by a constant: the power of two that it divides by.
  [[nodiscard]] std::optional<std::int64_t> powerOfTwoDivisor(const Instruction& instruction) const;
  /// Whether it is of a kind that indices and masks are made with.
  [[nodiscard]] bool isArithmetic(const Instruction& instruction) const;

private:
  std::vector<Instruction> code_;
};

} // namespace kiln::detail::ir
