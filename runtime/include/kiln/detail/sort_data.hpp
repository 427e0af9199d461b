// What both sorts work on: keys, perhaps with values, and a spare array for each. Every pass that
// moves elements goes from one side to the other.
#pragma once

#include <kiln/buffer.hpp>
#include <kiln/detail/plain.hpp>
#include <kiln/detail/shapes.hpp>

#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

namespace kiln::detail {

/// The type of the values when only keys are sorted.
struct NoValue {};
using NoValues = std::span<NoValue>;

/// Keys, and the values that move with them.
template <class SortKey, class Value>
struct Records {
  static constexpr bool hasValues = !std::is_same_v<Value, NoValue>;

  SortKey* keys;
  Value* values;

  template <class Index>
  void set(Index index, const Records& from, Index source) const {
    keys[index] = from.keys[source];
    if constexpr (hasValues) values[index] = from.values[source];
  }

  void copy(std::int64_t index, const Records& from, std::int64_t source,
            std::int64_t count) const {
    for (std::int64_t i = 0; i < count; ++i) keys[index + i] = from.keys[source + i];
    if constexpr (hasValues) {
      for (std::int64_t i = 0; i < count; ++i) values[index + i] = from.values[source + i];
    }
  }
};

/// `Keys` and `Values` are each a `Buffer` or a `std::span`.
template <class Keys, class Values>
struct SortData {
  using SortKey = typename Keys::value_type;
  using Value = typename Values::value_type;
  using Side = Records<SortKey, Value>;
  static constexpr bool hasValues = Side::hasValues;
  /// Where in its tile a key was loaded. A group moves these in place of values, whatever their
  /// size, and then moves each value once.
  using Origin = std::conditional_t<hasValues, std::uint16_t, NoValue>;
  static constexpr std::size_t bytesInTile = sizeof(SortKey) + (hasValues ? sizeof(Origin) : 0);
  static constexpr std::size_t bytesInArrays = sizeof(SortKey) + (hasValues ? sizeof(Value) : 0);

  SortData(Keys givenKeys, Values givenValues, std::int64_t count)
      : keys(std::move(givenKeys)), values(std::move(givenValues)),
        spareKeys(BufferAccess::scratch<SortKey>(count)),
        spareValues(BufferAccess::scratch<Value>(hasValues ? count : 0)) {}

  [[nodiscard]] Side side(bool isSpare) const {
    Side chosen{isSpare ? spareKeys.data() : keys.data(), nullptr};
    if constexpr (hasValues) chosen.values = isSpare ? spareValues.data() : values.data();
    return chosen;
  }

  /// Calls `work(side, otherSide)`. On a device, each access through a pointer that may lead to
  /// either side would branch, so this branches once, round two copies of the work.
  template <class Work>
  void withSide(bool isSpare, const Work& work) const {
    if (isSpare) {
      work(side(true), side(false));
    } else {
      work(side(false), side(true));
    }
  }

  Keys keys;
  Values values;
  Buffer<SortKey> spareKeys;
  Buffer<Value> spareValues;
};

/// Moves the values for this item's places among a tile's first `count`. Small ones are all loaded
/// first, since a device's compiler will not start a load before a store that it may overlap.
template <int Stretch, class Value, class Source, class Target>
inline void moveValues(int count, const Value* from, const Source& sourceOf, Value* to,
                       const Target& targetOf) {
  constexpr int batch = sizeof(Value) <= 8 ? Stretch : 1;
  for (int first = getLocalId(); first < count; first += batch * algorithmGroupSize) {
    Slots<Value, batch> values;
    for (int k = 0; k < batch; ++k)
      values[k] = from[sourceOf(lesserOf(first + k * algorithmGroupSize, count - 1))];
    for (int k = 0; k < batch; ++k) {
      const int i = first + k * algorithmGroupSize;
      if (i < count) to[targetOf(i)] = values[k];
    }
  }
}

} // namespace kiln::detail
