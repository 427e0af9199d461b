// One build of the shared library serves units that are compiled with other flags than its own.
#pragma once

#include <cstddef> // For the standard library's configuration.

/// Marks what the shared library exports; everything else in it is hidden.
#define KILN_API __attribute__((visibility("default")))

/// With `_GLIBCXX_DEBUG` a `std::vector` is another type, so none may pass to or from the library.
/// This marks an inline function that returns one, so that the linker keeps a copy for each mode.
#ifdef _GLIBCXX_DEBUG
#define KILN_RETURNS_VECTOR __attribute__((abi_tag("debug")))
#else
#define KILN_RETURNS_VECTOR
#endif

/// Marks an exported function that only a library with the same standard library has. If it has
/// another, the link fails with a name that says so.
#ifdef _LIBCPP_VERSION
#define KILN_SAME_STANDARD_LIBRARY __attribute__((abi_tag("needs_libkiln_built_with_libcxx")))
#else
#define KILN_SAME_STANDARD_LIBRARY __attribute__((abi_tag("needs_libkiln_built_with_libstdcxx")))
#endif

/// Marks an exported function that returns a `std::string`, or a class that holds one. If the
/// library's strings are of another kind, the link fails with a name that says so.
#if defined(_LIBCPP_VERSION)
#define KILN_RETURNS_STRING KILN_SAME_STANDARD_LIBRARY
#elif defined(__GLIBCXX__) && !_GLIBCXX_USE_CXX11_ABI
#define KILN_RETURNS_STRING                                                                        \
  __attribute__((abi_tag("needs_libkiln_built_with_GLIBCXX_USE_CXX11_ABI_0")))
#else
#define KILN_RETURNS_STRING
#endif
