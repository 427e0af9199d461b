"""The managed heap reaches the executable by each route, or says why it has not."""

import os
from pathlib import Path

from workspace import PREFIX, WorkspaceTest

FLAGS = "$(pkg-config --cflags kiln-managed)"
LIBS = "$(pkg-config --libs kiln-managed)"
COPYING = "KILN_ZERO_COPY=0 KILN_SIMD=off"
MANAGED = "7, resident, gathered on the device\n"
NOT_MANAGED = "7, copied, gathered on the host\n"


class Managed(WorkspaceTest):
    template = "managed"

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.shell.run(f"kiln-launch $CXX -fPIC {FLAGS} -c steps.cpp && $CXX -c main.cpp && "
                      f"$CXX -Wl,--as-needed main.o steps.o {LIBS} -o app")

    def assert_managed(self, command: str) -> None:
        result = self.shell.run(f"{COPYING} {command}")
        self.assertEqual((result.out, result.err), (MANAGED, ""))

    def assert_steps_aside(self, command: str, why: str) -> None:
        result = self.shell.run(f"{COPYING} {command}")
        self.assertEqual(result.out, NOT_MANAGED)
        self.assertEqual(result.err.count("the heap is not managed"), 1)
        self.assertIn(why, result.err)

    def test_pkg_config(self) -> None:
        self.assert_managed("./app")

    def test_cmake_passes_it_from_a_library_to_the_executable(self) -> None:
        self.shell.run(f"cmake -B build -G Ninja -DCMAKE_PREFIX_PATH='{PREFIX}' && cmake --build build")
        self.assert_managed("build/app")

    def test_meson(self) -> None:
        self.shell.write("meson.build", "project('app', 'cpp')\nexecutable('app', 'main.cpp', objects: 'steps.o', "
                                        "dependencies: dependency('kiln-managed'))\n")
        self.shell.run("meson setup meson-build && ninja -C meson-build")
        self.assert_managed("meson-build/app")

    def test_an_executable_that_is_not_position_independent(self) -> None:
        self.shell.run(f"$CXX -no-pie -Wl,--gc-sections,-z,now main.o steps.o {LIBS} -o fixed")
        self.assert_managed("./fixed")

    def test_with_jemalloc_preloaded(self) -> None:
        library = self.shell.run("$CXX -print-file-name=libjemalloc.so.2").out.strip()
        self.assertTrue(Path(library).is_absolute())
        self.assert_managed(f"LD_PRELOAD={library} ./app")

    def test_a_program_that_does_not_ask_for_it_has_none_of_it(self) -> None:
        self.shell.run("$CXX main.o steps.o $(pkg-config --libs kiln) -o plain")
        self.assertNotRegex(self.shell.run(f"nm --defined-only plain '{next(PREFIX.rglob('libkiln.so'))}'").out,
                            r"(?m) (malloc|sigaction)$")
        self.assert_steps_aside("./plain", "not linked with Kiln::managed")

    def test_a_library_that_is_loaded_into_another_program(self) -> None:
        self.shell.run(f"$CXX -shared steps.o {LIBS} -o plugin.so && $CXX loader.cpp -o loader")
        self.assert_steps_aside("./loader ./plugin.so", "loaded into")
        self.shell.run(f"$CXX loader.cpp {LIBS} -o managed_loader")
        self.assert_managed("./managed_loader ./plugin.so")

    def test_under_a_sanitizer(self) -> None:
        if "clang" in os.environ["CXX"]:
            self.skipTest("Clang's sanitizers are a package of their own")
        for sanitizer in ("address", "thread"):
            with self.subTest(sanitizer):
                self.shell.run(f"$CXX -fsanitize={sanitizer} main.o steps.o {LIBS} -o sanitized")
                self.assert_steps_aside("ASAN_OPTIONS=detect_leaks=0 ./sanitized", "sanitizer")
