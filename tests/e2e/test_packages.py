"""The tarball, the Debian package and the RPM, unpacked far from the checkout.

They are made from the build under test. With CAIRN_PACKAGES, which `scripts/test package` sets, they are the
portable ones in that directory, and the slow tests run too.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from installations import do_the_main_job, run

ROOT = Path(__file__).resolve().parents[2]
PORTABLE = os.environ.get("CAIRN_PACKAGES")
slow = pytest.mark.skipif(not PORTABLE, reason="run scripts/test package")


@pytest.fixture
def package(build, sanitized, tmp_path):
    """A function that gives the package of a CPack generator."""

    def make(generator, suffix, tool):
        if not shutil.which(tool):
            pytest.skip(f"no {tool}")
        directory = Path(PORTABLE or tmp_path / "devtools").resolve()  # No prefix may have that name.
        if not PORTABLE:
            if sanitized or "CMAKE_TOOLCHAIN_FILE:" in (build / "CMakeCache.txt").read_text():
                pytest.skip("packages are made from an ordinary build")
            run("cpack", "--config", build / "CPackConfig.cmake", "-G", generator, "-B", directory)
        (file,) = directory.glob(f"cairn*{suffix}")
        return file

    return make


def untar(file, directory):
    directory.mkdir()
    run("tar", "xf", file, "-C", directory)
    (top,) = directory.iterdir()
    return top


def only_prefix(root):
    assert [path.relative_to(root) for path in root.glob("*/*")] == [Path("opt/cairn")]
    assert len(list(root.iterdir())) == 1
    return root / "opt/cairn"


def test_the_tarball_runs_wherever_it_is_unpacked(package, tmp_path):
    prefix = untar(package("TGZ", ".tar.gz", "tar"), tmp_path / "my 目录")
    do_the_main_job(prefix, tmp_path / "work")
    assert not [path for path in prefix.rglob("*") if path.stat().st_mode & 0o022]


def test_the_debian_package_runs(package, tmp_path):
    file = package("DEB", ".deb", "dpkg-shlibdeps")
    run("dpkg-deb", "-x", file, tmp_path / "root")
    do_the_main_job(only_prefix(tmp_path / "root"), tmp_path / "work")
    needs = {need.split()[0] for need in run("dpkg-deb", "-f", file, "Depends").stdout.split(",")}
    assert needs == {"libc6"} if PORTABLE else needs >= {"libc6", "libarchive13", "libsqlite3-0"}


def test_the_rpm_runs_and_claims_none_of_canns_names(package, tmp_path):
    file = package("RPM", ".rpm", "rpmbuild")
    with file.open("rb") as source, (tmp_path / "files.tgz").open("wb") as files:
        subprocess.run(["rpm2archive", "-"], stdin=source, stdout=files, check=True)
    prefix = only_prefix(untar(tmp_path / "files.tgz", tmp_path / "root").parent)
    do_the_main_job(prefix, tmp_path / "work")

    def ask(question):
        return run("rpm", "--dbpath", tmp_path / "db", "-qp", question, file).stdout

    assert all(path.startswith("/opt/cairn") for path in ask("--list").splitlines())
    assert ".so" not in ask("--provides")
    needs = ask("--requires")
    assert ("glibc >= 2.28" if PORTABLE else "libsqlite3.so.0") in needs
    assert not [path.name for path in prefix.rglob("*.so") if path.name + "(" in needs]


def check_bundle(prefix, status):
    return run(sys.executable, "-B", ROOT / "scripts/lib/bundle.py", "check", prefix, status=status)


def test_a_program_that_needs_this_machine_is_not_portable(tmp_path):
    source = "char *zlibVersion(void); int gettid(void); int main(void) { return !zlibVersion() + gettid(); }"
    run("cc", "-xc", "-", "-o", tmp_path / "app", "-lz", "-Wl,-rpath,/opt/x", input=source)
    faults = check_bundle(tmp_path, status=1).stderr
    for fault in ("needs GLIBC_2.30", "searches '/opt/x'", "needs libz.so.1"):
        assert fault in faults


@slow
def test_the_tarball_runs_on_glibc_2_28(package, tmp_path):
    prefix = untar(package("TGZ", ".tar.gz", "tar"), tmp_path / "unpacked")
    check_bundle(prefix, status=0)
    assert not list(prefix.rglob("cairn-mpi"))

    bundle = Path(os.environ["CAIRN_CACHE"], "bundle")
    (loader,) = bundle.glob("*/sysroot/lib64/ld-2.28.so")
    for program in {path.resolve() for path in prefix.glob("**/bin/*")}:
        run(bundle / "bin/patchelf", "--set-interpreter", loader, program)
    old = {"LD_LIBRARY_PATH": str(loader.parent)}
    loaded = run(prefix / "bin/msprof", env={"LD_TRACE_LOADED_OBJECTS": "1", **old}).stdout.splitlines()
    assert all(str(prefix) in line or str(loader.parent) in line or "vdso" in line for line in loaded), loaded
    do_the_main_job(prefix, tmp_path / "work", **old)


@slow
def test_the_tarball_prefers_its_own_libraries(package, tmp_path):
    prefix = untar(package("TGZ", ".tar.gz", "tar"), tmp_path / "unpacked")
    for name in ("libsqlite3.so.0", "libz.so.1", "libarchive.so.13", "libcrypto.so.3"):
        (tmp_path / name).write_text("not a library")
    do_the_main_job(prefix, tmp_path / "work", LD_LIBRARY_PATH=str(tmp_path))


@slow
def test_a_build_from_a_git_url_runs_without_its_source(tmp_path):
    source = tmp_path / "source"
    run("git", "clone", "--depth=1", ROOT.as_uri(), source)
    place = {"cwd": source, "env": {**os.environ, "CCACHE_BASEDIR": str(source), "CCACHE_NOHASHDIR": "1"}}
    run("cmake", "-B", "build", **place)
    run("cmake", "--build", "build", "--parallel", str(os.cpu_count()), **place)
    run("cmake", "--install", "build", "--prefix", tmp_path / "cairn", **place)
    shutil.rmtree(source)
    do_the_main_job(tmp_path / "cairn", tmp_path / "work")
