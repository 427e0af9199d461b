// Stable sorts of containers and `Buffer`s. A comparison that is no strict weak order leaves the
// same elements in some order.
#pragma once

#include <kiln/detail/array_view.hpp>
#include <kiln/detail/merge_sort_kernels.hpp>
#include <kiln/detail/radix_sort_kernels.hpp>
#include <kiln/device.hpp>

// This declares `std::less` and `std::greater`, without the cost of parsing <functional>.
#include <string>
#include <type_traits>
#include <utility>

namespace kiln {

namespace detail {

template <class Less, class SortKey>
concept Ascending = std::is_same_v<Less, std::less<>> || std::is_same_v<Less, std::less<SortKey>> ||
                    std::is_same_v<Less, std::ranges::less>;

template <class Less, class SortKey>
concept Descending =
    std::is_same_v<Less, std::greater<>> || std::is_same_v<Less, std::greater<SortKey>> ||
    std::is_same_v<Less, std::ranges::greater>;

template <class Less, class Keys>
concept Orders = Predicate<Less, ElementOf<Keys>&, ElementOf<Keys>&>;

/// `device` may be null.
template <class Keys, class Values, class Less>
void sortViews(Strategy strategy, const Device* device, Keys keys, Values values, Less less) {
  using Data = SortData<Keys, Values>;
  using SortKey = typename Data::SortKey;
  static_assert(Plain<SortKey> && Plain<typename Data::Value>,
                "The elements of a sort are plain data");
  const std::int64_t count = detail::countOf(keys);
  if constexpr (RadixKey<SortKey> && (Ascending<Less, SortKey> || Descending<Less, SortKey>)) {
    RadixSort<Data> job{{keys, values, count}, count, Descending<Less, SortKey>};
    detail::runShape<RadixSortInChunks<Data>, RadixSortInGroups<Data>>(strategy, device, job);
  } else {
    MergeSort<Data, Less> job{{keys, values, count}, count, std::move(less)};
    detail::runShape<MergeSortInChunks<Data, Less>, MergeSortInGroups<Data, Less>>(strategy, device,
                                                                                   job);
  }
}

template <class Keys, class Less>
void sortWith(Strategy strategy, const Device* device, Keys& keys, Less less) {
  const auto view = detail::viewToUpdate(keys);
  detail::sortViews(strategy, device, view, NoValues{}, std::move(less));
  detail::writeBack(view, keys);
}

template <class Keys, class Values, class Less>
void sortByKeyWith(Strategy strategy, const Device* device, Keys& keys, Values& values, Less less) {
  const auto keyView = detail::viewToUpdate(keys);
  const auto valueView = detail::viewToUpdate(values);
  checkSortSizes(keyView.size(), valueView.size());
  checkApart(detail::hostBytesOf(keyView), detail::hostBytesOf(valueView),
             "sortByKey: the keys overlap the values");
  detail::sortViews(strategy, device, keyView, valueView, std::move(less));
  detail::writeBack(keyView, keys);
  detail::writeBack(valueView, values);
}

} // namespace detail

template <detail::Iterable Keys, detail::Orders<Keys> Less = std::less<>>
void sort(Keys&& keys, Less less = {}) {
  detail::sortWith(detail::Strategy::SuitDevice, nullptr, keys, std::move(less));
}

/// Each value moves with its key. Sizes that differ, or arrays that overlap, are a `RangeError`.
template <detail::Iterable Keys, detail::Iterable Values, detail::Orders<Keys> Less = std::less<>>
void sortByKey(Keys&& keys, Values&& values, Less less = {}) {
  detail::sortByKeyWith(detail::Strategy::SuitDevice, nullptr, keys, values, std::move(less));
}

// These run on the given device, or throw.

template <detail::Iterable Keys, detail::Orders<Keys> Less = std::less<>>
void sort(Device device, Keys&& keys, Less less = {}) {
  detail::sortWith(detail::Strategy::SuitDevice, &device, keys, std::move(less));
}

template <detail::Iterable Keys, detail::Iterable Values, detail::Orders<Keys> Less = std::less<>>
void sortByKey(Device device, Keys&& keys, Values&& values, Less less = {}) {
  detail::sortByKeyWith(detail::Strategy::SuitDevice, &device, keys, values, std::move(less));
}

} // namespace kiln
