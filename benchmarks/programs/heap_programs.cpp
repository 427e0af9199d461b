// The programs on ordinary heap arrays, with no `Batch`. This unit is built with MANAGED.
#define KILN_PROGRAM_BODY
#include "heap_arrays.hpp"
#include "programs.hpp"

#include <kiln/kiln.hpp>

#include <functional>

namespace kiln::bench {
namespace {

template <template <class> class Storage>
struct OnHeap : HeapPlatform<Storage> {
  template <class Body, class... T>
  static void forEach(int count, const Body& body, const Storage<T>&... arrays) {
    parallelFor(count, [&](int i) { body(i, arrays.data()...); });
  }
  template <class Body, class... T>
  static void forEach(int width, int height, const Body& body, const Storage<T>&... arrays) {
    parallelFor(Range::create2D(width, height),
                [&](int x, int y) { body(x, y, arrays.data()...); });
  }
  template <class Body, class... T>
  static double sum(int count, const Body& body, const Storage<T>&... arrays) {
    return reduce(count, 0.0, std::plus(), [&](int i) { return body(i, arrays.data()...); });
  }
};

} // namespace

std::vector<WholeProgram> vectorPrograms() { return programsOn<OnHeap<PlainVector>>(); }

std::vector<WholeProgram> newArrayPrograms() { return programsOn<OnHeap<NewArray>>(); }

} // namespace kiln::bench
