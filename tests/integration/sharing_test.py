"""Units that share inline code, where only one has its lambdas edited. scripts/fuzz_units.py has random cases."""

from workspace import KILN_CFLAGS, KILN_FLAGS, WorkspaceTest

SHARED = """
inline int made = 0;
[[gnu::noinline]] inline auto line(char slope, long intercept) {
  static const int number = ++made;
  const int unit = 100;
  return [=](int i) __attribute__((noinline)) { return unit * slope * i + intercept + number; };
}
inline auto& kept() { static auto f = line(1, 2); return f; }
struct Holder { decltype(line(0, 0)) f; };
long call(const Holder& holder);
template <class T> struct Solver { long solve(T a, long b); };
long elsewhere();
"""

KERNELS = """
#include "shared.hpp"
#include <kiln/kiln.hpp>
#include <cstdio>

template <class F> long second(const F& f) {
  long result = 0;
  kiln::parallelFor(1, [&](int) { result = f(1); });
  return result;
}
template <class T> long Solver<T>::solve(T a, long b) { const int two = 2; return second([=](int) { return two * a + b; }); }
template struct Solver<char>;

int main() {
  const long here = second(USE), there = elsewhere();
  std::printf("%ld %ld %d\\n", here, there, made);
}
"""

PLAIN = """
#include "shared.hpp"
long call(const Holder& holder) { return holder.f(1); }
long elsewhere() { return USE(1) + Solver<char>().solve(10, 0); }
"""


class Sharing(WorkspaceTest):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        for name, text in {"shared.hpp": SHARED, "kernels.cpp": KERNELS, "plain.cpp": PLAIN}.items():
            cls.shell.write(name, text)

    def links(self, use: str, stage: str = "-c", output: str = "kernels.o") -> list[str]:
        flags = f"-O1 '-DUSE={use}' -DKILN_SIMD=0 {KILN_CFLAGS}"
        self.shell.run(f"kiln-launch $CXX {flags} {stage} kernels.cpp -o {output} && $CXX {flags} -c plain.cpp")
        return [f"$CXX {inputs} {KILN_FLAGS} -o app" for inputs in (f"{output} plain.o", f"plain.o {output}")]

    def test_each_unit_runs_its_own_code_and_statics_stay_shared(self) -> None:
        for stage, output in (("-c", "kernels.o"), ("-S", "kernels.s")):
            for link in self.links("line(3, 7)", stage, output):
                with self.subTest(link):
                    self.assertEqual(self.shell.run(f"{link} && KILN_DEVICE=opencl ./app").out, "308 328 1\n")

    def test_a_variable_that_holds_the_lambda_is_a_link_error(self) -> None:
        for link in self.links("kept()"):
            with self.subTest(link):
                self.assertIn("kept", self.shell.run(link, 1).err)

    def test_so_is_a_function_that_takes_a_class_which_holds_it(self) -> None:
        self.shell.write("holder.cpp", KERNELS.replace("elsewhere()", "call(Holder{line(1, 2)})"))
        self.shell.run(f"kiln-launch $CXX '-DUSE=line(1, 2)' -c holder.cpp {KILN_CFLAGS} && $CXX -std=c++20 '-DUSE=line(1, 2)' -c plain.cpp")
        self.assertRegex(self.shell.run(f"$CXX holder.o plain.o {KILN_FLAGS} -o app", 1).err,
                         "undefined reference to .*call.*kiln_needs_explicit_captures")
