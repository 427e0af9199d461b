"""The package that CPack makes. scripts/check-fresh-debian installs it in a bare root as well."""

import re
import shlex
import shutil
import unittest

from route import BUILD, RouteTest


@unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "needs Debian's tools")
class DebianPackage(RouteTest):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.use_project("consumer")
        config = shlex.quote(str(BUILD / "CPackConfig.cmake"))
        cls.shell.run(f'umask 077 && cpack --config {config} -B "$PWD" && dpkg-deb -x kiln_*.deb root')

    def test_a_project_finds_it_even_through_the_link_that_lib_is(self) -> None:
        self.shell.run("ln -s usr/lib root/lib && "
                       'cmake -B build -G Ninja -DCMAKE_PREFIX_PATH="$PWD/root" -DWANTED_COMPONENTS=translator && '
                       "cmake --build build")
        self.assert_runs_on_opencl("build/app", kiln="root/usr")

    def test_it_depends_on_what_it_loads_and_reads(self) -> None:
        depends = self.shell.run("dpkg-deb -f kiln_*.deb Depends").out
        [major] = re.findall(r"libclang-cpp(\d+)", depends)
        self.assertLessEqual({"libc6", "libstdc++6", f"libllvm{major}", f"libclang-common-{major}-dev",
                              "ocl-icd-libopencl1"}, {part.split()[0] for part in depends.split(",")})
        self.assertNotIn("boost", depends)
        self.assertIn("opencl-icd", self.shell.run("dpkg-deb -f kiln_*.deb Recommends").out)

    def test_its_files_are_roots_and_all_may_read_them(self) -> None:
        for line in self.shell.run("dpkg-deb -c kiln_*.deb").out.splitlines():
            self.assertRegex(line, r"^(-rw-r--r--|[-d]rwxr-xr-x|lrwxrwxrwx) root/root .* \./usr/")
