// One work-item that runs a function for many items of another range.
#pragma once

#include <kiln/detail/builtins.hpp>
#include <kiln/detail/host_item.hpp>
#include <kiln/detail/signature.hpp>
#include <kiln/function_kernel.hpp>

#include <cstdint>

namespace kiln::detail {

struct Position {
  std::int64_t x, y, z;
};

/// A range's items, numbered in row-major order. `Dims` is the most dimensions that it may have.
template <int Dims>
struct Box {
  Position first;
  Position size;

  /// Counted from the box's corner.
  [[nodiscard]] Position locate(std::int64_t number) const {
    if constexpr (Dims == 1) return {number, 0, 0};
    if constexpr (Dims == 2) return {number % size.x, number / size.x, 0};
    return {number % size.x, number / size.x % size.y, number / size.x / size.y};
  }

  /// Adds a step that `locate` gave, without dividing again.
  void advance(Position& at, const Position& step) const {
    at.x += step.x;
    if constexpr (Dims >= 2) {
      const bool carries = at.x >= size.x;
      at.x -= carries ? size.x : 0;
      at.y += step.y + (carries ? 1 : 0);
    }
    if constexpr (Dims == 3) {
      const bool carries = at.y >= size.y;
      at.y -= carries ? size.y : 0;
      at.z += step.z + (carries ? 1 : 0);
    }
  }
};

template <class F>
using BoxFor = Box<Caller<IdsOf<F>>::count == 0 ? 3 : Caller<IdsOf<F>>::count>;

/// Calls a function with the ids that it takes.
template <class F, class X, class Y, class Z>
inline decltype(auto) callWithIds(F& function, [[maybe_unused]] X x, [[maybe_unused]] Y y,
                                  [[maybe_unused]] Z z) {
  constexpr int count = Caller<IdsOf<F>>::count;
  if constexpr (count == 0) {
    return function();
  } else if constexpr (count == 1) {
    return function(X{x});
  } else if constexpr (count == 2) {
    return function(X{x}, Y{y});
  } else {
    return function(X{x}, Y{y}, Z{z});
  }
}

/// Calls a function as an item of a box, which is what `getGlobalId` and `getGlobalSize` then
/// describe. `Level` is as for `runTile`.
template <class T, class F, Checked Level>
class StandIn {
  using Ids = Caller<IdsOf<F>>;

public:
  using X = typename Ids::X;

  StandIn(F& function, const BoxFor<F>& box) : function_(function), box_(box) {}

  /// `x` is an id, and `y` and `z` are counted from the box's corner.
  T operator()(X x, std::int64_t y, std::int64_t z) const {
#ifdef KILN_TRANSLATING
    x = static_cast<X>(kiln_builtin_within(x, box_.first.x, box_.size.x, 0));
    if constexpr (Ids::count != 1) y = kiln_builtin_within(y, 0, box_.size.y, 1);
    if constexpr (Ids::count != 1 && Ids::count != 2) z = kiln_builtin_within(z, 0, box_.size.z, 2);
#endif
    const auto idY = static_cast<typename Ids::Y>(box_.first.y + y);
    const auto idZ = static_cast<typename Ids::Z>(box_.first.z + z);
#ifdef KILN_TRANSLATING
    kiln_builtin_become_item(x, idY, idZ, box_.size.x, box_.size.y, box_.size.z);
#else
    hostItem.axes[0].id = static_cast<Coordinate>(x);
    hostItem.axes[1].id = static_cast<Coordinate>(idY);
    hostItem.axes[2].id = static_cast<Coordinate>(idZ);
    hostItem.checked = Level;
#endif
    return static_cast<T>(detail::callWithIds(function_, x, idY, idZ));
  }

  T operator()(const Position& at) const { return (*this)(idOf(at.x), at.y, at.z); }

  [[nodiscard]] X idOf(std::int64_t x) const { return static_cast<X>(box_.first.x + x); }

private:
  F& function_;
  BoxFor<F> box_;
};

/// Gives `work(standIn)`, and makes this item itself again. After an exception it stays the item
/// that threw, which is the one to report.
template <class T, class F, class Work>
inline T asStandIn(F& function, const BoxFor<F>& box, Work work) {
#ifdef KILN_TRANSLATING
  return work(StandIn<T, F, Checked::Everything>(function, box));
#else
  const HostItem own = hostItem;
  const auto describe = [](std::int64_t first, std::int64_t size) {
    return Axis{Coordinate{first}, Coordinate{first}, Coordinate{first + (size - 1)},
                Coordinate{size},  Coordinate{1},     Coordinate{size}};
  };
  hostItem.axes[0] = describe(box.first.x, box.size.x);
  hostItem.axes[1] = describe(box.first.y, box.size.y);
  hostItem.axes[2] = describe(box.first.z, box.size.z);
  const auto run = [&] {
#ifdef KILN_TRANSLATED
    if (own.checked == Checked::Everything)
      return work(StandIn<T, F, Checked::Everything>(function, box));
#endif
    return work(StandIn<T, F, Checked::Nothing>(function, box));
  };
  const T result = run();
  hostItem = own;
  return result;
#endif
}

/// For a kernel that the thread pool runs only in the host compiler's code.
inline void skipLanes() noexcept {
#ifdef KILN_TRANSLATING
  kiln_builtin_skip_lanes();
#endif
}

/// For a kernel in groups of one, whose items each run the user's code over a long stretch. The
/// thread pool's code for it has no lanes.
inline void workAlone() noexcept {
#ifdef KILN_TRANSLATING
  kiln_builtin_work_alone();
#endif
}

} // namespace kiln::detail
