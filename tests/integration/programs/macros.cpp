// Works out a number from macros, in a kernel and on the host.
#include <kiln/kiln.hpp>

#include <array>
#include <cstdio>
#include <type_traits>

#ifndef FROM_WRAPPER
#define FROM_WRAPPER 0
#endif
#ifndef FROM_WP
#define FROM_WP 0
#endif
#ifndef FROM_X
#define FROM_X 0
#endif

static int choices() {
  int sets = std::is_signed_v<char> ? 16 : 0;
#ifdef __SSE4_2__
  sets |= 1;
#endif
#ifdef __AVX2__
  sets |= 2;
#endif
#ifdef __FMA__
  sets |= 4;
#endif
#ifdef __AVX512F__
  sets |= 8;
#endif
  return sets;
}

int main() try {
  std::array<int, 2> seen{};
  auto kernel = kiln::makeKernel(
      [&](int i) { seen[i] = i == 0 ? FROM_WRAPPER + FROM_WP + FROM_X : choices(); });
  const bool isOpenCl = kernel.execute(2).getProfile().device.isOpenCL();
  std::printf("%d, %s the host sees it, on %s\n", seen[0], seen[1] == choices() ? "as" : "not as",
              isOpenCl ? "opencl" : "the host");
} catch (const kiln::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
