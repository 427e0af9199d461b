// Where the algorithms call a user's function, or assign between a user's types. The conversions
// are the user's choice, and the standard library's algorithms make them without a warning.
#pragma once

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wdouble-promotion"
#pragma GCC diagnostic ignored "-Wfloat-conversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"

namespace kiln::detail {

/// The result may refer to a converted argument, so it is converted while that lives.
template <class Result, class F, class... Arguments>
inline Result callAs(F& function, Arguments&&... arguments) {
  return static_cast<Result>(function(static_cast<Arguments&&>(arguments)...));
}

template <class F, class... Arguments>
inline bool holds(F& predicate, Arguments&&... arguments) {
  return static_cast<bool>(predicate(static_cast<Arguments&&>(arguments)...));
}

template <class To, class From>
inline void assign(To& to, From&& from) {
  to = static_cast<From&&>(from); // NOLINT(bugprone-signed-char-misuse)
}

template <class F, class... Arguments>
concept Predicate = requires(F& predicate, Arguments&&... arguments) {
  static_cast<bool>(predicate(static_cast<Arguments&&>(arguments)...));
};

} // namespace kiln::detail

#pragma GCC diagnostic pop
