"""Fail if a program or library under BUILD_DIR calls a function that glibc 2.28 lacks.

usage: check_glibc.py BUILD_DIR

The version that a binary binds to says little: pthread_create binds to 2.34 wherever that exists. But glibc
keeps every older version of a symbol, so its oldest version tells when the function appeared.
"""

from __future__ import annotations

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

OLDEST_GLIBC = (2, 28)

# Old functions that became symbols in 2.33; until then the headers turned them into __xstat and its kin.
ONCE_INLINE = re.compile(r"([fl]?stat|fstatat)(64)?|mknod(at)?")
# From 2.38 the headers redirect strtol, sscanf and their kin to names with this prefix.
REDIRECTED = "__isoc23_"

SYMBOL = re.compile(r"^(.*)\s\(?GLIBC_(\d+)\.(\d+)[.\d]*\)?\s+(\S+)$", re.MULTILINE)


def glibc_symbols(binary: Path, *, imported: bool) -> Iterator[tuple[str, tuple[int, int]]]:
    table = subprocess.check_output(["objdump", "-T", str(binary)], text=True)
    for details, major, minor, name in SYMBOL.findall(table):
        if ("*UND*" in details) == imported:
            yield name, (int(major), int(minor))


def old_functions() -> set[str]:
    """The names that this machine's glibc already had in the oldest release that we support."""
    names: set[str] = set()
    for library in ("libc.so.6", "libm.so.6"):
        path = subprocess.check_output(["cc", f"-print-file-name={library}"], text=True).strip()
        names.update(
            name for name, since in glibc_symbols(Path(path), imported=False) if since <= OLDEST_GLIBC
        )
    return names


def binaries(build: Path) -> Iterator[Path]:
    for path in sorted(build.rglob("*")):
        if path.is_file() and not path.is_symlink() and "CMakeFiles" not in path.parts:
            with path.open("rb") as file:
                head = file.read(17)
            if head[:4] == b"\x7fELF" and head[16] in (2, 3):  # ET_EXEC or ET_DYN
                yield path


def main(build: Path) -> int:
    old = old_functions()
    checked = list(binaries(build))
    faults = [
        f"{binary} calls {name}, which needs glibc {major}.{minor}"
        for binary in checked
        for name, (major, minor) in glibc_symbols(binary, imported=True)
        if (major, minor) > OLDEST_GLIBC
        and name.removeprefix(REDIRECTED) not in old
        and not ONCE_INLINE.fullmatch(name)
    ]
    if not checked:
        faults.append(f"{build} holds no program or library")
    print("\n".join(faults) or f"{len(checked)} programs and libraries call nothing newer than glibc 2.28")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
