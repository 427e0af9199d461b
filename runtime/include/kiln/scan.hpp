// Prefix sums over containers and `Buffer`s. `op` must be associative, and need not be commutative.
// `out` may be `in`, or longer, in which case the rest keeps its values. If it is shorter, or
// overlaps `in` in any other way, that is a `RangeError`.
#pragma once

#include <kiln/buffer.hpp>
#include <kiln/detail/array_view.hpp>
#include <kiln/detail/container.hpp>
#include <kiln/detail/operation.hpp>
#include <kiln/detail/scan_kernels.hpp>
#include <kiln/device.hpp>

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

namespace kiln {

namespace detail {

template <class In, class Out>
concept Widens =
    std::is_arithmetic_v<In> && std::is_arithmetic_v<Out> && requires(In value) { Out{value}; };

/// The type that a scan works in: of numbers, one that holds them all.
template <class In, class Out, class Init>
auto chooseScanType() {
  using Element = std::conditional_t<Widens<In, Out>, Out, In>;
  if constexpr (std::is_same_v<Init, Inclusive>) {
    return std::type_identity<Element>{};
  } else if constexpr (std::is_arithmetic_v<Init> && std::is_arithmetic_v<Element>) {
    return std::common_type<Init, Element>{};
  } else {
    return std::conditional<std::is_arithmetic_v<Init> && std::is_convertible_v<Init, Element>,
                            Element, Init>{};
  }
}

/// `device` may be null.
template <class In, class Out, class Init, class Op>
void scanWith(Strategy strategy, const Device* device, const In& in, Out& out, Init init, Op op) {
  using T = typename decltype(chooseScanType<ElementOf<const In>, ElementOf<Out>, Init>())::type;
  using Start = std::conditional_t<std::is_same_v<Init, Inclusive>, Inclusive, T>;
  static_assert(std::is_trivially_destructible_v<T>, "The values of a scan are plain data");

  const auto count = static_cast<std::size_t>(std::size(in));
  checkScanSizes(count, static_cast<std::size_t>(std::size(out)));
  auto from = detail::viewToRead(in);
  auto to = detail::viewToWrite(out, count);
  if constexpr (!isBuffer<decltype(from)> && !isBuffer<decltype(to)>)
    checkScanOverlap(std::as_bytes(from), std::as_bytes(to));
  detail::runScan(
      strategy, device,
      Scan<T, decltype(from), decltype(to), Start, Op>{
          from, to, static_cast<Start>(init), std::move(op), static_cast<std::int64_t>(count)});
  detail::writeBack(to, out);
}

} // namespace detail

/// `out[i]` becomes `in[0]` to `in[i]` combined.
template <detail::Iterable In, detail::Iterable Out, class Op = detail::Plus>
void inclusiveScan(const In& in, Out&& out, Op op = {}) {
  detail::scanWith(detail::Strategy::SuitDevice, nullptr, in, out, detail::Inclusive{},
                   std::move(op));
}

/// `out[i]` becomes `init` and `in[0]` to `in[i - 1]` combined.
template <detail::Iterable In, detail::Iterable Out, class T, class Op = detail::Plus>
void exclusiveScan(const In& in, Out&& out, T init, Op op = {}) {
  detail::scanWith(detail::Strategy::SuitDevice, nullptr, in, out, init, std::move(op));
}

// These run on the given device, or throw.

template <detail::Iterable In, detail::Iterable Out, class Op = detail::Plus>
void inclusiveScan(Device device, const In& in, Out&& out, Op op = {}) {
  detail::scanWith(detail::Strategy::SuitDevice, &device, in, out, detail::Inclusive{},
                   std::move(op));
}

template <detail::Iterable In, detail::Iterable Out, class T, class Op = detail::Plus>
void exclusiveScan(Device device, const In& in, Out&& out, T init, Op op = {}) {
  detail::scanWith(detail::Strategy::SuitDevice, &device, in, out, init, std::move(op));
}

} // namespace kiln
