"""Captures of a device's system samplers alone. Sample `i`, counted from 1, is taken `i` periods in."""

import json
import random
import struct
from dataclasses import replace

from .capture import Capture
from .chips import A2

PERIOD_NS = 20_000_000
ANCHOR_NS = 100_000  # When files.py reads the clocks, from which samplers count.
DEVICE_MONOTONIC = 5_000_000_000 + ANCHOR_NS
MB = 1 << 20
ALL_MASTERS = 0xFFFFFFFF
LLC_EVENTS = {
    "read": (0x00, 0x01, 0x02, 0x13, 0x20, 0x22, 0x34, 0x36),
    "write": (0x00, 0x01, 0x03, 0x14, 0x21, 0x23, 0x35, 0x37),
}
LINE_EVENTS = [f"{way}_{what}" for way in ("read", "write") for what in ("allocate", "noallocate", "hit")]

NETWORK = ("nic", "roce", "netdev_stats")
# For each chip: its platform, its cache's slices, and the samplers that the vendor's parser reads.
CHIPS = {
    "310": (0, 0, ("ddr", "llc", "nic", "dvpp")),
    "910": (1, 4, ("hbm", "ddr", "llc", "pcie", "hccs", *NETWORK, "dvpp")),
    "310p": (4, 4, ("hbm", "ddr", "llc", "pcie", "hccs", "netdev_stats")),
    "a2": (5, 2, ("hbm", "llc", "pcie", "hccs", *NETWORK, "dvpp", "qos", "stars_soc_profile")),
    "310b": (7, 1, ("ddr", "llc", "nic", "netdev_stats", "dvpp", "stars_soc_profile")),
    "950": (15, 4, ("hbm", "llc", "pcie", "dvpp", "stars_soc_profile")),
}


class Samplers:
    """Without a seed every period is alike, and its figures are round. With one, they and the times vary."""

    def __init__(self, chip, samples=5, *, version="1.0", llc=None, seed=None, devices=(0,)):
        self.platform, self.slices, self.streams = CHIPS[chip]
        self.samples, self.version = samples, version
        self.llc_mode = llc or ("read" if self.slices else "bandwidth")
        self.random = None if seed is None else random.Random(seed)
        self.capture = Capture(
            replace(A2, platform=self.platform, ids="plain"), metrics=None, devices=devices
        )
        self.device = devices[0]

    def vary(self, amount):
        return amount if self.random is None else self.random.randint(amount // 2, amount * 3 // 2)

    def times(self):
        """In ns since the anchor. Each is a whole number of microseconds."""
        late = (self.vary(200) - 200 for _ in range(self.samples))
        return [(i + 1) * PERIOD_NS + us * 1000 for i, us in enumerate(late)]

    def epoch(self, time):
        return self.capture.clocks[self.device].epoch + ANCHOR_NS + time

    def ticks(self, time):
        return self.capture.clocks[self.device](ANCHOR_NS + time)

    def line(self, time, *words):
        seconds, ns = divmod(DEVICE_MONOTONIC + time, 10**9)
        return " ".join([f"{seconds}:{ns:09}", *map(str, words)]).encode() + b"\n"

    def hbm(self):
        """Stack `s` reads 1000 (s + 1) MB/s, and writes half of that."""
        for time in self.times():
            for stack in range(4):
                for way in range(2):
                    count = self.vary(20 * MB // 32 * (stack + 1) // (way + 1))
                    if self.version == "1.0":
                        yield struct.pack("<QQII", time // 1000, count, way, stack)
                    else:
                        yield struct.pack("<4I2Q", 0, 0, way, stack, count, self.epoch(time))

    def ddr(self):
        """On a bus of 128 bits, two controllers together read 1600 MB/s and write 800."""
        for time in self.times():
            for controller, master in ((0, ALL_MASTERS), (1, ALL_MASTERS), (0, 3)):
                for way in range(2):
                    yield struct.pack(
                        "<5I", time // 1000 % 2**32, self.vary(MB >> way), way, controller, master
                    )

    def llc(self):
        """Three quarters hit, at 100 MB/s as the vendor reckons."""
        if not self.slices:
            yield from self.perf_stat()
        for time in self.times():
            for unit in range(self.slices):
                for event, usual in zip(LLC_EVENTS[self.llc_mode], (256, 256, 300, 300, 800, 300, 800, 300)):
                    if self.version == "1.0":
                        yield struct.pack("<QQII", time // 1000, self.vary(usual), event, unit)
                    else:
                        yield struct.pack("<4IQ", 0, self.vary(usual), event, unit, self.epoch(time))

    def perf_stat(self):
        """A period has 2 MB of reads, of which half hit. CPU `c` holds `c` MB."""
        yield b"# started on Thu Jan  1 00:00:00 2026\n\n#           time             counts unit events\n"
        owners = {f"dsid{cpu}": cpu * MB // 64 for cpu in range(8)}
        lines = dict(zip(LINE_EVENTS, (16384, 16384, 16384, 8192, 0, 2048)))
        for time in self.times():
            for event, usual in (lines if self.llc_mode == "bandwidth" else owners).items():
                count = self.vary(usual) or "<not counted>"
                yield f"{time / 1e9:16.9f} {count:>18}      hisi_l3c0_1/{event}/     (100.00%)\n".encode()

    def pcie(self):
        """Measure `m` has a mean of 100 (m + 1), in bytes per microsecond or ns."""
        yield struct.pack("<Q22I", DEVICE_MONOTONIC + 1000, 0, *[0xFFFFF, 0, 0] * 7)
        for time in self.times():
            means = [self.vary(100 * (measure + 1)) for measure in range(7)]
            figures = [figure for mean in means for figure in (mean // 2, mean * 2, mean)]
            yield struct.pack("<Q22I", DEVICE_MONOTONIC + time, 0, *figures)

    def totals(self, start, *steps):
        totals = [start] * len(steps)
        for time in self.times():
            totals = [total + self.vary(step) for total, step in zip(totals, steps)]
            yield time, totals

    def hccs(self):
        """Sends 5000 MB/s and receives 2500."""
        yield b"timestamp tx_amount rx_amount\n"
        for time, totals in self.totals(2**60, 100 * MB, 50 * MB):
            yield self.line(time, *totals)

    def nic(self):
        """Port 0 receives at a tenth of its speed, with 1% errors and 2% drops. Port 1 is down."""
        yield b"timestamp bandwidth rxPacket/s rxByte/s\n"
        for time, totals in self.totals(0, 1000, 25_000, 10, 20, 500, 12_500, 0, 5):
            rates = self.vary(50_000), self.vary(125 * MB), self.vary(25_000), self.vary(25 * MB)
            yield self.line(time, 10_000, *rates[:2], *totals[:4], *rates[2:], *totals[4:], 0)
            yield self.line(time, *[0] * 13, 1) if self.random is None else b""

    roce = nic

    def netdev_stats(self):
        """Counter `c` grows by 1000 (c + 1) in a period."""
        start = self.capture.clocks[None].monotonic + ANCHOR_NS
        for time, totals in self.totals(2**60, *range(1000, 16_000, 1000)):
            yield " ".join(map(str, [start + time, *totals])).encode() + b"\n"

    def dvpp(self):
        """Two engines of each of two types work for 5 ms and three frames in a period."""
        yield b"timestamp engine_type engine_id\n"
        unit = [1] if self.platform else []
        for time, totals in self.totals(7, 5000, 3):
            for engine in ((1, 0), (1, 1), (4, 0), (4, 1)):
                yield self.line(time, *unit, *engine, *totals, "25%", *totals, "20%", 5000, 3)

    def qos(self):
        for time in self.times():
            yield struct.pack("<2I2Q10I", 0, 0, 0, self.ticks(time), *map(self.vary, range(100, 1100, 100)))

    def stars_soc_profile(self):
        def record(func, kind, time, layout, *values):
            head = struct.pack("<HHIQ", func | kind << 10, 0x6BD3, 0, self.ticks(time))
            return (head + struct.pack(f"<{layout}", *values)).ljust(64, b"\0")

        for time in self.times():
            yield record(28, 0, time, "16xH", self.vary(100) << 3 | self.vary(4))
            for i in range(2):
                yield record(26, 0, time, "2xH12x4Q", i, *map(self.vary, (1 + i, 4 - i, 5, 6)))
                sizes = [self.vary((channel + 1) * MB) for channel in range(8)]
                link = self.vary(30), self.vary(40)
                if self.platform == 15:
                    yield record(25, 2 + i, time, "12x4I4x4I", *sizes)
                    yield record(27, i, time, "2Q", *link)
                    yield record(24, i, time, "16x8I", *map(self.vary, range(100, 900, 100)))
                elif self.platform == 5:
                    yield record(25, 0, time, "2xH12x8I", i, *sizes)
                if self.platform != 15:
                    yield record(27, (63, 34)[i], time, "2xH12x2Q", 2, *link)

    def write(self, path, streams=None):
        files = self.capture.write(path)
        settings = {
            "llc_profiling": self.llc_mode,
            "hbm_profiling_events": "read,write",
            "qosEvents": "0:A,1:B",
        }
        cpus = {"ctrl_cpu": "0,1,2,3", "ai_cpu": "4,5,6,7"}
        for device in self.capture.clocks:
            directory, suffix = files.directory(device), "" if device is None else f".{device}"
            for name in (f"info.json{suffix}", "sample.json", f"end_info{suffix}"):
                content = json.loads((directory / name).read_text())
                content |= settings if name == "sample.json" else {"version": self.version}
                for info in content.get("DeviceInfo", ()):
                    info.update(cpus)
                if name.startswith("end_info"):
                    end = self.epoch((self.samples + 1) * PERIOD_NS)
                    content["collectionTimeEnd"] = str(end // 1000)
                (directory / name).write_text(json.dumps(content))
                (directory / f"{name}.done").unlink()
            if device is not None:
                self.device = device
                for stream in streams or self.streams:
                    (directory / f"data/{stream}.data.{device}.slice_0").write_bytes(
                        b"".join(getattr(self, stream)())
                    )
        return files
