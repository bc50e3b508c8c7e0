"""Adds marks, memory records and copies to a Capture. Times are nanoseconds since its start."""

from struct import pack

from . import records
from .capture import MEMCPY, PID, US

TX, STAMP, NUMBERED = 20500, 0, 1
INSTANT, PUSHED, RANGE, ON_STREAM = range(4)


def _host(capture, stream, size, level, kind, time, body, thread=PID):
    data = records._info(size, level, kind, thread, capture.clocks[None](time), body)
    capture._log(None, stream, time, data)


def mark(capture, text, start, end, kind, *, number=None, domain="default", segment=0, form=None, payload=0):
    """A stamp, or with a `number` an mstx mark. `domain` may be a bare key."""
    clock = capture.clocks[None]
    form = form or (STAMP if number is None else NUMBERED)
    key = capture._hash(domain) if isinstance(domain, str) else domain
    fields = capture.pid, PID, 5, kind, 2, payload, clock(start), clock(end), number or 0, key, 1
    body = pack("<HH8xIIIIiQQQQQi156s", form, segment, *fields, text)
    _host(capture, "aging.additional.msproftx", 256, TX, 0, start, body)


def _track(capture, device, tag, time, body):
    data = pack("<BBH4xQ24s", 1, tag, 40, capture.clocks[device](time), body)
    capture._log(device, f"ts_track.data.{device}", time, data)


def point(capture, number, tag, time, *, device=0, stream=2, task=900):
    _track(capture, device, 10, time, pack("<QQHHH", number, 0xFFFFFFFF, stream, task, tag))


def copy_state(capture, state, time, *, stream=2, task=700):
    _track(capture, 0, 11, time, pack("<HHB", stream, task, state))


def op_memory(capture, name, address, size, time, allocated, reserved, *, device=0):
    body = pack("<QqQQQII", address, size, capture._hash(name), allocated, reserved, device, 0)
    _host(capture, "aging.additional.task_memory_info", 256, records.NODE, 6, time, body)


def planned_block(capture, name, model, graph, first, last, size):
    keys = [capture._hash(text) if text else 0 for text in (name, model)]
    body = pack("<qQQQQQI", size, keys[0], first, last, 0, keys[1], graph)
    _host(capture, "unaging.additional.static_op_mem", 256, records.NODE, 11, 10 * US, body)


def copy(capture, size, direction, *, duration=4 * US):
    """A copy task whose size the host records."""
    task = capture.enqueue(MEMCPY, duration)
    track = capture.logs[None, "aging.compact.task_track"][-1]
    body = pack("<QQH", size, 64 << 20, direction)
    _host(capture, "aging.compact.memcpy_info", 64, records.RUNTIME, 801, track.time, body)
    return task


def npu_memory(capture, user, us, ddr, hbm):
    stream = "npu_mem.data.0" if user else "npu_mem.app.0"
    capture._log(0, stream, us * US, pack("<IIQQQ", us, user, 0, ddr, hbm))


def module_memory(capture, module, time, size):
    data = pack("<I4xQQ", module, capture.clocks[None](time), size)
    capture._log(0, "npu_module_mem.data.0", time, data)
