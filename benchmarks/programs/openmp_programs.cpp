// The programs as plain OpenMP on `std::vector`s. This unit is built twice, with OFFLOAD and
// without Kiln, and KILN_OPENMP_PROGRAMS names its function.
#define KILN_PROGRAM_BODY
#include "heap_arrays.hpp"
#include "programs.hpp"

namespace kiln::bench {
namespace {

struct WithOpenMp : HeapPlatform<PlainVector> {
  template <class Body, class... T>
  static void forEach(int count, const Body& body, const Array<T>&... arrays) {
#pragma omp parallel for
    for (int i = 0; i < count; ++i) body(i, arrays.data()...);
  }
  template <class Body, class... T>
  static void forEach(int width, int height, const Body& body, const Array<T>&... arrays) {
#pragma omp parallel for
    for (int y = 0; y < height; ++y)
      for (int x = 0; x < width; ++x) body(x, y, arrays.data()...);
  }
  template <class Body, class... T>
  static double sum(int count, const Body& body, const Array<T>&... arrays) {
    double total = 0;
#pragma omp parallel for reduction(+ : total)
    for (int i = 0; i < count; ++i) total += body(i, arrays.data()...);
    return total;
  }
};

} // namespace

std::vector<WholeProgram> KILN_OPENMP_PROGRAMS() { return programsOn<WithOpenMp>(); }

} // namespace kiln::bench
