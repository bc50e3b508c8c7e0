"""The bytes of each kind of raw record. Times are counter values, and names are keys of hash_dic."""

from struct import pack, unpack_from

HOST_MAGIC, DEVICE_MAGIC = 0x5A5A, 0x6BD3
ACL, NODE, RUNTIME = 20000, 10000, 5000

NODE_BASIC_INFO, TENSOR_INFO, CONTEXT_ID_INFO, LAUNCH = 0, 1, 4, 5
TASK_TRACK, EXPAND_STREAM_SPEC = 802, 804
FLIP_TASK = 98

TASK_START, TASK_END, CONTEXT_START, CONTEXT_END, TASK_PMU, BLOCK_PMU = 0, 1, 34, 35, 40, 41
SQE_PLACE_HOLDER, SQE_EVENT_RECORD = 3, 4
FFTS_PLUS = 4

TENSORS_IN_A_RECORD = 5


def api(level, kind, thread, begin, end, item=0):
    return pack("<HHIIIQQQ", HOST_MAGIC, level, kind, thread, 0, begin, end, item)


def _info(size, level, kind, thread, time, body):
    return (pack("<HHIIIQ", HOST_MAGIC, level, kind, thread, len(body), time) + body).ljust(size, b"\0")


def task_track(thread, time, device, stream, task, flips, task_type, kernel=None):
    body = pack("<HHHHQ", device, stream, task, flips, task_type)
    return _info(64, RUNTIME, TASK_TRACK, thread, time, body if kernel is None else body + pack("<Q", kernel))


def expand_stream_spec(thread, time):
    return _info(64, RUNTIME, EXPAND_STREAM_SPEC, thread, time, pack("<I", 1))


def node_basic_info(thread, time, name, task_type, op_type, blocks, mix_ratio, hf32):
    body = pack("<QIQHHI", name, task_type, op_type, blocks, mix_ratio, hf32)
    return _info(64, NODE, NODE_BASIC_INFO, thread, time, body)


def tensor_info(thread, time, name, tensors):
    """Each tensor is (is_output, format, dtype, shape)."""
    body = pack("<QI", name, len(tensors))
    for is_output, layout, dtype, shape in tensors:
        body += pack(f"<III{len(shape)}I", is_output, layout, dtype, *shape).ljust(44, b"\0")
    return _info(256, NODE, TENSOR_INFO, thread, time, body)


def context_id_info(thread, time, name, contexts):
    body = pack(f"<QI{len(contexts)}I", name, len(contexts), *contexts)
    return _info(256, NODE, CONTEXT_ID_INFO, thread, time, body)


def _expanded_ids(stream, task, sqe):
    if sqe in (SQE_PLACE_HOLDER, SQE_EVENT_RECORD):
        return stream, task
    return 0x8000 | task & 0x7FFF, task & 0x8000 | stream


# The ways in which a device record's two id words hold a stream and a task.
ID_ENCODINGS = {
    "expanded": _expanded_ids,
    "plain": lambda stream, task, _: (stream, task),
    "split-task": lambda stream, task, _: (task & 0xE000 | 0x1000 | stream, task & 0x1FFF),
    "swapped": lambda stream, task, _: (0x2000 | task & 0xFFF, task & 0xF000 | stream),
}


def with_rolling_count(record, index):
    """A record with the device's magic also holds the last four bits of its place in the log."""
    head, magic = unpack_from("<HH", record)
    return pack("<H", head | index % 16 << 6) + record[2:] if magic == DEVICE_MAGIC else record


def task_log(func, sqe, ids, time):
    return pack("<HHHHQ48x", func | sqe << 10, DEVICE_MAGIC, *ids, time)


def context_log(func, ids, time, sub_type, context=0):
    return pack("<HHHHQBxHH42x", func, DEVICE_MAGIC, *ids, time, sub_type, context, FFTS_PLUS << 13)


def pmu(func, ids, sub_type, ffts_type, cycles, counters, start, end, on_vector_core=False, block=0):
    head = pack(
        "<HHHH8xBxHH6xxxH", func, DEVICE_MAGIC, *ids, sub_type, 0, ffts_type << 13 | on_vector_core, block
    )
    return (
        head
        + pack(f"<QQ{len(counters)}Q", cycles, 2**64 - 1, *counters).ljust(80, b"\0")
        + pack("<QQ", start, end)
    )


def device_flip(time, stream, flips, task):
    return pack("<BBH4xQHHHH16x", 1, 14, 40, time, stream, flips, FLIP_TASK, task)


def core_clock(time, mhz):
    return pack("<IIQI", 1, 0, time, mhz).ljust(888, b"\0")
