// Does what multiples.cpp does, in OpenCL C, so it needs no translator.
#include <kiln/kiln.hpp>

#include <cstdio>
#include <vector>

int main() try {
  std::vector<int> multiples(4);
  kiln::Program program{
      "kernel void fill(global int* out) { out[get_global_id(0)] = 3 * (get_global_id(0) + 1); }"};
  program.execute("fill", 4, multiples);
  for (const int multiple : multiples) std::printf("%d ", multiple);
  std::printf("on %s\n", kiln::Device::best().isOpenCL() ? "opencl" : "the host");
} catch (const kiln::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
