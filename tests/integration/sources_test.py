"""Sources as people save them, and as their tools see them."""

import json
import shlex

from workspace import KILN_CFLAGS, KILN_FLAGS, WorkspaceTest

ANSWER = "226 426 at 17, on opencl\n"
ODD_FOLDER = "l'été \"2\" $HOME #1"


def as_windows_saves(text: str) -> bytes:
    """With a BOM, CRLF, Latin-1 in comments and no final newline."""
    saved = ("\ufeff" + text.rstrip("\n").replace("\n", "\r\n")).encode()
    return saved.replace(b"COMMENT", "déjà vu, à 20 °C".encode("latin-1"))


class Sources(WorkspaceTest):
    template = "sources"

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.build(".", "main.cpp")

    @classmethod
    def build(cls, folder: str, source: str) -> None:
        built = cls.shell.run(f"cd {shlex.quote(folder)} && kiln-launch $CXX -g -Wall -Wextra -Wpedantic -Wno-invalid-utf8 -Werror -MMD -c {shlex.quote(source)} "
                              f"-o unit.o {KILN_CFLAGS} \"-ffile-prefix-map=$PWD=.\" && $CXX unit.o {KILN_FLAGS} -o app")
        if built.err:
            raise AssertionError(built.err)

    def test_a_clean_file(self) -> None:
        self.assertEqual(self.shell.run("KILN_DEVICE=opencl ./app").out, ANSWER)

    def test_odd_bytes_and_odd_paths_give_the_same_result(self) -> None:
        main = (self.shell.path / "main.cpp").read_text().replace("doubler.hpp", "größe's doubler.hpp")
        self.shell.write(f"{ODD_FOLDER}/süd \"1\"/mañana.cpp", as_windows_saves(main))
        self.shell.write(f"{ODD_FOLDER}/süd \"1\"/größe's doubler.hpp",
                         as_windows_saves((self.shell.path / "doubler.hpp").read_text()))
        self.build(ODD_FOLDER, "süd \"1\"/mañana.cpp")
        self.assertEqual(self.shell.run(f"KILN_DEVICE=opencl {shlex.quote(ODD_FOLDER)}/app").out, ANSWER)

    def test_another_folder_gives_the_same_object(self) -> None:
        self.shell.run("mkdir elsewhere && cp main.cpp doubler.hpp elsewhere")
        self.build("elsewhere", "main.cpp")
        self.shell.run("cmp unit.o elsewhere/unit.o")

    def test_gdb_stops_on_the_users_own_lines(self) -> None:
        session = self.shell.run("KILN_DEVICE=sequential gdb -batch -nx -ex 'break doubler.hpp:10' -ex 'break main.cpp:17' "
                                 "-ex run -ex 'delete 1' -ex continue ./app").out
        self.assertRegex(session, r"run \(.*\) at (\./)?doubler\.hpp:10\n10\s+void run\(\) override")
        self.assertRegex(session, r"main \(\) at (\./)?main\.cpp:17\n17\s+std::printf")

    def test_clangd_reads_a_command_that_starts_with_the_launcher(self) -> None:
        words = shlex.split(self.shell.run(f"echo kiln-launch $CXX {KILN_CFLAGS} -c main.cpp").out)
        self.shell.write("compile_commands.json",
                         json.dumps([{"directory": str(self.shell.path), "file": "main.cpp", "arguments": words}]))
        self.assertIn("All checks completed, 0 errors",
                      self.shell.run("clangd-19 --check=main.cpp --check-lines=16").err)
