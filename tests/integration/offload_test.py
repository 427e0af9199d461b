"""OpenMP programs that know nothing of Kiln, built with OFFLOAD."""

import os
import sys
import unittest

from workspace import HERE, PREFIX, WorkspaceTest

SCRIPTS = HERE.parent.parent / "scripts"
sys.path.append(str(SCRIPTS))
import offload_check

PLAIN = "$CXX -std=c++20 -fopenmp -Wall -Wextra -Wshadow -Werror"
OFFLOAD = f"kiln-launch {PLAIN} -DKILN_REMARKS $(pkg-config --cflags kiln-offload)"
LIBS = "$(pkg-config --libs kiln-offload)"
RUN = "OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive KILN_STATS=1"
IS_LONG = "KILN_TEST_LONG" in os.environ
LOOP = """
#include <cstdio>
{before}
int main() {{
  static int values[100000];
#pragma omp parallel for
  for (int i = 0; i < 100000; ++i) values[i] = i;
  std::printf("%d\\n", values[99999]);
}}
"""


class Programs(WorkspaceTest):
    template = "offload"

    def check(self, *files: str, flags: str = "-O1", libraries: str = "") -> None:
        self.shell.run(f"{PLAIN} {files[0]} {libraries} -o plain")
        built = self.shell.run(f"{OFFLOAD} {flags} {files[0]} {LIBS} {libraries} -o offloaded")
        marks = offload_check.read_marks([self.shell.path / file for file in files])
        self.assertEqual(list(offload_check.check_remarks(marks, offload_check.read_remarks(built.err))), [])
        runs = offload_check.check_runs(self.shell.path / "plain", self.shell.path / "offloaded", marks)
        self.assertEqual(list(runs), [])

    def test_loops(self) -> None:
        self.check("loops.cpp", "scale.hpp")

    def test_chunks(self) -> None:
        self.check("chunks.cpp")

    def test_loops_that_stay(self) -> None:
        self.check("stays.cpp", flags="-O0")

    @unittest.skipUnless(IS_LONG, "<execution> takes long to compile")
    def test_standard_algorithms(self) -> None:
        self.check("algorithms.cpp", libraries="-ltbb")

    def test_random_loops(self) -> None:
        count = 40 if IS_LONG else 4
        self.shell.run(f"'{sys.executable}' -B '{SCRIPTS}/fuzz_offload.py' 1 {count} --compiler $CXX "
                       f"--build '{os.environ['KILN_TEST_BUILD']}'")


class NeverBreaksABuild(WorkspaceTest):
    template = "offload"

    def assert_stays(self, text: str, why: str, flags: str = "") -> None:
        self.shell.write("odd.cpp", text)
        built = self.shell.run(f"{OFFLOAD} {flags} odd.cpp {LIBS} -o odd")
        self.assertRegex(built.err, rf"^odd.cpp:\d+:1: remark: not offloaded: .*{why}.*\n$")
        result = self.shell.run(f"{RUN} KILN_OFFLOAD=always ./odd")
        self.assertEqual((result.out, result.err), ("99999\n", ""))

    def test_without_openmp(self) -> None:
        self.assert_stays(LOOP.format(before=""), "-fopenmp", "-fno-openmp -Wno-unknown-pragmas")

    def test_a_flag_that_kiln_does_not_support(self) -> None:
        self.assert_stays(LOOP.format(before=""), "-fno-rtti", "-fno-rtti")

    def test_a_unit_that_clang_cannot_read(self) -> None:
        self.assert_stays(LOOP.format(before="#ifdef KILN_TRANSLATING\nnonsense;\n#endif"), "Clang cannot read")

    def test_a_name_that_kilns_headers_need(self) -> None:
        self.assert_stays(LOOP.format(before="int kiln;"), "")

    def test_a_copy_that_the_host_compiler_rejects(self) -> None:
        self.assert_stays(LOOP.format(before="#if defined KILN_TRANSLATED && !defined KILN_TRANSLATING\n#error\n#endif"),
                          "failed to build")

    def test_a_task_in_another_source(self) -> None:
        self.shell.write("task.cpp", "int same(int x) {\n#pragma omp task\n  ++x;\n  return x;\n}\n")
        self.assert_stays(LOOP.format(before="int same(int);").replace("= i;", "= same(i);"), "omp task", "task.cpp")

    def test_errors_and_warnings_are_the_compilers_own(self) -> None:
        self.shell.write("odd.cpp", LOOP.format(before="static void unused(int x) {}"))
        self.assertEqual(self.shell.run(f"{OFFLOAD} -c odd.cpp", 1).err.count("unused parameter"), 1)

    def test_a_file_as_windows_saves_it(self) -> None:
        self.shell.write("odd.cpp", "\ufeff" + LOOP.format(before="").strip().replace("\n", "\r\n"))
        self.assertEqual(self.shell.run(f"{OFFLOAD} odd.cpp {LIBS} -o odd").err, "odd.cpp:5:1: remark: offloaded\n")
        result = self.shell.run(f"{RUN} KILN_DEVICE=threads ./odd")
        self.assertEqual(result.out, "99999\n")
        self.assertIn("lambda at odd.cpp:5", result.err)

    def test_a_header_that_another_unit_has_without_offload(self) -> None:
        use = '#include "scale.hpp"\nint {0}() {{ std::vector<int> v{{1, 5}}; return Scaler<int>{{2}}.apply(v); }}\n'
        self.shell.write("one.cpp", use.format("one"))
        self.shell.write("two.cpp", use.format("two") + "int one();\nint main() { return one() != 22 || two() != 22; }\n")
        self.shell.run(f"{OFFLOAD} -c one.cpp && {PLAIN} -c two.cpp")
        for objects in ("one.o two.o", "two.o one.o"):
            self.shell.run(f"{PLAIN} {objects} {LIBS} -o mixed && {RUN} KILN_OFFLOAD=always KILN_DEVICE=threads ./mixed")


class Choices(WorkspaceTest):
    template = "offload"

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.built = cls.shell.run(f"cmake -B build -G Ninja -DCMAKE_PREFIX_PATH='{PREFIX}' && cmake --build build")

    def launches(self, case: str, settings: str = "") -> bool:
        result = self.shell.run(f"{RUN} KILN_DEVICE=threads {settings} build/choices {case}")
        self.assertEqual(result.out, "106\n")
        return "lambda at choices.cpp" in result.err

    def test_cmake_remarks_on_both_languages(self) -> None:
        self.assertRegex(self.built.out, r"choices.cpp:\d+:1: remark: offloaded")
        self.assertRegex(self.built.out, r"sum.c:3:1: remark: not offloaded: it is in a C source")

    def test_a_long_loop_is_a_kernel(self) -> None:
        self.assertTrue(self.launches("long"))

    def test_a_short_loop_is_one_only_if_asked(self) -> None:
        self.assertFalse(self.launches("short"))
        self.assertTrue(self.launches("short", "KILN_OFFLOAD=always"))

    def test_the_original_runs_for_one_thread(self) -> None:
        for case in ("if-false", "one-thread"):
            self.assertFalse(self.launches(case, "KILN_OFFLOAD=always"), case)

    def test_the_original_runs_if_there_is_no_such_device(self) -> None:
        self.assertFalse(self.launches("long", "KILN_DEVICE=nonesuch"))

    def test_a_loop_with_indices_from_data_is_queued(self) -> None:
        result = self.shell.run("KILN_DEVICE=opencl KILN_ZERO_COPY=0 KILN_LOG=debug OMP_WAIT_POLICY=passive "
                                "build/choices gather")
        self.assertEqual(result.out, "106\n")
        self.assertIn("queued 'lambda at choices.cpp", result.err)

    def test_a_loop_with_indices_from_data_is_fused(self) -> None:
        result = self.shell.run("KILN_DEVICE=opencl KILN_ZERO_COPY=0 KILN_LOG=debug KILN_FUSE=always "
                                "OMP_WAIT_POLICY=passive build/choices gather")
        self.assertEqual(result.out, "106\n")
        self.assertRegex(result.err, r"fused 'lambda at choices.cpp:\d+', 'lambda at choices.cpp")

    def test_libgomp_counts_guests_only_while_a_device_is_in_use(self) -> None:
        result = self.shell.run("OMP_NUM_THREADS=$(($(nproc) + 1)) KILN_DEVICE=opencl KILN_ZERO_COPY=0 "
                                "KILN_OFFLOAD=always build/choices guests")
        has_libgomp = "libgomp" in self.shell.run("ldd build/choices").out
        self.assertEqual(result.out, "4 0 106\n" if has_libgomp else "0 0 106\n")

    def test_an_index_outside_its_block_ends_the_process_before_the_result_is_used(self) -> None:
        for device in ("KILN_DEVICE=opencl KILN_ZERO_COPY=0", "KILN_DEVICE=opencl KILN_ZERO_COPY=0 KILN_FUSE=always",
                       "KILN_DEVICE=opencl"):
            result = self.shell.run(f"OMP_WAIT_POLICY=passive {device} stdbuf -o0 build/choices gather-beyond; echo $?")
            self.assertEqual(result.out, "134\n")
            self.assertRegex(result.err, "1000005.*heap block|heap block.*1000005")

    def test_a_failed_assertion_aborts(self) -> None:
        for device in ("threads", "opencl"):
            result = self.shell.run(f"{RUN} KILN_DEVICE={device} build/choices assertion; echo $?")
            self.assertEqual(result.out, "134\n")
            self.assertIn("values[i] > 0", result.err)
