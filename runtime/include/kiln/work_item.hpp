// What a kernel, or any function that it calls, can ask about the current work-item.
#pragma once

#include <kiln/detail/builtins.hpp>
#include <kiln/detail/host_item.hpp>

#include <type_traits>

namespace kiln {

namespace detail {

template <class T>
concept IdType = std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8;

template <class T>
inline constexpr std::int64_t smallestId = boundsOf<T>.smallest;
template <class T>
inline constexpr std::int64_t largestId = boundsOf<T>.largest;

#ifndef KILN_TRANSLATING
constexpr bool isDimension(int dim) noexcept { return dim >= 0 && dim < 3; }

/// Judges the whole range's extremes and not `value`, so that the first item to ask fails.
template <class T>
inline T narrowId(std::int64_t value, std::int64_t smallest, std::int64_t largest,
                  const char* function) {
  constexpr bool holdsInt = smallestId<T> <= smallestId<int> && largestId<T> >= largestId<int>;
  if (hostItem.checked >= (holdsInt ? Checked::IdsFitInt : Checked::Everything))
    return static_cast<T>(value);
  if (smallest < smallestId<T>) throwIdOverflow(function, smallest);
  if (largest > largestId<T>) throwIdOverflow(function, largest);
  return static_cast<T>(value);
}

template <class T>
inline T narrowCount(Coordinate count, const char* function) {
  return narrowId<T>(valueOf(count), 0, valueOf(count), function);
}
#endif

} // namespace detail

// A range whose values do not fit `T` is a `RangeError`. Beyond the range's dimensions, ids are 0
// and sizes are 1.

template <detail::IdType T = int>
inline T getGlobalId(int dim = 0) {
  using namespace detail;
#ifdef KILN_TRANSLATING
  return static_cast<T>(kiln_builtin_global_id(dim, smallestId<T>, largestId<T>));
#else
  if (!isDimension(dim)) return 0;
  const Axis& axis = hostItem.axes[dim];
  return narrowId<T>(valueOf(axis.id), valueOf(axis.firstId), valueOf(axis.lastId), "getGlobalId");
#endif
}

template <detail::IdType T = int>
inline T getGlobalSize(int dim = 0) {
  using namespace detail;
#ifdef KILN_TRANSLATING
  return static_cast<T>(kiln_builtin_global_size(dim, smallestId<T>, largestId<T>));
#else
  return isDimension(dim) ? narrowCount<T>(hostItem.axes[dim].size, "getGlobalSize") : T{1};
#endif
}

template <detail::IdType T = int>
inline T getLocalId(int dim = 0) {
  using namespace detail;
#ifdef KILN_TRANSLATING
  return static_cast<T>(kiln_builtin_local_id(dim, smallestId<T>, largestId<T>));
#else
  if (!isDimension(dim)) return 0;
  const Axis& axis = hostItem.axes[dim];
  const std::int64_t last = valueOf(axis.localSize) - 1;
  const std::int64_t id = last == 0 ? 0 : valueOf(axis.id) - valueOf(axis.groupFirstId);
  return narrowId<T>(id, 0, last, "getLocalId");
#endif
}

template <detail::IdType T = int>
inline T getLocalSize(int dim = 0) {
  using namespace detail;
#ifdef KILN_TRANSLATING
  return static_cast<T>(kiln_builtin_local_size(dim, smallestId<T>, largestId<T>));
#else
  return isDimension(dim) ? narrowCount<T>(hostItem.axes[dim].localSize, "getLocalSize") : T{1};
#endif
}

template <detail::IdType T = int>
inline T getGroupId(int dim = 0) {
  using namespace detail;
#ifdef KILN_TRANSLATING
  return static_cast<T>(kiln_builtin_group_id(dim, smallestId<T>, largestId<T>));
#else
  if (!isDimension(dim)) return 0;
  const Axis& axis = hostItem.axes[dim];
  const std::int64_t group =
      valueOf(axis.localSize) == 1 ? valueOf(axis.id) - valueOf(axis.firstId) : valueOf(axis.group);
  return narrowId<T>(group, 0, valueOf(axis.groupCount) - 1, "getGroupId");
#endif
}

template <detail::IdType T = int>
inline T getNumGroups(int dim = 0) {
  using namespace detail;
#ifdef KILN_TRANSLATING
  return static_cast<T>(kiln_builtin_num_groups(dim, smallestId<T>, largestId<T>));
#else
  return isDimension(dim) ? narrowCount<T>(hostItem.axes[dim].groupCount, "getNumGroups") : T{1};
#endif
}

inline int getPassId() noexcept {
#ifdef KILN_TRANSLATING
  return kiln_builtin_pass();
#else
  return static_cast<int>(detail::hostItem.pass);
#endif
}

// Each barrier waits for the items of one group, which must all reach the same barriers. The
// parameter lets host devices check that they do.

/// Makes the group's writes to local and global memory visible to the group.
inline void groupBarrier([[maybe_unused]] detail::Line line = detail::Line{__builtin_LINE()}) {
#ifdef KILN_TRANSLATING
  kiln_builtin_barrier(3);
#else
  detail::hostBarrier(line);
#endif
}

/// Makes the group's writes to local memory visible to the group.
inline void localBarrier([[maybe_unused]] detail::Line line = detail::Line{__builtin_LINE()}) {
#ifdef KILN_TRANSLATING
  kiln_builtin_barrier(1);
#else
  detail::hostBarrier(line);
#endif
}

/// Makes the group's writes to global memory visible to the group.
inline void globalBarrier([[maybe_unused]] detail::Line line = detail::Line{__builtin_LINE()}) {
#ifdef KILN_TRANSLATING
  kiln_builtin_barrier(2);
#else
  detail::hostBarrier(line);
#endif
}

} // namespace kiln
