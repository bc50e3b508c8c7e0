"""Sequences of launches. Every operator has a name of its own, so that a wrong join shows."""

from .capture import AI_CPU, CUBE, EVENT_RECORD, MEMCPY, MIX_CUBE, MIX_VECTOR, PID, US, VECTOR, Tensor

OP_TYPES = {CUBE: "MatMul", VECTOR: "Add", AI_CPU: "TopK", MIX_CUBE: "FlashAttention", MIX_VECTOR: "RmsNorm"}


def kinds(chip):
    return [kind for kind in OP_TYPES if chip.split_cores or not kind.is_mixed]


def operator(capture, kind, duration, **options):
    number = len(capture.tasks)
    options.setdefault("inputs", (Tensor((number + 1, 32)),))
    return capture.kernel(f"{OP_TYPES[kind]}_{number}", kind, duration, op_type=OP_TYPES[kind], **options)


def model(capture, steps=2):
    """Each step copies, runs one operator of every kind on two streams of each device, and waits."""
    for step in range(steps):
        for device in capture.devices:
            capture.enqueue(MEMCPY, device=device)
            for index, kind in enumerate(kinds(capture.chip)):
                duration = (20 + 7 * index + 3 * step + device) * US + 500
                blocks = 0 if kind is AI_CPU else (8, 50, 1, 20, 4)[index]
                operator(capture, kind, duration, device=device, stream=2 + index % 2, blocks=blocks)
            capture.enqueue(EVENT_RECORD, US, device=device)
        capture.call("aclrtSynchronizeStream", (200 + 50 * step) * US)
    return capture


def wrapping(capture, wraps=2, **where):
    """Batches that use the same ids: the first four, every 6000th, and the last three."""
    cycle = kinds(capture.chip)
    for _ in range(wraps + 1):
        for task_id in [None] * 4 + [*range(6000, 65000, 6000), 65532, 65533, 65534]:
            if task_id:
                capture.skip_to_id(task_id, **where)
            operator(capture, cycle[len(capture.tasks) % len(cycle)], 10 * US, blocks=2, **where)
    return capture


def at_random(capture, random, count):
    """Several threads launch on their own streams, whose ids wrap and which are now and then destroyed."""
    streams = [
        {"device": device, "stream": stream}
        for device in capture.devices
        for stream in random.sample(
            range(1, 2000) if random.random() < 0.3 else range(1, 5), random.randint(1, 3)
        )
    ]
    threads = [PID + random.randrange(3) for _ in streams]
    gaps = random.choice([(0,), (0, 0, 0, 4095), (4095, 8191)])
    for where, thread in zip(streams, threads):
        capture.skip_ids(random.choice((0, 0, 65500)), thread=thread, **where)
    for _ in range(count):
        where, thread = random.choice(list(zip(streams, threads)))
        capture.skip_ids(random.choice(gaps), thread=thread, **where)
        duration = random.randint(4, 120) * 500
        draw = random.random()
        if draw < 0.1:
            capture.enqueue(random.choice((MEMCPY, EVENT_RECORD)), duration, thread=thread, **where)
        elif draw < 0.15:
            capture.call("aclrtSynchronizeStream", 10 * duration, thread)
        elif draw < 0.16 and capture.chip.logs_flips and capture.flip_delay == 0:
            capture.destroy_stream(thread=thread, **where)
        else:
            tensors = [Tensor((len(capture.tasks) + 1, n + 1)) for n in range(random.randint(1, 7))]
            in_node = not capture.chip.names_kernels or random.random() < 0.8
            kind = random.choice(kinds(capture.chip))
            details = {"blocks": random.randint(1, 3), "inputs": tensors, "in_node": in_node}
            operator(capture, kind, duration, thread=thread, **where, **details)
    for where, thread in list(zip(streams, threads)) * capture.flip_delay:
        if capture.owes_flip(**where):
            capture.enqueue(EVENT_RECORD, thread=thread, **where)
    return capture
