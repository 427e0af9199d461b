#pragma once

#include <kiln/detail/reduce_kernels.hpp>
#include <kiln/device.hpp>
#include <kiln/range.hpp>

#include <type_traits>
#include <utility>

namespace kiln {

namespace detail {

template <class T, class Op, class Map>
T reduceOn(const Device* device, const Range& range, T init, Op op, Map map) {
  using Ids = Caller<IdsOf<Map>>;
  static_assert(
      Ids::isValid,
      "The map of kiln::reduce takes (), (i), (x, y) or (x, y, z), each of an integer type");
  using Mapped = std::remove_cvref_t<decltype(detail::callWithIds(
      map, typename Ids::X{}, typename Ids::Y{}, typename Ids::Z{}))>;
  static_assert(
      !(std::is_integral_v<T> && std::is_floating_point_v<Mapped>),
      "kiln::reduce works in the type of its initial value, and an integer would drop the "
      "fractions of what the map returns; write 0.0f or 0.0 in place of 0");
  static_assert(std::is_trivially_destructible_v<T>, "The values of kiln::reduce are plain data");
  return detail::reduceWith(Strategy::SuitDevice, device, range, init, std::move(op),
                            std::move(map));
}

} // namespace detail

/// Combines `init` and what `map` gives for each item, in the type of `init`.
///
/// `map` takes ids as a kernel lambda does, runs once for each item, and may write; it cannot use
/// groups. `op` is applied in any order, but the same on every run for one device and range. Its
/// last few applications are on the host.
template <class T, class Op, class Map>
T reduce(const Range& range, T init, Op op, Map map) {
  return detail::reduceOn(nullptr, range, init, std::move(op), std::move(map));
}

/// The same. Without it, an unqualified call could mean `std::reduce` over two integers.
template <detail::IntegerLike T, class Op, class Map>
T reduce(T count, T init, Op op, Map map) {
  return detail::reduceOn(nullptr, count, init, std::move(op), std::move(map));
}

/// Runs on this device, or throws.
template <class T, class Op, class Map>
T reduce(Device device, const Range& range, T init, Op op, Map map) {
  return detail::reduceOn(&device, range, init, std::move(op), std::move(map));
}

} // namespace kiln
