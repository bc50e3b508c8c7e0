"""Timing and reporting that every benchmark shares."""

from __future__ import annotations

import os
import platform
import re
import resource
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("CAIRN_BUILD", ROOT / "build")).resolve()
SHARED = Path(os.environ.get("CAIRN_SHARED", ROOT.parent / "shared")).resolve()

Key = TypeVar("Key")


@dataclass(frozen=True)
class Job:
    """A command to time. `prepare` and `check` run before and after each run, off the clock."""

    command: Sequence[str | Path]
    prepare: Callable[[], object] = lambda: None
    check: Callable[[], object] = lambda: None
    statuses: Container[int] = (0,)  # Any other exit status ends the benchmark.


@dataclass(frozen=True)
class Result:
    seconds: float  # The median, by the wall clock.
    peak_bytes: int  # Of the command's largest process.
    runs: int
    cpu_seconds: float = 0  # The least of any run, in all threads and the kernel.


def peer_command(variable: str) -> list[str]:
    return shlex.split(os.environ.get(variable, ""))


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _run(job: Job, wrapper: Sequence[str] = ()) -> tuple[float, float]:
    """Returns seconds by the wall clock, and of CPU time."""
    job.prepare()
    command = [*wrapper, *map(str, job.command)]
    with tempfile.TemporaryFile() as output:
        cpu_before, start = _cpu_of_children(), time.perf_counter()
        status = subprocess.call(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        seconds = time.perf_counter() - start, _cpu_of_children() - cpu_before
        if status not in job.statuses:
            output.seek(0)
            last_words = output.read()[-2000:].decode(errors="replace")
            sys.exit(f"{shlex.join(command)} exited with {status}:\n{last_words}")
    job.check()
    return seconds


def _run_for_memory(job: Job) -> tuple[tuple[float, float], int]:
    """A child's peak RSS is at least its parent's at the fork, so a small program must start it: GNU time."""
    gnu_time = shutil.which("time") or sys.exit("measuring memory needs GNU time: install the package `time`")
    with tempfile.NamedTemporaryFile("r") as report:
        seconds = _run(job, [gnu_time, "--format=%M", f"--output={report.name}"])
        return seconds, int(report.read().split()[-1]) * 1024


def measure(jobs: Mapping[Key, Job], *, runs: int, budget: float) -> dict[Key, Result]:
    """Runs the jobs in turn, so that noise hits all alike: each `runs` times, or for `budget` seconds.

    A first run gives the memory and warms the caches. It is also the timing of a job too long to repeat.
    """
    first = {key: _run_for_memory(job) for key, job in jobs.items()}
    times = {key: [run] if run[0] >= budget else [] for key, (run, _) in first.items()}
    for _ in range(runs):
        for key, job in jobs.items():
            if sum(wall for wall, _ in times[key]) < budget:
                times[key].append(_run(job))
    results = {}
    for key, (run, peak_bytes) in first.items():
        walls, cpus = zip(*times[key])
        results[key] = Result(statistics.median(walls), peak_bytes, len(walls), min(run[1], *cpus))
    return results


def time_to_write(size: int, directory: Path) -> float:
    """Seconds to write that many bytes to one file without syncing: the disk's share of a job's time."""
    block = memoryview(os.urandom(1 << 20))
    with tempfile.TemporaryFile(dir=directory, buffering=0) as file:
        start = time.perf_counter()
        while size > 0:
            size -= file.write(block[:size])
        return time.perf_counter() - start


def show_seconds(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.{2 if seconds < 10 else 1}f} s"


def show_bytes(size: int) -> str:
    return f"{size / 1e6:.3g} MB" if size < 999.5e6 else f"{size / 1e9:.3g} GB"


def show_ratio(ratio: float) -> str:
    return f"{ratio:.{1 if ratio < 10 else 0}f}×"


def show_result(result: Result) -> str:
    return f"{show_seconds(result.seconds)}, {show_bytes(result.peak_bytes)}"


def print_row(cells: Sequence[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_header(columns: Sequence[str]) -> None:
    """Begins a Markdown table, after a line on the machine that it is measured on."""
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cpu = model[1] if model else platform.machine()
    print(f"{len(os.sched_getaffinity(0))} cores of {cpu}; load average {os.getloadavg()[0]:.1f}\n")
    print_row(columns)
    print("|---" * len(columns) + "|")
