"""MSPTI's headers, subscribers and buffers, as a tool sees them."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from compiling import CC, compile_on_simulator

SOURCE = Path(__file__).parent / "programs/mspti_buffers.c"
MESSAGES = {
    "past_the_limit": "mspti: records are being dropped; .*\n",
    "exit_without_flush": "mspti: 5 records were never delivered. .*\n",
    "exit_in_callback": r"(mspti: \d+ records were never delivered. .*\n)?",
}


@pytest.fixture(scope="module")
def tool(build, tmp_path_factory):
    binary = tmp_path_factory.mktemp("mspti") / "tool"
    flags = f"-Wl,-rpath,{build}/sim/lib64", "-lmspti", "-lascendcl", "-lms_tools_ext"
    return compile_on_simulator(build, SOURCE, binary, *flags)


@pytest.mark.parametrize("case", re.findall(r"CASE\((?!name)(\w+)\)", SOURCE.read_text()))
def test_a_tool(tool, sanitized, tmp_path, case):
    if sanitized and case == "million_messages":
        pytest.skip("sanitizers hold freed memory")
    process = subprocess.run(
        [tool, case], cwd=tmp_path, capture_output=True, text=True, timeout=30, check=False
    )
    assert process.returncode == 0, process.stderr
    assert re.fullmatch(MESSAGES.get(case, ""), process.stderr)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("compiler", "language"), [(CC, "-xc -std=c99"), ("c++", "-xc++ -std=c++11")])
def test_each_header_stands_alone(build, compiler, language):
    if not shutil.which(compiler):
        pytest.skip(f"no {compiler}")
    names = [f"mspti{part}.h" for part in ("", "_activity", "_callback", "_cbid", "_result")]
    for name in [*names, "mspti/mspti.h", "cairn_mspti.h"]:
        flags = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only", f"-I{build}/sim/include"]
        command = [compiler, *language.split(), *flags, "-"]
        subprocess.run(command, input=f"#include <{name}>\n", text=True, check=True)


@pytest.mark.parametrize("directory", ["lib", "sim/lib64"])
def test_the_library_exports_what_the_headers_declare(build, directory):
    text = "".join(path.read_text() for path in (build / "include").glob("*.h"))
    declared = set(re.findall(r"^(?:msptiResult|bool) (\w+)\(", text, re.MULTILINE))
    symbols = subprocess.check_output(
        ["nm", "-D", "--defined-only", build / directory / "libmspti.so"], text=True
    )
    assert {name for name in symbols.split()[2::3] if not name.startswith(("aclrt", "Hccl"))} == declared
    assert len({name for name in declared if name.startswith("mspti")}) == 15
