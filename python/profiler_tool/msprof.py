#!/usr/bin/env python3
"""The command line of the vendor's parser, which MindSpore calls. Cairn's msprof does the work."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
from pathlib import Path

# A script exports the timeline and then the summary, and readers join all files of a kind. So each file comes
# from one of the two.
EXPORTS = {"timeline": ["--only=timeline"], "summary": ["--only=summary", "--no-db"], "db": ["--type=db"]}
# These go to msprof under the same names.
VALUES = ("model_id", "iteration_id", "iteration_count", "summary_format", "reports", "rule", "type")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)

    def reading(command: argparse.ArgumentParser, *flags: str) -> argparse.ArgumentParser:
        command.add_argument("-dir", "--collection-dir", required=True, metavar="DIR", help="The captures")
        command.set_defaults(flags=flags)
        return command

    reading(commands.add_parser("import", help="Check the captures"), "--parse=on")
    reading(commands.add_parser("query", help="List devices, models and iterations"), "--query=on")
    analyze = reading(commands.add_parser("analyze", help="Analyse communication"), "--analyze=on")
    analyze.add_argument("-r", "--rule")
    analyze.add_argument("--type", choices=["text", "db"])
    analyze.add_argument("--clear", action="store_true")

    kinds = commands.add_parser("export", help="Export the captures").add_subparsers(
        dest="kind", required=True
    )
    exports = {
        kind: reading(kinds.add_parser(kind), "--export=on", *flags) for kind, flags in EXPORTS.items()
    }
    for kind in ("timeline", "summary"):
        for flag in ("--model-id", "--iteration-id", "--iteration-count"):
            exports[kind].add_argument(flag, type=int, metavar="N")
        exports[kind].add_argument("--clear", action="store_true")
    exports["timeline"].add_argument("-reports", metavar="FILE")
    exports["summary"].add_argument("--format", dest="summary_format", choices=["csv", "json"])
    return parser.parse_args()


def main() -> int:
    given = vars(parse_arguments())
    if given.get("iteration_count") == 1:  # The default, which the vendor also takes without an iteration.
        del given["iteration_count"]
    msprof = Path(__file__).resolve().parent.joinpath("../../../bin/msprof").resolve()
    command = [str(msprof), *given["flags"], "--output=" + os.path.expanduser(given["collection_dir"])]
    command += [f"--{key.replace('_', '-')}={given[key]}" for key in VALUES if given.get(key) is not None]
    command += ["--clear=on"] if given.get("clear") else []
    try:
        result = subprocess.run(command, stderr=subprocess.PIPE, check=False)
    except OSError as error:
        sys.exit(f"msprof.py: cannot run {msprof}: {error.strerror}. Install Cairn with cmake --install.")
    # Some MindSpore releases take any text on stderr for a failure.
    (sys.stderr if result.returncode else sys.stdout).buffer.write(result.stderr)
    return result.returncode if result.returncode >= 0 else 128 - result.returncode


if __name__ == "__main__":
    sys.exit(main())
