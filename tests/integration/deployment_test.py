"""Programs on machines that lack OpenCL, and programs built without the translator."""

import re

from workspace import KILN_FLAGS, PREFIX, Result, WorkspaceTest

NO_PLATFORM = "env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS=\"$PWD/no-vendors\""
# The dynamic linker gives up at the empty file, as it does when there is none.
NO_LIBRARY = "env LD_LIBRARY_PATH=\"$PWD/no-library\""
ON_THREADS = Result(out="3 6 9 12 on threads\n", err="")


class Deployment(WorkspaceTest):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.shell.run("mkdir no-vendors no-library && touch no-library/libOpenCL.so.1")
        cls.shell.run(f"kiln-launch $CXX multiples.cpp {KILN_FLAGS} -o app")

    def test_opencl_is_the_default(self) -> None:
        self.assertEqual(self.shell.run("./app"), Result(out="3 6 9 12 on opencl\n", err=""))

    def test_without_opencl_the_thread_pool_runs_silently(self) -> None:
        for lack in (NO_PLATFORM, NO_LIBRARY):
            with self.subTest(lack):
                self.assertEqual(self.shell.run(f"{lack} ./app"), ON_THREADS)

    def test_a_named_device_that_is_absent_is_an_error(self) -> None:
        failed = self.shell.run(f"{NO_PLATFORM} KILN_DEVICE=opencl ./app", status=1)
        self.assertRegex(failed.err, r"(?s)KILN_DEVICE=opencl.*thread pool")

    def test_the_runtime_needs_no_opencl_llvm_or_boost_library(self) -> None:
        libraries = self.shell.run("ldd ./app").out.replace(str(PREFIX), "")
        self.assertIn("libkiln.so", libraries)
        self.assertNotRegex(libraries, "OpenCL|LLVM|clang|boost")

    def test_a_program_needs_the_library_that_reads_its_descriptors(self) -> None:
        version = re.search(r"descriptorVersion = (\d+);", next(PREFIX.rglob("descriptor.hpp")).read_text())[1]
        self.assertIn(f"Shared library: [libkiln.so.{version}]", self.shell.run("LC_ALL=C readelf -d app").out)

    def test_an_untranslated_build_runs_on_the_thread_pool(self) -> None:
        self.shell.run(f"$CXX multiples.cpp {KILN_FLAGS} -o untranslated")
        self.assertEqual(self.shell.run("./untranslated").out, ON_THREADS.out)
        failed = self.shell.run("KILN_DEVICE=opencl ./untranslated", status=1)
        self.assertIn("was not translated", failed.err)

    def test_kiln_info_lists_the_best_device_first(self) -> None:
        self.assertRegex(self.shell.run("kiln-info").out,
                         r"(?s)^0: ([^\n]+)\n.*platform.*: thread pool\n.*: sequential\n"
                         r".*Default: \1\n$")

    def test_kiln_info_says_why_there_is_no_device(self) -> None:
        for lack, reason in ((NO_PLATFORM, "platform"), (NO_LIBRARY, "no OpenCL library")):
            with self.subTest(lack):
                self.assertRegex(self.shell.run(f"{lack} kiln-info").out,
                                 f"No OpenCL device was found.\nNote: .*{reason}")
