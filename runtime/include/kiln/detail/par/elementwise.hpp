// The standard algorithms that are one `parallelFor`.
#pragma once

#include <kiln/detail/par/iterators.hpp>
#include <kiln/function_kernel.hpp>

#include <functional>

namespace kiln::detail {

template <class It, class F>
struct VisitEach {
  Items<It> items;
  F function;

  void operator()(typename Items<It>::Id id) { detail::callAs<void>(function, items(id)); }
};

template <class T, class Map>
struct StoreEach {
  Map map;
  T* out;

  void operator()(typename Map::Id id) { detail::assign(out[map.items.indexOf(id)], map(id)); }
};

template <class T, class Value>
struct FillEach {
  T* out;
  Value value;

  void operator()(std::int64_t i) const { detail::assign(out[i], value); }
};

template <class It, class F>
void visitEach(It first, std::int64_t count, F function) {
  const Items<It> items{first, count};
  kiln::parallelFor(items.range(), VisitEach<It, F>{items, std::move(function)});
}

/// Gives the end of the output.
template <class Map, class Out>
Out storeEach(Map map, Out out) {
  const auto items = map.items;
  kiln::parallelFor(items.range(), StoreEach<ValueOf<Out>, Map>{
                                       std::move(map), detail::cursorOf(out, items.count)});
  return detail::advanced(out, items.count);
}

} // namespace kiln::detail

namespace std {

template <kiln::detail::ParInput It, kiln::detail::ParFunction<iter_reference_t<It>> F>
void for_each(kiln::ParallelPolicy /*policy*/, It first, It last, F function) {
  kiln::detail::visitEach(first, kiln::detail::lengthOf(first, last), std::move(function));
}

template <kiln::detail::ParInput It, convertible_to<int64_t> Size,
          kiln::detail::ParFunction<iter_reference_t<It>> F>
It for_each_n(kiln::ParallelPolicy /*policy*/, It first, Size size, F function) {
  const auto count = static_cast<int64_t>(size);
  if (count <= 0) return first;
  kiln::detail::visitEach(first, count, std::move(function));
  return kiln::detail::advanced(first, count);
}

template <kiln::detail::ParInput It, kiln::detail::ParFunction<iter_reference_t<It>> F,
          kiln::detail::ParOutput<kiln::detail::ResultOf<F, It>> Out>
Out transform(kiln::ParallelPolicy /*policy*/, It first, It last, Out out, F function) {
  return kiln::detail::storeEach(kiln::detail::mapOf(first, last, std::move(function)), out);
}

template <kiln::detail::ParInput It, kiln::detail::ParInput It2,
          kiln::detail::ParFunction<iter_reference_t<It>, iter_reference_t<It2>> F,
          kiln::detail::ParOutput<decay_t<kiln::detail::ResultOf<F, It, It2>>> Out>
Out transform(kiln::ParallelPolicy /*policy*/, It first, It last, It2 second, Out out, F function) {
  return kiln::detail::storeEach(kiln::detail::mapOf(first, last, second, std::move(function)),
                                 out);
}

template <kiln::detail::PlainInput It, kiln::detail::ParOutput<iter_reference_t<It>> Out>
Out copy(kiln::ParallelPolicy /*policy*/, It first, It last, Out out) {
  return kiln::detail::storeEach(kiln::detail::mapOf(first, last, identity()), out);
}

template <kiln::detail::Plain T, kiln::detail::ParOutput<const T&> Out>
void fill(kiln::ParallelPolicy /*policy*/, Out first, Out last, const T& value) {
  const int64_t count = kiln::detail::lengthOf(first, last);
  kiln::parallelFor(count, kiln::detail::FillEach<iter_value_t<Out>, T>{
                               kiln::detail::cursorOf(first, count), value});
}

template <kiln::detail::PlainInput It, convertible_to<int64_t> Size,
          kiln::detail::ParOutput<iter_reference_t<It>> Out>
Out copy_n(kiln::ParallelPolicy policy, It first, Size size, Out out) {
  const auto count = static_cast<int64_t>(size);
  return count <= 0 ? out : std::copy(policy, first, kiln::detail::advanced(first, count), out);
}

template <kiln::detail::Plain T, kiln::detail::ParOutput<const T&> Out,
          convertible_to<int64_t> Size>
Out fill_n(kiln::ParallelPolicy policy, Out first, Size size, const T& value) {
  const auto count = static_cast<int64_t>(size);
  const Out last = kiln::detail::advanced(first, count > 0 ? count : 0);
  std::fill(policy, first, last, value);
  return last;
}

} // namespace std
