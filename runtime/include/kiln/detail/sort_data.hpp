// What both sorts work on: keys, perhaps with values, and a spare array for each. Every pass that
// moves elements goes from one side to the other.
#pragma once

#include <kiln/buffer.hpp>

#include <cstdint>
#include <span>
#include <type_traits>

namespace kiln::detail {

/// The type of the values when only keys are sorted.
struct NoValue {};
using NoValues = std::span<NoValue>;

/// Keys, and the values that move with them.
template <class K, class V>
struct Records {
  static constexpr bool hasValues = !std::is_same_v<V, NoValue>;

  K* keys;
  V* values;

  template <class Index>
  void set(Index index, const Records& from, Index source) const {
    keys[index] = from.keys[source];
    if constexpr (hasValues) values[index] = from.values[source];
  }
};

/// `Keys` and `Values` are each a `Buffer` or a `std::span`.
template <class Keys, class Values>
struct SortData {
  using Key = typename Keys::value_type;
  using Value = typename Values::value_type;
  using Side = Records<Key, Value>;
  static constexpr bool hasValues = Side::hasValues;
  /// Where in its tile a key was loaded. A group moves these in place of values, whatever their
  /// size, and then moves each value once.
  using Origin = std::conditional_t<hasValues, std::uint16_t, NoValue>;
  static constexpr std::size_t bytesInTile = sizeof(Key) + (hasValues ? sizeof(Origin) : 0);
  static constexpr std::size_t bytesInArrays = sizeof(Key) + (hasValues ? sizeof(Value) : 0);

  SortData(Keys givenKeys, Values givenValues, std::int64_t count)
      : keys(givenKeys), values(givenValues), spareKeys(BufferAccess::scratch<Key>(count)),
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
  Buffer<Key> spareKeys;
  Buffer<Value> spareValues;
};

} // namespace kiln::detail
