"""Run clang-tidy on each compiled file that is, or includes, one of the given files.

clang-tidy takes far longer than the other checks, so a clean result is remembered under a hash of all
that it depends on: the tool, its settings, the flags, the file and the project's headers that it includes.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Unit:
    """One source file, and its compiler's command line without `-o OBJECT -c SOURCE`."""

    source: Path
    directory: str
    command: list[str]

    def inputs(self) -> list[Path]:
        """The source and its headers, except the system's. Only the source if it cannot be preprocessed."""
        command = [*self.command, "-MM", str(self.source)]
        rule = subprocess.run(command, cwd=self.directory, capture_output=True, text=True, check=False).stdout
        words = re.findall(r"(?:\\.|[^\s\\])+", rule)[1:]
        names = [re.sub(r"\\(.)", r"\1", word) for word in words]
        return sorted({self.source, *(Path(self.directory, name).resolve() for name in names)})

    def digest(self, tool_version: str, inputs: list[Path]) -> str:
        """Leaves out where the repository is, so that clones share results."""
        settings = [path for folder in self.source.parents if (path := folder / ".clang-tidy").exists()]
        files = [(str(path), hashlib.sha256(path.read_bytes()).hexdigest()) for path in inputs + settings]
        description = repr((tool_version, self.command, files)).replace(str(ROOT), "")
        return hashlib.sha256(description.encode()).hexdigest()


def compiled_units(build: Path) -> list[Unit]:
    units = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        command = shlex.split(entry["command"])
        source = Path(entry["file"]).resolve()
        if build.resolve() not in source.parents:
            units[source] = Unit(source, entry["directory"], command[: command.index("-o")])
    # The largest go first, so that no core is left with a long one at the end.
    return sorted(units.values(), key=lambda unit: -unit.source.stat().st_size)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clang-tidy", required=True)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("build", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    args = parser.parse_args()

    wanted = {path.resolve() for path in args.files}
    version = subprocess.check_output([args.clang_tidy, "--version"], text=True)
    args.cache.mkdir(parents=True, exist_ok=True)

    def is_clean(unit: Unit) -> bool:
        inputs = unit.inputs()
        passed = args.cache / unit.digest(version, inputs)
        if wanted.isdisjoint(inputs) or passed.exists():
            return True
        command = [args.clang_tidy, "--quiet", str(unit.source), "--", *unit.command[1:]]
        result = subprocess.run(command, cwd=unit.directory, capture_output=True, text=True, check=False)
        if result.returncode == 0:
            passed.touch()
        else:
            print(result.stdout or result.stderr, end="", flush=True)
        return result.returncode == 0

    units = compiled_units(args.build)
    if all(path.suffix == ".c" for path in wanted):
        units = [unit for unit in units if unit.source in wanted]
    with ThreadPoolExecutor(args.jobs) as pool:
        return 0 if all(list(pool.map(is_clean, units))) else 1


if __name__ == "__main__":
    sys.exit(main())
