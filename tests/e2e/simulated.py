"""A run on the simulated device, whose raw records a test can read, add to and export again."""

import json
import shutil
import struct

from profiled import captures, msprof, raw
from reports import Export


class Run:
    def __init__(self, build, directory, chip, *flags, program=("transformer", "--steps", "2")):
        ledger = directory / "ledger"
        process = msprof(
            build,
            f"--simulate={chip}",
            f"--output={directory / 'ours'}",
            *flags,
            build / "examples" / program[0],
            *program[1:],
            env={"CAIRN_SIM_LEDGER": str(ledger)},
        )
        assert (process.returncode, process.stderr) == (0, ""), process.stdout
        (self.path,) = captures(directory / "ours")
        self.export = Export(self.path, process)
        # The simulator's own account of each kernel, by stream and task id.
        lines = [line.split() for line in ledger.read_text().splitlines()]
        self.kernels = {(line[1], line[2]): {"duration": int(line[5]), "name": line[6]} for line in lines}

    def records(self, stream, layout):
        return list(struct.iter_unpack(layout, raw(self.path, stream)))

    def setting(self, key):
        return json.loads((self.path / "device_0/sample.json").read_text())[key]

    def events(self, key):
        return [int(event, 16) for event in self.setting(key).split(",")]

    def change_settings(self, old, new):
        for path in self.path.glob("*/sample.json"):
            path.write_text(path.read_text().replace(old, new))

    def write(self, stream, data):
        """Replaces a stream, such as device_0/data/ub.data.0, by one slice."""
        for path in self.path.glob(f"{stream}.slice_*"):
            path.unlink()
        (self.path / f"{stream}.slice_0").write_bytes(data)

    def raw_copy(self, directory):
        ignored = shutil.ignore_patterns("mindstudio_profiler_output", "*.db")
        return shutil.copytree(self.path, directory / self.path.name, ignore=ignored)
