// What lies at each offset of a host type, as plain data that outlives the AST.
#pragma once

#include "model/class_layout.hpp"

#include <kiln/detail/descriptor.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace kiln::translator {

inline constexpr std::uint64_t pointerSize = 8;

struct Shape;

/// A place in an object that holds one pointer, or a container's pointers.
struct Slot {
  enum class Kind : std::uint8_t {
    Region, ///< Leads to memory of known extent.
    Vtable, ///< The vtable pointer of an object whose dynamic type is known.
    /// Means something only to the host. If its source is `RawPointer`, it becomes a region for a
    /// kernel that follows it.
    Opaque,
  };

  Kind kind = Kind::Opaque;
  std::string name; ///< The members that lead here, joined by dots.
  /// Every pointer in the slot; the first one points to the region's start.
  std::vector<std::uint64_t> pointerOffsets;
  std::vector<detail::Repeat> repeats;

  // For a region, as in `detail::Region`.
  detail::Source source = detail::Source::Pointer;
  std::uint64_t extentOffset = 0;
  std::uint64_t count = 0;
  const Shape* element = nullptr;
  bool isConst = false;
  bool isConstantView = false;
  bool isBitVector = false;
  /// Kiln's own working memory, which only holds copies of the user's values.
  bool isScratch = false;

  // For a vtable: the symbol, and the offset in it that the pointer has.
  std::string vtable;
  std::uint64_t addressPoint = 0;

  [[nodiscard]] bool hasSizeField() const {
    return kind == Kind::Region && source != detail::Source::Pointer &&
           source != detail::Source::PointerPair && !isRaw();
  }
  /// Whether a short string's characters may lie in place of the pointer and the size.
  [[nodiscard]] bool mayHoldCharacters() const { return source == detail::Source::LongString; }
  [[nodiscard]] bool isRaw() const { return source == detail::Source::RawPointer; }
};

struct Shape {
  /// A scalar, array or container, named by the members that lead to it.
  struct Member {
    std::string name;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    std::uint64_t elementSize = 0; ///< Zero unless the member is an array.
    bool isUnsigned = false;       ///< Of the scalar, or of an array's scalars.

    /// For an array, with the index of the element that holds this byte of the shape.
    [[nodiscard]] std::string nameAt(std::uint64_t position) const {
      return elementSize == 0
                 ? name
                 : name + "[" + std::to_string((position - offset) / elementSize) + "]";
    }
  };

  std::uint64_t size = 0;
  std::uint64_t alignment = 1;
  bool isClosure = false;
  std::vector<Slot> slots;
  std::vector<Member> members;
  std::vector<ClassLayout> classes; ///< Of the object and its parts.

  /// The member that holds this byte, or null for padding.
  [[nodiscard]] const Member* memberAt(std::uint64_t offset) const {
    for (const Member& member : members)
      if (offset >= member.offset && offset < member.offset + member.size) return &member;
    return nullptr;
  }
};

inline std::string joinPath(const std::string& outer, const std::string& inner) {
  return outer.empty() || inner.empty() ? outer + inner : outer + "." + inner;
}

} // namespace kiln::translator
