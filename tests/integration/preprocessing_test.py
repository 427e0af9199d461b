"""The edited copy means to the preprocessor what the original did."""

from workspace import KILN_FLAGS, WorkspaceTest

PROGRAM = """
#include <kiln/kiln.hpp>
#include <cstdio>
#ifdef __clang__
#define OWN "for/clang.hpp"
#else
#define OWN "for/gcc.hpp"
#endif
#include OWN

float onlyAMacroFile;
int scale(int x) { return 2 * x; }
#define scale(x) scale((x) + 1)
#define RUN(...) __VA_ARGS__
#define STEP 1

int main() {
  int seen[3]{};
  RUN(auto kernel = kiln::makeKernel([&](int) {
#ifdef FROM_MACRO_FILE /* over
  two lines */
#undef STEP
#define STEP \\
  5
#endif
    seen[0] = scale(1), seen[1] = STEP, seen[2] = __INCLUDE_LEVEL__;
  }));
  const bool isOpenCl = kernel.execute(1).getProfile().device.isOpenCL();
  std::printf("%d %d %d %d %d %d %d %s\\n", isOpenCl, seen[0], seen[1], seen[2], scale(2), STEP, __LINE__, COMPILER);
}
"""


class Preprocessing(WorkspaceTest):
    def test_macros_and_includes_keep_their_meaning(self) -> None:
        self.shell.write("main.cpp", PROGRAM)
        self.shell.write("for/clang.hpp", '#define COMPILER "clang"\n')
        self.shell.write("for/gcc.hpp", '#define COMPILER "gcc"\n')
        self.shell.write("macros.hpp", "#define FROM_MACRO_FILE\nint onlyAMacroFile;\n")
        self.shell.run(f"kiln-launch $CXX -imacros macros.hpp main.cpp {KILN_FLAGS} -o app")
        self.assertEqual(self.shell.run("KILN_DEVICE=opencl ./app").out, "1 4 5 0 6 5 29 gcc\n")
