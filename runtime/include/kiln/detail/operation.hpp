// The binary operations that reductions and scans take.
#pragma once

#include <kiln/detail/user_code.hpp>

namespace kiln::detail {

/// `std::plus<>`, without the cost of parsing <functional>.
struct Plus {
  template <class T>
  constexpr auto operator()(const T& a, const T& b) const {
    return a + b;
  }
};

/// The operation gets copies, so that it never sees shared memory. A sum of `char`s is an `int`,
/// and is converted back.
template <class T, class Op>
inline T combine(Op& op, T left, T right) {
  return detail::callAs<T>(op, left, right);
}

} // namespace kiln::detail
