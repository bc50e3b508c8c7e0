"""The text of the host's and the devices' CPU and memory samplers, and the AI CPU's records."""

import json
from struct import pack

MS = 1_000_000


def add_stream(files, device, name, data, slices=1):
    """Writes a stream, cut into equal slices wherever that falls."""
    data = data.encode() if isinstance(data, str) else data
    name += "" if device is None else f".{device}"
    size = -(-len(data) // slices)
    for index in range(slices):
        path = files.directory(device) / "data" / f"{name}.slice_{index}"
        piece = data[index * size : (index + 1) * size]
        path.write_bytes(piece)
        path.with_name(path.name + ".done").write_text(f"filesize:{len(piece)}\n")


def describe_system(files):
    """Adds to the metadata what the samplers' readers need."""
    for device in files.capture.clocks:
        path = next(files.directory(device).glob("info.json*[n0-9]"), files.directory(device) / "info.json")
        info = json.loads(path.read_text())
        cards = [{"netCardName": name, "speed": speed} for name, speed in (("eth0", 1000), ("eth1", 1000))]
        info |= {"cpuNums": 8, "sysClockFreq": 100, "memoryTotal": 1_000_000, "netCard": cards}
        for entry in info["DeviceInfo"]:
            entry |= {"ctrl_cpu": "0", "ai_cpu": "2,3"}
        path.write_text(json.dumps(info))
        path = files.directory(device) / "sample.json"
        events = {"ai_ctrl_cpu_profiling_events": "0x11,0x8", "ts_cpu_profiling_events": "0x11,0x8"}
        path.write_text(json.dumps(json.loads(path.read_text()) | events | {"host_disk_freq": 50}))


def task_stat(task, user, system=0, cpu=0, name="python"):
    return f"{task} ({name}) S 1 {'7 ' * 9}{user} {system} 0 0 {'20 ' * 21}{cpu}{' 0' * 13}\n"


def cpu_line(name, user, system, idle, wait=0):
    return f"{name} {user} 0 {system} {idle} {wait} 0 0 0 0 0\n"


def meminfo(free):
    sizes = {"MemTotal": 1_000_000, "MemFree": free, "Buffers": 30, "Cached": 40, "SwapCached": 9}
    sizes |= {"Shmem": 50, "CommitLimit": 60, "Committed_AS": 70, "ShmemHugePages": 9}
    text = "".join(f"{key + ':':<16}{size:>8} kB\n" for key, size in sizes.items())
    return text + "HugePages_Total:      16\nHugePages_Free:        4\n"


def framed(bodies, start=5_000_000_000):
    return "".join(
        f"TimeStamp:{start + index * 100 * MS}\nIndex:{index}\nDataLen:{len(body)}\n{body}\n"
        for index, body in enumerate(bodies)
    )


def process_streams(pid, name, samples, ticks=5):
    """A process that uses `ticks` of each sample's 100."""
    title = f"ProcessName:{name}\n"
    cpu = (
        task_stat(pid, 100 + i * ticks) + title + cpu_line("cpu ", 1000 + i * 40, 0, 9000 + i * 60)
        for i in range(samples)
    )
    memory = (f"{1000 + pid + i} {200 + i} 30 4 0 5 0\n{title}" for i in range(samples))
    return {f"{pid}-CpuUsage.data": framed(cpu), f"{pid}-Memory.data": framed(memory)}


def host_streams(start, samples=4):
    """Every 100 ms. Thread 11 uses half of CPU 2, and thread 12 sleeps on CPU 0."""
    times = [start + i * 100 * MS for i in range(samples)]
    cpu = "".join(
        f"time {time}\n{500 + i / 10:.2f} 9.00\n{task_stat(11, 3 * i, 2 * i, 2)}{task_stat(12, 9)}"
        for i, time in enumerate(times)
    )
    card = "{:>6}: {} 1 0 0 0 0 0 0 {} 1 0 0 0 0 0 0\n".format
    network = "".join(
        f"time {time}\n{card('lo', i * 999, 0)}"
        f"{card('eth0', i * i * 1024000, i * 256000)}{card('eth1', 5, 5)}"
        for i, time in enumerate(times)
    )
    totals = "Total DISK READ :       0.00 B/s | Total DISK WRITE :       0.00 B/s\n"
    disk = f"start_time {start}\n"
    disk += "    TIME  PID  PRIO  USER     DISK READ  DISK WRITE  SWAPIN      IO    COMMAND\n"
    disk += "".join(
        f"12:00:00 {totals}"
        f"12:00:00    11 be/4 me  {i % 4 * 2}.00 M/s  512.00 B/s  0.00 % {i % 4}.50 % python\n"
        for i in range(samples)
    )
    return {
        "host_cpu.data": cpu,
        "host_mem.data": "".join(
            f"{time} 90000 {10000 * (1 + i % 4)} 3 4 0 5 0\n" for i, time in enumerate(times)
        ),
        "host_network.data": network,
        "host_disk.data": disk,
    }


def aicpu_record(kind, ticks, body):
    return pack("<HHIIIQ", 0x5A5A, 6000, kind, 7, len(body), ticks) + body.ljust(232, b"\0")


def run_body(clock, task):
    """It is submitted as its task starts, and runs from 2 us later until 1 us before the task ends."""
    first, last = task.start - clock.epoch, task.end - clock.epoch
    start, end = clock(first + 2000), clock(last - 1000)
    ticks = clock(first), clock(first), start, clock(last)
    return pack("<7QII4QIIIHB9x", 0, start, 100, 111, 114, 0, end, 7, 0, *ticks, 0, 2, 0, 0, 1)


def preparation_body(action, source, size):
    return pack("<16s64sQQ16x", action, source, 0, size)


def perf_sample(cpu, period, event, frame):
    heading = f"aicpu scheduler  71/73  [{cpu:03}]  55.000100:  {period}  {event}: \n"
    return f"{heading}\t ffff8a3c {frame}\n\t ffff8a00 main+0x8 (/bin/x)\n\n"


def scheduler_sample(pc, cycles, narrow):
    head = pack("<II84xIQ", 0xABABABAB, 0, pc, 1) if narrow else pack("<II168xQQ", 0xABABABAB, 0, pc, 1)
    return head + pack("<4Q", 0x11, cycles, 0x8, cycles // 2) + bytes(16 * (3 if narrow else 5))
