"""Under qemu-user, the build for aarch64 writes the same bytes as this one. See scripts/test aarch64."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from random import Random

import pytest

from faulted import fault, only
from profiled import captures, ledger, msprof
from reports import Export
from synthetic import CHIPS
from synthetic.capture import US, VECTOR
from synthetic.chips import OLDER_CHIPS
from synthetic.cluster import Job, write
from synthetic.older import capture_of
from synthetic.workloads import at_random
from torch_jobs import torch_job
from traces import packets

ARM = Path(os.environ.get("CAIRN_AARCH64_BUILD", "")).resolve()
pytestmark = pytest.mark.skipif("CAIRN_AARCH64_BUILD" not in os.environ, reason="run by scripts/test aarch64")

QEMU = "qemu-aarch64"
STAMP = r"(?<!\d)20\d{12}(?!\d)"  # The time of an export.
SAMPLERS = [
    "--sys-hardware-mem=on",
    "--sys-profiling=on",
    "--sys-io-profiling=on",
    "--host-sys-usage=cpu,mem",
]


def content(path):
    if path.suffix == ".pftrace":  # ISA-L compresses in its own way on each processor.
        return list(packets(path))
    if path.name.startswith("export_report"):
        return re.sub(STAMP, "", path.read_text())
    return path.read_bytes()


def run(command, directory):
    """The text and the files that it leaves in a new `directory`."""
    directory.mkdir()
    process = subprocess.run(command, cwd=directory, capture_output=True, timeout=300, check=False)
    assert process.returncode == 0, process.stderr
    files = [path for path in directory.rglob("*") if path.is_file()]
    results = {re.sub(STAMP, "", str(path)): content(path) for path in files} | {"stdout": process.stdout}
    shutil.rmtree(directory)
    return results


@pytest.fixture
def same(build, tmp_path):
    """A function that runs a command of both builds, and compares its files, or else what it prints."""

    def compare(program, *words, files=True):
        ours = run([build / "bin" / program, *words], tmp_path / "out")
        theirs = run([QEMU, ARM / "bin" / program, *words], tmp_path / "out")
        if files:  # What is printed beside them tells how long it took.
            del ours["stdout"], theirs["stdout"]
        assert any(ours.values())
        assert ours.keys() == theirs.keys()
        assert [name for name in ours if ours[name] != theirs[name]] == []

    return compare


def read_in_every_way(same, capture):
    same("msprof", "--export=on", f"--output={capture}", "--dest=.")
    same("cairn", "stats", capture, "--json", files=False)
    same("cairn", "report", capture, "--output=report.html")
    same("cairn", "trace", capture, "--output=trace.pftrace")


@pytest.mark.parametrize("chip", [*CHIPS, *OLDER_CHIPS], ids=lambda chip: chip.name)
def test_each_chip(same, prof, chip):
    capture = at_random(capture_of(chip, devices=(0, 3)), Random(1), 200)
    for name in ("算子", "é\x7f", "z"):  # The sign of char decides how these sort and are escaped.
        capture.kernel(name, VECTOR, 5 * US, op_type=name)
    capture.write(prof)
    read_in_every_way(same, prof)


def test_real_captures(same, shared):
    for capture in sorted(shared.glob("captures/**/PROF_*")):
        if any(capture.glob("device_*/data/*")):
            read_in_every_way(same, capture)


def test_what_aarch64_collects(same, build, tmp_path):
    flags = ["--simulate", *SAMPLERS]
    arguments = ["--steps=3", "--devices=2"]
    ours = msprof(build, *flags, f"--output={tmp_path}/ours", build / "examples/transformer", *arguments)
    assert ours.returncode == 0, ours.stderr
    command = [QEMU, ARM / "bin/msprof", *flags, "--output=arm", QEMU, ARM / "examples/transformer"]
    subprocess.run([*command, *arguments], cwd=tmp_path, timeout=300, check=True)

    (capture,) = captures(tmp_path / "arm")
    assert ledger(capture)["dropped"] == []
    kernels = [
        sorted((row["Op Name"], row["Input Shapes"]) for row in Export(path, None).csv("op_summary"))
        for path in (capture, *captures(tmp_path / "ours"))
    ]
    assert kernels[0] == kernels[1] != []
    read_in_every_way(same, capture)
    same("cairn", "diff", capture, tmp_path / "ours", "--json", files=False)
    same("cairn", "sql", capture, "--csv", "SELECT * FROM op_summary ORDER BY 3, 1", files=False)


@pytest.mark.parametrize("name", ["activity", "callback", "markers", "external_correlation", "communication"])
def test_mspti_with_large_pages(build, name):
    """Many aarch64 kernels have them. A capture cannot: qemu then cuts a mapping at its file's end."""

    def shape(*command):
        text = subprocess.check_output(command, text=True, timeout=300)
        return sorted(" ".join(re.sub(r"[\d.]+", "N", line).split()) for line in text.splitlines())

    example = f"examples/mspti/{name}"
    assert shape(QEMU, "-p", "65536", ARM / example) == shape(build / example) != []


def test_pytorch(same, build, tmp_path):
    same("cairn", "torch", torch_job(build, tmp_path / "job"), "--dest=.")


def test_cluster(same, tmp_path):
    write(Job(tensor=2, pipeline=2, data=3, cards=4), tmp_path / "job")
    same("cairn", "cluster", tmp_path / "job", "--json", files=False)


@pytest.mark.parametrize("cause", ["address", "nan"])
def test_faults(same, build, tmp_path, cause):
    home = tmp_path / "home"
    home.mkdir()
    fault(build, home, cause, ASCEND_DUMP_SCENE="aic_err_brief_dump")
    same("cairn", "explain", home, "--json", files=False)
    same("msaicerr", "-d", only(home, "**/exception_info.*"), "-out", ".")
