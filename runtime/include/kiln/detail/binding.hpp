// How a host object finds its descriptor. The translator's edits to a unit use these names.
#pragma once

#include <kiln/detail/descriptor.hpp>

#include <cstddef>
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

template <class F>
Binding bindFunction(F& function) noexcept {
  return {&typeid(F), thisUnit(), nullptr, __builtin_addressof(function), sizeof(F)};
}

/// An object of a class derived from `Self` gets no binding: its overrides are not in `Self`'s
/// code.
template <class Key, class Self>
Binding bindClass(Self* self) noexcept {
  if (typeid(*self) != typeid(Self)) return {};
  return {&typeid(Key), thisUnit(), linkedUnits, self, sizeof(Self)};
}

#else

template <class F>
Binding bindFunction(F& /*function*/) noexcept {
  return {};
}

#endif

} // namespace kiln::detail
