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
inline auto step(char by, long from) { const int one = 1; return [=](int i) { return one * from + by * i; }; }
template <class T> struct Maker {
  Maker();
  T step();
  auto make(char by, T from) { const int one = 1; return [=](int i) { return one * from + by * i; }; }
};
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
template <class T> Maker<T>::Maker() {}
template <class T> T Maker<T>::step() { return 0; }
template struct Maker<float>;

int main() {
  const long here = second(USE), there = elsewhere();
  std::printf("%ld %ld %d\\n", here, there, made);
}
"""

PLAIN = """
#include "shared.hpp"
long call(const Holder& holder) { return holder.f(1); }
long elsewhere() { return USE(1) + Solver<char>().solve(10, 0) + Maker<float>().step(); }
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

    def test_a_namesake_of_an_edited_function_keeps_its_symbol(self) -> None:
        for link in self.links("step(3, 7)"):
            with self.subTest(link):
                self.assertEqual(self.shell.run(f"{link} && KILN_DEVICE=opencl ./app").out, "10 30 0\n")

    def test_an_untranslated_instantiation_that_makes_the_lambda_is_a_link_error(self) -> None:
        self.shell.write("maker.cpp", '#include "shared.hpp"\ntemplate <class T> Maker<T>::Maker() {}\n'
                         "template struct Maker<long>;\nlong elsewhere() { return 0; }")
        self.shell.write("user.cpp", KERNELS.replace("int main", "extern template struct Maker<long>;\nint main")
                         .replace("template <class T> Maker<T>::Maker() {}", ""))
        self.shell.run(f"kiln-launch $CXX '-DUSE=Maker<long>().make(1, 2)' -c user.cpp {KILN_CFLAGS} && $CXX -std=c++20 -c maker.cpp")
        self.assertRegex(self.shell.run(f"$CXX user.o maker.o {KILN_FLAGS} -o app", 1).err,
                         "undefined reference to .*make.*kiln_needs_explicit_captures")

    def test_a_variable_that_holds_the_lambda_is_a_link_error(self) -> None:
        for link in self.links("kept()"):
            with self.subTest(link):
                self.assertIn("kept", self.shell.run(link, 1).err)

    def test_so_is_a_function_that_takes_a_class_which_holds_it(self) -> None:
        self.shell.write("holder.cpp", KERNELS.replace("elsewhere()", "call(Holder{line(1, 2)})"))
        self.shell.run(f"kiln-launch $CXX '-DUSE=line(1, 2)' -c holder.cpp {KILN_CFLAGS} && $CXX -std=c++20 '-DUSE=line(1, 2)' -c plain.cpp")
        self.assertRegex(self.shell.run(f"$CXX holder.o plain.o {KILN_FLAGS} -o app", 1).err,
                         "undefined reference to .*call.*kiln_needs_explicit_captures")
