// How a host object finds its descriptor. The translator's edits to a unit use these names.
#pragma once

#include <kiln/detail/closure.hpp>
#include <kiln/detail/descriptor.hpp>

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <typeinfo>

namespace kiln::detail {

/// The translated units of this executable or shared library. Each adds itself before any static
/// constructor of default priority runs.
[[gnu::visibility("hidden")]] inline Unit* linkedUnits = nullptr;

/// What the runtime needs to find a kernel's descriptor: the one with this key in `unit`, or else
/// a shared one in the list that `linked` heads.
struct Binding {
  /// Null if the object's class was not seen by the translator.
  const std::type_info* key = nullptr;
  const Unit* unit = nullptr;
  const Unit* linked = nullptr;
  void* object = nullptr;
  std::size_t objectSize = 0;
};

#ifdef KILN_TRANSLATED

/// Defined by the text that the translator appends. A template that mentions it may be kept from
/// any one unit by the linker, and that unit then holds the template's descriptor too.
static const Unit* thisUnit() noexcept;

template <class KilnType>
constexpr bool kilnMentionsLambda() noexcept {
  const std::string_view name = __PRETTY_FUNCTION__;
  return name.find("<lambda") != name.npos || name.find("(lambda ") != name.npos;
}

template <class F, class KilnNamed = KilnKeyOf<F>>
Binding bindFunction(F& function) noexcept {
#ifdef KILN_DETAIL_PARTLY_READ
  static_assert(!kilnMentionsLambda<KilnNamed>(),
                "Kiln: Clang, which reads the kernels, rejects this launch. kiln-translate "
                "--clang-errors says why [kiln-unreadable]");
#endif
  return {&typeid(KilnNamed), thisUnit(), nullptr, __builtin_addressof(function), sizeof(F)};
}

/// An object of a class derived from `KilnSelf` gets no binding: its overrides are not in that
/// class's code.
template <class KilnNamed, class KilnSelf>
Binding kilnBindClass(KilnSelf* object) noexcept {
  if (typeid(*object) != typeid(KilnSelf)) return {};
  return {&typeid(KilnNamed), thisUnit(), linkedUnits, object, sizeof(KilnSelf)};
}

#else

template <class F>
Binding bindFunction(F& /*function*/) noexcept {
  return {};
}

#endif

} // namespace kiln::detail
