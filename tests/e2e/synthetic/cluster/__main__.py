"""Writes the raw captures of a simulated training job."""

import argparse
from dataclasses import fields

from . import Job, SlowKernels, SlowLaunches, SlowLink, SlowMachine, write

FAULTS = {
    "--slow-kernels": (SlowKernels, "RANK[,FACTOR[,STEP...]]"),
    "--slow-launches": (SlowLaunches, "RANK[,FACTOR[,STEP...]]"),
    "--slow-machine": (SlowMachine, "HOST[,FACTOR[,STEP...]]"),
    "--slow-link": (SlowLink, "RANK,PEER[,FACTOR]"),
}


def reader_of(kind):
    def fault(text):
        words, places = text.split(","), 2 if kind is SlowLink else 1
        steps = [tuple(map(int, words[places + 1 :]))] if words[places + 1 :] else []
        return kind(*map(int, words[:places]), *map(float, words[places : places + 1]), *steps)

    return fault


def main():
    parser = argparse.ArgumentParser(prog="python3 -m synthetic.cluster", description=__doc__)
    parser.add_argument("directory")
    for field in fields(Job):
        flag = "--" + field.name.replace("_", "-")
        if field.type == "bool":
            parser.add_argument(flag, action=argparse.BooleanOptionalAction, default=field.default)
        elif field.name != "faults":
            kind = float if field.type == "float" else int
            parser.add_argument(flag, type=kind, default=field.default, help="default: %(default)s")
    for flag, (kind, form) in FAULTS.items():
        parser.add_argument(
            flag, dest="faults", action="append", default=[], type=reader_of(kind), metavar=form
        )
    options = vars(parser.parse_args())
    directory = options.pop("directory")
    print(f"{len(write(Job(**options), directory))} ranks in {directory}")


main()
