// Functions that all the items of a group call together, as they would a barrier. Items are ordered
// by their local ids, with x changing fastest. An operation must be associative, and need not be
// commutative.
#pragma once

#include <kiln/detail/group_scan.hpp>
#include <kiln/detail/operation.hpp>
#include <kiln/work_item.hpp>

namespace kiln {

namespace detail {
[[noreturn]] KILN_API void throwNoSuchItem(int localId, int groupSize);
}

/// Every item gets all the items' values combined.
template <class T, class Op = detail::Plus>
inline T groupReduce(T value, Op op = {}, detail::Line line = detail::Line{__builtin_LINE()}) {
  detail::scanRuns<T>(value, op, detail::itemsInGroup(), line);
  const T total = detail::totalOfRuns<T>(op, detail::itemsInGroup());
  localBarrier(line);
  return total;
}

/// Each item gets the values up to its own combined.
template <class T, class Op = detail::Plus>
inline T groupInclusiveScan(T value, Op op = {},
                            detail::Line line = detail::Line{__builtin_LINE()}) {
  return detail::scanGroup<T>(value, op, detail::itemsInGroup(), line);
}

/// Every item gets the value of the one at place `localId` in the group's order. All must name the
/// same item. As with an index, translated code checks that there is one under `KILN_CHECK=1`.
template <class T>
inline T groupBroadcast(T value, int localId, detail::Line line = detail::Line{__builtin_LINE()}) {
  const int count = detail::itemsInGroup();
  const bool isInGroup = localId >= 0 && localId < count;
#ifdef KILN_TRANSLATING
  kiln_builtin_check_index(isInGroup, localId, count);
#else
  if (!isInGroup) detail::throwNoSuchItem(localId, count);
#endif
  T* const shared = detail::groupSlots<T>();
  if (detail::rankInGroup() == localId) *shared = value;
  localBarrier(line);
  value = *shared;
  localBarrier(line);
  return value;
}

} // namespace kiln
