"""Building Kiln on a machine that lacks LLVM, or more than that."""

import shlex

from route import CONFIGURE, SOURCE, RouteTest, one_line

WITHOUT_LLVM = f"{CONFIGURE} -S {shlex.quote(str(SOURCE))} -G Ninja -DCMAKE_DISABLE_FIND_PACKAGE_LLVM=ON"
FIND = 'cmake -G Ninja -DCMAKE_PREFIX_PATH="$PWD/prefix"'


class WithoutLLVM(RouteTest):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.use_project("consumer")
        cls.configured = cls.shell.run(f"{WITHOUT_LLVM} -B kiln -DCMAKE_INSTALL_LIBDIR=lib")
        cls.shell.run("cmake --build kiln && cmake --install kiln --prefix prefix")

    def test_configuring_says_what_is_missing_and_what_that_means(self) -> None:
        self.assertRegex(one_line(self.configured.err),
                         r"no LLVM was found.*llvm-\d+-dev.*Only the runtime.*thread pool")
        self.assertEqual(self.shell.run("ls prefix/bin").out, "kiln-info\n")

    def test_the_same_project_runs_on_the_thread_pool(self) -> None:
        self.assertIn("without its translator", one_line(self.shell.run(f"{FIND} -B build").err))
        self.shell.run("cmake --build build")
        self.assertEqual(self.shell.run("build/app").out, "3 6 9 12 on threads\n")

    def test_hand_written_opencl_still_runs_on_a_device(self) -> None:
        self.shell.run("$CXX -std=c++20 hand_written.cpp -Iprefix/include -Lprefix/lib -lkiln "
                       "'-Wl,-rpath,$ORIGIN/prefix/lib' -o hand_written")
        self.assert_runs_on_opencl("./hand_written", kiln="prefix")

    def test_a_project_can_insist_on_the_translator(self) -> None:
        refused = self.shell.run(f"{FIND} -B insisting -DWANTED_COMPONENTS=translator", status=1)
        self.assertIn("no component 'translator'", one_line(refused.err))


class Refusals(RouteTest):
    def refusal(self, options: str) -> str:
        return one_line(self.shell.run(f"{WITHOUT_LLVM} -B kiln --fresh {options}", status=1).err)

    def test_asking_for_the_translator_makes_its_absence_an_error(self) -> None:
        self.assertRegex(self.refusal("-DKILN_BUILD_TRANSLATOR=ON"),
                         "no LLVM was found.*-DKILN_BUILD_TRANSLATOR=OFF")

    def test_all_that_the_runtime_lacks_is_named_at_once(self) -> None:
        self.assertRegex(self.refusal("-DKILN_OPENCL_INCLUDE_DIR=/nonexistent "
                                      "-DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON"),
                         "OpenCL headers.*opencl-c-headers.*Boost.Context.*libboost-context-dev")
