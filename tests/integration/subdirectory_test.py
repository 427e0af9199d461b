"""Kiln as part of another project's tree. Building it would take minutes, so this reads the plan."""

from workspace import HERE, WorkspaceTest

CONFIGURE = f"cmake -S . -G Ninja '-DKILN_SOURCE={HERE.parent.parent}'"


class Subdirectory(WorkspaceTest):
    template = "subdirectory"

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        (cls.shell.path / "main.cpp").touch()
        cls.shell.run(f"{CONFIGURE} -B build")

    def test_the_tools_are_built_before_the_users_unit_goes_through_them(self) -> None:
        plan = self.shell.run("ninja -C build -t commands CMakeFiles/app.dir/main.cpp.o").out.splitlines()
        self.assertRegex(plan[-1], r"kiln-launch.*main\.cpp")
        for tool in ("kiln-launch", "kiln-translate"):
            self.assertRegex("\n".join(plan[:-1]), rf"-o \S+/{tool} ")

    def test_nothing_else_joins_the_users_project(self) -> None:
        self.assertNotRegex(self.shell.run("ninja -C build -t targets all").out,
                            r"runtime_unit_tests|vector_add|kernel_benchmarks")
        self.assertIn("CMAKE_BUILD_TYPE:STRING=\n",
                      (self.shell.path / "build/CMakeCache.txt").read_text())
        self.shell.run("cmake --install build --prefix installed")
        self.assertFalse((self.shell.path / "installed").exists())

    def test_the_translator_can_be_left_out(self) -> None:
        configured = self.shell.run(f"{CONFIGURE} -B runtime -DKILN_BUILD_TRANSLATOR=OFF")
        self.assertIn("without its translator", configured.err)
        plan = self.shell.run("ninja -C runtime -t commands app").out
        self.assertIn("libkiln.so", plan.splitlines()[-1])
        self.assertNotRegex(plan, "kiln-launch|llvm")
