// Prints what two kernels work out, and what the compiler says of places in the source.
#include "doubler.hpp"

#include <cstdio>
#include <source_location>

#define FILL(values, value)                                                                        \
  kiln::parallelFor(static_cast<int>((values).size()), [&](int i) { (values)[i] += (value); })

int main() try {
  Doublé doubler;
  doubler.execute(2);
  const int größe = sizeof(R"(two
lines)"); // COMMENT
  std::vector<int>& números = doubler.values;
  FILL(números, größe + static_cast<int>(std::source_location::current().line()));
  std::printf("%d %d at %d, on %s\n", números[0], números[1], __LINE__,
              doubler.getProfile().device.isOpenCL() ? "opencl" : "the host");
} catch (const kiln::Error& error) {
  std::puts(error.what());
  return 1;
}
