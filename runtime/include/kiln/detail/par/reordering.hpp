// The standard algorithms that sort or filter.
#pragma once

#include <kiln/copy_if.hpp>
#include <kiln/detail/par/iterators.hpp>
#include <kiln/sort.hpp>

#include <functional>

namespace kiln::detail {

/// Whether the element at an index differs from the one before.
template <class In, class Equal>
struct StartsRun {
  In in;
  Equal equal;

  bool operator()(std::int64_t i) {
    return i == 0 || !detail::holds(equal, in.data()[i - 1], in.data()[i]);
  }
};

template <class T>
struct CopyBack {
  Buffer<T> from;
  std::span<T> to;

  void operator()(std::size_t i) const { to[i] = from[i]; }
};

/// Moves the elements whose indices pass the test to the front, and gives their end. They go
/// through scratch, since one part's output may be another's input.
template <class It, class Test>
It keepInPlace(It first, std::int64_t count, Test test) {
  const Selection selection = detail::select(Strategy::SuitDevice, nullptr, count, std::move(test));
  if (selection.kept < count) {
    const auto kept = BufferAccess::scratch<ValueOf<It>>(selection.kept);
    detail::gather(Strategy::SuitDevice, nullptr, selection, detail::viewOf(first, count), kept);
    kiln::parallelFor(selection.kept,
                      CopyBack<ValueOf<It>>{kept, detail::viewOf(first, selection.kept)});
  }
  return detail::advanced(first, selection.kept);
}

} // namespace kiln::detail

namespace std {

template <kiln::detail::PlainArray It, kiln::detail::Compares<It> Less = less<>>
void stable_sort(kiln::ParallelPolicy /*policy*/, It first, It last, Less compare = {}) {
  kiln::sort(kiln::detail::viewOf(first, kiln::detail::lengthOf(first, last)), std::move(compare));
}

template <kiln::detail::PlainArray It, kiln::detail::Compares<It> Less = less<>>
void sort(kiln::ParallelPolicy policy, It first, It last, Less compare = {}) {
  std::stable_sort(policy, first, last, std::move(compare));
}

template <kiln::detail::PlainInput It, kiln::detail::ParOutput<iter_value_t<It>&> Out,
          kiln::detail::ParPredicate<iter_reference_t<It>> Condition>
Out copy_if(kiln::ParallelPolicy /*policy*/, It first, It last, Out out, Condition predicate) {
  namespace detail = kiln::detail;
  const int64_t count = detail::lengthOf(first, last);
  const detail::Selection selection =
      detail::select(detail::Strategy::SuitDevice, nullptr, count,
                     detail::Satisfies<true, detail::ViewFor<Condition, It>, Condition>{
                         detail::viewFor<Condition>(first, count), std::move(predicate)});
  detail::gather(detail::Strategy::SuitDevice, nullptr, selection, detail::viewOf(first, count),
                 detail::viewOf(out, selection.kept));
  return detail::advanced(out, selection.kept);
}

template <kiln::detail::PlainArray It, kiln::detail::ParPredicate<iter_reference_t<It>> Condition>
It remove_if(kiln::ParallelPolicy /*policy*/, It first, It last, Condition predicate) {
  namespace detail = kiln::detail;
  const int64_t count = detail::lengthOf(first, last);
  return detail::keepInPlace(first, count,
                             detail::Satisfies<false, detail::ViewFor<Condition, It>, Condition>{
                                 detail::viewFor<Condition>(first, count), std::move(predicate)});
}

template <kiln::detail::PlainArray It, kiln::detail::Compares<It> Equal = equal_to<>>
It unique(kiln::ParallelPolicy /*policy*/, It first, It last, Equal isEqual = {}) {
  namespace detail = kiln::detail;
  const int64_t count = detail::lengthOf(first, last);
  return detail::keepInPlace(first, count,
                             detail::StartsRun<detail::ViewFor<Equal, It>, Equal>{
                                 detail::viewFor<Equal>(first, count), std::move(isEqual)});
}

} // namespace std
