// An argument of a hand-written kernel, with its type erased.
#pragma once

#include <kiln/buffer.hpp>
#include <kiln/detail/container.hpp>
#include <kiln/local.hpp>
#include <kiln/vector_types.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace kiln::detail {

/// As much of a type as can be compared with one in OpenCL C.
struct NumberType {
  enum class Kind : std::uint8_t { Other, Integer, FloatingPoint };

  Kind kind = Kind::Other;
  std::size_t size = 0; ///< Of one component.

  friend bool operator==(const NumberType&, const NumberType&) = default;
};

template <class T>
inline constexpr NumberType numberTypeOf{
    std::is_floating_point_v<T>                  ? NumberType::Kind::FloatingPoint
    : std::is_integral_v<T> || std::is_enum_v<T> ? NumberType::Kind::Integer
                                                 : NumberType::Kind::Other,
    sizeof(T)};
template <class T, int Size>
inline constexpr NumberType numberTypeOf<Vector<T, Size>> = numberTypeOf<T>;

struct ProgramArgument {
  enum class Kind : std::uint8_t { Value, ConstContainer, Container, Buffer, Local };

  Kind kind;
  NumberType type; ///< Of the value, or of an element.
  std::size_t count;
  std::size_t bytes;
  const void* data = nullptr; ///< For a `Buffer`, its handle.
};

template <class T>
inline constexpr bool isLocal = false;
template <class T>
inline constexpr bool isLocal<Local<T>> = true;

template <class T>
concept PlainData = std::is_trivially_destructible_v<T> && !std::is_pointer_v<T> && !Borrowed<T>;

template <class T>
ProgramArgument describeArgument(T& given) {
  using Kind = ProgramArgument::Kind;
  using Bare = std::remove_const_t<T>;
  if constexpr (Iterable<T>) {
    using Element = ElementOf<T>;
    static_assert(Contiguous<T> && PlainData<Element>,
                  "A container for a kiln::Program holds plain data, in one piece");
    const auto count = static_cast<std::size_t>(std::size(given));
    ProgramArgument array{Kind::Local, numberTypeOf<Element>, count, count * sizeof(Element)};
    if constexpr (isBuffer<T>) {
      array.kind = Kind::Buffer;
      array.data = BufferAccess::handleOf(given);
    } else if constexpr (!isLocal<Bare>) {
      constexpr bool isConst = std::is_const_v<std::remove_pointer_t<decltype(std::data(given))>>;
      array.kind = isConst ? Kind::ConstContainer : Kind::Container;
      array.data = std::data(given);
    }
    return array;
  } else {
    static_assert(PlainData<Bare>, "An argument of a kiln::Program is plain data, a container, a "
                                   "Buffer or a Local; wrap a pointer in a std::span");
    return {Kind::Value, numberTypeOf<Bare>, 1, sizeof(T), __builtin_addressof(given)};
  }
}

} // namespace kiln::detail
