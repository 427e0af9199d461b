// What the translator's edits to a unit refer to. Compilers disagree on the names of lambdas and of
// what is local to a function, so each such place in the source gets a `KilnSite`.
//
// An edit may come before the unit has included or configured anything, and after it has defined
// any macro. So this header includes nothing, and every name in it starts with "kiln".
#pragma once

#ifdef KILN_TRANSLATED
#pragma GCC system_header

namespace kiln::detail {

/// A place in the source, and the arguments of the templates round it.
template <unsigned long long KilnId, class... KilnArguments>
struct KilnSite {};
template <auto KilnArgument>
struct KilnValue {};
template <auto KilnArgument>
constexpr auto kilnValueOf(KilnValue<KilnArgument>) noexcept {
  return KilnArgument;
}
template <class... KilnArguments>
struct KilnPack {};
template <template <class...> class KilnArgument>
struct KilnTemplate {};
template <template <auto...> class KilnArgument>
struct KilnTemplateOfValues {};
template <template <class, auto, auto...> class KilnArgument>
struct KilnTemplateOfBoth {};

/// A type that stands for a template. No one kind of parameter takes every template.
template <template <class...> class KilnArgument>
KilnTemplate<KilnArgument> kilnTemplateOf(int);
template <template <auto...> class KilnArgument>
KilnTemplateOfValues<KilnArgument> kilnTemplateOf(long);
template <template <class, auto, auto...> class KilnArgument>
KilnTemplateOfBoth<KilnArgument> kilnTemplateOf(...);

template <class KilnType>
struct KilnIdentity {
  using KilnIs = KilnType;
};

/// The slot is nested so that argument-dependent lookup does not instantiate `KilnFrom`.
template <class KilnFrom>
struct KilnEntry {
  struct KilnSlot {
    friend auto kilnLookUp(KilnSlot);
    friend const volatile void* kilnAddressOf(KilnSlot);
  };
};
template <class KilnFrom>
using KilnSlotOf = typename KilnEntry<KilnFrom>::KilnSlot;

/// A map between types. Instantiating this adds an entry, and `KilnBound` reads it.
template <class KilnFrom, class KilnTo>
struct KilnBind {
  friend auto kilnLookUp(KilnSlotOf<KilnFrom>) { return KilnIdentity<KilnTo>{}; }
};
template <class KilnFrom>
using KilnBound = typename decltype(kilnLookUp(KilnSlotOf<KilnFrom>{}))::KilnIs;

/// `true ? lambda : KilnName<Site>{}` is the lambda itself, neither copied nor moved. Asking for
/// the conversion binds the lambda's type to its site.
template <class KilnPlace>
struct KilnName {
  template <class KilnLambda, auto = sizeof(KilnBind<KilnLambda, KilnPlace>)>
  constexpr operator KilnLambda() const noexcept {
    __builtin_unreachable();
  }
};

/// Stands in for a lambda where `KilnKeyOf` could not reach it, or whose tail padding another
/// member might take. Compilers differ on whether one may, so a closure takes it up.
template <class KilnPlace>
struct KilnClosure : KilnBound<KilnPlace> {
  // With one dimension, g++ -Wpedantic would warn of every class that holds a closure.
  alignas(KilnBound<KilnPlace>) char kilnEnd[1][0]{}; // NOLINT(*-avoid-c-arrays): takes no room
};
template <class KilnPlace>
  requires(__is_empty(KilnBound<KilnPlace>))
struct KilnClosure<KilnPlace> : KilnBound<KilnPlace> {};

template <class KilnPlace, class KilnLambda, auto = sizeof(KilnBind<KilnPlace, KilnLambda>)>
constexpr auto kilnWrap(KilnLambda&& kilnLambda) noexcept(
    noexcept(KilnLambda(static_cast<KilnLambda&&>(kilnLambda)))) {
  return KilnClosure<KilnPlace>{static_cast<KilnLambda&&>(kilnLambda)};
}

template <class KilnType>
struct KilnKey : KilnIdentity<KilnType> {};

/// The type with each named lambda replaced by its site, so that every compiler mangles it alike.
/// `rewrite/name_types.cpp` in the translator follows the same rules.
template <class KilnType>
using KilnKeyOf = typename KilnKey<KilnType>::KilnIs;

template <class KilnType>
concept KilnHasSite = requires { kilnLookUp(KilnSlotOf<KilnType>{}); };

template <KilnHasSite KilnType>
struct KilnKey<KilnType> : KilnKey<KilnBound<KilnType>> {};
template <class KilnType>
struct KilnKey<const KilnType> : KilnIdentity<const KilnKeyOf<KilnType>> {};
template <class KilnType>
struct KilnKey<KilnType*> : KilnIdentity<KilnKeyOf<KilnType>*> {};
template <class KilnType>
struct KilnKey<KilnType&> : KilnIdentity<KilnKeyOf<KilnType>&> {};
template <class KilnType>
struct KilnKey<KilnType&&> : KilnIdentity<KilnKeyOf<KilnType>&&> {};
template <unsigned long long KilnId, class... KilnArguments>
struct KilnKey<KilnSite<KilnId, KilnArguments...>>
    : KilnIdentity<KilnSite<KilnId, KilnKeyOf<KilnArguments>...>> {};
template <template <class...> class KilnClass, class... KilnArguments>
  requires(!KilnHasSite<KilnClass<KilnArguments...>> &&
           !__is_same(KilnPack<KilnArguments...>, KilnPack<KilnKeyOf<KilnArguments>...>))
struct KilnKey<KilnClass<KilnArguments...>>
    : KilnIdentity<KilnPack<KilnTemplate<KilnClass>, KilnKeyOf<KilnArguments>...>> {};

/// Gives the end of the unit the address of a function's static, which `KilnLocal` can name.
template <class KilnPlace, class KilnLocal>
struct KilnExport {
  friend const volatile void* kilnAddressOf(KilnSlotOf<KilnPlace>) {
    return KilnLocal::kilnAddress();
  }
};

} // namespace kiln::detail

/// Expands its argument and drops it.
#define KILN_DETAIL_DISCARD(value) KILN_DETAIL_DISCARD_EXPANDED(value)
#define KILN_DETAIL_DISCARD_EXPANDED(value)

#endif
