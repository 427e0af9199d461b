// How the C library's functions are replaced. The executable comes first in the loader's search, so
// its definitions serve every library, even one that is preloaded. Each calls the next definition.
#pragma once

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>

namespace kiln::detail {

template <std::size_t Size>
struct SymbolName {
  // NOLINTNEXTLINE(*-avoid-c-arrays, *-explicit-*): made from a literal
  constexpr SymbolName(const char (&literal)[Size]) { std::ranges::copy(literal, text.begin()); }
  std::array<char, Size> text{};
};

template <class Function, SymbolName Name>
class Next {
public:
  static Function* get() noexcept {
    static_cast<void>(isFoundEarly);
    Function* const known = found.load(std::memory_order_relaxed);
    return known != nullptr ? known : find();
  }

private:
  [[gnu::noinline, gnu::cold]] static Function* find() noexcept {
    void* const next = dlsym(RTLD_NEXT, Name.text.data());
    // An older C library lacks a few, and then nothing calls them.
    if (next == nullptr) dlerror();
    return found = reinterpret_cast<Function*>(next);
  }

  static inline constinit std::atomic<Function*> found{nullptr};
  /// The first call may come from a signal handler, where `dlsym` is not safe.
  static inline const bool isFoundEarly = find() != nullptr;
};

} // namespace kiln::detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists

/// Starts the definition that replaces `name`. It is weak, so a program's own goes before it.
#define KILN_REPLACE(Result, name, parameters)                                                     \
  extern "C" [[gnu::visibility("hidden")]] Result kilnOwn_##name parameters;                       \
  extern "C" [[gnu::weak, gnu::alias("kilnOwn_" #name), gnu::visibility("default")]]               \
  Result kilnExported_##name parameters __asm__(#name);                                            \
  extern "C" Result kilnOwn_##name parameters

/// The definition that was replaced.
#define KILN_NEXT(name) ::kiln::detail::Next<decltype(kilnOwn_##name), #name>::get()

/// Replaces `name` by a statement and then the call. What the statement declares outlasts the call.
#define KILN_BEFORE(Result, name, parameters, arguments, ...)                                      \
  KILN_REPLACE(Result, name, parameters) {                                                         \
    [[maybe_unused]] constexpr const char* caller = #name;                                         \
    __VA_ARGS__;                                                                                   \
    return KILN_NEXT(name) arguments;                                                              \
  }

// NOLINTEND(bugprone-macro-parentheses)
