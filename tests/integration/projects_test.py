"""A CMake project with the features that real ones use."""

import os

from workspace import PREFIX, WorkspaceTest

# The other way round from package_test.
GENERATOR = "Unix Makefiles" if "clang" in os.environ["CXX"] else "Ninja"
PLUGIN_ANSWERS = "plugin: 7 14 on opencl\nclass: 100 110 on opencl\n"


class Projects(WorkspaceTest):
    template = "projects"

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.built = cls.shell.run(
            f"export CCACHE_DIR=\"$PWD/cache\" CMAKE_NINJA_FORCE_RESPONSE_FILE=1; cmake -S . -B build -G '{GENERATOR}' "
            f"-DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH='{PREFIX}' && cmake --build build --verbose")

    def test_ccache_is_behind_the_launcher(self) -> None:
        self.assertRegex(self.built.out, r"kiln-launch (env )*ccache ")
        self.assertNotRegex(self.built.out, r"ccache \S*kiln-launch")

    def test_the_build_warns_of_nothing(self) -> None:
        self.assertNotRegex(self.built.out + self.built.err, "(?i)warning[: ]")

    def test_each_target_runs_its_own_kernels_also_when_loaded_again(self) -> None:
        self.assertEqual(self.shell.run("KILN_DEVICE=opencl build/app").out,
                         "app: 2 4 on opencl\n" + 2 * PLUGIN_ANSWERS)

    def test_a_kernel_in_a_precompiled_header_is_checked_as_the_users_own(self) -> None:
        failed = self.shell.run("KILN_DEVICE=opencl KILN_CHECK=1 build/app further", status=1)
        self.assertRegex(failed.out, r"(?s)shared\.hpp:20.*multiples|multiples.*shared\.hpp:20")

    def test_a_second_build_compiles_nothing(self) -> None:
        self.assertNotIn("Building", self.shell.run("CCACHE_DIR=$PWD/cache cmake --build build").out)
