// What lets one kernel body serve Kiln and its peers.
//
// A body is a struct whose members are the kernel's scalars. Its call operator takes an item's ids,
// then the inputs as pointers to const, then the outputs.
#pragma once

#ifdef __CUDACC__
#define KILN_SUITE_BODY __device__
#else
#include <kiln/atomic.hpp>
#ifndef KILN_SUITE_BODY
#define KILN_SUITE_BODY
#endif
#endif

namespace kiln::bench {

KILN_SUITE_BODY inline void addAtomically(unsigned& place, unsigned value) {
#ifdef __CUDACC__
  atomicAdd(&place, value);
#else
  atomicAdd(place, value);
#endif
}

/// A body takes `Dims` ids of type `Id`, and then a pointer to each of `Elements`.
template <class Id, int Dims, class... Elements>
struct Parameters {};

template <class Body, class Id, class... Elements>
Parameters<Id, 1, Elements...> parametersOf(void (Body::*)(Id, Elements*...) const);
template <class Body, class Id, class... Elements>
Parameters<Id, 2, Elements...> parametersOf(void (Body::*)(Id, Id, Elements*...) const);
template <class Body, class Id, class... Elements>
Parameters<Id, 3, Elements...> parametersOf(void (Body::*)(Id, Id, Id, Elements*...) const);

template <class Body>
using ParametersOf = decltype(parametersOf(&Body::operator()));

} // namespace kiln::bench
