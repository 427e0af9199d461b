// Which ids a lambda or functor takes.
#pragma once

#include <type_traits>

namespace kiln::detail {

template <class... Ids>
struct IdList {};
struct NotAKernel {};

template <class R, class... A>
IdList<std::remove_cvref_t<A>...> parametersOf(R (*)(A...));
template <class R, class C, class... A>
IdList<std::remove_cvref_t<A>...> parametersOf(R (C::*)(A...));
template <class R, class C, class... A>
IdList<std::remove_cvref_t<A>...> parametersOf(R (C::*)(A...) const);
template <class R, class C, class... A>
IdList<std::remove_cvref_t<A>...> parametersOf(R (C::*)(A...) &);
template <class R, class C, class... A>
IdList<std::remove_cvref_t<A>...> parametersOf(R (C::*)(A...) const&);

template <class F, class... Autos>
concept HasAutos = requires { detail::parametersOf(&F::template operator()<Autos...>); };

/// Asking about a generic lambda instantiates its body, so every question here has `int` for each
/// `auto`: the one instantiation that a launch needs anyway.
template <class F>
auto deduceIds() {
  if constexpr (requires(F function) { detail::parametersOf(function); }) {
    return decltype(detail::parametersOf(F{})){};
  } else if constexpr (requires { detail::parametersOf(&F::operator()); }) {
    return decltype(detail::parametersOf(&F::operator())){};
  } else if constexpr (HasAutos<F, int>) {
    return decltype(detail::parametersOf(&F::template operator()<int>)) {};
  } else if constexpr (HasAutos<F, int, int>) {
    return decltype(detail::parametersOf(&F::template operator()<int, int>)) {};
  } else if constexpr (std::is_invocable_v<F&, int>) {
    return IdList<int>{};
  } else if constexpr (std::is_invocable_v<F&, int, int>) {
    return IdList<int, int>{};
  } else if constexpr (std::is_invocable_v<F&, int, int, int>) {
    return IdList<int, int, int>{};
  } else if constexpr (std::is_invocable_v<F&>) {
    return IdList<>{};
  } else {
    return NotAKernel{};
  }
}

template <class F>
using IdsOf = decltype(deduceIds<F>());

} // namespace kiln::detail
