"""Each command that writes files, with a small input, and what it leaves when nothing goes wrong."""

import os
import re
import shutil
import subprocess
import tarfile
from typing import NamedTuple

from fault_site import Site
from reports import snapshot
from synthetic import Capture, cluster
from synthetic.dumps import Tensor, write_dump
from synthetic.workloads import model
from torch_runs import MALLOC, Run
from traces import packets

HIDDEN = ".cairn-writing-"
# What differs from run to run: stamps, and the time of day.
CLOCK = re.compile(rb"(?<!\d)20\d{12}(\d{3})?(?!\d)|20\d\d-\d\d-\d\d.\d\d:\d\d:\d\d")


def capture(_build, root):
    model(Capture()).write(root / "PROF_000001_20260101000000000_SYNTHETIC")


def torch_capture(_build, root):
    run = Run()
    run.op("ProfilerStep#1", 0, 9000)
    for number in range(4):
        start = 10 + 1000 * number
        run.op("aten::add", start, start + 500, shapes="2,3;2,3", stack="a.py(1): f")
        run.queue(number, start + 10, start + 20, start + 400)
        run.memory(start + 5, MALLOC, 4096 * (number + 1), 512, 512 * (number + 1))
    model(run.capture, steps=1)
    run.write(root)


def two_ranks(_build, root):
    cluster.write(cluster.Job(tensor=1, pipeline=1, data=2, steps=2), root)


def dump(_build, root):
    tensors = [Tensor(bytes(range(96)), 1, (4, 6)), Tensor(bytes(9000), 2, (4500,), "output")]
    write_dump(root / "exception_info.2.1.7", tensors)


def faulted_host(build, root):
    site = Site(build, root)
    site.fault(dump=site.dump(site.cwd))
    site.kernel(site.home / "kernel_meta")


CLUSTER_FILES = "--html=../out/job.html --trace=../out/job.pftrace --ranks=0,1 --insight=../out"
COMMANDS = {
    "export": (capture, "msprof --export=on --output=. --dest=../out"),
    "torch": (torch_capture, "cairn torch . --dest=../out"),
    "report": (capture, "cairn report . --output=../out/a.html"),
    "trace": (torch_capture, "cairn trace . --output=../out/a.pftrace"),
    "pack": (torch_capture, "cairn pack . --output=../out/a.tar.gz"),
    "cluster": (two_ranks, f"cairn cluster . {CLUSTER_FILES}"),
    "dump": (dump, "msaicerr -d exception_info.2.1.7 -out ../out"),
    "bundle": (faulted_host, "asys collect --output=../out"),
    "bundle-tar": (faulted_host, "asys collect --tar --output=../out"),
}


class Outcome(NamedTuple):
    status: int
    stdout: bytes
    stderr: bytes
    files: list  # Of (name, content), both without stamps. An archive stands for its members.
    hidden: list


def timeless(data):
    return CLOCK.sub(b"T", data)


def contents(path, name):
    if name.endswith(".pftrace"):  # ISA-L may compress the same packets differently from run to run.
        return [(name, repr(list(packets(path))).encode())]
    if not name.endswith(".tar.gz"):
        return [(name, path.read_bytes())]
    with tarfile.open(path) as archive:
        return [(f"{name}/{m.name}", archive.extractfile(m).read()) for m in archive if m.isfile()]


class Writer:
    def __init__(self, build, root, name):
        make_input, words = COMMANDS[name]
        program, *arguments = words.split()
        self.name, self.command = name, [build / "bin" / program, *arguments]
        self.root, self.input, self.output = root, root / "in", root / "out"
        self.input.mkdir()
        make_input(build, self.input)
        self.env = {name: os.environ[name] for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS")}
        self.env |= {"HOME": self.input / "home", "PATH": f"{self.input}/bin:/usr/bin:/bin", "TZ": "CST-8"}
        self.original = snapshot(self.input)
        self.sound = self.run()
        assert self.sound.status == 0 and self.sound.files, self.sound.stderr

    def clear(self):
        shutil.rmtree(self.output, ignore_errors=True)
        self.output.mkdir()

    def start(self, *wrapper, **variables):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([*wrapper, *self.command], cwd=self.input, env=self.env | variables, **pipes)

    def finish(self, process):
        try:
            return [timeless(text) for text in process.communicate(timeout=120)]
        finally:
            process.kill()

    def files(self):
        paths = [path for path in self.output.rglob("*") if path.is_file() and HIDDEN not in str(path)]
        found = [file for path in paths for file in contents(path, str(path.relative_to(self.output)))]
        return sorted((timeless(name.encode()).decode(), timeless(data)) for name, data in found)

    def run(self, *wrapper, again=False, **variables):
        if not again:
            self.clear()
        process = self.start(*wrapper, **variables)
        said = self.finish(process)
        return Outcome(process.returncode, *said, self.files(), list(self.output.rglob(HIDDEN + "*")))
