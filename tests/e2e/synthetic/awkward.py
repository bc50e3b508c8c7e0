"""Inputs that put all of their size into one dimension, where a loop within a loop would show.

Each function writes about `count` records at `path`. bench/all times the commands on them.
"""

import random

from job_logs import Process, write
from kernel_tables import write_runs

from . import cluster, dumps, memory, system
from .capture import AI_CPU, CUBE, PID, US, VECTOR, Capture, Tensor
from .communication import Communicator, copy, wait
from .framework import Framework
from .graphs import Graphs


def _kernels(count, each=lambda i: {}, **options):
    capture, noise = Capture(**options), random.Random(1)
    for i in range(count):
        usual = {"name": f"op{i % 50}", "kind": (CUBE, VECTOR)[i % 2], "duration": noise.randint(2, 9) * US}
        capture.kernel(**usual | each(i))
    return capture


def ordinary(count, path):
    _kernels(count).write(path)


def streams(count, path):
    _kernels(count, lambda i: {"stream": i // 10 % 2000}).write(path)


def stream_lives(count, path):
    capture = Capture()
    for i in range(count):
        capture.kernel(f"op{i % 50}")
        capture.destroy_stream()
    capture.write(path)


def threads(count, path):
    capture = Capture()
    for i in range(count):
        capture._now[PID + i] = (1000 + 10 * i) * US
        capture.kernel(f"op{i % 50}", duration=5 * US, thread=PID + i)
    capture.write(path)


def names(count, path):
    def each(i):
        return {"name": f"model/layer{i}/op", "op_type": f"Type{i}", "inputs": (Tensor((i + 1, 17)),)}

    _kernels(count, each).write(path)


def ai_cpu_names(count, path):
    _kernels(count, lambda i: {"name": f"op{i}", "op_type": f"Type{i}", "kind": AI_CPU}).write(path)


def slices(count, path):
    _kernels(count).write(path, slice_bytes=4096)


def lost_slices(count, path):
    for piece in _kernels(count).write(path, slice_bytes=4096).slices[1::7]:
        piece.path.unlink()


def backlog(count, path):
    """The host is done long before the device, whose streams all run at once."""
    _kernels(count, lambda i: {"stream": i % max(count // 50, 1) % 2000, "duration": 10**9}).write(path)


def stalls(count, path):
    """The device waits for a slow call before each kernel."""
    capture = Capture()
    capture.call("aclrtSynchronizeDevice", count * 300 * US, thread=PID + 1)
    for i in range(count // 2):
        capture.call(f"aclrtSynchronizeStream{i}" if i % 2 else "aclrtMalloc", 500 * US)
        capture.kernel(f"op{i % 50}")
    capture.write(path)


def processes(count, path):
    files = _kernels(10).write(path)
    system.describe_system(files)
    system.add_stream(
        files, None, "host_sys_cpu.data", system.framed([system.cpu_line("cpu0", 9, 4, 70)] * 3)
    )
    system.add_stream(files, None, "host_sys_mem.data", system.framed([system.meminfo(500_000)] * 3))
    for pid in range(100, 100 + count // 10):
        for name, text in system.process_streams(pid, "python", 3).items():
            system.add_stream(files, None, name, text)


def shapes(count, path):
    def each(i):
        return {"inputs": tuple(Tensor((i + 1, k + 1, 3, 5, 7, 9, 11, 13)) for k in range(200))}

    _kernels(count // 20, each).write(path)


def devices(count, path):
    _kernels(count, lambda i: {"device": i % 16}, devices=tuple(range(16))).write(path)


def groups(count, path):
    capture = Capture()
    for i in range(count // 4):
        capture.kernel("op")
        group = Communicator(capture, f"group{i // 2}")
        group.launch("hcom_allReduce_", [wait(3), copy(4, 4096 + i, peer=i % 4000 + 1), wait(2)])
    capture.write(path)


def long_collective(count, path):
    capture = _kernels(10)
    steps = [copy(4, 4096 + i, peer=i + 1, plane=i % 8) if i % 3 else wait(3) for i in range(count)]
    Communicator(capture).launch("hcom_alltoall_", steps)
    capture.write(path)


def models(count, path):
    capture = Graphs()
    for i in range(count // 4):
        capture.load(i + 1, f"model{i}", [(f"fused{i}", ["a", "b"], (1, 2, 3, 4))])
        capture.run(i + 1, 1, [5 * US] * 2)
    capture.write(path)


def iterations(count, path):
    capture = Graphs()
    capture.load(1, "model")
    for i in range(count // 4):
        capture.run(1, i + 1, [5 * US] * 2, reduces=1)
    capture.write(path)


def graphs(count, path):
    capture = Graphs(metrics=None)
    for i in range(count // 4):
        capture.captured_graph(i + 1, {f"a{i}": 1, "b": 2}, 2)
    capture.write(path)


def ranges(count, path):
    """All are open at once, each with a text of its own."""
    capture = _kernels(count // 2)
    for i in range(count):
        start, end = (500 + 5 * i) * US, (2000 + 5 * (count + i)) * US
        memory.mark(capture, b"range %d" % i, start, end, memory.RANGE, number=i + 1, domain=f"d{i // 10}")
    capture.write(path)


def stream_marks(count, path):
    capture = _kernels(count // 2)
    for i in range(count // 2):
        start = (1000 + 10 * i) * US
        memory.mark(capture, b"step", start, start + 9 * US, memory.RANGE, number=i + 1)
        memory.point(capture, i + 1, 12, start + 29 * US, task=2 * i % 60000)
        memory.point(capture, i + 1, 12, start + 39 * US, task=(2 * i + 1) % 60000)
    capture.write(path)


def allocations(count, path):
    """None is freed before the last is made."""
    capture = _kernels(10)
    for i in range(2 * count):
        size, held = 512 if i < count else -512, 512 * min(i + 1, 2 * count - i - 1)
        memory.op_memory(capture, f"op{i % count}", 4096 + 512 * (i % count), size, i * US, held, 1 << 30)
    capture.write(path)


def _operators(count, each=lambda i: {}):
    """One every 10 us, each with a kernel."""
    framework = Framework()
    for i in range(count):
        options = {"name": f"aten::op{i % 50}", "shapes": "2,3", "thread": PID} | each(i)
        framework.op(start=(10 * i + 2) * US, end=(10 * i + 8) * US, sequence=i, **options)
        framework.kernel("aclnnOp", (10 * i + 4) * US, thread=options["thread"], duration=5 * US)
    return framework


def torch_names(count, path):
    def each(i):
        return {"name": f"aten::op{i}", "shapes": f"{i},3", "stack": f"a.py({i}): f;b.py(2): g"}

    _operators(count, each).write(path)


def torch_threads(count, path):
    _operators(count, lambda i: {"thread": PID + 2 + i}).write(path)


def torch_steps(count, path):
    framework = _operators(count)
    for i in range(count // 2):
        framework.op(f"ProfilerStep#{i}", (20 * i + 1) * US, (20 * i + 19) * US)
    framework.write(path, active=count // 2)


def torch_modules(count, path):
    framework = _operators(count)
    for i in range(count):
        framework.python((10 * i + 1) * US, f"Layer{i % 3}######{i}")
        framework.python((10 * i + 9) * US)
        framework.memory((10 * i + 3) * US, 4096 + 512 * i, 512, 512 * (i + 1))
    framework.write(path)


def torch_nesting(count, path):
    """Each operator is inside all those before it."""
    framework = _operators(count // 2)
    for i in range(count // 2):
        framework.op("aten::outer", (10 * i + 1) * US, 10 * (count - i) * US)
        framework.python(10 * i * US, f"a.py({i}): f")
    for i in range(count // 2):
        framework.python((10 * count + i + 1) * US)
    framework.write(path)


def csv_names(count, path):
    write_runs(path, ((f"op{i}", f"{i},17", 3 + i % 7) for i in range(5 * count)))


def csv_shapes(count, path):
    write_runs(path, (("MatMul", f"{i},17", 3 + i % 7) for i in range(5 * count)))


def csv_near_repeats(count, path):
    """Two names at random, so that every stretch resembles a step and none is."""
    noise = random.Random(1)
    write_runs(path, ((noise.choice(["Cast", "TransData"]), "2,17", 3) for _ in range(5 * count)))


def log_faults(count, path):
    process = Process()
    write(
        path / "debug/plog" / process.name,
        "".join(process.faults(i, f"Kernel_{i}", i) for i in range(count // 4)),
    )
    for i in range(count // 4):
        write(path / f"Kernel_{i}_other.json", "{}")


def log_errors(count, path):
    process = Process()
    words = ("".join(chr(ord("a") + int(digit)) for digit in str(i)) for i in range(count))
    lines = (process.error(i, f"Failed to open {word}, retCode=0x7020010.") for i, word in enumerate(words))
    write(path / "debug/plog" / process.name, "".join(lines) + process.faults(count))


def log_processes(count, path):
    ranks = count // 4
    for rank in range(ranks):
        process = Process(pid=4000 + rank, card=rank % 8)
        end = process.times_out(100) if rank else process.faults(99)
        joined = process.joins(5, rank, ranks, f"10.0.{rank // 2048}.{rank // 8 % 256}")
        write(path / "debug/plog" / process.name, joined + end)


def dump_tensors(count, path):
    dumps.write_dump(path, [dumps.Tensor(bytes(64), 1, (4, 4)) for _ in range(count // 20)])


def cluster_steps(count, path):
    cluster.write(cluster.Job(tensor=2, pipeline=2, data=2, layers=1, steps=count // 50), path)


def cluster_layers(count, path):
    cluster.write(cluster.Job(tensor=2, pipeline=2, data=2, layers=count // 200, steps=4), path)


def cluster_ranks(count, path):
    cluster.write(cluster.Job(tensor=1, pipeline=1, data=count // 100, layers=1, steps=4), path)
