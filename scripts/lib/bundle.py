"""The libraries that the portable packages carry.

usage: bundle.py gather ENVIRONMENT   copy them and their licences from a conda environment to its shipped/
       bundle.py check PREFIX         fail unless an unpacked package needs nothing but glibc 2.28
"""

from __future__ import annotations

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from check_glibc import OLDEST_GLIBC, binaries

USED = ("archive", "elf", "iconv", "isal", "jansson", "protobuf-c", "sqlite3", "z")
PART_OF_GLIBC = re.compile(r"(lib(c|m|dl|rt|pthread)|ld-linux-[\w-]+)\.so\.\d+")


def headers(binary: Path) -> str:
    return subprocess.check_output(["objdump", "-p", str(binary)], text=True)


def entries(text: str, tag: str) -> list[str]:
    return re.findall(rf"^\s+{tag}\s+(\S+)$", text, re.MULTILINE)


def needed(text: str) -> list[str]:
    return [name for name in entries(text, "NEEDED") if not PART_OF_GLIBC.fullmatch(name)]


def gather(environment: Path) -> None:
    shipped = environment / "shipped"
    libraries, licences = shipped / "lib/cairn/bundled", shipped / "share/doc/cairn/bundled"
    shutil.rmtree(shipped, ignore_errors=True)
    libraries.mkdir(parents=True)
    licences.mkdir(parents=True)

    wanted = [entries(headers(environment / f"lib/lib{name}.so"), "SONAME")[0] for name in USED]
    for name in wanted:  # It grows on the way.
        shutil.copy(environment / "lib" / name, libraries)
        wanted.extend(more for more in needed(headers(libraries / name)) if more not in wanted)

    index = []
    for record in sorted(environment.glob("conda-meta/*.json")):
        package = json.loads(record.read_text())
        if names := [name for name in wanted if f"lib/{name}" in package["files"]]:
            index.append(f"{', '.join(names)}: conda-forge's {record.stem}, {package['license']}\n")
            unpacked = Path(package["extracted_package_dir"])
            if not unpacked.is_dir():
                sys.exit(f"{unpacked} is gone, and its licence with it. Remove {environment}, and try again.")
            if (unpacked / "info/licenses").is_dir():  # SQLite is in the public domain.
                shutil.copytree(unpacked / "info/licenses", licences / package["name"])
    (licences / "README").write_text("".join(index))


def is_old(version: str) -> bool:
    """Other names, such as GLIBC_PRIVATE and GLIBC_ABI_DT_RELR, tie a file to the glibc that built it."""
    numbers = re.match(r"GLIBC_(\d+)\.(\d+)", version)
    return numbers is not None and (int(numbers[1]), int(numbers[2])) <= OLDEST_GLIBC


def faults_of(binary: Path) -> list[str]:
    text = headers(binary)
    faults = [f"needs {version}" for version in re.findall(r"\bGLIBC_\S+", text) if not is_old(version)]
    places = [place for path in entries(text, "R(?:UN)?PATH") for place in path.split(":")]
    faults += [f"searches '{place}'" for place in places if not place.startswith("$ORIGIN")]
    own = [Path(place.replace("$ORIGIN", str(binary.parent))) for place in places if "$ORIGIN" in place]
    lacking = [name for name in needed(text) if not any((place / name).exists() for place in own)]
    return faults + [f"needs {name}, which the package lacks" for name in lacking]


def check(prefix: Path) -> None:
    checked = list(binaries(prefix))
    if not checked:
        sys.exit(f"{prefix} holds no program or library")
    if faults := [f"{binary} {fault}" for binary in checked for fault in faults_of(binary)]:
        sys.exit("\n".join(faults))
    print(f"{len(checked)} programs and libraries need nothing but each other and glibc 2.28")


if __name__ == "__main__":
    action = {"gather": gather, "check": check}.get(sys.argv[1]) if len(sys.argv) == 3 else None
    if not action:
        sys.exit(__doc__)
    action(Path(sys.argv[2]))
