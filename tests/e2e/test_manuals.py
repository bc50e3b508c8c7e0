"""The man pages say all that --help does, and every program and command tells its version."""

import re
import shutil
import subprocess

import pytest

each_program = pytest.mark.parametrize("program", ["msprof", "cairn", "asys", "msaicerr"])


def output_of(*command):
    return subprocess.check_output(command, text=True, timeout=60)


def commands_of(path):
    """The words that start the program and each of its commands."""
    listed = output_of(path, "--help").partition("Commands:\n")[2]
    return [[path], *([path, name] for name in re.findall(r"^  (\w+)", listed, re.MULTILINE))]


@each_program
def test_the_page_has_every_line_of_the_help(build, program):
    if not shutil.which("groff"):
        pytest.skip("no groff")
    command = ["groff", "-man", "-ww", "-Tutf8", "-P-cbou", build / f"man/man1/{program}.1"]
    shown = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert shown.stderr == ""
    page = "".join(shown.stdout.split())
    for words in commands_of(build / "bin" / program):
        for line in output_of(*words, "--help").splitlines():
            text = "".join(line.removeprefix("usage:").removesuffix(":").split())
            assert text in page or text.upper() in page or text == "Usage", line
    assert "SYNOPSIS" in page


@each_program
def test_version(build, program):
    version = re.search(r"CMAKE_PROJECT_VERSION:STATIC=(.+)", (build / "CMakeCache.txt").read_text())[1]
    for words in commands_of(build / "bin" / program):
        assert output_of(*words, "--version") == f"{program} (Cairn) {version}\n"
