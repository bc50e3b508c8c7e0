#!/usr/bin/env python3
"""Prints what a capture says of its host, as JSON. MindSpore takes the CPU counter's frequency from it."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path
from typing import Any

CPU_KEYS = ("Name", "Type", "Frequency", "Logical_CPU_Count")


def read_metadata(directory: Path, name: str) -> dict[str, Any]:
    """A device's files end in its number."""
    for path in sorted(directory.glob(name + "*")):
        if path.name == name or path.suffix[1:].isdigit():
            try:
                content = json.loads(path.read_text(encoding="utf-8-sig", errors="replace"))
            except (OSError, ValueError) as error:
                raise ValueError(f"cannot read {path}: {error}") from error
            if not isinstance(content, dict):
                raise ValueError(f"{path} holds no JSON object")
            return content
    raise ValueError(f"{directory} has no {name}: give the host directory of a PROF_* capture")


def collection_time(directory: Path, name: str, key: str) -> object:
    try:
        return read_metadata(directory, name).get(key, "")
    except ValueError:  # A killed run has no end.
        return ""


def describe(directory: Path) -> dict[str, object]:
    info = read_metadata(directory, "info.json")
    cpus = [
        {"CPU ID": f"CPU{cpu.get('Id', '')}", **{key: cpu.get(key, "") for key in CPU_KEYS}}
        for cpu in info.get("CPU") or [{}]
    ]
    return {
        "collection_info": {
            "Collection start time": collection_time(directory, "start_info", "collectionTimeBegin"),
            "Collection end time": collection_time(directory, "end_info", "collectionTimeEnd"),
        },
        "host_info": {
            "cpu_info": cpus,
            "cpu_num": len(cpus),
            "Host Computer Name": info.get("hostname", ""),
            "Host Operating System": info.get("OS", ""),
        },
        "version_info": {
            "collection_version": info.get("version", ""),
            "drv_version": info.get("drvVersion", 0),
        },
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-dir", "--collection-dir", required=True, type=Path, help="PROF_*/host")
    try:
        print(json.dumps({"status": 0, "info": "", "data": describe(parser.parse_args().collection_dir)}))
    except ValueError as error:
        print(json.dumps({"status": 1, "info": str(error), "data": ""}))
        print(f"get_msprof_info.py: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
