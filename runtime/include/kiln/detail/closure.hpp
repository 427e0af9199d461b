// Names for lambdas that every compiler spells alike. The translator rewrites each lambda that
// crosses to a device as `nameClosure<Site<id, enclosing template arguments...>>(lambda)`.
#pragma once

#ifdef KILN_TRANSLATED
#pragma GCC system_header

#include <type_traits>

namespace kiln::detail {

template <unsigned long long Id, class... Arguments>
struct Site {};
template <auto Argument>
struct ValueArgument {};
template <class... Arguments>
struct PackArgument {};
template <template <class...> class Argument>
struct TemplateArgument {};

// `Bind` records a site's lambda type in the return type of `closureOf`, so that `Closure` can
// derive from the lambda without having it as a template argument.
template <class S>
struct Slot {
  friend auto closureOf(Slot);
};
template <class S, class Lambda>
struct Bind {
  friend auto closureOf(Slot<S>) { return std::type_identity<Lambda>{}; }
};

template <class S>
using LambdaAt = typename decltype(closureOf(Slot<S>{}))::type;

/// Compilers differ on whether a lambda's tail padding may be reused, so a closure takes it up.
template <class S, bool = std::is_empty_v<LambdaAt<S>>>
struct Closure : LambdaAt<S> {
  // With one dimension, g++ -Wpedantic would warn of every class that holds a closure.
  alignas(LambdaAt<S>) char kilnEnd[1][0]{}; // NOLINT(*-avoid-c-arrays): must take no room
};
template <class S>
struct Closure<S, true> : LambdaAt<S> {};

template <class S, class Lambda, auto = sizeof(Bind<S, Lambda>)>
constexpr auto nameClosure(Lambda&& lambda) noexcept(std::is_nothrow_move_constructible_v<Lambda>) {
  return Closure<S>{static_cast<Lambda&&>(lambda)};
}

} // namespace kiln::detail

/// Expands its argument and drops it.
#define KILN_DETAIL_DISCARD(value) KILN_DETAIL_DISCARD_EXPANDED(value)
#define KILN_DETAIL_DISCARD_EXPANDED(value)

#endif
