"""Runs programs under msprof on the simulated device, and reads the raw captures that they leave."""

import json
import os
import subprocess
from pathlib import Path


def msprof(build, *arguments, env=None, **popen):
    return subprocess.run(
        [build / "bin/msprof", *arguments],
        env=os.environ | (env or {}),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=300,
        check=False,
        **popen,
    )


def captures(directory):
    return sorted(Path(directory).glob("PROF_*"))


def slices(capture, stream):
    found = [path for path in capture.glob(f"*/data/{stream}.slice_*") if path.suffix[7:].isdigit()]
    return sorted(found, key=lambda path: int(path.suffix[7:]))


def raw(capture, stream):
    return b"".join(path.read_bytes() for path in slices(capture, stream))


def ledger(capture):
    return json.loads((capture / "host/cairn_info.json").read_text())


def dropped(capture, stream):
    return sum(drop["records"] for drop in ledger(capture)["dropped"] if drop["stream"] == stream)


def ring_files(capture):
    return [path for place in ("/dev/shm", "/tmp") for path in Path(place).glob(f"cairn-{capture.name}*")]
