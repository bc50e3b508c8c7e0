"""Fixtures shared by the end-to-end tests, which run the programs built in $CAIRN_BUILD."""

import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

pytest.register_assert_rewrite("own_program", "reports")
from compiling import CC, sanitizers  # noqa: E402
from own_program import Program  # noqa: E402
from reports import Export  # noqa: E402

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.setdefault("CAIRN_BUILD", str(ROOT / "build"))).resolve()
SHARED = Path(os.environ.get("CAIRN_SHARED", ROOT.parent / "shared")).resolve()

# A shell's background job ignores SIGINT, and the programs that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# A sanitizer exits with 1 by default, which would pass a test that expects a refusal.
for variable in ("ASAN_OPTIONS", "UBSAN_OPTIONS"):
    os.environ[variable] = "exitcode=99:" + os.environ.get(variable, "")


@pytest.fixture(scope="session")
def build():
    return BUILD


@pytest.fixture(scope="session")
def sanitized(build):
    """Whether the programs were built with sanitizers."""
    return bool(sanitizers(build))


@pytest.fixture(scope="session")
def export(build):
    """A function that exports a directory and checks the exit status, unless `status` is None."""

    def run(directory, *flags, dest=None, status=0, **popen):
        command = [build / "bin/msprof", "--export=on", f"--output={os.fspath(directory)}", *flags]
        command += [f"--dest={dest}"] if dest else []
        process = subprocess.run(
            command,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=300,
            check=False,
            **popen,
        )
        assert status in (None, process.returncode), process.stdout + process.stderr
        return Export(dest or directory, process)

    return run


@pytest.fixture
def prof(tmp_path):
    """Where to write a capture."""
    return tmp_path / "PROF_000001_20260101000000000_SYNTHETIC"


@pytest.fixture(scope="session")
def shared():
    """The folder of real captures, which is not part of the repository."""
    if not (SHARED / "captures").is_dir():
        pytest.skip("no real captures: set CAIRN_SHARED")
    return SHARED


@pytest.fixture(scope="session")
def vendor_export():
    """A function that runs the vendor's export in place, on a directory named PROF_*."""
    command = shlex.split(os.environ.get("VENDOR_EXPORT", ""))
    if not command:
        pytest.skip("no vendor's parser: set VENDOR_EXPORT")

    def run(capture):
        result = subprocess.run([*command, capture], capture_output=True, text=True, timeout=600, check=False)
        assert result.returncode == 0, result.stdout + result.stderr

    return run


@pytest.fixture(scope="session")
def assert_same_export(shared):
    """A function that compares two exports table by table. A pattern keeps tables; '!pattern' drops them."""

    def compare(expected, actual, *patterns):
        command = [sys.executable, shared / "compare_export.py", expected, actual, *patterns]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stdout + result.stderr

    return compare


@pytest.fixture
def app(build, sanitized, export, tmp_path):
    """A program to compile against the simulator."""
    return Program(build, sanitized, export, tmp_path)


@pytest.fixture
def simulator(build, sanitized):
    """The variables with which msaicerr's cases build and run on the simulator."""
    return {
        "LD_LIBRARY_PATH": "",
        "ASCEND_HOME_PATH": build / "sim",
        "CC": CC,
        "CFLAGS": "-Wall -Wextra -Werror" + " -fsanitize=address,undefined" * sanitized,
    }
