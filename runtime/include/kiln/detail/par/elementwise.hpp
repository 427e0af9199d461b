// The standard algorithms that are one `parallelFor`.
#pragma once

#include <kiln/detail/par/iterators.hpp>
#include <kiln/function_kernel.hpp>

#include <functional>

namespace kiln::detail {

template <class I, class F>
struct VisitEach {
  Items<I> items;
  F function;

  void operator()(typename Items<I>::Id id) {
    static_cast<void>(detail::call(function, items(id)));
  }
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

template <class I, class F>
void visitEach(I first, std::int64_t count, F function) {
  const Items<I> items{first, count};
  kiln::parallelFor(items.range(), VisitEach<I, F>{items, std::move(function)});
}

/// Gives the end of the output.
template <class Map, class O>
O storeEach(Map map, O out) {
  const auto items = map.items;
  kiln::parallelFor(items.range(),
                    StoreEach<ValueOf<O>, Map>{std::move(map), detail::cursorOf(out, items.count)});
  return detail::advanced(out, items.count);
}

} // namespace kiln::detail

namespace std {

template <kiln::detail::ParInput I, kiln::detail::ParFunction<iter_reference_t<I>> F>
void for_each(kiln::ParallelPolicy /*policy*/, I first, I last, F function) {
  kiln::detail::visitEach(first, kiln::detail::lengthOf(first, last), std::move(function));
}

template <kiln::detail::ParInput I, convertible_to<int64_t> Size,
          kiln::detail::ParFunction<iter_reference_t<I>> F>
I for_each_n(kiln::ParallelPolicy /*policy*/, I first, Size size, F function) {
  const auto count = static_cast<int64_t>(size);
  if (count <= 0) return first;
  kiln::detail::visitEach(first, count, std::move(function));
  return kiln::detail::advanced(first, count);
}

template <kiln::detail::ParInput I, kiln::detail::ParFunction<iter_reference_t<I>> F,
          kiln::detail::ParOutput<kiln::detail::ResultOf<F, I>> O>
O transform(kiln::ParallelPolicy /*policy*/, I first, I last, O out, F function) {
  return kiln::detail::storeEach(kiln::detail::mapOf(first, last, std::move(function)), out);
}

template <kiln::detail::ParInput I, kiln::detail::ParInput J,
          kiln::detail::ParFunction<iter_reference_t<I>, iter_reference_t<J>> F,
          kiln::detail::ParOutput<decay_t<kiln::detail::ResultOf<F, I, J>>> O>
O transform(kiln::ParallelPolicy /*policy*/, I first, I last, J second, O out, F function) {
  return kiln::detail::storeEach(kiln::detail::mapOf(first, last, second, std::move(function)),
                                 out);
}

template <kiln::detail::PlainInput I, kiln::detail::ParOutput<iter_reference_t<I>> O>
O copy(kiln::ParallelPolicy /*policy*/, I first, I last, O out) {
  return kiln::detail::storeEach(kiln::detail::mapOf(first, last, identity()), out);
}

template <kiln::detail::Plain T, kiln::detail::ParOutput<const T&> O>
void fill(kiln::ParallelPolicy /*policy*/, O first, O last, const T& value) {
  const int64_t count = kiln::detail::lengthOf(first, last);
  kiln::parallelFor(count, kiln::detail::FillEach<iter_value_t<O>, T>{
                               kiln::detail::cursorOf(first, count), value});
}

} // namespace std
