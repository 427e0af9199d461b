"""Kernels that use what other sources define."""

from workspace import KILN_CFLAGS, KILN_FLAGS, PREFIX, Workspace, WorkspaceTest


def answers(*values):
    return "".join(f"{value}={value} " for value in values)


class OtherSources(WorkspaceTest):
    def setUp(self):
        self.shell = Workspace("other_sources")
        self.addCleanup(self.shell.close)

    def test_a_target_lends_its_sources_with_their_own_flags_and_ccache_sees_edits(self):
        self.shell.run(f"cmake -G Ninja -B build -DCMAKE_PREFIX_PATH='{PREFIX}' -DCMAKE_CXX_COMPILER_LAUNCHER=ccache")
        build = "CCACHE_DIR=$PWD/cache cmake --build build >&2 && build/app"
        self.assertEqual(self.shell.run(build).out, answers(1120, 2150, 3180, 4210))
        self.shell.replace("gain.cpp", "value * gain", "value * gain * 2")
        self.assertEqual(self.shell.run(build).out, answers(1240, 2300, 3360, 4420))

    def test_one_command_lends_its_sources(self):
        program = f"kiln-launch $CXX -std=c++20 gain.cpp main.cpp model.cpp {KILN_FLAGS} -o app && ./app"
        self.assertEqual(self.shell.run(program).out, answers(1020, 2050, 3080, 4110))

    def test_sources_can_be_listed_and_only_those_that_are_needed_count(self):
        self.shell.write("un used.cpp", "#error never read\n")
        listed = """-DKILN_SOURCES="un\\ used.cpp gain.cpp model.cpp" """
        self.shell.run(f"kiln-launch $CXX -std=c++20 {KILN_CFLAGS} {listed} -MMD -c main.cpp")
        program = f"$CXX main.o gain.cpp model.cpp {KILN_FLAGS} -o app && ./app"
        self.assertEqual(self.shell.run(program).out, answers(1020, 2050, 3080, 4110))
        rule = (self.shell.path / "main.d").read_text()
        self.assertIn("gain.cpp", rule)
        self.assertNotIn("used.cpp", rule)

    def test_a_function_may_be_named_like_the_librarys_input_and_output(self):
        self.shell.write("flow.cpp", "int upstream(int x) { return x + 1; }\nint read(int x) { return 2 * x; }\n")
        for name in ("upstream", "read"):
            self.shell.write("one.cpp", f"#include <kiln/kiln.hpp>\nint {name}(int);\n"
                                        f"void run(int& x) {{ kiln::parallelFor(1, [&](int i) {{ x = {name}(i); }}); }}\n")
            self.assertIn("__kernel", self.shell.run("kiln-translate one.cpp -- flow.cpp").out)

    def test_a_variable_that_is_private_to_another_source_is_an_error_there(self):
        self.shell.replace("gain.cpp", "int gain", "static int gain")
        self.shell.replace("main.cpp", "int offsetOf(int value) { return value + 1; }",
                           "static int gain = 1;\nint offsetOf(int value) { return value + 1; }")
        self.shell.replace("main.cpp", "out[i] = model", "out[i] = gain++ + model")
        errors = self.shell.run("kiln-translate main.cpp -- gain.cpp model.cpp", status=1).err
        self.assertRegex(errors, r"gain.cpp:5:\d+: .*'gain' .*\[kiln-run-time-static\]")
        self.assertIn("private to another source", errors)
