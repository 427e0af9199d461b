// Only compiled, to see which versions of its SIMD code the object file holds.
#include <kiln/kiln.hpp>

void doubleAll(const kiln::Buffer<float>& values) {
  kiln::parallelFor(values.size(), [=](int i) { values[i] *= 2; });
}
