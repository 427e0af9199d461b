#pragma once

#include <kiln/detail/array_view.hpp>
#include <kiln/detail/compaction_kernels.hpp>
#include <kiln/device.hpp>

#include <cstddef>
#include <utility>

namespace kiln {

namespace detail {

/// `device` may be null.
template <class In, class Out, class Condition>
std::size_t copyIfWith(Strategy strategy, const Device* device, const In& in, Out& out,
                       Condition predicate) {
  static_assert(Plain<ElementOf<const In>> && Plain<ElementOf<Out>>,
                "The elements of kiln::copyIf are plain data");
  auto from = detail::viewToRead(in);
  const Selection selection =
      detail::select(strategy, device, detail::countOf(from),
                     Satisfies<true, decltype(from), Condition>{from, std::move(predicate)});
  const auto kept = static_cast<std::size_t>(selection.kept);
  checkCopySizes(kept, static_cast<std::size_t>(std::size(out)));
  const auto to = detail::viewToWrite(out, kept);
  checkApart(detail::hostBytesOf(from), detail::hostBytesOf(to),
             "copyIf: the output overlaps the input");
  detail::gather(strategy, device, selection, from, to);
  detail::writeBack(to, out);
  return kept;
}

} // namespace detail

/// Copies the elements that satisfy `predicate` to the start of `out`, in their order, and returns
/// how many there are. The rest of `out` keeps its values. If it is too short for them, or they
/// would overwrite `in`, that is a `RangeError`, and nothing is written.
template <detail::Iterable In, detail::Iterable Out, class Condition>
std::size_t copyIf(const In& in, Out&& out, Condition predicate) {
  return detail::copyIfWith(detail::Strategy::SuitDevice, nullptr, in, out, std::move(predicate));
}

/// Runs on this device, or throws.
template <detail::Iterable In, detail::Iterable Out, class Condition>
std::size_t copyIf(Device device, const In& in, Out&& out, Condition predicate) {
  return detail::copyIfWith(detail::Strategy::SuitDevice, &device, in, out, std::move(predicate));
}

} // namespace kiln
