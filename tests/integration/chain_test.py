"""The launcher among other programs: wrappers, ccache and response files."""

import shutil

from watched_launcher import KILN_HEADER, TRANSLATED_UNIT, WatchedLauncherTest

UNIT = "-std=c++20 -Iinclude -MD -c unit.cpp"


class Chain(WatchedLauncherTest):
    def setUp(self) -> None:
        super().setUp()
        self.shell.write("noting", '#!/bin/sh\necho "$NOTE" >>notes\nexec "$@"\n')

    def notes(self) -> str:
        return (self.shell.path / "notes").read_text()

    def cached(self, chain: str = "ccache $CXX", flags: str = "") -> int:
        """Builds the unit afresh, and gives the number of translations that it took."""
        count = self.translations(f"rm -f unit.o unit.d; CCACHE_DIR=$PWD/cache tools/kiln-launch {chain} {UNIT} {flags}")
        self.assert_translated("unit.o")
        self.assertIn("tools/kiln-translate", (self.shell.path / "unit.d").read_text())
        return count

    def test_wrappers_with_arguments_stay_round_the_compile(self) -> None:
        self.assertEqual(self.translations(f"tools/kiln-launch cmake -E env NOTE=a/g++ ./noting $CXX {UNIT}"), 1)
        self.assert_translated("unit.o")
        self.assertEqual(self.notes(), "a/g++\n")

    def test_two_launchers_translate_once(self) -> None:
        self.shell.write("hidden", '#!/bin/sh\nexec tools/kiln-launch "$@"\n')
        for second in ("tools/kiln-launch", "./hidden"):
            with self.subTest(second):
                self.assertEqual(self.translations(f"tools/kiln-launch {second} $CXX {UNIT}"), 1)
                self.assert_translated("unit.o")

    def test_a_ccache_hit_saves_the_translation(self) -> None:
        self.assertEqual([self.cached(), self.cached(), self.cached("ccache ccache $CXX")], [1, 0, 0])

    def test_ccache_under_the_compilers_name_does_too(self) -> None:
        self.shell.run("mkdir links && ln -s $(PATH=/usr/bin:$PATH which ccache) links/$CXX")
        self.assertEqual([self.cached("links/$CXX"), self.cached("links/$CXX")], [1, 0])

    def test_ccache_never_gives_an_untranslated_object(self) -> None:
        self.shell.run(f"CCACHE_DIR=$PWD/cache ccache $CXX {UNIT}")
        self.assertEqual(self.cached(), 1)
        for setting in ("CCACHE_DISABLE=1", "CCACHE_RECACHE=1 CCACHE_NOCPP2=1", "CCACHE_RECACHE=1 CCACHE_PREFIX=env"):
            with self.subTest(setting):
                self.assertEqual(self.cached(f"env {setting} ccache $CXX"), 1)

    def test_ccache_misses_when_anything_that_the_translator_reads_changes(self) -> None:
        self.shell.write("unit.cpp", '#ifdef KILN_TRANSLATING\n#include "hidden.hpp"\n#endif\n' + TRANSLATED_UNIT)
        self.shell.write("hidden.hpp", "int one;\n")
        self.cached()
        self.shell.write("hidden.hpp", "int two;\n")
        self.assertEqual(self.cached(), 1)
        self.assertEqual(self.cached(flags="-Dtwo=three"), 1)
        self.shell.run("echo '# newer' >>tools/kiln-translate")
        self.assertEqual(self.cached(), 1)

    def test_a_header_that_a_macro_names_is_never_stale(self) -> None:
        for naming, repeats in (('#define NAME "named.hpp"\n#include NAME\n', 0),
                                ("#define QUOTE(name) #name\n#include QUOTE(named.hpp)\n", 1)):
            self.shell.write("unit.cpp", naming + TRANSLATED_UNIT)
            for value in (1, 2):
                self.shell.write("named.hpp", f"#ifdef KILN_TRANSLATING\nint value = {value};\n#endif\n")
                self.assertEqual([self.cached(), self.cached()], [1, repeats])

    def test_ccaches_own_prefix_command_is_kept(self) -> None:
        self.shell.write("cache/ccache.conf", "prefix_command = noting\n")
        self.assertEqual(self.cached('env "PATH=$PWD:$PATH" ccache $CXX'), 1)
        self.assertEqual(self.notes(), "\n")

    def test_a_response_file_may_be_longer_than_any_command_line(self) -> None:
        self.shell.write("unit.cpp", TRANSLATED_UNIT + 'static_assert(sizeof TEXT == sizeof "a \\\\ b");\n')
        padding = "-Wno-unused-variable\n" * 8000
        self.shell.write("flags", f"{padding}'-DTEXT=\"a \\\\\\\\ b\"' {UNIT}\n")
        self.assertEqual(self.translations("tools/kiln-launch $CXX @flags"), 1)
        self.assert_translated("unit.o")

    def test_the_flags_of_a_module_scan_go_only_with_a_depfile(self) -> None:
        # CMake 3.28 gives these to g++ 14, which refuses -fdeps-format without -M or -MD.
        self.shell.write("newer", '#!/bin/bash\n[[ " $* " != *" -fdeps-"* ]] || [[ " $* " == *" -M"* ]] || exit 1\n'
                                  'exec $CXX "${@/-fdeps-*/-w}"\n')
        self.assertEqual(self.translations(f"tools/kiln-launch ./newer -fdeps-format=p1689r5 {UNIT}"), 1)
        self.assert_translated("unit.o")

    def test_a_module_is_named_as_the_cause(self) -> None:
        self.shell.write("unit.cpp", f"module;\n#include <{KILN_HEADER}>\nexport module kernels;\n")
        self.assertIn("cannot be or import a module",
                      self.shell.run(f"tools/kiln-launch $CXX -fmodules-ts {UNIT}", status=1).err)

    def test_a_missing_program_is_named(self) -> None:
        self.assertIn("'absent-g++'", self.shell.run(f"tools/kiln-launch absent-g++ {UNIT}", status=1).err)
        shutil.move(self.shell.path / "tools/kiln-translate", self.shell.path)
        self.assertIn("tools/kiln-translate'", self.shell.run(f"tools/kiln-launch $CXX {UNIT}", status=1).err)
