// What the group functions are made of. A group's items, in row-major order, form runs of 32. Each
// run is scanned by itself, and then every item combines the totals of the runs that it needs.
#pragma once

#include <kiln/detail/builtins.hpp>
#include <kiln/detail/operation.hpp>
#include <kiln/local.hpp>
#include <kiln/work_item.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace kiln::detail {

inline constexpr int runLength = 32;

inline int rankInGroup() {
  return getLocalId(0) + getLocalSize(0) * (getLocalId(1) + getLocalSize(1) * getLocalId(2));
}

inline int itemsInGroup() { return getLocalSize(0) * getLocalSize(1) * getLocalSize(2); }

/// One slot for each of the group's items. Whoever uses them ends with a barrier.
template <class T>
inline T* groupSlots() {
  static_assert(std::is_trivially_destructible_v<T>,
                "The values of a group function are plain data");
#ifdef KILN_TRANSLATING
  return static_cast<T*>(kiln_builtin_group_scratch(sizeof(T)));
#else
  static char name;
  return static_cast<T*>(hostLocalMemory(reinterpret_cast<const LocalName*>(&name),
                                         static_cast<std::size_t>(itemsInGroup()) * sizeof(T),
                                         alignof(T)));
#endif
}

#ifdef KILN_TRANSLATING
template <class T, std::size_t... Index>
inline T shuffleWords(T value, int lane, unsigned lanes, std::index_sequence<Index...> /*words*/) {
  unsigned words[sizeof...(Index)]{};
  __builtin_memcpy(words, __builtin_addressof(value), sizeof(T));
  ((words[Index] = kiln_builtin_shuffle(words[Index], static_cast<unsigned>(lane), lanes)), ...);
  __builtin_memcpy(__builtin_addressof(value), words, sizeof(T));
  return value;
}
#endif

/// Scans each run of the group's first `count` items, and gives this item's result. The last slot
/// of each run then holds the run's total.
template <class T, class Op>
inline T scanRuns(T value, Op& op, int count, Line line) {
  T* const slots = groupSlots<T>();
  const int rank = rankInGroup();
  const int lane = rank % runLength;
  const int length = count - (rank - lane) < runLength ? count - (rank - lane) : runLength;
#ifdef KILN_TRANSLATING
  if (const auto width = static_cast<int>(kiln_builtin_shuffle_width()); width != 0) {
    const int place = lane & (width - 1);
    if (rank < count) {
      const unsigned lanes = ~0U >> (runLength - length);
      for (int distance = 1; distance < width; distance *= 2) {
        const T before = detail::shuffleWords(value, lane - distance, lanes,
                                              std::make_index_sequence<(sizeof(T) + 3) / 4>());
        if (place >= distance) value = detail::combine<T>(op, before, value);
      }
      if (lane == length - 1 || place == width - 1) slots[rank] = value;
    }
    localBarrier(line);
    if (width == runLength) return value;
    // The run is several sub-groups.
    for (int last = rank - place - 1; rank < count && last >= rank - lane; last -= width)
      value = detail::combine<T>(op, slots[last], value);
    if (rank < count && lane == length - 1) slots[rank] = value;
    localBarrier(line);
    return value;
  }
#endif
  slots[rank] = value;
  localBarrier(line);
  if (lane == 0) {
    for (int step = 1; step < length; ++step) {
      value = detail::combine<T>(op, value, slots[rank + step]);
      slots[rank + step] = value;
    }
  }
  localBarrier(line);
  return slots[rank];
}

/// After `scanRuns`: the total of the first `count` items, which end where a run does.
template <class T, class Op>
inline T totalOfRuns(Op& op, int count) {
  const T* const slots = groupSlots<T>();
  T total = slots[(count < runLength ? count : runLength) - 1];
  for (int start = runLength; start < count; start += runLength) {
    total = detail::combine<T>(op, total,
                               slots[(count - start < runLength ? count : start + runLength) - 1]);
  }
  return total;
}

/// An inclusive scan of the group's first `count` items. The others take part, and get their own
/// value back.
template <class T, class Op>
inline T scanGroup(T value, Op& op, int count, Line line) {
  const int rank = rankInGroup();
  value = detail::scanRuns<T>(value, op, count, line);
  if (rank >= runLength && rank < count) {
    value = detail::combine<T>(op, detail::totalOfRuns<T>(op, rank - rank % runLength), value);
  }
  localBarrier(line);
  return value;
}

} // namespace kiln::detail
