"""Compiler flags that change what a kernel means, or that Clang does not share."""

import os
import unittest

from workspace import KILN_CFLAGS, KILN_FLAGS, WorkspaceTest

GCC_FLAGS = ("-fconcepts-diagnostics-depth=3 -fipa-pta -fno-gnu-unique -fcoroutines -Wlogical-op -Wduplicated-cond "
             "--param max-unroll-times=2 -fvect-cost-model=dynamic -fstrong-eval-order")
GCC_X86_FLAGS = "-march=native -mtune=intel -mfpmath=both -mindirect-branch=thunk -mstringop-strategy=libcall"


class Flags(WorkspaceTest):
    def test_debug_mode_and_assertions_check_the_kernel_too(self) -> None:
        for mode in ("-D_GLIBCXX_DEBUG", "-D_GLIBCXX_ASSERTIONS"):
            with self.subTest(mode):
                self.shell.run(f"kiln-launch $CXX {mode} debug_mode.cpp {KILN_FLAGS} -o app")
                self.assertEqual(self.shell.run("KILN_DEVICE=opencl ./app").out,
                                 "10041 5131 on opencl\nthe index was refused\n")

    @unittest.skipIf("clang" in os.environ["CXX"], "the flags are g++'s")
    def test_the_kernel_sees_the_hosts_macros_under_flags_that_only_gcc_knows(self) -> None:
        self.shell.write("wrapped", '#!/bin/sh\nexec $CXX -DFROM_WRAPPER=100 -funsigned-char "$@"\n')
        flags = GCC_FLAGS + (f" {GCC_X86_FLAGS}" if os.uname().machine == "x86_64" else "")
        built = self.shell.run(f"kiln-launch ./wrapped {flags} -Wp,-DFROM_WP=20 -Xpreprocessor -DFROM_X=3 "
                               f"macros.cpp {KILN_FLAGS} -o app")
        self.assertEqual(built.err, "")
        self.assertEqual(self.shell.run("KILN_DEVICE=opencl ./app").out, "123, as the host sees it, on opencl\n")

    def test_a_flag_that_cannot_work_is_named(self) -> None:
        for flag in ("-fno-rtti", "-std=c++17", "-fexec-charset=latin1", "-fwide-exec-charset=UTF-16LE",
                     "-fno-signed-bitfields"):
            with self.subTest(flag):
                refused = self.shell.run(f"kiln-launch $CXX -c multiples.cpp {KILN_CFLAGS} {flag}", status=1)
                self.assertIn(flag, refused.err.splitlines()[0])

    @unittest.skipIf("clang" in os.environ["CXX"], "the flags are g++'s")
    def test_a_flag_that_a_wrapper_hides_stops_the_build(self) -> None:
        self.shell.write("hiding", '#!/bin/sh\nexec $CXX -fshort-enums -funsigned-bitfields -fsingle-precision-constant "$@"\n')
        refused = self.shell.run(f"kiln-launch ./hiding -c multiples.cpp {KILN_CFLAGS}", status=1)
        for subject in ("the size of an enum", "the sign of a bit-field", "the type of 0.1"):
            self.assertIn(f"disagree on {subject}", refused.err)
