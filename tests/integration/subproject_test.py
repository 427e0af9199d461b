"""Kiln built as part of another project, through FetchContent and through add_subdirectory."""

import json
import re
import shlex
import shutil

from route import BUILD, CONFIGURE, SOURCE, RouteTest, one_line
from workspace import HERE

FOLDER = shlex.quote(f"-DKILN_FOLDER={SOURCE}")
DEFAULT_SETTINGS = {"CMAKE_BUILD_TYPE:STRING=Release", "CMAKE_CXX_FLAGS:STRING=", "KILN_SANITIZE:STRING="}


class ParentTest(RouteTest):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.use_project("parent")

    def flags(self, build: str, target: str) -> set[str]:
        entries = json.loads((self.shell.path / build / "compile_commands.json").read_text())
        words = {word for entry in entries if f"/{target}.dir/" in entry["command"]
                 for word in shlex.split(entry["command"])}
        self.assertTrue(words, target)
        return words

    def assert_built_as_if_alone(self, log: str) -> None:
        """Two tools differ: one holds the path of the source, and one takes Kiln's headers as a user does."""
        if DEFAULT_SETTINGS <= set((BUILD / "CMakeCache.txt").read_text().splitlines()):
            self.assertLessEqual(set(re.findall(r"Compiled anew: .*/(.*)", log)),
                                 {"kiln_translate.cpp", "kiln_info.cpp"})


class Fetched(ParentTest):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        origin = cls.shell.path / "origin"
        for folder in ("cmake", "runtime", "translator"):
            shutil.copytree(SOURCE / folder, origin / folder)
        shutil.copy(SOURCE / "CMakeLists.txt", origin)
        for name in ("main.cpp", "steps.cpp"):
            shutil.copy(HERE / "managed" / name, cls.shell.path)
        cls.shell.write("loop.cpp", "int main() {\n  static int values[9];\n#pragma omp parallel for\n"
                                    "  for (int i = 0; i < 9; ++i) values[i] = i;\n  return values[8] - 8;\n}\n")
        cls.shell.run("cd origin && export GIT_CONFIG_GLOBAL=/dev/null && git init -qb main && git add . && "
                      "git -c user.name=test -c user.email= commit -qm Kiln")
        cls.configured = cls.shell.run(f"{CONFIGURE} -B build -G Ninja -DKILN_URL={origin.as_uri()} "
                                       "-DCMAKE_BUILD_TYPE=Debug -DBUILD_SHARED_LIBS=ON")
        cls.built = cls.shell.run("cmake --build build")

    def test_the_parents_kernel_runs_on_opencl(self) -> None:
        self.assertEqual(self.configured.err, "")
        self.assert_runs_on_opencl("build/app", kiln="build/_deps")

    def test_managed_and_offload_run_kernels_too(self) -> None:
        self.shell.run("cmake --build build --target managed offloaded")
        copying = "KILN_DEVICE=opencl KILN_ZERO_COPY=0"
        self.assertEqual(self.shell.run(f"{copying} build/managed").out, "7, resident, gathered on the device\n")
        log = self.shell.run(f"{copying} KILN_OFFLOAD=always KILN_LOG=debug OMP_NUM_THREADS=2 build/offloaded").err
        self.assertRegex(log, "(ran|queued) 'lambda at loop.cpp:3' on (?!thread pool)")

    def test_a_second_build_does_nothing(self) -> None:
        self.assertIn("no work to do", self.shell.run("cmake --build build").out)

    def test_kiln_is_optimised_and_has_its_own_warnings(self) -> None:
        self.assert_built_as_if_alone(self.built.out)
        for target in ("kiln_objects", "kiln-translate"):
            flags = self.flags("build", target)
            self.assertLessEqual({"-O3", "-std=c++20"}, flags)
            self.assertFalse(flags & {"-Werror", "-Wpedantic", "-Wshadow", "-Wpadded", "-Wswitch-default"})
            self.assertNotIn(f"-I{self.shell.path}/build/include", flags)

    def test_the_parent_keeps_its_own_flags(self) -> None:
        flags = self.flags("build", "app")
        self.assertLessEqual({"-g", "-Werror", "-Wshadow", "-Wswitch-default"}, flags)
        self.assertFalse(flags & {"-O3", "-DNDEBUG", "-std=c++20", "-fvisibility-inlines-hidden"})

    def test_the_parent_gains_no_tests_samples_or_installed_files(self) -> None:
        self.assertIn("Total Tests: 0", self.shell.run("ctest --test-dir build -N").out)
        self.assertNotRegex(self.shell.run("ninja -C build -t targets all").out,
                            r"(?m)runtime_unit_tests|vector_add|kernel_benchmarks|^package:")
        self.shell.run("cmake --install build --prefix installed")
        self.assertEqual(self.shell.run("find installed ! -type d").out, "installed/bin/app\n")


class Added(ParentTest):
    def test_the_parents_kernel_runs_on_opencl(self) -> None:
        self.shell.run(f"{CONFIGURE} -B build -G 'Unix Makefiles' {FOLDER} -DBUILD_SHARED_LIBS=OFF")
        self.assert_built_as_if_alone(self.shell.run("cmake --build build").out)
        self.assert_runs_on_opencl("build/app", kiln="build/kiln")

        cache = (self.shell.path / "build/CMakeCache.txt").read_text()
        self.assertIn("CMAKE_BUILD_TYPE:STRING=\n", cache)
        self.assertNotRegex(cache, "CMAKE_C_COMPILER:|CMAKE_INSTALL_LIBDIR|CPACK_BINARY")

    def test_sanitizers_and_library_modes_reach_the_runtime_but_not_the_translator(self) -> None:
        modes = {"-fsanitize=address", "-D_GLIBCXX_DEBUG"}
        self.shell.run(f"{CONFIGURE} -B checked -G Ninja {FOLDER} "
                       f"'-DCMAKE_CXX_FLAGS={' '.join(modes)} -Wp,-DPASSED_ON -ffast-math'")
        runtime, translator = self.flags("checked", "kiln_objects"), self.flags("checked", "kiln-translate")
        self.assertLessEqual(modes | {"-Wp,-DPASSED_ON"}, runtime)
        self.assertFalse(modes & translator)
        self.assertNotIn("-ffast-math", runtime | translator)

    def test_the_translator_can_be_left_out(self) -> None:
        configured = self.shell.run(f"{CONFIGURE} -B runtime -G Ninja {FOLDER} -DKILN_BUILD_TRANSLATOR=OFF")
        self.assertIn("without its translator", one_line(configured.err))
        plan = self.shell.run("ninja -C runtime -t commands app").out
        self.assertIn("libkiln.so", plan.splitlines()[-1])
        self.assertNotRegex(plan, "kiln-launch|llvm-[0-9]")
