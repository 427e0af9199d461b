// The work-item that a host thread is running.
#pragma once

#include <kiln/detail/export.hpp>

#include <array>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace kiln::detail {

/// A type of its own, so that the compiler knows that a kernel's stores leave the current item
/// alone, and the other way round. Loops over items could not be vectorised otherwise.
enum class Coordinate : std::int64_t {};

constexpr std::int64_t valueOf(Coordinate coordinate) noexcept {
  return static_cast<std::int64_t>(coordinate);
}

/// The defaults describe a thread outside any kernel: the only item of the only group.
struct Axis {
  Coordinate id{0};
  Coordinate firstId{0};
  Coordinate lastId{0};
  Coordinate size{1};
  Coordinate localSize{1};
  Coordinate groupCount{1};
  /// These two are not kept up to date for groups of one item.
  Coordinate group{0};
  Coordinate groupFirstId{0};
};

/// Checks that a launch has made once, so that its items need not. Each level includes the last.
enum class Checked : std::uint16_t {
  Nothing,
  IdsFitInt, ///< And so do sizes and counts.
  Everything ///< Ids fit every type that is asked for, and every `Buffer` is on the host.
};

struct HostItem {
  Axis axes[3]; // NOLINT(*-avoid-c-arrays): unoptimised builds read this for every id
  Coordinate pass{0};
  Checked checked = Checked::Nothing;
};

extern KILN_API constinit thread_local HostItem hostItem;

/// A rectangle of items in the current item's plane.
struct Tile {
  std::int64_t x;
  std::int64_t y;
  int width;
  int height;
};

/// The values of an index type that a range can reach.
struct IdBounds {
  std::int64_t smallest;
  std::int64_t largest;
};

template <class T>
inline constexpr IdBounds boundsOf{
    std::numeric_limits<T>::min(),
    std::numeric_limits<std::conditional_t<(sizeof(T) < 8), T, std::int64_t>>::max()};

/// The ids that a function kernel takes as parameters.
struct IdParameters {
  int count = 0;
  std::array<IdBounds, 3> bounds{};
};

/// Where a barrier is in the source.
enum class Line : int {};

KILN_API void hostBarrier(Line line);
[[noreturn]] KILN_API void throwIdOverflow(const char* function, std::int64_t value);

} // namespace kiln::detail
