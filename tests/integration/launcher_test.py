"""kiln-launch in front of the user's own compiler, with flags from pkg-config."""

import re

from workspace import KILN_CFLAGS, KILN_FLAGS, WorkspaceTest


class Launcher(WorkspaceTest):
    def test_one_command_compiles_and_links(self) -> None:
        built = self.shell.run(f"kiln-launch $CXX multiples.cpp without_kiln.cpp {KILN_FLAGS} -o app")
        self.assertEqual(built.err, "")
        self.assertEqual(self.shell.run("KILN_DEVICE=opencl ./app").out, "3 6 9 12 on opencl\n")

    def test_the_depfile_and_debug_info_name_only_lasting_files(self) -> None:
        self.shell.run("mkdir scratch && TMPDIR=$PWD/scratch "
                       f"kiln-launch $CXX -g -MMD -c multiples.cpp {KILN_CFLAGS} -o unit.o")
        self.assertEqual(list((self.shell.path / "scratch").iterdir()), [])
        rule = (self.shell.path / "unit.d").read_text().replace("\\\n", " ")
        target, *prerequisites = re.split(r"(?<!\\)\s+", rule.strip())
        self.assertEqual(target, "unit.o:")
        self.assertLessEqual({"multiples.cpp", "scale.hpp"}, set(prerequisites))
        for name in prerequisites:
            self.assertTrue((self.shell.path / name.replace("\\ ", " ")).exists(), name)
        lines = self.shell.run("objdump --dwarf=decodedline --wide unit.o").out
        self.assertRegex(lines, r"multiples\.cpp +11 ")
        self.assertNotIn("scratch", lines)

    def test_a_unit_without_kiln_gives_the_same_object(self) -> None:
        self.shell.run("$CXX -g -c without_kiln.cpp -o direct.o")
        self.shell.run("kiln-launch $CXX -g -c without_kiln.cpp -o launched.o")
        self.assertEqual((self.shell.path / "launched.o").read_bytes(),
                         (self.shell.path / "direct.o").read_bytes())

    def test_an_ordinary_error_is_the_host_compilers(self) -> None:
        self.shell.run("cp multiples.cpp mistake.cpp")
        self.shell.replace("mistake.cpp", "scale * (i + 1)", "undeclared * i")
        command = f"$CXX -c mistake.cpp {KILN_CFLAGS}"
        direct = self.shell.run(command, status=1)
        self.assertIn("mistake.cpp:11:", direct.err)
        self.assertEqual(self.shell.run(f"kiln-launch {command}", status=1), direct)

    def test_a_kernel_that_cannot_run_on_a_device_fails_the_build(self) -> None:
        self.shell.run("cp multiples.cpp refused.cpp")
        self.shell.replace("refused.cpp", "scale * (i + 1)", "std::getchar()")
        refused = self.shell.run(f"kiln-launch $CXX -c refused.cpp {KILN_CFLAGS}", status=1)
        self.assertRegex(refused.err, r"refused\.cpp:11:\d+: error: ")
        self.assertFalse((self.shell.path / "refused.o").exists())

    def test_simd_code_survives_every_way_to_build(self) -> None:
        self.shell.run(f"kiln-launch $CXX -O2 -flto -masm=intel -fPIC -shared lanes.cpp {KILN_FLAGS} -o liblanes.so")
        self.shell.run("$CXX liblanes.so -Wl,-rpath,'$ORIGIN' -o lanes")
        self.assertEqual(self.shell.run("./lanes").out, "right, in lanes\n")
        self.assertEqual(self.shell.run("KILN_SIMD=off ./lanes").out, "right, in the host compiler's code\n")

    def test_a_build_for_debugging_or_sanitizers_has_no_simd_code(self) -> None:
        for flags in ("-O2 -O0", "-O2 -fsanitize=undefined"):
            self.shell.run(f"kiln-launch $CXX {flags} -c lanes.cpp {KILN_CFLAGS}")
            self.assertNotIn(".text.kiln", self.shell.run("objdump -h lanes.o").out)

    def test_openmp_pragmas_survive(self) -> None:
        self.shell.run(f"kiln-launch $CXX -fopenmp openmp.cpp {KILN_FLAGS} -o openmp")
        self.assertEqual(self.shell.run("KILN_DEVICE=opencl ./openmp").out, f"{100 + 101 + 102} {7 + 7}\n")
