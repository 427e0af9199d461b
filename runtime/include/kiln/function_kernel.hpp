// Lambdas and functors as kernels.
#pragma once

#include <kiln/detail/binding.hpp>
#include <kiln/detail/host_item.hpp>
#include <kiln/detail/signature.hpp>
#include <kiln/kernel.hpp>
#include <kiln/range.hpp>
#include <kiln/work_item.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace kiln {

namespace detail {

template <class Ids>
struct Caller {
  static constexpr bool isValid = false;
};

/// Calls a function with the ids that it takes. Those that it does not take count as `int`.
template <IdType... Ids>
  requires(sizeof...(Ids) <= 3)
struct Caller<IdList<Ids...>> {
  template <class A = int, class B = int, class C = int>
  struct Padded {
    using X = A;
    using Y = B;
    using Z = C;
  };
  using X = typename Padded<Ids...>::X;
  using Y = typename Padded<Ids...>::Y;
  using Z = typename Padded<Ids...>::Z;

  static constexpr bool isValid = true;
  static constexpr int count = sizeof...(Ids);
  static constexpr IdParameters parameters{count, {boundsOf<X>, boundsOf<Y>, boundsOf<Z>}};
};

/// One work-item. The translator compiles each instantiation of this.
template <class F>
void runItem(F& function) {
  using Ids = Caller<IdsOf<F>>;
  if constexpr (Ids::count == 0) {
    function();
  } else if constexpr (Ids::count == 1) {
    function(kiln::getGlobalId<typename Ids::X>(0));
  } else if constexpr (Ids::count == 2) {
    function(kiln::getGlobalId<typename Ids::X>(0), kiln::getGlobalId<typename Ids::Y>(1));
  } else {
    function(kiln::getGlobalId<typename Ids::X>(0), kiln::getGlobalId<typename Ids::Y>(1),
             kiln::getGlobalId<typename Ids::Z>(2));
  }
}

/// The host's loop over items, here so that the function is inlined into it. The launch has
/// checked whatever `Level` says, and that the ids fit their types. So must the id after a row.
template <Checked Level, class F>
inline void runTile(F& function, const Tile tile) {
  using Ids = Caller<IdsOf<F>>;
  using X = typename Ids::X;
  using Y = typename Ids::Y;
  using Z = typename Ids::Z;

  const auto first = static_cast<X>(tile.x);
  const auto end = static_cast<X>(tile.x + tile.width);
  [[maybe_unused]] const std::int64_t z = valueOf(hostItem.axes[2].id);
  for (int row = 0; row < tile.height; ++row) {
    const std::int64_t y = tile.y + row;
    hostItem.axes[1].id = Coordinate{y};
    for (X x = first; x < end; ++x) {
      hostItem.axes[0].id = static_cast<Coordinate>(x);
      // Already so, but said here it lets the compiler drop the checks from the inlined body.
      hostItem.checked = Level;
      if constexpr (Ids::count == 0) {
        function();
      } else if constexpr (Ids::count == 1) {
        function(X{x});
      } else if constexpr (Ids::count == 2) {
        function(X{x}, static_cast<Y>(y));
      } else {
        function(X{x}, static_cast<Y>(y), static_cast<Z>(z));
      }
    }
  }
}

template <class F>
class FunctionKernel final : public Kernel {
  static_assert(Caller<IdsOf<F>>::isValid,
                "A kernel function takes (), (i), (x, y) or (x, y, z), each of an integer type");

public:
  explicit FunctionKernel(const F& function) : function_(function) {}
  explicit FunctionKernel(F&& function) : function_(std::move(function)) {}
  FunctionKernel(const FunctionKernel&) = default;
  FunctionKernel(FunctionKernel&&) = default;
  FunctionKernel& operator=(const FunctionKernel&) = default;
  FunctionKernel& operator=(FunctionKernel&&) = default;
  ~FunctionKernel() override { waitForLaunches(); }

  void run() override { detail::runItem(function_); }

private:
  Binding kilnBinding() override { return detail::bindFunction(function_); }
  [[nodiscard]] IdParameters kilnIdParameters() const override {
    return Caller<IdsOf<F>>::parameters;
  }
  void kilnRunTile(const Tile& tile) override {
    using X = typename Caller<IdsOf<F>>::X;
    // A function with wide ids may well be given a range that `int` cannot count.
    constexpr Checked usual = sizeof(X) > sizeof(int) ? Checked::Nothing : Checked::IdsFitInt;
    if (tile.x >= smallestId<X> && tile.x <= largestId<X> - tile.width) {
      if (hostItem.checked == Checked::Everything) {
#ifdef KILN_TRANSLATED
        return detail::runTile<Checked::Everything>(function_, tile);
#endif
      } else if (hostItem.checked >= usual) {
        return detail::runTile<usual>(function_, tile);
      }
    }
    Kernel::kilnRunTile(tile);
  }

  F function_;
};

} // namespace detail

/// A kernel that holds a copy of a lambda or functor taking `()`, `(i)`, `(x, y)` or `(x, y, z)`,
/// of any integer type; `auto` means `int`.
template <class F>
[[nodiscard]] detail::FunctionKernel<std::decay_t<F>> makeKernel(F&& function) {
  return detail::FunctionKernel<std::decay_t<F>>(std::forward<F>(function));
}

/// `makeKernel(function).execute(range)`. The device's program is built once for all calls.
template <class F>
void parallelFor(const Range& range, F&& function) {
  kiln::makeKernel(std::forward<F>(function)).execute(range);
}

} // namespace kiln
