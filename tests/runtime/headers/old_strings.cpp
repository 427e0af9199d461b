// Built with `_GLIBCXX_USE_CXX11_ABI=0`, where a `Profile` has another layout than the library's.
#include <kiln/kiln.hpp>

int main() {
  return kiln::makeKernel([] {}).getProfile().fallbackReason.empty() ? 0 : 1;
}
