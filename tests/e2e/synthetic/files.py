"""Writes a capture's directory, and damages it while keeping track of the tasks that this touches."""

from __future__ import annotations

import json
import os
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

SLICE_BYTES = 2 << 20
HOST_ID = 64


@dataclass
class Slice:
    path: Path
    log: list  # All records of its stream.
    offset: int
    size: int

    @property
    def record_size(self):
        return len(self.log[0].data)

    def cut(self, lost_bytes):
        """Cuts bytes off the end. Returns the records that are no longer whole."""
        os.truncate(self.path, self.size - lost_bytes)
        end = self.offset + self.size
        ends = list(accumulate(len(record.data) for record in self.log))
        return self.log[bisect_right(ends, end - lost_bytes) : bisect_left(ends, end) + 1]

    def empty(self):
        return self.cut(self.size)

    def remove(self):
        lost = self.empty()
        self.path.unlink()
        Path(f"{self.path}.done").unlink()
        return lost


def tasks_of(records):
    return {record.task for record in records} - {None}


class Files:
    """A capture on disk.

    `slice_bytes` is a size, or a function that gives the next one. The collector ends a host slice after a
    whole record and a device slice anywhere. `disorder` is a Random that swaps records with their neighbours.
    """

    def __init__(
        self,
        capture,
        path,
        *,
        slice_bytes=SLICE_BYTES,
        first_slice=0,
        disorder=None,
        split_host_records=False,
    ):
        self.capture, self.path, self.slices = capture, Path(path), []
        self._next_size = slice_bytes if callable(slice_bytes) else lambda: slice_bytes
        self._first_slice = first_slice
        for device in capture.clocks:
            (self.directory(device) / "data").mkdir(parents=True)
            self._write_metadata(device)
        self._write_dictionaries()
        for (device, name), records in capture.logs.items():
            log = sorted(records, key=lambda record: record.time)
            if disorder:  # Records of one time, such as an operator's tensors, stay in order.
                delays = {record.time: disorder.randrange(60_000) for record in log}
                log.sort(key=lambda record: record.time + delays[record.time])
            self._write_slices(device, name, log, whole=device is None and not split_host_records)

    def __fspath__(self):
        return str(self.path)

    def directory(self, device):
        return self.path / ("host" if device is None else f"device_{device}")

    def slices_of(self, kind):
        """The slices whose file name holds `kind`, in order."""
        return [piece for piece in self.slices if kind in piece.path.name]

    def _write(self, path, data):
        path.write_bytes(data)
        Path(f"{path}.done").write_text(f"filesize:{len(data)}\n")

    def _write_slices(self, device, name, log, whole):
        if not log:
            return
        data = b"".join(self.capture.numbered(record.data, index) for index, record in enumerate(log))
        unit = len(log[0].data) if whole else 1
        offset, index = 0, self._first_slice
        while offset < len(data):
            piece = data[offset : offset + max(1, self._next_size() // unit) * unit]
            path = self.directory(device) / "data" / f"{name}.slice_{index}"
            self._write(path, piece)
            self.slices.append(Slice(path, log, offset, len(piece)))
            offset, index = offset + len(piece), index + 1

    def _write_dictionaries(self):
        names = b"".join(b"%d:%s\n" % (key, text) for text, key in self.capture.names.items())
        types = "".join(f"{level}_{kind}:{name}\n" for (level, name), kind in self.capture.types.items())
        for name, text in (("hash_dic", names), ("type_info_dic", types.encode())):
            if text:
                self._write(self.path / f"host/data/unaging.additional.{name}.slice_0", text)

    def _write_metadata(self, device):
        capture, directory = self.capture, self.directory(device)
        clock, suffix = capture.clocks[device], "" if device is None else f".{device}"

        def moment(key, time):
            return {key: str((clock.epoch + time) // 1000), "clockMonotonicRaw": str(clock.monotonic + time)}

        for name, content in (
            (f"info.json{suffix}", self._info(device)),
            ("sample.json", self._sample(device)),
            (f"start_info{suffix}", moment("collectionTimeBegin", 0)),
            (f"end_info{suffix}", moment("collectionTimeEnd", capture.end)),
        ):
            self._write(directory / name, json.dumps(content).encode())

        # The counters are read a little after the collection begins.
        time = 100_000
        title = "Host" if device is None else f"Device{device}"
        host_count = capture.clocks[None](time)
        anchor = f"[{title}]\nclock_monotonic_raw: {clock.monotonic + time}\n"
        anchor += f"cntvct: {host_count}\ncntvct_diff: 0\n"
        self._write(directory / f"host_start.log{suffix}", anchor.encode())
        if device is not None:
            anchor = f"clock_monotonic_raw: {5_000_000_000 + time}\ncntvct: {clock(time)}\n"
            self._write(directory / f"dev_start.log{suffix}", anchor.encode())

    def _info(self, device):
        chip = self.capture.chip
        device_info = {
            "id": device,
            "hwts_frequency": chip.counter_mhz,
            "aic_frequency": str(chip.core_mhz),
            "aiv_frequency": str(chip.core_mhz),
            "ai_core_num": chip.cube_cores,
            "aiv_num": chip.vector_cores,
        }
        return {
            "version": "1.0",
            "platform_version": str(chip.platform),
            "drvVersion": chip.driver,
            "pid": str(self.capture.pid),
            "pid_name": "synthetic",
            "hostname": "node7",
            "rank_id": -1,
            "devices": "" if device is None else str(device),
            "CPU": [{"Id": 0, "Frequency": chip.host_mhz}],
            "DeviceInfo": [] if device is None else [device_info],
            "memoryTotal": 1 << 24,
            "netCard": [],
        }

    def _sample(self, device):
        capture = self.capture
        sample = {
            "prof_level": f"level{capture.level}",
            "devices": str(HOST_ID if device is None else device),
            "job_id": str(HOST_ID if device is None else device),
            "llc_profiling": "",
            "aicore_sampling_interval": 10,
            "aiv_sampling_interval": 10,
        }
        for prefix, side in (("ai_core", "aic"), ("aiv", "aiv")):
            name, events = capture.group(side) if capture.metrics else ("", ())
            sample |= {
                f"{prefix}_profiling": "on" if events else "off",
                f"{prefix}_profiling_mode": "task-based",
                f"{prefix}_metrics": name,
                f"{prefix}_profiling_events": ",".join(map(hex, events)),
            }
        return sample
