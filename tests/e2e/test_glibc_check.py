"""The check for new libc calls tells a new function from a new version of an old one."""

import platform
import subprocess
import sys
from pathlib import Path

import pytest

from compiling import cc

CHECK = Path(__file__).resolve().parents[2] / "scripts/lib/check_glibc.py"


def check(directory, *functions):
    declarations = "".join(f"void {name}(void);" for name in functions)
    calls = "".join(f"{name}();" for name in functions)
    text = f"{declarations} int main(void) {{ {calls} }}"
    cc("-w", "-fno-builtin", "-xc", "-", "-o", directory / "program", "-lm", "-lpthread", "-ldl", text=text)
    return subprocess.run([sys.executable, CHECK, directory], capture_output=True, text=True, check=False)


def test_old_functions_pass(tmp_path):
    result = check(tmp_path, "pthread_create", "dlopen", "pow", "stat", "renameat2")
    assert result.returncode == 0, result.stdout


def test_a_function_of_2_30_fails(tmp_path):
    if tuple(map(int, platform.libc_ver()[1].split("."))) < (2, 30):
        pytest.skip("this glibc has no gettid")
    result = check(tmp_path, "gettid")
    assert result.returncode == 1
    assert "calls gettid, which needs glibc 2.30" in result.stdout
