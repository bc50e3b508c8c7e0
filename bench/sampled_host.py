"""Writes a capture of host samples: `sampled_host.py DIRECTORY SECONDS [PROCESSES]`."""

from __future__ import annotations

import sys
from importlib import import_module
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/e2e"))

HERTZ = 50  # The default of --host-sys-usage-freq.
PROCESSES = 200
CPUS = 64


def write_capture(path: Path, seconds: int, processes: int = PROCESSES) -> None:
    """All host samplers but osrt, with a stream of CPU and one of memory use for each process."""
    system = import_module("synthetic.system")
    capture = import_module("synthetic").Capture()
    capture.kernel("MatMul")
    files, samples = capture.write(path), seconds * HERTZ
    system.describe_system(files)
    cpus = "".join(system.cpu_line(f"cpu{cpu}", 9_000_000, 400_000, 70_000_000) for cpu in range(CPUS))
    streams = system.host_streams(capture.clocks[None].monotonic, samples)
    streams["host_sys_cpu.data"] = system.framed([cpus] * samples)
    streams["host_sys_mem.data"] = system.framed([system.meminfo(500_000)] * samples)
    for name, text in streams.items():
        system.add_stream(files, None, name, text)
    for name, text in system.process_streams(100, "python", samples).items():
        for pid in range(100, 100 + processes):
            system.add_stream(files, None, name.replace("100", str(pid)), text.replace("100 (", f"{pid} ("))


if __name__ == "__main__":
    write_capture(Path(sys.argv[1]), *map(int, sys.argv[2:]))
