"""cmake --install: what it leaves alone, what it exports, and building a tool against it."""

import fnmatch
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from installations import do_the_main_job, run

ROOT = Path(__file__).resolve().parents[2]
TOOL = """
#include <cairn_mspti.h>
#include <mspti/mspti.h>
int main(void) { return msptiActivityIsEnabled(MSPTI_ACTIVITY_KIND_KERNEL); }
"""
PROJECT = """
cmake_minimum_required(VERSION 3.16)
project(tool C)
find_package(mspti 0.1 REQUIRED)
add_executable(tool tool.c)
target_link_libraries(tool PRIVATE mspti::mspti)
"""


@pytest.fixture(scope="module")
def prefix(build, sanitized, tmp_path_factory):
    """An installation that has been upgraded, and moved since."""
    if sanitized or "CMAKE_TOOLCHAIN_FILE:" in (build / "CMakeCache.txt").read_text():
        pytest.skip("these tests build and load programs with this machine's plain compiler and loader")
    directory = tmp_path_factory.mktemp("installed")
    for _ in range(2):
        run("cmake", "--install", build, "--prefix", directory / "before")
    return (directory / "before").rename(directory / "cairn")


@pytest.fixture
def beside_cann(tmp_path):
    """The environment after CANN's set_env.sh. Loading one of its libraries fails."""
    (tmp_path / "lib64").mkdir()
    for name in ("libmspti.so", "libprofapi.so"):
        (tmp_path / "lib64" / name).write_text("not a library")
    return {"LD_LIBRARY_PATH": str(tmp_path / "lib64")}


def test_an_installation_does_the_main_job(prefix, tmp_path):
    do_the_main_job(prefix, tmp_path / "work")


def test_doctor_notices_a_move_to_where_the_frameworks_fail(prefix, tmp_path):
    moved = tmp_path / "tools/cairn/bin"
    moved.mkdir(parents=True)
    shutil.copy(prefix / "bin/cairn", moved)
    simulated = {"LD_LIBRARY_PATH": str(prefix / "lib/cairn/sim/lib64"), "TMPDIR": str(tmp_path / "absent")}
    for directory in (prefix / "bin", moved):
        found = run(directory / "cairn", "doctor", "--json", status=1, env=simulated, cwd=tmp_path).stdout
        assert ("install-path" in found) == (directory == moved)


@pytest.mark.parametrize(
    "name", ["bin/msprof", "bin/asys", "include/mspti/mspti.h", "lib/libmspti.so", "lib64/libruntime.so"]
)
def test_no_file_of_canns_is_replaced(build, tmp_path, name):
    file = tmp_path / name
    file.parent.mkdir(parents=True)
    file.write_text("CANN's")
    before = sorted(tmp_path.rglob("*"))
    assert "vendor's" in run("cmake", "--install", build, "--prefix", tmp_path, status=1).stderr
    assert sorted(tmp_path.rglob("*")) == before
    assert file.read_text() == "CANN's"


def test_only_libmspti_lies_outside_the_private_directory(prefix):
    libraries = [path.relative_to(prefix) for path in prefix.rglob("*.so*")]
    assert Path("lib/cairn/collect/libprofapi.so") in libraries
    assert [path for path in libraries if Path("lib/cairn") not in path.parents] == [Path("lib/libmspti.so")]


def test_a_job_that_is_not_profiled_gets_canns_library(prefix, tmp_path):
    run("cc", "-shared", "-xc", "-", "-o", tmp_path / "libprofapi.so", input="int canns;")
    job = "import ctypes; ctypes.CDLL('libprofapi.so').canns; print(open('/proc/self/maps').read())"
    ours_first = {"PATH": f"{prefix}/bin", "LD_LIBRARY_PATH": f"{prefix}/lib:{tmp_path}"}
    assert str(prefix) not in run(sys.executable, "-c", job, env=ours_first).stdout


@pytest.mark.parametrize(
    ("library", "folder"), [("libmspti.so", "mspti"), ("cairn/collect/libcairn_collector.so", "collect")]
)
def test_the_exported_names_are_those_of_the_version_script(prefix, library, folder):
    script = (ROOT / "src" / folder / "exports.map").read_text()
    patterns = re.findall(r"([\w*]+);", script.split("global:")[1].split("local:")[0])
    names = run("nm", "-D", "--defined-only", prefix / "lib" / library).stdout.split()[2::3]
    matches = [fnmatch.filter(names, pattern) for pattern in patterns]
    assert all(matches), patterns
    assert set().union(*matches) == set(names)
    assert not [name for name in names if "@" in name]  # Programs linked with CANN's ask for no version.


def test_no_library_that_a_job_loads_searches_its_working_directory(prefix, build):
    for top in (prefix, build):
        for library in (top / "lib/libmspti.so", *top.glob("lib/cairn/collect/*.so")):
            (path,) = re.findall(r"PATH.*\[(.*)\]", run("readelf", "-d", library).stdout)
            assert all(place.startswith("$ORIGIN") for place in path.split(":")), library


def test_a_tool_builds_with_pkg_config(prefix, beside_cann, tmp_path):
    found = {**os.environ, "PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
    flags = run("pkg-config", "--cflags", "--libs", "mspti >= 0.1", env=found).stdout.split()
    run("cc", "-xc", "-", "-o", tmp_path / "tool", *flags, input=TOOL)
    run(tmp_path / "tool", env=beside_cann)


def test_a_tool_builds_with_cmake(prefix, beside_cann, tmp_path):
    (tmp_path / "tool.c").write_text(TOOL)
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    run("cmake", "-S", tmp_path, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path / "build")
    run(tmp_path / "build/tool", env=beside_cann)


def test_the_python_packages_are_installed(prefix, beside_cann):
    found = {"PATH": f"{prefix}/bin", "PYTHONPATH": f"{prefix}/lib/cairn/python", **beside_cann}
    job = "import mspti, mstx; print(open('/proc/self/maps').read())"
    assert f"{prefix}/lib/libmspti.so" in run(sys.executable, "-Bc", job, env=found).stdout
