// The standard's four scans. They differ from Kiln's own in having a function for each element, an
// initial value for an inclusive scan, and sums of the initial value's type or else the elements'.
#pragma once

#include <kiln/detail/par/sum_type.hpp>

#include <functional>

namespace kiln::detail {

/// A scan's input: a function of each element of a view.
template <class Sum, class View, class F>
struct ScanTerms {
  View view;
  F function;

  Sum operator()(std::int64_t i) { return detail::callAs<Sum>(function, view.data()[i]); }
};

/// The same, with an initial value in the first term.
template <class Sum, class Rest, class Op>
struct ScanTermsAfter {
  Rest terms;
  Sum init;
  Op op;

  Sum operator()(std::int64_t i) {
    const Sum term = terms(i);
    if (i == 0) return detail::combine<Sum>(op, init, term);
    return term;
  }
};

/// A function of an index, as a view that a scan can read.
template <class F>
struct Computed {
  struct Cursor {
    F& function;
    std::int64_t start;

    Cursor operator+(std::int64_t offset) const { return {function, start + offset}; }
    auto operator[](std::int64_t i) const { return function(start + i); }
  };

  F function;

  Cursor data() { return {function, 0}; }
};

/// An output that is given each result as a `T`.
template <class T, class Element>
struct OutputAs {
  using value_type = T;
  std::span<Element> elements;

  [[nodiscard]] Element* data() const { return elements.data(); }
};

enum class ScanKind : std::uint8_t { Inclusive, InclusiveWithInit, Exclusive };

/// Gives the end of the output. An `Inclusive` scan ignores the value of `init`.
template <ScanKind Kind, class It, class Out, class T, class Op, class F>
Out scanRange(It first, It last, Out out, T init, Op op, F function) {
  using Sum = SumType<T, ResultOf<F, It>, Op>;
  using In = ScanTerms<Sum, ViewFor<F, It>, F>;
  using Output = OutputAs<T, ValueOf<Out>>;
  const std::int64_t count = detail::lengthOf(first, last);
  const auto run = [&]<class Input, class Init>(Input input, Init start) {
    detail::runScan(Strategy::SuitDevice, nullptr,
                    Scan<Sum, Computed<Input>, Output, Init, Op>{
                        {std::move(input)}, {detail::viewOf(out, count)}, start, op, count});
  };
  In terms{detail::viewFor<F>(first, count), std::move(function)};
  if constexpr (Kind == ScanKind::Exclusive) {
    run(std::move(terms), static_cast<Sum>(init));
  } else if constexpr (Kind == ScanKind::InclusiveWithInit) {
    run(ScanTermsAfter<Sum, In, Op>{std::move(terms), static_cast<Sum>(init), op}, Inclusive{});
  } else {
    run(std::move(terms), Inclusive{});
  }
  return detail::advanced(out, count);
}

} // namespace kiln::detail

namespace std {

template <kiln::detail::ParInput It, kiln::detail::ParFunction<iter_reference_t<It>> F, class T,
          kiln::detail::ParOutput<T> Out, kiln::detail::Sums<T, kiln::detail::ResultOf<F, It>> Op>
Out transform_exclusive_scan(kiln::ParallelPolicy /*policy*/, It first, It last, Out out, T init,
                             Op op, F function) {
  return kiln::detail::scanRange<kiln::detail::ScanKind::Exclusive>(
      first, last, out, init, std::move(op), std::move(function));
}

template <kiln::detail::ParInput It, kiln::detail::ParFunction<iter_reference_t<It>> F, class T,
          kiln::detail::ParOutput<T> Out, kiln::detail::Sums<T, kiln::detail::ResultOf<F, It>> Op>
Out transform_inclusive_scan(kiln::ParallelPolicy /*policy*/, It first, It last, Out out, Op op,
                             F function, T init) {
  return kiln::detail::scanRange<kiln::detail::ScanKind::InclusiveWithInit>(
      first, last, out, init, std::move(op), std::move(function));
}

template <kiln::detail::ParInput It, kiln::detail::ParFunction<iter_reference_t<It>> F,
          class T = decay_t<kiln::detail::ResultOf<F, It>>, kiln::detail::ParOutput<T> Out,
          kiln::detail::Sums<T, T> Op>
Out transform_inclusive_scan(kiln::ParallelPolicy /*policy*/, It first, It last, Out out, Op op,
                             F function) {
  return kiln::detail::scanRange<kiln::detail::ScanKind::Inclusive>(
      first, last, out, kiln::detail::anyValue<T>(), std::move(op), std::move(function));
}

template <kiln::detail::PlainInput It, class T, kiln::detail::ParOutput<T> Out,
          kiln::detail::Sums<T, iter_value_t<It>> Op = plus<>>
Out exclusive_scan(kiln::ParallelPolicy policy, It first, It last, Out out, T init, Op op = {}) {
  return std::transform_exclusive_scan(policy, first, last, out, init, std::move(op), identity());
}

template <kiln::detail::PlainInput It, class T, kiln::detail::ParOutput<T> Out,
          kiln::detail::Sums<T, iter_value_t<It>> Op>
Out inclusive_scan(kiln::ParallelPolicy policy, It first, It last, Out out, Op op, T init) {
  return std::transform_inclusive_scan(policy, first, last, out, std::move(op), identity(), init);
}

template <kiln::detail::PlainInput It, kiln::detail::ParOutput<iter_value_t<It>> Out,
          kiln::detail::Sums<iter_value_t<It>, iter_value_t<It>> Op = plus<>>
Out inclusive_scan(kiln::ParallelPolicy policy, It first, It last, Out out, Op op = {}) {
  return std::transform_inclusive_scan(policy, first, last, out, std::move(op), identity());
}

} // namespace std
