"""Which units the launcher translates: all that include Kiln, by whatever road, and no others."""

import os

from watched_launcher import KILN_HEADER, WatchedLauncherTest

KILN = f"#include <{KILN_HEADER}>\n"
COMPILE = "tools/kiln-launch $CXX -std=c++20 -Iinclude -c"


class Detection(WatchedLauncherTest):
    def count(self, source: str | bytes, flags: str = "", before: str = "") -> int:
        self.shell.write("source.cpp", source)
        return self.translations(f"{before} {COMPILE} {flags} source.cpp")

    def test_every_spelling_of_a_directive_counts(self) -> None:
        self.shell.write("uses.hpp", KILN)
        for source in ('\ufeff#include "uses.hpp"',
                       '\t # \tinclude"uses.hpp"\r\n',
                       '/* a\n */ # /* b */ include /* c */ "uses.hpp"\n',
                       '#inc\\\nlude \\\r\n"us\\\nes.hpp"\n',
                       '%:include "uses.hpp"\n',
                       '#define NAME "uses.hpp"\n#include NAME\n'):
            with self.subTest(source):
                self.assertEqual(self.count(source), 1)

    def test_every_way_to_find_a_header_counts(self) -> None:
        self.shell.write("lib/uses", '#include "inner/next.hpp"\n')
        self.shell.write("lib/inner/next.hpp", KILN)
        for flags in ("-I lib", "-iquote lib", "-isystemlib", "-idirafter lib", "-Wp,-Ilib",
                      "--include-directory=lib", "-iprefix ./ -iwithprefixbefore lib"):
            with self.subTest(flags):
                self.assertEqual(self.count('#include "uses"\n', flags), 1)
        self.assertEqual(self.count("#include <uses>\n", before="CPATH=lib"), 1)
        for flags in ("-include lib/uses", "--include=lib/uses", "-Ilib -include uses"):
            with self.subTest(flags):
                self.assertEqual(self.count("", flags), 1)

    def test_every_way_for_a_macro_to_name_a_header_counts(self) -> None:
        self.shell.write("lib/uses.hpp", KILN)
        self.shell.write("empty.hpp", "")
        self.shell.write("names.hpp", '#define NAME "lib/uses.hpp"\n')
        self.shell.write("hook.hpp", "#ifdef NAME\n#include NAME\n#endif\n")
        for definition, flags in (("", """'-DNAME="lib/uses.hpp"'"""),
                                  ("", "-I. '-Wp,-DNAME=<lib/uses.hpp>'"),
                                  ("", "-imacros names.hpp"),
                                  ('#include "names.hpp"', ""),
                                  ('#define FIRST "names.hpp"\n#include FIRST', ""),
                                  ('#if 0\n#define NAME "empty.hpp"\n#endif\n#define NAME "lib/uses.hpp"', ""),
                                  ('#define OTHER "lib/uses.hpp"\n#define NAME OTHER', ""),
                                  ("#define QUOTE(name) #name\n#define NAME QUOTE(lib/uses.hpp)", ""),
                                  ("#define NAME <FOLDER/uses.hpp>", "-I. -DFOLDER=lib")):
            with self.subTest(definition=definition, flags=flags):
                self.assertEqual(self.count(f'{definition}\n#include "hook.hpp"\n', flags), 1)

    def test_a_macro_that_names_no_header_of_kilns_costs_no_preprocessing(self) -> None:
        self.shell.write("source.cpp", "#ifdef HOOK\n#include HOOK\n#endif\n#define NAME <cstddef>\n#include NAME\n")
        self.shell.write("noting", '#!/bin/sh\necho "$@" >>calls\nexec $CXX "$@"\n')
        self.shell.run("tools/kiln-launch ./noting -c source.cpp")
        self.assertEqual((self.shell.path / "calls").read_text().count("source.cpp"), 1)

    def test_include_next_counts(self) -> None:
        self.shell.write("first/both.hpp", "#include_next <both.hpp>\n")
        self.shell.write("second/both.hpp", KILN)
        self.assertEqual(self.count("#include <both.hpp>\n", "-Ifirst -Isecond"), 1)

    def test_a_header_that_only_the_compiler_knows_where_to_find_counts(self) -> None:
        self.shell.write("private/Library", KILN)
        self.shell.write("wrapped", '#!/bin/sh\nexec $CXX -isystem private "$@"\n')
        self.shell.write("source.cpp", "#include <Library>\n")
        self.assertEqual(self.translations("tools/kiln-launch ./wrapped -std=c++20 -Iinclude -c source.cpp"), 1)

    def test_kiln_counts_by_whatever_path_it_is_reached(self) -> None:
        self.shell.run("mv include/kiln k && ln -s ../k include/kiln")
        self.assertEqual(self.count(KILN, '-isystem "$PWD/include"'), 1)

    def test_a_compiler_that_answers_no_questions_still_builds_other_units(self) -> None:
        self.shell.write("curt", '#!/bin/sh\n[ "$1" != -E ] && exec $CXX "$@"\n')
        self.shell.write("source.cpp", "#include <elf.h>\n")
        self.assertEqual(self.translations("tools/kiln-launch ./curt -c source.cpp"), 0)

    def test_a_header_that_is_named_only_as_precompiled_counts(self) -> None:
        # These are Meson's commands.
        is_clang = "clang" in os.environ["CXX"]
        output = "made/all.hpp.pch" if is_clang else "made/all.hpp.gch"
        flags = f"-include-pch {output}" if is_clang else "-Imade -fpch-preprocess -include all.hpp"
        for text, translations in ((KILN, 1), ("", 0)):
            self.shell.write("my headers/all.hpp", f"{text}int declared;\n")
            self.shell.run(f"mkdir -p made && {COMPILE} -MD 'my headers/all.hpp' -o {output}")
            self.assertEqual(self.count("int& used = declared;\n", flags), translations)

    def test_a_directive_that_the_compiler_skips_does_not_count(self) -> None:
        for source in (f"#ifdef WANTED\n{KILN}#endif\n", f"/*\n{KILN}*/\n",
                       "#define NAME <cstddef>\n#include NAME\n",
                       "#define ANGLE(name) <name>\n#include ANGLE(cstddef)\n"):
            with self.subTest(source):
                self.assertEqual(self.count(source), 0)

    def test_the_compiler_runs_once_for_a_unit_without_kiln(self) -> None:
        self.shell.write("own.hpp", "#include <cstddef>\n#include <stddef.h>\n")
        self.shell.write("source.cpp", f'#include "own.hpp"\n// Do not #include <{KILN_HEADER}> here.\n')
        self.shell.write("noting", '#!/bin/sh\necho "$@" >>calls\nexec $CXX "$@"\n')
        self.shell.run("tools/kiln-launch ./noting -std=c++20 -Iinclude -MD -c source.cpp")
        self.assertEqual((self.shell.path / "calls").read_text(), "-std=c++20 -Iinclude -MD -c source.cpp\n")

    def test_only_the_units_with_kiln_in_one_command_are_translated(self) -> None:
        self.assertEqual(self.translations("tools/kiln-launch $CXX -std=c++20 -Iinclude main.cpp unit.cpp --output=app && ./app"), 1)
