"""Holds the includes to the direction that docs/architecture.md states."""

import graphlib
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
READING = ["base", "format", "capture", "model", "analysis", "views", "sinks"]
# The rest of base exits when memory runs out, which code in the application's process must never do.
IN_PROCESS = ["base/plain.h", "base/text.h", "format", "collect"]
MAY_INCLUDE = {folder: READING[: i + 1] for i, folder in enumerate(READING)} | {
    "format": ["format"],
    "collect": IN_PROCESS,
    "mspti": [*IN_PROCESS, "mspti"],
    "launch": ["base", "format", "collect", "launch"],
    "fault": ["base", "format", "capture", "launch", "fault"],
    "cli": [*READING, "collect", "launch", "fault", "cli"],
}


def includes(top):
    """For each file below `top`, the headers of src and sim that it includes."""
    found = {}
    for path in sorted((ROOT / top).rglob("*.[ch]")):
        named = re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(encoding="utf-8"), re.M)
        roots = path.parent, ROOT / top.split("/")[0], ROOT / "src", ROOT / "sim"
        places = ([root / name for root in roots if (root / name).is_file()] for name in named)
        found[path] = {matches[0].resolve() for matches in places if matches}
    return found


def strays(top, allowed):
    return [
        f"{path.relative_to(ROOT)} includes {header.relative_to(ROOT)}"
        for path, headers in includes(top).items()
        for header in headers
        if not any(header.is_relative_to(ROOT / place) for place in allowed)
    ]


def test_every_folder_has_its_place():
    assert {path.name for path in (ROOT / "src").iterdir() if path.is_dir()} == set(MAY_INCLUDE)


@pytest.mark.parametrize("folder", MAY_INCLUDE)
def test_a_folder_includes_only_what_is_below_it(folder):
    assert strays(f"src/{folder}", [f"src/{place}" for place in MAY_INCLUDE[folder]]) == []


def test_the_simulator_shares_only_base_and_format_with_the_product():
    assert strays("sim", ["sim", "src/base", "src/format"]) == []


def test_headers_form_no_cycle_and_each_is_used():
    graph = includes("src") | includes("sim")
    graphlib.TopologicalSorter(graph).prepare()  # Raises CycleError.
    assert set((ROOT / "src").rglob("*.h")) - set().union(*graph.values()) == set()
